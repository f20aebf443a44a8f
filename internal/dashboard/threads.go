package dashboard

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/timeline"
)

// thread is a piece of work that can be continued.
type thread struct {
	Title, Link string
	// State says how it stopped, or that it has not, and Tone gives that a colour.
	State, Tone string
	Who, Note   string
	// Latest is its next step or its last request, as LatestLabel says.
	LatestLabel, Latest string
	Command             string
}

func (r *reader) threads() list[thread] {
	continued := map[*timeline.Port]bool{}
	for _, p := range r.History.Ports() {
		continued[r.continued(p)] = true
	}
	open := slices.DeleteFunc(slices.Clone(r.History.Ports()), func(p *timeline.Port) bool {
		return p.Notes || p.Done || p.Status != timeline.Active && continued[p]
	})
	slices.SortStableFunc(open, func(a, b *timeline.Port) int { return b.Last().CreatedAt.Compare(a.Last().CreatedAt) })
	return newList("threads", "Open threads", open, mostUnfolded, r.thread)
}

func (r *reader) thread(p *timeline.Port) thread {
	t := thread{Title: r.line(p.Title), Link: r.roomLink(p), State: string(p.Status), Tone: string(p.Status), Command: "stateport continue " + p.ID}
	last := p.Events[0]
	for _, e := range p.Events {
		if e.Type == timeline.Closed || e.Type == timeline.Handoff || e.Type == timeline.Next && e.Claim == timeline.Inferred || e.Forgotten || r.History.WithdrawnBy(e) != nil {
			continue
		}
		last = e
		switch e.Type {
		case timeline.Next:
			t.LatestLabel, t.Latest = "Next:", r.line(e.Text)
		case timeline.Prompt:
			t.LatestLabel, t.Latest = "Last asked:", r.line(e.Text)
		}
	}
	if last.Type == timeline.Stopped {
		t.State, t.Tone = r.redact.Name(last.Text), string(timeline.Stopped)
	}
	notes := []string{prose.Ago(last.CreatedAt, r.engine.Now())}
	if p.Branch != "" && p.Branch != r.branch {
		notes = append(notes, "on "+p.Branch)
	}
	t.Who, t.Note = page.Agent(r.redact(last.Author)), r.line(strings.Join(notes, " · "))
	return t
}
