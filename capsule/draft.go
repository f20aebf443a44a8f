package capsule

import (
	"fmt"
	"slices"

	"github.com/stateport/stateport/internal/text/o200k"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// section is a heading of the capsule.
type section string

const (
	preamble            section = ""
	nextSection         section = "Next"
	goalSection         section = "Goal"
	rulesSection        section = "Rules"
	changedSection      section = "Changed since"
	undoneSection       section = "Undone"
	checksSection       section = "Checks"
	decidedSection      section = "Decisions"
	failedSection       section = "Do not repeat"
	conversationSection section = "Conversation"
	tasksSection        section = "Open tasks"
	planSection         section = "The agent's plan"
	filesSection        section = "Files touched"
	threadsSection      section = "Other open work, not yours"
	earlierSection      section = "Earlier work on this branch"
	notesSection        section = "Notes"
)

var sections = []section{
	preamble, nextSection, goalSection, rulesSection, changedSection, undoneSection, checksSection, decidedSection,
	failedSection, tasksSection, conversationSection, planSection, filesSection, notesSection, earlierSection, threadsSection,
}

func (d *draft) heading(s section) string {
	switch s {
	case preamble:
		return ""
	case conversationSection: // the most that it has beside its excerpts
		return earlierHeading + standingWishes + requestHeading + workHeading
	case planSection:
		return "\n## " + string(s) + d.byWhomAndWhen(d.state.Plan) + "\n"
	case changedSection:
		return "\n## " + d.changesHeading() + "\n"
	}
	return "\n## " + string(s) + "\n"
}

// tier says when a group is served. Groups of one tier share the room evenly.
type tier int

const (
	always tier = iota
	essential
	supporting
	distant // from ports that this one does not descend from
	routine
	spare // the rest of the conversation
)

// group is a run of like items, the one most worth keeping first, and which of them were
// chosen. Items are made on demand, since most of a long history is never looked at.
type group struct {
	section section
	tier    tier
	length  int
	item    func(i int) line
	// least is how many items it gets before any group gets more than its share.
	least int
	// newestFirst says that the items are shown in the reverse of their order of keeping.
	newestFirst bool
	// listedBy is the command that shows its items, if the port's timeline does not.
	listedBy string
	// excerpts holds, for a group of the conversation, the excerpt that each item stands for.
	excerpts []excerpt

	// picks are the items that were chosen so far, and spent their tokens.
	picks []*pick
	spent int
	// next is the first item that has not been offered, and misses counts those that did not fit.
	next, misses int
}

// line is an item's text, whole and in the form that it takes while room is short.
type line struct{ clipped, full string }

// How many bytes of a recorded text an item has while room is short. The title
// and the next step together always fit the default budget.
const (
	titleClip = 160
	nextClip  = 600
	itemClip  = 320
)

func plain(text string) line { return line{text, text} }

// quote sets recorded text between words of our own.
func quote(before, text, after string, clip int) line {
	text = prose.Text(text)
	return line{clipped: before + prose.Clip(text, clip) + after, full: before + text + after}
}

// short returns a title or a name, set as text and clipped.
func short(text string) string { return prose.Clip(prose.Text(text), titleClip) }

func lines(s section, t tier, items ...line) *group {
	return each(s, t, items, func(l line) line { return l })
}

func each[T any](s section, t tier, items []T, item func(T) line) *group {
	return &group{section: s, tier: t, length: len(items), least: 1, item: func(i int) line { return item(items[i]) }}
}

// newest keeps the end of a list that runs oldest first.
func newest[T any](s section, t tier, items []T, item func(T) line) *group {
	g := each(s, t, items, item)
	g.newestFirst, g.item = true, func(i int) line { return item(items[len(items)-1-i]) }
	return g
}

// draft is everything that a capsule could say.
type draft struct {
	state   *timeline.State
	present Present
	digest  *digest
	// pages are those of the command that prints the dialogue.
	pages   [][]*timeline.Event
	counter *o200k.Counter
	// groups is in the order of keeping.
	groups []*group
	// showAll is the command that shows what was left out.
	showAll string
}

// newDraft has what depends on the state alone, and has counted the excerpts that are sure to be offered.
func newDraft(state *timeline.State, budget int) draft {
	d := draft{state: state, digest: newDigest(state.Dialogue, budget), pages: timeline.Pages(state.Dialogue), showAll: "stateport list", counter: &o200k.Counter{}}
	if state.Port != nil {
		d.showAll = fmt.Sprintf("stateport timeline %s --all", state.Port.ID)
	}
	for i := 0; i < len(d.digest.excerpts) && budget > 0; i++ {
		e := d.digest.excerpts[i]
		budget -= d.counter.Count(" " + e.message.passages[e.index].Text)
	}
	return d
}

// with returns the whole draft, for the code as it is.
func (d draft) with(present Present) *draft {
	d.present = present
	ownDecisions, otherDecisions := d.marks(decidedSection, "stateport list decisions", d.state.Decisions)
	ownFailures, otherFailures := d.marks(failedSection, "stateport list failures", d.state.Failures)
	doubtfulChecks, otherChecks := d.checks()
	openSteps, stepsOver := d.plan()
	edited, uncommitted := d.files()
	d.groups = slices.Concat(d.opening(), []*group{
		d.rules(), d.changes(), d.undos(), doubtfulChecks, ownDecisions, ownFailures, d.laterFailures(), d.threads(), d.earlier(),
	}, d.conversation(), []*group{
		d.goals(), d.tasks(), otherChecks, openSteps, stepsOver, edited, uncommitted,
		otherDecisions, otherFailures, d.notes(),
	})
	for _, g := range d.groups {
		if g.section == rulesSection || g.section == goalSection || g.section == tasksSection {
			g.listedBy = "stateport list"
		}
	}
	return &d
}
