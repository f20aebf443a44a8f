package recall

import (
	"maps"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/cache/search"
	"github.com/stateport/stateport/timeline"
)

// ForFailure returns what came of it when a command last failed with the same errors as in that output.
func (a *Archive) ForFailure(output string) []Source {
	const leastShare, mostTried = 0.5, 4
	shared, total := map[search.Hit]float64{}, 0.0
	for _, term := range search.ErrorTerms(output) {
		hits := a.find(term, search.Hit.HasCommand)
		weight := search.Rarity(len(search.PortsOf(hits)), len(a.index.Ports))
		total += weight
		for _, hit := range hits {
			shared[hit] += weight
		}
	}
	hits := slices.DeleteFunc(slices.Collect(maps.Keys(shared)), func(hit search.Hit) bool { return shared[hit] < leastShare*total })
	slices.SortFunc(hits, search.Newer)
	ports := search.PortsOf(hits)
	for _, p := range ports[:min(len(ports), mostTried)] {
		read := a.read(p)
		var failures []*timeline.Event // the latest first
		for _, hit := range hits {
			if e := hit.In(read.history); hit.Port == p && read.stands(e) {
				failures = append(failures, e)
			}
		}
		if failures == nil {
			continue
		}
		if quotes := read.aftermath(failures[0], output); quotes != nil {
			return read.sources(slices.DeleteFunc(quotes, func(q Quote) bool { return a.listener.Knows(q.Event.UID) }))
		}
	}
	return nil
}

// aftermath quotes what was said from a failure until the command passed, or to the end of the
// next turn, and the user's instructions meanwhile. The agent's first words are as a rule its diagnosis.
func (r reading) aftermath(failure *timeline.Event, output string) (quotes []Quote) {
	c := chooser{reading: r, weights: map[string]float64{}, byWords: 0.7, half: 400}
	for line := range strings.Lines(output) {
		if search.ErrorTerms(line) != nil {
			for _, term := range search.Keywords(line) {
				c.weights[term] = 1
			}
		}
	}
	events := r.history.Port(failure.PortID).Events
	var messages []message
	passed, prompts := false, 0
	for _, e := range events[slices.Index(events, failure)+1:] {
		if e.Type == timeline.Prompt {
			if prompts++; passed || prompts > 1 || !search.IsInstruction(e) {
				break
			}
		}
		switch {
		case e.Command != nil:
			passed = passed || e.Command.Line == failure.Command.Line && e.Command.Outcome == timeline.OutcomePassed
		case !r.isMessage(e):
		case e.Type == timeline.Prompt:
			quotes = append(quotes, whole(e))
		case passed && e.Type == timeline.Progress:
		default:
			messages = append(messages, message{e, 1 / float64(1+len(messages)), 1})
		}
	}
	c.offer(messages)
	return append(quotes, c.choose(smallRoom)...)
}
