package recall

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/cache/search"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const (
	// The bytes that a port's line and a speaker's name take.
	portCost, messageCost = 150, 12
	// mostMessages is how many of a port's are looked through.
	mostMessages = 16
	// mostQuoted is how many of those are quoted. More would be scraps.
	mostQuoted   = 6
	longestWhole = 400
)

// chooser picks the passages that are most worth their room.
type chooser struct {
	reading
	// weights has the terms that are looked for, and byWords says how much a passage gains by them.
	weights map[string]float64
	byWords float64
	// half is the number of bytes into a message at which the worth that it lends a passage has halved.
	half float64

	passages []*passage
	// later are passages that are quoted only if they may correct one that is.
	later []*passage
}

// message is one that may be quoted. worth is what it lends to its passages, and scale multiplies all that they are worth.
type message struct {
	event        *timeline.Event
	worth, scale float64
}

type passage struct {
	capsule.Passage
	event *timeline.Event
	place int
	terms []string
	worth float64
}

// offer takes in the messages of one port.
func (c *chooser) offer(messages []message) {
	slices.SortStableFunc(messages, func(a, b message) int { return cmp.Compare(b.worth*b.scale, a.worth*a.scale) })
	messages = messages[:min(len(messages), mostMessages)]
	split, best := make([][]*passage, len(messages)), 0.0
	for i, m := range messages {
		superseded := c.superseded(m.event.PortID)
		for place, part := range capsule.Passages(textOf(m.event)) {
			part.Text = withoutFiller(part.Text)
			p := &passage{Passage: part, event: m.event, place: place, terms: search.Keywords(part.Text)}
			if slices.ContainsFunc(superseded, func(d *timeline.Event) bool { return c.state.RetiredBy(d).After(m.event) && p.restates(d) }) {
				continue
			}
			for _, term := range p.terms {
				p.worth += c.weights[term] / math.Sqrt(max(1, float64(len(p.Text))/120))
			}
			split[i], best = append(split[i], p), max(best, p.worth)
		}
	}
	for i, m := range messages {
		depth := 0.0
		for _, p := range split[i] {
			p.worth = (c.byWords*p.worth/cmp.Or(best, 1) + m.worth/(1+depth/c.half)) * m.scale * p.substance()
			if depth += float64(len(p.Text)); p.worth > 0 {
				c.passages = append(c.passages, p)
			}
		}
	}
}

// fillers are the terms of the words with which agents open a report, such as "Perfect! Here's a summary of the changes:".
var fillers = strings.Fields(`chang clean cod complet excellent final formatt good great green implement implementation lint made pass perfect properl question result summar test ` +
	`helpful idea right`)

// vague are the terms that say nothing by themselves, as in "I've fixed the bug", but that matter in "Fixed: ...".
var vague = append(strings.Fields(`bug context fil fix found issu problem successfull`), fillers...) //nolint:misspell // these are stems

// withoutFiller takes such openings off a passage.
func withoutFiller(text string) string {
	for {
		end := strings.IndexAny(text, ".!:")
		if end < 0 || !strings.HasPrefix(text[end+1:], " ") || len(text[:end]) < len("Done") {
			return text
		}
		// A clause of common words alone may be an answer, such as "It does not."
		if terms := search.Keywords(text[:end]); text[:end] != "Done" && (terms == nil || share(terms, fillers) < 1) || prose.HasPhrase(text[:end], "not|no|t") {
			return text
		}
		text = text[end+2:]
	}
}

// substance says, from 0 to 1, how likely a passage is to state something by itself.
func (p *passage) substance() float64 {
	opening := strings.ToLower(p.Text[:min(len(p.Text), 16)])
	begins := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(opening, start) })
	}
	announces := begins("let me ", "now let", "now i'll", "i'll ", "sure, let") ||
		p.event.Type == timeline.Progress && (strings.HasSuffix(p.Text, ":") || begins("let's", "i will", "i need to", "now "))
	asks := strings.HasSuffix(p.Text, "?")
	substance := 1.0
	switch t := p.event.Type; {
	case len(p.terms) < 2, share(p.terms, vague) == 1, t != timeline.Prompt && announces, t == timeline.Reply && asks:
		return 0
	case t.IsMark():
		substance = 1.25
	case t != timeline.Reply:
		substance = 0.8
	}
	if p.Pasted {
		substance *= 0.6
	}
	if len(p.Text) < 30 {
		substance *= 0.6
	}
	return substance
}

