package timeline

import (
	"slices"
	"time"
)

// Thread is a piece of unfinished work, as its newest port leaves it.
type Thread struct {
	Port  *Port
	Title string
	// Last is the newest event that someone's work produced, and Stopped is set if the conversation broke off.
	Last, Stopped *Event
	// InTurn says that its last prompt has had no answer, and is not known to have been cut off.
	InTurn bool
	// Waiting says that it was cut off by a limit or an error, or ended with a next step.
	Waiting bool
	// Chat says that it is one question with its answer, and Committed that its last edits were committed.
	Chat, Committed bool
	// Edited lists its files once its last turn has been answered, unless they are known to be committed.
	Edited []string
}

// Thread describes the work in a port.
func (h *History) Thread(p *Port) Thread {
	left := standingOf(p.Events)
	t := Thread{
		Port: p, Title: h.Title(p), Last: p.Events[0],
		InTurn: left == underWay, Waiting: left == handedOver, Committed: left == committed,
	}
	for _, e := range p.Events {
		if e.Type == Closed || e.Type == Handoff || e.Type == Next && e.Claim == Inferred {
			continue
		}
		t.Last = e
		switch e.Type {
		case Stopped:
			t.Stopped = e
		case Prompt, Reply:
			t.Stopped = nil
		}
	}
	if left == resting {
		t.Edited = editedFiles(p.Events)
		edited := len(t.Edited) > 0
		t.Edited = slices.DeleteFunc(t.Edited, h.editedAfterCommit(p))
		t.Committed = edited && len(t.Edited) == 0
	}
	t.Chat = p.Automatic && isChat(p.Events) && (p.Parent == nil || !p.Parent.SameWork)
	return t
}

// editedAfterCommit returns a test for the files that a child began to edit once the
// port's work had been committed. What is uncommitted in those is the child's.
func (h *History) editedAfterCommit(p *Port) func(file string) bool {
	var files []string
	for _, child := range h.children()[p.ID] {
		if headMoved(p.Events, child.Events[0]) {
			files = append(files, editedFiles(child.Events)...)
		}
	}
	return func(file string) bool { return slices.Contains(files, file) }
}

// isChat reports whether the events are no more than one question and its answer, which may take checks to find.
func isChat(events []*Event) bool {
	counts := func(e *Event) bool { return e.isWork() && !e.IsCheck() }
	first := slices.IndexFunc(events, counts)
	return !slices.ContainsFunc(events[first+1:], counts) && standingOf(events) == resting
}

// Threads returns the work that is not known to be over, most recently active
// first: the active ports, and those that a conversation opened or was briefed on
// and that were last at work after a time. It leaves out a port whose work
// another has taken over, and whatever over reports.
func (h *History) Threads(since time.Time, over func(*Port) bool) []Thread {
	var threads []Thread
	for _, p := range h.ports {
		recent := p.Last().CreatedAt.After(since) && (p.Automatic || slices.ContainsFunc(h.children()[p.ID], (*Port).isJudged))
		if p.Notes || p.Shared || p.Done || p.Status != Active && !recent || h.heir(p, false) != nil {
			continue
		}
		if t := h.Thread(p); (p.Status == Active || t.Last.CreatedAt.After(since)) && !over(p) {
			threads = append(threads, t)
		}
	}
	slices.SortStableFunc(threads, func(a, b Thread) int { return b.Last.CreatedAt.Compare(a.Last.CreatedAt) })
	return threads
}

// Tip returns the port in which a port's work has last gone on, which may be
// the port itself. With sure, it follows only what certainly is the same work.
func (h *History) Tip(p *Port, sure bool) *Port {
	for range len(h.ports) { // parents may form a ring
		heir := h.heir(p, sure)
		if heir == nil {
			break
		}
		p = heir
	}
	return p
}

// heir returns the child that has taken over a port's work. It is nil if there
// is none, or if the work has gone on in the port as well.
func (h *History) heir(p *Port, sure bool) *Port {
	for _, child := range h.children()[p.ID] {
		switch {
		case p.Status == Active && (!p.Automatic || !child.Automatic || child == h.successor(p)):
			// The port stays open while the work also goes on in another worktree.
		case !child.Automatic:
			return child
		case slices.ContainsFunc(p.Events[len(p.through(child.Parent.EventID)):], (*Event).isWork):
		case h.Thread(child).Chat:
		case h.relation(child, sure) == sameWork, !sure && h.Continues(child):
			return child
		}
	}
	return nil
}

// About returns the one thread that a prompt points to, by its title's words or
// by naming the agent that worked on it. It returns nil if none or several do.
func About(threads []Thread, prompt string) *Thread {
	for _, points := range []func(Thread) bool{
		func(t Thread) bool { return wordsOf(t.Title).mostlyIn(2, prompt) },
		func(t Thread) bool { return names(prompt, t.Last.Author) },
	} {
		if i := slices.IndexFunc(threads, points); i >= 0 && !slices.ContainsFunc(threads[i+1:], points) {
			return &threads[i]
		}
	}
	return nil
}
