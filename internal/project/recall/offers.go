package recall

import (
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/cache/search"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// Offer is something that the user said and may want as a rule.
type Offer struct {
	// Quote is from the last time that it was said.
	Quote
	// Conversations counts those in which it was.
	Conversations int
}

// Lasting returns the sentences of a prompt that lay something down for good. A long prompt is a plan or a log, and has none.
func Lasting(prompt string) (sentences []string) {
	const longest = 1000
	if len(prompt) > longest || !search.SoundsLasting(prompt) {
		return nil
	}
	for _, p := range capsule.Passages(prompt) {
		sentence := p.Text
		if lead, rest, divided := strings.Cut(sentence, ". "); divided && !search.SoundsLasting(lead) {
			sentence = rest // a passage takes in a short sentence before it
		}
		if !p.Pasted && !strings.HasSuffix(sentence, "?") && search.SoundsLasting(sentence) {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// IsCovered reports whether a rule settles a sentence that was said at some time: it says much the same,
// or it is later and says the opposite. One that was dropped counts, since that is how an offer is dismissed.
func IsCovered(sentence string, at time.Time, state *timeline.State) bool {
	return slices.ContainsFunc(state.Records, func(r *timeline.Record) bool {
		return r.Event.Type == timeline.Rule && isOnSubjectOf(sentence, r.Text) && (!areOpposed(sentence, r.Text) || r.Event.CreatedAt.After(at))
	})
}

func isOnSubjectOf(sentence, rule string) bool {
	terms, others := search.Keywords(sentence), search.Keywords(rule)
	return rule == sentence || share(terms, others) >= 0.6 || len(others) >= 3 && share(others, terms) >= 0.8
}

// areOpposed reports whether one of two sentences forbids, and the other does not.
func areOpposed(a, b string) bool {
	const forbidding = "never|not|t|dont|no longer|stop|avoid|nie|niemals|nicht|jamais|nunca|никогда"
	if prose.HasPhrase(b, forbidding) {
		a, b = b, a
	}
	return prose.HasPhrase(a, forbidding) && !prose.HasPhrase(a, "always") && !prose.HasPhrase(b, forbidding+"|no")
}

// saying is a sentence of the user's, with the later ones that are like it.
type saying struct {
	Quote
	terms         []string
	conversations map[string]bool
	// needs is the number of conversations in which it must be said to be offered.
	needs int
}

// Offers returns what the user said as "always" or "never", or said in several conversations,
// the latest first. It leaves out what is covered by the state's rules.
func (a *Archive) Offers(state *timeline.State) (offers []Offer) {
	const mostPorts, mostOffers = 200, 10
	ports := a.index.Ports[:min(len(a.index.Ports), mostPorts)]
	read := a.read(ports...)
	var sayings []*saying
	for _, e := range slices.Backward(read.history.Events()) {
		if e.Type != timeline.Prompt || e.Shared || !read.stands(e) {
			continue
		}
		for _, said := range sayingsIn(e, read.history.Port(e.PortID)) {
			i := slices.IndexFunc(sayings, func(s *saying) bool { return min(share(s.terms, said.terms), share(said.terms, s.terms)) >= 0.6 })
			if i < 0 {
				i, sayings = len(sayings), append(sayings, said)
			} else if areOpposed(sayings[i].Text, said.Text) {
				continue
			}
			sayings[i].needs, sayings[i].conversations[e.Conversation] = min(sayings[i].needs, said.needs), true
		}
	}
	for _, s := range sayings {
		if len(s.conversations) >= s.needs && len(offers) < mostOffers && !IsCovered(s.Text, s.Event.CreatedAt, state) &&
			!slices.ContainsFunc(offers, func(o Offer) bool { return isOnSubjectOf(s.Text, o.Text) }) {
			offers = append(offers, Offer{s.Quote, len(s.conversations)})
		}
	}
	return offers
}

func sayingsIn(e *timeline.Event, p *timeline.Port) (sayings []*saying) {
	const longest = 200
	add := func(text string, needs int) {
		sayings = append(sayings, &saying{Quote{e, text}, search.Keywords(text), map[string]bool{}, needs})
	}
	for _, sentence := range Lasting(e.Text) {
		add(sentence, 1)
	}
	if sayings != nil || len(e.Text) > longest || strings.HasSuffix(e.Text, "?") {
		return sayings
	}
	// A conversation's first request is its task, and a chore such as "commit and push" is no rule.
	terms := search.Keywords(e.Text)
	if len(terms) >= 2 && share(terms, chores) < 1 && (search.IsInstruction(e) || !opens(p, e) && len(terms) >= 3) {
		add(whole(e).Text, 2)
	}
	return sayings
}