// choose fills the room. Where the user objected to something that is quoted, it adds the objection.
func (c *chooser) choose(room int) []Quote {
	const leastShare = 0.25 // of the best passage's worth
	slices.SortStableFunc(c.passages, func(a, b *passage) int { return cmp.Compare(b.worth, a.worth) })
	// Each port's best comes first, so that none goes unnamed.
	var leading, chosen []*passage
	for _, p := range c.passages {
		if !slices.ContainsFunc(leading, func(other *passage) bool { return other.event.PortID == p.event.PortID }) {
			leading = append(leading, p)
		}
	}
	quoted := map[string][]*timeline.Event{} // by port
	for _, p := range slices.Concat(leading, c.passages) {
		if p.worth < leastShare*c.passages[0].worth || len(p.Text) > room || slices.ContainsFunc(chosen, p.repeats) {
			continue
		}
		p = c.lastWordOn(p)
		cost := len(p.Text) + 2
		ofPort := quoted[p.event.PortID]
		if !slices.Contains(ofPort, p.event) {
			cost, ofPort = cost+messageCost, append(ofPort, p.event)
		}
		if quoted[p.event.PortID] == nil {
			cost += portCost
		}
		if cost <= room && len(ofPort) <= mostQuoted && !slices.Contains(chosen, p) {
			chosen, room, quoted[p.event.PortID] = append(chosen, p), room-cost, ofPort
		}
	}
	if i := slices.IndexFunc(c.later, func(p *passage) bool { return slices.ContainsFunc(chosen, p.mayCorrect) }); i >= 0 {
		chosen = append(chosen, c.later[i])
	}
	quotes := join(chosen)
	for _, q := range quotes {
		if objection := c.objectionTo(q.Event); objection != nil {
			quotes = append(quotes, whole(objection))
		}
	}
	return quotes
}

func (p *passage) restates(e *timeline.Event) bool {
	return share(search.Keywords(e.Text), p.terms) >= 0.75
}

func (p *passage) repeats(other *passage) bool { return p.isMostlyIn(other) && !p.mayCorrect(other) }

// mayCorrect reports whether p is from a later conversation, and says what the other does but for a word or two.
func (p *passage) mayCorrect(other *passage) bool {
	const fewestTerms = 4
	return p.event.PortID != other.event.PortID && p.event.After(other.event) && len(p.terms) >= fewestTerms &&
		p.isMostlyIn(other) && (share(p.terms, other.terms) < 1 || areOpposed(p.Text, other.Text))
}

func (p *passage) isMostlyIn(other *passage) bool { return share(p.terms, other.terms) > 0.6 }

// share returns the part of some terms that is among the others.
func share(terms, others []string) float64 {
	shared := 0
	for _, term := range terms {
		if slices.Contains(others, term) {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(terms)))
}

// lastWordOn returns the latest passage in nearly the same words, which either repeats p or corrects it.
// What the user said is corrected only by the user.
func (c *chooser) lastWordOn(p *passage) *passage {
	last := p
	for _, other := range c.passages {
		if other.event.After(last.event) && (p.event.Type != timeline.Prompt || other.event.Type == timeline.Prompt) && p.isMostlyIn(other) && other.isMostlyIn(p) {
			last = other
		}
	}
	return last
}

// objectionTo returns the user's next message after the agent's, if it begins by saying no.
func (r reading) objectionTo(e *timeline.Event) *timeline.Event {
	events := r.history.Port(e.PortID).Events
	for _, next := range events[slices.Index(events, e)+1:] {
		if next.Type == timeline.Prompt && r.stands(next) {
			if e.Type != timeline.Prompt && search.Objects(next) {
				return next
			}
			break
		}
	}
	return nil
}

// join makes one quote of each message's passages, and marks what lies between them.
func join(passages []*passage) (quotes []Quote) {
	slices.SortFunc(passages, func(a, b *passage) int { return cmp.Or(cmp.Compare(a.event.UID, b.event.UID), a.place-b.place) })
	for i, p := range passages {
		follows := i > 0 && passages[i-1].event == p.event
		switch {
		case follows && passages[i-1].place == p.place-1:
			quotes[len(quotes)-1].Text += p.Joint + p.Text
		case follows:
			quotes[len(quotes)-1].Text += " … " + p.Text
		case p.place > 0:
			quotes = append(quotes, Quote{p.event, "… " + p.Text})
		default:
			quotes = append(quotes, Quote{p.event, p.Text})
		}
	}
	return quotes
}

// whole quotes a short message entirely, and a long one from its start.
func whole(e *timeline.Event) Quote {
	return Quote{e, prose.Clip(strings.Join(strings.Fields(textOf(e)), " "), longestWhole)}
}

func textOf(e *timeline.Event) string {
	if e.Why != "" {
		return strings.TrimSuffix(e.Text, ".") + ": " + e.Why
	}
	return e.Text
}
