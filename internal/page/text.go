package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent/roster"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// User is the name of an author who is no agent.
const User = "User"

// Redactor removes secrets from a text.
type Redactor func(string) string

// Text returns recorded text as a page may show it: without secrets, cut to that
// many bytes, and with control characters and direction overrides spelled out.
func (redact Redactor) Text(s string, bytes int) string {
	if s == "" {
		return ""
	}
	return term.Block(prose.Clip(redact(s), bytes))
}

// Whole is Text for what is never cut.
func (redact Redactor) Whole(s string) string { return redact.Text(s, math.MaxInt) }

// Name is Text for a word or a path, on one line.
func (redact Redactor) Name(s string) string {
	const longest = 300
	return term.Line(redact.Text(s, longest))
}

// Writer says whose an event is: an agent's or the user's. Nobody knows who wrote another tool's records.
func (redact Redactor) Writer(e *timeline.Event) string {
	if e.Source != "" && (e.Type.IsRecord() || e.Update != nil) {
		return "Imported"
	}
	if e.Type == timeline.Prompt { // its Author is the agent that was spoken to
		return User
	}
	return redact.Author(e.Author)
}

// Continued returns the port whose work p goes on with, or nil.
func Continued(history *timeline.History, p *timeline.Port) *timeline.Port {
	if p.Parent == nil {
		return nil
	}
	return history.Port(p.Parent.PortID)
}

// ChildTitle is the title of the thread that a port continues. A port with no
// conversation and no title of its own goes by its first mark, which tells it from its siblings.
func (redact Redactor) ChildTitle(history *timeline.History, child, parent *timeline.Port) string {
	const longest = 90
	title := history.Title(child)
	for _, e := range child.Events {
		if e.Type.IsSpeech() || title != history.Title(parent) {
			break
		}
		if e.Text != "" && e.Command == nil && e.Type.IsMark() && e.Claim != timeline.Inferred {
			return term.Line(redact.Text(e.Text, longest))
		}
	}
	return redact.Name(title)
}

// Branch returns the branch that a port's work ran on, or "". An import is filed
// under the branch that is checked out, so there only the transcript can say.
func Branch(p *timeline.Port) string {
	sawCode := slices.ContainsFunc(p.Events, func(e *timeline.Event) bool { return e.Snapshot != nil })
	if sawCode || len(p.Sessions) == 0 {
		return p.Branch
	}
	if branch := p.Sessions[len(p.Sessions)-1].Branch; branch != "HEAD" {
		return branch
	}
	return ""
}

// Status is a port's status, unless its work was merged or declared finished.
func Status(p *timeline.Port, merged bool) string {
	switch {
	case merged:
		return "merged"
	case p.Done:
		return string(timeline.Done)
	}
	return string(p.Status)
}

// Author returns the name that people know an event's author by.
func (redact Redactor) Author(author string) string {
	if author == "" {
		return User
	}
	author = redact(author)
	return cmp.Or(roster.Title(author), term.Line(prose.Clip(author, 40)))
}

// isAgentsWork is false for an event that only ends or links its port, whose author may be whoever came next.
func isAgentsWork(e *timeline.Event) bool { return e.Author != "" && !e.IsBookkeeping() }

// Agents names those that worked in a port, in the order in which they began.
func (redact Redactor) Agents(p *timeline.Port) (names []string) {
	var authors []string
	for _, e := range p.Events {
		if isAgentsWork(e) && !slices.Contains(authors, e.Author) {
			authors, names = append(authors, e.Author), append(names, redact.Author(e.Author))
		}
	}
	return names
}

// LastAgent returns the author of the last of the events that an agent wrote, or "".
func LastAgent(events []*timeline.Event) string {
	for _, e := range slices.Backward(events) {
		if isAgentsWork(e) {
			return e.Author
		}
	}
	return ""
}

// Told is what Stateport gave an agent, as read from [timeline.Event.Told].
type Told struct {
	Orientation bool
	// Capsules are the ids of ports, and Recalled the UIDs of events.
	Capsules, Recalled []string
}

// ToldWith returns what the agent was given with a prompt, or at its start before that.
func ToldWith(prompt *timeline.Event) (told Told) {
	for _, reference := range prompt.Told {
		if id, isCapsule := strings.CutPrefix(reference, "capsule:"); isCapsule {
			told.Capsules = append(told.Capsules, id)
		} else if reference == "orientation" {
			told.Orientation = true
		} else {
			told.Recalled = append(told.Recalled, reference)
		}
	}
	return told
}

// String says it in a few words: "an orientation, 2 recalled messages".
func (t Told) String() string {
	orientation := ""
	if t.Orientation {
		orientation = "an orientation"
	}
	return layout.Join(", ", orientation, layout.Counted(len(t.Capsules), "capsule"), layout.Counted(len(t.Recalled), "recalled message"))
}

// Names joins the first few paths, and counts the rest.
func Names(paths []string) string {
	const most = 3
	if len(paths) <= most {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
}
