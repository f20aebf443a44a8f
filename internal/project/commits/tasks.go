// Package commits compares git's log with the record: which open tasks a commit
// message seems to finish, and how far the commits have gone since the last event.
package commits

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const (
	// finishing words can only mean that something is over; mending ones also begin ordinary subjects.
	finishing = " close closes closed resolve resolves resolved finish finishes finished complete completes completed done "
	mending   = " fix fixes fixed implement implements implemented ship ships shipped deliver delivers delivered "
	hedging   = " not t never yet wip partly partial partially part half almost nearly toward towards start begin will todo revert reverts "
	filler    = " a an the to of for in on and is now with task feat add adds added adding "
)

// clause is a sentence of a commit message, or the text of a task.
type clause struct {
	// subject and hedges hold stems, in order and without repeats.
	subject, hedges []string
	finishes, mends bool
}

func readClause(text string) (c clause) {
	for _, word := range prose.Words(text) {
		switch {
		case prose.IsAmong(finishing, word):
			c.finishes = true
		case prose.IsAmong(mending, word):
			c.mends = true
		case prose.IsAmong(hedging, word):
			c.hedges = append(c.hedges, word)
		case !prose.IsAmong(filler, word):
			c.subject = append(c.subject, prose.Stem(word))
		}
	}
	slices.Sort(c.subject)
	c.subject = slices.Compact(c.subject)
	return c
}

// Subject returns the sorted stems of the words that say what a task or a step is about.
func Subject(text string) []string { return readClause(text).subject }

// TaskMatcher holds the open tasks, read once for any number of messages.
type TaskMatcher struct {
	tasks  []*timeline.Record
	titles []clause
}

// NewTaskMatcher reads the open tasks of a state.
func NewTaskMatcher(state *timeline.State) TaskMatcher {
	c := TaskMatcher{tasks: state.Open(timeline.Task)}
	for _, task := range c.tasks {
		c.titles = append(c.titles, readClause(layout.Clip(task.Text, layout.Long)))
	}
	return c
}

// TasksIn returns the open tasks that a commit message names by id, or says in so
// many words that it finishes: "Closes the card checkout". Nothing is finished for that.
func (c TaskMatcher) TasksIn(message string) []*timeline.Record {
	const mostBytes, mostClauses = 16 << 10, 100
	message = message[:min(len(message), mostBytes)]
	found, words := map[*timeline.Record]bool{}, prose.Words(message)
	slices.Sort(words)
	sentences := strings.FieldsFunc(strings.ReplaceAll(message, ". ", ";"), func(r rune) bool { return r == ';' || r == '\n' })
	for _, sentence := range layout.First(sentences, mostClauses) {
		for _, task := range c.closedBy(readClause(sentence)) {
			found[task] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(c.tasks), func(task *timeline.Record) bool {
		_, named := slices.BinarySearch(words, task.Event.ID)
		return !named && !found[task]
	})
}

// closedBy returns the tasks whose words a clause repeats, or else the one task that it can be short for.
func (c TaskMatcher) closedBy(said clause) (tasks []*timeline.Record) {
	if !said.finishes && !said.mends || said.subject == nil {
		return nil
	}
	var abbreviated []*timeline.Record
	for i, title := range c.titles {
		if slices.ContainsFunc(said.hedges, func(hedge string) bool { return !slices.Contains(title.hedges, hedge) }) {
			continue
		}
		common := 0
		for _, word := range title.subject {
			if _, ok := slices.BinarySearch(said.subject, word); ok {
				common++
			}
		}
		switch others := len(said.subject) - common; {
		case common > 0 && 4*common >= 3*len(title.subject) && (others == 0 || said.finishes || others < common):
			tasks = append(tasks, c.tasks[i])
		case others == 0 && said.finishes:
			abbreviated = append(abbreviated, c.tasks[i])
		}
	}
	if tasks == nil && len(abbreviated) == 1 {
		return abbreviated
	}
	return tasks
}
