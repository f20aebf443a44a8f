package capsule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// The conversation is one section to the chooser, and is set out in order under these headings.
const (
	earlierHeading = "\n## Earlier in the conversation\n"
	requestHeading = "\n## Latest request\n"
	workHeading    = "\n## Where the work stood\n"
	// requestsHeading replaces requestHeading if the user asked for more while the agent worked.
	requestsHeading = "\n## Latest requests, as they came\n"
)

const standingWishes = "What follows \"User\" is your user's own words, which stand unless later ones change them.\n"

// conversation divides the digest's excerpts among three tiers, by their worth.
func (d *draft) conversation() (groups []*group) {
	// So many bytes of the worthiest come before any group gets more than its share, and more of what was approved.
	const assured, approvedWorth = 1000, 70
	rest, labelled := d.digest.excerpts, map[*message]bool{}
	for _, band := range []struct {
		tier  tier
		worth float64
	}{{supporting, 36}, {distant, 18}, {spare, 0}} {
		g := &group{section: conversationSection, tier: band.tier}
		var items []string
		for bytes := 0; len(rest) > 0 && rest[0].worth() >= band.worth; rest = rest[1:] {
			m := rest[0].message
			text := m.passages[rest[0].index].Text
			if !labelled[m] {
				labelled[m], text = true, "- "+d.label(m)+text+" …"
			}
			bytes += len(text)
			if band.tier == supporting && (bytes <= assured || m.approved && rest[0].worth() >= approvedWorth && bytes <= d.digest.room*2/3) {
				g.least = len(items) + 1
			}
			g.excerpts, items = append(g.excerpts, rest[0]), append(items, " "+text)
		}
		g.length, g.item = len(items), func(i int) line { return plain(items[i]) }
		groups = append(groups, g)
	}
	return groups
}

// write sets out the chosen excerpts in the order in which they were said.
func (d *digest) write(out *strings.Builder, chosen map[excerpt]bool, label func(*message) string) {
	var body strings.Builder
	var current string
	byUser, inSteps := false, false
	requests, lastAsked := requestHeading, d.lastAsked(chosen)
	if lastAsked > 0 {
		requests = requestsHeading
	}
	for i, t := range d.turns {
		for j, m := range t {
			text := m.quote(chosen)
			if text == "" {
				continue
			}
			heading := earlierHeading
			if latest := i == len(d.turns)-1; m == d.answered || latest && j <= lastAsked {
				heading = requests
			} else if latest {
				heading = workHeading
			} else if current == requests {
				heading = current
			}
			switch item := "- " + prose.Text(label(m)+text); {
			case heading != current:
				body.WriteString("\n" + heading + item)
			case inSteps && m.isStep():
				body.WriteString("; " + prose.Text(text))
			default:
				body.WriteString("\n" + item)
			}
			current, inSteps, byUser = heading, m.isStep(), byUser || m.Type == timeline.Prompt && !m.Shared
		}
	}
	heading, lines, _ := strings.Cut(strings.TrimLeft(body.String(), "\n"), "\n")
	if byUser {
		lines = standingWishes + lines
	}
	out.WriteString("\n" + heading + "\n" + lines + "\n")
}

// lastAsked returns the place in the latest turn of its last quoted request, or -1.
func (d *digest) lastAsked(chosen map[excerpt]bool) int {
	latest := d.turns[len(d.turns)-1]
	for i, m := range slices.Backward(latest) {
		if m == latest.request() || m.addsRequest() && m.quote(chosen) != "" {
			return i
		}
	}
	return -1
}

// quote joins the chosen passages of a message, and marks each gap.
func (m *message) quote(chosen map[excerpt]bool) string {
	var text strings.Builder
	gap := false
	for i, p := range m.passages {
		switch {
		case !chosen[excerpt{m, i}]:
			gap = true
			continue
		case gap:
			text.WriteString(" … ")
		case i > 0:
			text.WriteString(p.Joint)
		}
		text.WriteString(p.Text)
		gap = false
	}
	if text.Len() > 0 && gap {
		text.WriteString(" …")
	}
	return strings.TrimSpace(text.String())
}

func (d *draft) label(m *message) string {
	if m.isStep() {
		return "Agent "
	}
	who := m.Speaker()
	if m.interrupts && m.Via == "" {
		who += ", interrupting"
	}
	if m.Type == timeline.Proposal && !m.Shared {
		who += d.byWhomAndWhen(m.Event)
	}
	if m == d.digest.answered {
		who += ", just before"
	}
	if m.Answers != "" {
		who += ` "` + prose.Clip(m.Answers, itemClip) + `"`
	}
	return who + ": "
}

// byWhomAndWhen is an aside for a plan, which may be another agent's and long outdated.
func (d *draft) byWhomAndWhen(plan *timeline.Event) string {
	return " (" + strings.TrimPrefix(agentTitle(plan.Author)+", ", ", ") + d.when(plan.CreatedAt) + ")"
}

// leftOut counts the messages that are not quoted whole, and returns the newest of them.
func (d *digest) leftOut(chosen map[excerpt]bool) (n int, newest *timeline.Event) {
	n, quoted := d.spoken, map[*message]int{}
	for e := range chosen {
		quoted[e.message]++
		if !e.message.isStep() && quoted[e.message] == len(e.message.passages) {
			n--
		}
	}
	for _, t := range slices.Backward(d.turns) {
		for _, m := range slices.Backward(t) {
			if !m.isStep() && quoted[m] < max(len(m.passages), 1) {
				return n, m.Event
			}
		}
	}
	return n, nil
}

// dialogueCommand says how to read the conversation that the capsule draws on, at the page that holds a message.
func (d *draft) dialogueCommand(message *timeline.Event) string {
	command := "stateport timeline " + d.state.Port.ID + " --dialogue"
	if page := timeline.PageOf(d.pages, message); page > 0 && page < len(d.pages) { // the last one needs no number
		command += fmt.Sprint(" --page ", page)
	}
	if d.rewound() {
		command += " --from " + d.state.From.ID
	}
	return fmt.Sprintf("`%s` (MCP: timeline with dialogue)", command)
}

// plan gives the open items of the agent's plan, and then those that are over. A plan
// that was completed before the latest request is left out, or that would seem done too.
func (d *draft) plan() (open, over *group) {
	var openSteps, overSteps []string
	for step := range strings.Lines(cmp.Or(d.state.Plan, &timeline.Event{}).Text) {
		if strings.HasPrefix(step, "[completed]") || strings.HasPrefix(step, "[cancelled]") {
			overSteps = append(overSteps, step)
		} else {
			openSteps = append(openSteps, step)
		}
	}
	if prompts := d.state.Prompts; openSteps == nil && overSteps != nil && len(prompts) > 0 && prompts[len(prompts)-1].After(d.state.Plan) {
		overSteps = nil
	}
	item := func(step string) line { return quote("- ", step, "", itemClip) }
	return each(planSection, supporting, openSteps, item), each(planSection, routine, overSteps, item)
}
