package timeline

import (
	"cmp"
	"slices"
	"time"
)

// ThreadState says what a piece of work needs.
type ThreadState string

// The first five are open work.
const (
	// CutOff work was stopped by a limit, an error or a kill.
	CutOff       ThreadState = "cut_off"
	AwaitsAnswer ThreadState = "awaits_answer"
	// HasNextStep work was ended by someone who said what comes next.
	HasNextStep ThreadState = "next_step"
	Running     ThreadState = "running"
	// Resting work has had its last turn answered, and is not known to be over.
	Resting   ThreadState = "resting"
	Committed ThreadState = "committed"
	// Chat is one question with its answer, or talk that led to nothing.
	Chat ThreadState = "chat"
	// Finished work was declared done or dropped, or was merged.
	Finished ThreadState = "finished"
)

const (
	// openTime is how long work stays open after its last event, and pendingTime how long it does while it has uncommitted edits.
	openTime, pendingTime = 7 * 24 * time.Hour, 30 * 24 * time.Hour
	// talkTime is how long a conversation that has only talked does.
	talkTime = 24 * time.Hour
)

// Thread is a piece of work, as its newest port leaves it.
type Thread struct {
	Port  *Port
	Title string
	State ThreadState
	// Agent worked on it last, if one did, and At says when.
	Agent string
	At    time.Time
	// Stopped is set if its conversation broke off, and Question if that ended by asking something. Next may be empty.
	Stopped        *Event
	Question, Next string
	// Edited lists the files that all its ports have edited, and Pending those in this worktree that may not be committed yet.
	Edited, Pending []string
	PullRequests    []int
	Branches        []string
	// ClientRuns says that the client of one of its conversations is still there. MayRun
	// says that it has just been at work, and its client cannot be seen. No event shows either.
	ClientRuns, MayRun bool
	// Old says that it is open only for the sake of Pending. Undone says that its last turn was taken back.
	Old, Undone bool
	// Aside marks a conversation that was cut off in a port whose other work has gone on.
	Aside bool

	// request is how its first request begins, and head the commit that its last edit was made on.
	request, head string
	onlyTalked    bool
	// editedLast is Edited, less the files that it committed before it went on to others.
	editedLast []string
}

// IsOpen reports whether someone may want to take the work up.
func (t Thread) IsOpen() bool { return t.State != Committed && t.State != Chat && t.State != Finished }

// Waits reports whether the work was lately left for a successor.
func (t Thread) Waits() bool { return !t.Old && (t.State == CutOff || t.State == HasNextStep) }

// IsContinuedBy reports whether edits of those files, by a conversation that was given the thread's capsule, go on with it.
func (t Thread) IsContinuedBy(files []string) bool {
	return t.IsOpen() && shareAny(files, t.editedLast)
}

// WasEditedOn reports whether its last edit was made on that commit, or on an unknown one.
func (t Thread) WasEditedOn(head string) bool { return t.head == "" || t.head == head }

// HeadMoved reports whether its last port ended on another commit than its last edit was made on.
func (t Thread) HeadMoved() bool {
	return t.Port.Activity.Head != "" && !t.WasEditedOn(t.Port.Activity.Head)
}

