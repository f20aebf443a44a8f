package dashboard

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/internal/text/prose"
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

// addThreads lists the threads that status does. With none open, it adds the latest port if that is unfinished.
func (r *reader) addThreads(v *view) {
	open := engine.Listed(r.engine, r.engine.Threads(r.History))
	v.Threads = newList("threads", "Open threads", open, mostUnfolded, r.thread)

	p := r.State.Port
	if len(open) > 0 || p == nil || p.Notes || p.Done || r.engine.IsOver(p) {
		return
	}
	latest := capsule.Thread{PortID: p.ID, Title: r.State.Title, Agent: p.Activity.Agent, At: p.Activity.At, Branch: p.Branch}
	if stopped := r.State.Stopped; stopped != nil {
		latest.Stopped = stopped.Text
	}
	v.LatestWork = new(r.thread(latest))
}

func (r *reader) thread(open capsule.Thread) thread {
	p := r.History.Port(open.PortID)
	t := thread{Title: r.line(open.Title), Link: r.roomLink(p), Who: page.Agent(r.redact(open.Agent))}
	switch {
	case open.Running:
		t.State, t.Tone = "still running", string(timeline.Active)
	case open.Stopped != "":
		t.State, t.Tone = r.redact.Name(open.Stopped), string(timeline.Stopped)
	default:
		t.State, t.Tone = string(p.Status), string(p.Status)
	}

	notes := []string{prose.Ago(open.At, r.engine.Now())}
	if open.Branch != "" && open.Branch != r.branch {
		notes = append(notes, "on "+open.Branch)
	}
	command := []string{"stateport", "continue", p.ID}
	if open.Dir != "" {
		// The path is absolute, since the page does not know where its reader's shell is.
		notes = append(notes, "in another worktree")
		command = slices.Insert(command, 1, "-C", r.engine.WorktreeDir(p))
	}
	t.Note, t.Command = r.line(strings.Join(notes, " · ")), r.redact.Whole(shell.Quote(command))

	if e := r.latestRequest(p); e != nil && r.line(e.Text) != t.Title {
		t.LatestLabel, t.Latest = "Last asked:", r.line(e.Text)
		if e.Type == timeline.Next {
			t.LatestLabel = "Next:"
		}
	}
	return t
}

// latestRequest returns a port's last prompt or stated next step, whichever is newer, or nil.
func (r *reader) latestRequest(p *timeline.Port) *timeline.Event {
	for _, e := range slices.Backward(p.Events) {
		isRequest := e.Type == timeline.Prompt || e.Type == timeline.Next && e.Claim != timeline.Inferred
		if isRequest && !e.Forgotten && r.History.WithdrawnBy(e) == nil {
			return e
		}
	}
	return nil
}
