package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/text/prose"
)

// The texts of Stopped events.
const (
	StoppedByLimit = "cut off by a usage limit"
	StoppedByError = "cut off by an error"
	StoppedByUser  = "interrupted by the user"
	// StoppedMidTurn is a turn with no end. Its client was killed, or could not be seen to run.
	StoppedMidTurn = "cut off in mid-turn"
)

// excerptSize is the most bytes that an Activity keeps of any text.
const excerptSize = 240

// Activity sums up what happened in one port. It is drawn from that port alone, so
// it can be kept as long as the port's file is unchanged.
type Activity struct {
	// Events counts them all. At and Agent are of the last that someone's work
	// produced, which is not the closing of the port.
	Events int
	At     time.Time
	Agent  string
	Heard  []Heard
	// UID is that of the same event. It orders ports where At would not, after the clock has stepped back.
	UID string
	// LastWork is the number of its last prompt, edit, check or mark.
	LastWork int

	// Title is drawn from the conversation, by the event with the UID TitledBy. Both are empty if nothing gives one.
	Title    string
	TitledBy string
	// Spoke says that it has any prompt, if only one that was taken back or was not the user's.
	Spoke bool
	// Prompts counts those that stand, and Request is how the first that is no greeting begins.
	Prompts int
	Request string
	// TookBack says that the user withdrew something.
	TookBack bool

	// InTurn says that its last prompt has had no answer, and is not known to have been cut off.
	InTurn bool
	// Stopped is set if its conversation broke off, and Question if that ended by asking the user something.
	Stopped  *Event
	Question string
	// LastWords is how the last thing that its agent said ends.
	LastWords string
	// Abandoned holds other conversations that were cut off in this port, and that none has taken up.
	Abandoned []CutOffRequest
	// Next is the last next step that someone gave it, and Marked says that it has any mark.
	Next   string
	Marked bool
	// MarkedFiles are the paths that its decisions and failures name.
	MarkedFiles []string
	// EndedOnRequest says that someone ended it, as opposed to Stateport finding it idle or left behind.
	EndedOnRequest bool

	// Edited has all the files that it edited. If it committed some and then went on, EditedLast has those that came after.
	Edited, EditedLast []string
	RanChecks          bool
	// FailedCheck says that one of them failed, though it may have passed since.
	FailedCheck bool
	// RanCommit says that an agent made a commit after its last edit.
	RanCommit bool
	// HeadAtEdit is the commit that was checked out at its last edit, and Head the one at its end.
	HeadAtEdit string
	Head       string
	// SideBranch is the last branch other than a trunk that it has a snapshot of.
	SideBranch   string
	PullRequests []int
}

// CutOffRequest is a conversation that broke off.
type CutOffRequest struct {
	Title   string
	Stopped *Event
}

func activityOf(p *Port) Activity {
	a := Activity{Events: len(p.Events), At: p.Events[0].CreatedAt, Agent: p.Events[0].Author, UID: p.Events[0].UID}
	standing := notWithdrawn(p.Events)
	if e := titleGiver(standing); e != nil {
		a.Title, a.TitledBy = titleIn(e), e.UID
	}
	for _, e := range standing {
		a.takeTalk(e)
		a.takeCode(e)
		a.takeHeard(e)
		if e.isWork() {
			a.LastWork = EventNumber(e.EventID)
		}
		if !e.IsBookkeeping() {
			a.At, a.Agent, a.UID = e.CreatedAt, cmp.Or(e.Author, a.Agent), e.UID
		}
	}
	a.Spoke = slices.ContainsFunc(p.Events, func(e *Event) bool { return e.Type == Prompt || e.Type == Notice })
	a.TookBack = len(standing) < len(p.Events)
	a.Edited = slices.Compact(slices.Sorted(slices.Values(a.Edited)))
	a.EditedLast = slices.Compact(slices.Sorted(slices.Values(a.EditedLast)))
	a.MarkedFiles = slices.Compact(slices.Sorted(slices.Values(a.MarkedFiles)))
	a.PullRequests = pullRequestsOf(standing, a.Request)
	if !p.Automatic { // only a port that someone started is shared by several conversations
		a.Abandoned = slices.DeleteFunc(cutOffRequests(standing), func(r CutOffRequest) bool { return r.Stopped == a.Stopped })
	}
	return a
}

func (a *Activity) takeTalk(e *Event) {
	if (e.Type == Reply || e.Type == Progress) && !e.Forgotten {
		a.LastWords = strings.ToValidUTF8(e.Text[max(0, len(e.Text)-excerptSize):], "")
	}
	switch e.Type {
	case Prompt:
		a.Prompts, a.InTurn, a.Stopped, a.Question = a.Prompts+1, true, nil, ""
		if a.Request == "" && !e.Forgotten && !prose.IsGreeting(e.Text) {
			a.Request = prose.Clip(e.Text, excerptSize)
		}
	case Reply:
		a.InTurn, a.Stopped, a.Question = false, nil, prose.Clip(prose.ClosingQuestion(e.Text), excerptSize)
	case Progress:
		if a.Stopped != nil && e.CreatedAt.After(a.Stopped.CreatedAt) {
			a.InTurn, a.Stopped = true, nil
		}
	case Stopped:
		a.InTurn, a.Stopped, a.Question = false, e, ""
	case Closed:
		a.InTurn, a.EndedOnRequest = false, e.Claim != Inferred
	case Decision, Failed:
		if !e.IsCheck() {
			a.MarkedFiles = append(a.MarkedFiles, e.Files...)
		}
	case Next:
		if e.Claim != Inferred && !e.Forgotten {
			a.Next = prose.Clip(e.Text, excerptSize)
		}
	}
	a.Marked = a.Marked || e.Type.IsMark() && e.Claim != Inferred && !e.IsCheck()
}