// Thread describes the work that leads up to a port, as far as events show it.
func (h *History) Thread(p *Port) Thread {
	a, lineage := p.Activity, h.Lineage(p)
	t := Thread{Port: p, Title: h.title(lineage), Agent: a.Agent, At: a.At, Stopped: a.Stopped, Question: a.Question, onlyTalked: true}
	if t.Undone = h.UndoneBy(&Event{UID: a.UID}) != nil; t.Undone {
		t.Stopped = nil
	}
	prompts, committed, lastEditor := 0, false, Activity{}
	for _, link := range h.subject(lineage) {
		a := link.Activity
		if a.Edited != nil {
			switch {
			case a.EditedLast != nil:
				t.editedLast = slices.Clone(a.EditedLast)
			case lastEditor.committedBefore(a.HeadAtEdit):
				t.editedLast = slices.Clone(a.Edited)
			default:
				t.editedLast = append(t.editedLast, a.Edited...)
			}
			t.Edited, t.head, lastEditor = append(t.Edited, a.Edited...), a.HeadAtEdit, a
		}
		if committed = a.RanCommit || committed && a.Edited == nil; !a.RanCommit && link.Worktree == p.Worktree {
			t.Pending = append(t.Pending, a.Edited...)
		}
		if t.request == "" && a.Title != "" {
			t.request = a.Request
		}
		if a.Next != "" {
			t.Next = a.Next
		}
		t.PullRequests, t.Branches = append(t.PullRequests, a.PullRequests...), append(t.Branches, link.Branch, a.SideBranch)
		t.onlyTalked, prompts = t.onlyTalked && link.Automatic && a.Edited == nil && !a.Marked, prompts+a.Prompts
	}
	switch {
	case p.Done:
		t.State = Finished
	case t.Stopped != nil && t.Stopped.Text != StoppedByUser:
		t.State = CutOff
	case a.EndedOnRequest:
		t.State = HasNextStep
	case a.InTurn:
		t.State = Running
	case committed && t.Pending == nil && p.Automatic:
		t.State = Committed
	case t.onlyTalked && (prompts == 0 || prompts == 1 && !a.TookBack) && (a.Question == "" || isQuestion(t.request)):
		t.State = Chat
	case a.Question != "":
		t.State = AwaitsAnswer
	default:
		t.State = Resting
	}
	return t
}

// Threads returns the work that was active lately, or was on a
// pull request or a branch of its own, most recently active first. Each is as its
// newest port leaves it, and one that has long been quiet is never open.
func (h *History) Threads(now time.Time) []Thread {
	var threads []Thread
	for _, p := range h.ports {
		age := now.Sub(p.Activity.At)
		if p.Status == Active && !p.Automatic { // it is open until someone ends it
			age = 0
		}
		mayBeOpen := age <= openTime || age <= pendingTime && p.Automatic
		if p.Notes || p.Shared || !mayBeOpen && p.Activity.PullRequests == nil && isTrunk(p.Branch) || h.heir(p) != nil {
			continue
		}
		t := h.Thread(p)
		switch t.Old = age > openTime; {
		case !t.IsOpen():
		case !mayBeOpen, t.Old && t.Pending == nil:
			t.State = Finished
		case t.onlyTalked && !t.Waits() && t.State != Running && now.Sub(t.At) > talkTime:
			t.State = Chat
		}
		threads = append(threads, t)
		for _, left := range p.Activity.Abandoned {
			if t.State != Finished && now.Sub(left.Stopped.CreatedAt) <= openTime {
				threads = append(threads, Thread{
					Port: p, Title: left.Title, State: CutOff, Agent: left.Stopped.Author, At: left.Stopped.CreatedAt, Stopped: left.Stopped, Aside: true,
				})
			}
		}
	}
	slices.SortStableFunc(threads, func(a, b Thread) int { return cmp.Compare(b.Port.Activity.UID, a.Port.Activity.UID) })
	leaveFilesToLaterWork(threads)
	return threads
}

// ThreadOf returns the one among the threads whose newest port is p, or else what events show of that port's work.
func ThreadOf(h *History, threads []Thread, p *Port) *Thread {
	if at := slices.IndexFunc(threads, func(t Thread) bool { return t.Port == p && !t.Aside }); at >= 0 {
		return &threads[at]
	}
	return new(h.Thread(p))
}

// leaveFilesToLaterWork takes from each thread's Pending the files that a later
// thread went on to edit after a commit. What is uncommitted in those is the later one's.
func leaveFilesToLaterWork(threads []Thread) {
	type place struct{ worktree, file string }
	editedOn := map[place]string{}
	for i, t := range threads {
		if !t.IsOpen() && t.State != Committed {
			continue
		}
		threads[i].Pending = slices.DeleteFunc(slices.Clone(t.Pending), func(file string) bool {
			head, edited := editedOn[place{t.Port.Worktree, file}]
			return edited && (head != t.head || head == "")
		})
		for _, file := range t.Edited {
			editedOn[place{t.Port.Worktree, file}] = t.head
		}
	}
}

func isTrunk(branch string) bool {
	return slices.Contains([]string{"", "main", "master", "trunk", "develop"}, branch)
}
