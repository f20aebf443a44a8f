package dashboard

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent/roster"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// thread is a piece of work that can be continued.
type thread struct {
	Title, Link string
	// State says how it stopped, or that it has not, and Tone gives that a colour.
	State, Tone string
	Who, Note   string
	// Latest is its question, its next step or its last request, as LatestLabel says.
	LatestLabel, Latest string
	// Command goes on with it, and is empty while an agent is at it. Hint says what else it can do.
	Command, Hint string
}

// byNeed has first the states in which work waits for the reader.
var byNeed = []timeline.ThreadState{timeline.CutOff, timeline.AwaitsAnswer, timeline.HasNextStep, timeline.Running, timeline.Resting}

// addThreads lists the threads that status does. With none open, it adds the latest port if that is unfinished.
func (r *reader) addThreads(v *view) {
	open := slices.DeleteFunc(slices.Clone(r.threads), func(t timeline.Thread) bool { return !t.IsOpen() })
	slices.SortStableFunc(open, func(a, b timeline.Thread) int { return slices.Index(byNeed, a.State) - slices.Index(byNeed, b.State) })
	waiting := 0
	for _, t := range open {
		if t.State == timeline.CutOff || t.State == timeline.AwaitsAnswer {
			waiting++
		}
	}
	v.Threads = newList("threads", "Open threads", open, max(waiting, mostUnfolded), r.thread)

	if p := r.State.Port; len(open) == 0 && p != nil && !p.Notes && r.status(p) == string(p.Status) && !r.engine.IsOver(p) {
		v.LatestWork = new(r.thread(r.History.Thread(p)))
	}
}

func (r *reader) thread(open timeline.Thread) thread {
	p := open.Port
	t := thread{Title: r.line(open.Title), Link: r.roomLink(p), Who: r.redact.Author(open.Agent), State: string(p.Status), Tone: string(open.State)}
	switch {
	case open.State == timeline.AwaitsAnswer:
		t.State = "waiting for an answer"
	case open.State == timeline.Running:
		t.State = "still running"
	case open.Stopped != nil:
		t.State = r.redact.Name(open.Stopped.Text)
	}

	notes := []string{prose.Ago(open.At, r.engine.Now())}
	if back := r.History.BackAt(open.Agent); open.State == timeline.CutOff && back != nil && back.After(r.engine.Now()) {
		notes = append(notes, "back at "+r.time(*back))
	}
	if p.Branch != "" && p.Branch != r.branch {
		notes = append(notes, "on "+p.Branch)
	}
	if _, machine, _ := strings.Cut(p.Worktree, "@"); p.IsOnOtherMachine() {
		notes = append(notes, "its code is on "+machine)
	} else if p.Worktree != r.engine.Worktree {
		notes = append(notes, "in another worktree")
	}
	t.Note = r.line(strings.Join(append(notes, r.portRemarks(p)...), " · "))
	if open.State != timeline.Running {
		t.Command, t.Hint = r.commandFor(open)
	}

	switch e := r.latestRequest(p); {
	case open.State == timeline.AwaitsAnswer:
		t.LatestLabel, t.Latest = "It asks:", r.line(open.Question)
	case e == nil || open.Aside || r.line(e.Text) == t.Title:
	case e.Type == timeline.Next:
		t.LatestLabel, t.Latest = "Next:", r.line(e.Text)
	default:
		t.LatestLabel, t.Latest = "Last asked:", r.line(e.Text)
	}
	return t
}

// commandFor launches the agent that worked on a thread last. Work that no agent had goes on in a new port.
func (r *reader) commandFor(t timeline.Thread) (command, hint string) {
	words := []string{"stateport", "continue", t.Port.ID, "--launch"}
	if t.State == timeline.CutOff {
		hint = "To hand it to another agent, add --for AGENT."
	}
	if roster.Title(t.Agent) == "" {
		words[len(words)-1], hint = "--start", "To hand it to an agent, end with --launch --for AGENT instead."
	}
	if dir := r.engine.Code.WorktreeDir(t.Port); dir != "" && t.Port.Worktree != r.engine.Worktree {
		words = slices.Insert(words, 1, "-C", dir) // absolute, since the page does not know where its reader's shell is
	}
	return r.redact.Whole(shell.Quote(words)), hint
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
