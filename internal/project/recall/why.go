package recall

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/cache/search"
	"github.com/stateport/stateport/internal/text/textdiff"
	"github.com/stateport/stateport/timeline"
)

// Reason is one turn that edited some code: what the user asked for, and what the agent said of it.
type Reason struct {
	Source
	// Likely is set if no snapshot shows that the turn wrote the line, and only the time of its commit suggests it.
	Likely bool
}

// turn is a prompt and all that followed it, in which a file was edited.
type turn struct {
	port *timeline.Port
	// events begin at start in the port's, and edit is the last of them to edit the file.
	events []*timeline.Event
	start  int
	edit   *timeline.Event
	// before and after are trees, or empty if no snapshot was taken then.
	before, after string
}

// turnsOn returns the turns that edited a file in that many of the latest ports, the latest first.
func (a *Archive) turnsOn(file string, mostPorts int) (reading, []turn) {
	hits := slices.DeleteFunc(a.index.Naming(file), func(hit search.Hit) bool { return hit.Type() != timeline.Edit })
	ports := search.PortsOf(hits)
	read := a.read(ports[:min(len(ports), mostPorts)]...)
	read.ofThePast = true
	var turns []turn
	for _, hit := range hits {
		e := hit.In(read.history)
		if read.stands(e) && slices.Contains(e.Files, file) && (turns == nil || !slices.Contains(turns[len(turns)-1].events, e)) {
			turns = append(turns, turnAround(read.history.Port(e.PortID), hit.Place()))
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return b.edit.CreatedAt.Compare(a.edit.CreatedAt) })
	return read, turns
}

func turnAround(p *timeline.Port, edit int) turn {
	begins := func(e *timeline.Event) bool { return e.Type == timeline.Prompt && e.Via == "" }
	treeOf := func(e *timeline.Event) string { return cmp.Or(e.Snapshot, &timeline.Snapshot{}).Tree }
	t, end := turn{port: p, start: edit, edit: p.Events[edit]}, edit+1
	for t.start > 0 && !begins(p.Events[t.start]) {
		t.start--
	}
	for ; end < len(p.Events) && !begins(p.Events[end]); end++ {
		t.after = cmp.Or(treeOf(p.Events[end]), t.after)
	}
	if end < len(p.Events) {
		t.after = cmp.Or(t.after, treeOf(p.Events[end]))
	}
	t.events, t.before = p.Events[t.start:end], treeOf(p.Events[t.start])
	return t
}

// BehindFile returns the latest turns that edited a file.
func (a *Archive) BehindFile(file string) (reasons []Reason) {
	const most = 4
	read, turns := a.turnsOn(file, most)
	for _, t := range turns[:min(len(turns), most)] {
		reasons = append(reasons, read.explain(t, path.Base(file), false)...)
	}
	return reasons
}

// BehindLine returns the turn that wrote a line of a file, which has that content now. Lines count from 1.
func (a *Archive) BehindLine(ctx context.Context, file, content string, line int) (reasons []Reason) {
	const mostPorts, mostLikely = 40, 3
	subject := path.Base(file) + " " + strings.Split(content, "\n")[line-1]
	read, turns := a.turnsOn(file, mostPorts)
	version := a.versionsOf(ctx, file)
	var unproven []turn
	for _, t := range turns {
		before, hasBefore := version(t.before)
		after, hasAfter := version(t.after)
		if !hasBefore || !hasAfter {
			unproven = append(unproven, t)
		} else if left := textdiff.Origin(after, content, line); left > 0 && textdiff.Origin(before, after, left) == 0 {
			return read.explain(t, subject, false)
		}
	}
	if unproven == nil {
		return nil
	}
	from, to := a.writtenBetween(ctx, file, line)
	for _, t := range unproven {
		if at := t.edit.CreatedAt; at.After(from) && !at.After(to) && len(reasons) < mostLikely {
			reasons = append(reasons, read.explain(t, subject, true)...)
		}
	}
	return reasons
}

// versionsOf returns a function that gives a file's content in a tree, and false if the tree is gone.
func (a *Archive) versionsOf(ctx context.Context, file string) func(tree string) (string, bool) {
	const largest = 8 << 20
	trees, contents := a.engine.Code.Trees(), map[string]string{"": ""}
	return func(tree string) (string, bool) {
		if trees == nil || tree == "" {
			return "", false
		}
		blobs, err := trees.Blobs(ctx, tree, []string{file})
		if _, known := contents[blobs[file]]; err == nil && !known {
			var content []byte
			if content, err = trees.Git().Binary(ctx, largest, "", "cat-file", "blob", blobs[file]); err == nil {
				contents[blobs[file]] = string(content)
			}
		}
		return contents[blobs[file]], err == nil
	}
}

// writtenBetween returns the times of the commit that has a line, or the present if none has, and of the file's commit before that.
func (a *Archive) writtenBetween(ctx context.Context, file string, line int) (from, to time.Time) {
	to, repo := a.engine.Now(), a.engine.Repo
	if repo == nil {
		return from, to
	}
	// Both fail for a file that was never committed, which any turn may then have written.
	blame, _ := repo.Output(ctx, "blame", "--porcelain", fmt.Sprintf("-L%d,%d", line, line), "--", file)
	commit, _, _ := strings.Cut(blame, " ")
	committed := strings.Trim(commit, "0") != ""
	if !committed {
		commit = "HEAD"
	}
	log, _ := repo.Output(ctx, "log", "-2", "--no-show-signature", "--format=%at", commit, "--", file)
	var times []time.Time
	if !committed {
		times = append(times, to)
	}
	for field := range strings.FieldsSeq(log) {
		seconds, _ := strconv.ParseInt(field, 10, 64)
		times = append(times, time.Unix(seconds+1, 0)) // git drops the part of a second
	}
	times = append(times, time.Time{}, time.Time{})
	return times[1].Add(-time.Second), times[0]
}

// explain quotes a turn's request, and the agent's words that bear most on a subject. It returns one reason or none.
func (r reading) explain(t turn, subject string, likely bool) (reasons []Reason) {
	c := chooser{reading: r, weights: map[string]float64{"caus": 1, "reason": 1}, byWords: 0.7, half: 400}
	for _, term := range search.Keywords(subject) {
		c.weights[term] = 1
	}
	var messages []message
	var quotes []Quote
	for i, e := range t.events {
		leadsToEdit := i+1 < len(t.events) && t.events[i+1] == t.edit
		switch {
		case !r.isMessage(e):
		case e.Type == timeline.Prompt:
			quotes = append(quotes, whole(e))
		case e.Type != timeline.Progress || leadsToEdit:
			messages = append(messages, message{e, 1, 1})
		default:
			messages = append(messages, message{e, 0.3, 1})
		}
	}
	// A request such as "yes, do that" means nothing without the one before it, and the reply that it agrees to.
	if len(quotes) > 0 && len(search.Keywords(quotes[0].Text)) < 2 {
		for _, e := range slices.Backward(t.port.Events[:t.start]) {
			if (e.Type == timeline.Reply || e.Type == timeline.Proposal) && r.stands(e) {
				messages = append(messages, message{e, 1, 1})
			}
			if e.Type == timeline.Prompt && r.stands(e) && len(search.Keywords(e.Text)) >= 2 {
				quotes = append(quotes, whole(e))
				break
			}
		}
	}
	c.offer(messages)
	for _, s := range r.sources(append(quotes, c.choose(smallRoom)...)) {
		reasons = append(reasons, Reason{s, likely})
	}
	return reasons
}