func (a *Activity) takeCode(e *Event) {
	if e.IsCheck() {
		a.RanChecks, a.FailedCheck = true, a.FailedCheck || e.Command != nil && e.Command.Failing()
	}
	if e.Snapshot != nil && e.Snapshot.Head != "" {
		a.Head = e.Snapshot.Head
		if !isTrunk(e.Snapshot.Branch) {
			a.SideBranch = e.Snapshot.Branch
		}
	}
	switch {
	case e.Type == Edit && len(e.Files) > 0:
		if a.committedBefore(a.Head) {
			a.EditedLast = slices.Clone(e.Files)
		} else if a.EditedLast != nil {
			a.EditedLast = append(a.EditedLast, e.Files...)
		}
		a.Edited, a.HeadAtEdit, a.RanCommit = append(a.Edited, e.Files...), a.Head, false
	case e.Type == Closed && a.EndedOnRequest && a.Prompts == 0: // work by hand has no edit events
		a.Edited = append(a.Edited, e.Files...)
	case e.Command != nil && !e.Command.Failing() && strings.Contains(e.Command.Line, "git commit"):
		a.RanCommit = true
	}
}

// committedBefore reports whether it has edits, and there was a commit between them and work on that head.
func (a *Activity) committedBefore(head string) bool {
	return a.Edited != nil && (a.RanCommit || a.HeadAtEdit != "" && head != "" && a.HeadAtEdit != head)
}

// isWork reports whether an event shows someone at work, and is not the late record of how a turn ended.
func (e *Event) isWork() bool {
	return e.Type == Prompt || e.Type == Edit || e.IsCheck() || e.Type.IsMark() && e.Claim != Inferred
}

// IsBookkeeping reports whether an event only closes or links a port, which may happen days after the work.
func (e *Event) IsBookkeeping() bool {
	return e.Type == Closed || e.Type == Handoff || e.Type == Link || e.Type == Next && e.Claim == Inferred
}

// notWithdrawn returns the events less those that one among them takes back.
func notWithdrawn(events []*Event) []*Event {
	withdrawn := map[string]bool{}
	for _, e := range events {
		for _, name := range e.Withdraws {
			withdrawn[name] = name != "" && e.Via != ViaReturn
		}
	}
	if len(withdrawn) == 0 {
		return events
	}
	return slices.DeleteFunc(slices.Clone(events), func(e *Event) bool {
		return (e.Type.IsSpeech() || e.Type == Stopped) && (withdrawn[e.UID] || withdrawn[e.Source])
	})
}

// OpensPullRequest reports whether a command line is one that prints a new pull request's address.
func OpensPullRequest(line string) bool {
	return strings.Contains(line, " pr create") || strings.Contains(line, " mr create")
}

// pullRequestsOf returns the numbers of those that the work was asked about, opened or checked out.
func pullRequestsOf(events []*Event, request string) []int {
	numbers, opened := prose.PullRequests(request), false
	for _, e := range events {
		switch c := e.Command; {
		case c != nil && OpensPullRequest(c.Line):
			found := prose.PullRequests(c.Output)
			numbers, opened = append(numbers, found...), found == nil
		case c != nil && (strings.Contains(c.Line, " pr checkout ") || strings.Contains(c.Line, " mr checkout ")):
			numbers = append(numbers, prose.PullRequests(strings.ReplaceAll(c.Line, " checkout ", " "))...)
		case opened && (e.Type == Reply || e.Type == Progress): // the output was not kept, and the agent reports it
			if found := prose.PullRequests(e.Text); found != nil {
				numbers, opened = append(numbers, found[0]), false
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(numbers)))
}

// cutOffRequests returns the conversations among the events that were cut off. One
// is taken up when it speaks again, or when another says to go on or edits its files.
func cutOffRequests(events []*Event) (cutOff []CutOffRequest) {
	titles, files := map[string]string{}, map[string][]string{}
	for _, e := range events {
		cutOff = slices.DeleteFunc(cutOff, func(r CutOffRequest) bool {
			switch its := r.Stopped.Conversation; e.Type {
			case Prompt:
				return e.Conversation == its || titles[e.Conversation] == "" && prose.ReadRequest(e.Text).GoesOn != prose.No
			case Reply, Stopped:
				return e.Conversation == its
			case Edit:
				return e.Conversation != its && shareAny(e.Files, files[its])
			}
			return e.Type == Closed && e.Claim != Inferred
		})
		switch {
		case e.Type == Prompt:
			titles[e.Conversation] = cmp.Or(titles[e.Conversation], titleIn(e))
		case e.Type == Edit:
			files[e.Conversation] = append(files[e.Conversation], e.Files...)
		case e.Type == Stopped && e.Text != StoppedByUser:
			cutOff = append(cutOff, CutOffRequest{Title: cmp.Or(titles[e.Conversation], Untitled), Stopped: e})
		}
	}
	return cutOff
}

func shareAny(some, others []string) bool {
	return slices.ContainsFunc(some, func(file string) bool { return slices.Contains(others, file) })
}
