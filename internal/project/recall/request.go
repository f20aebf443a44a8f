package recall

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/cache/search"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// A conversation's strength is about the share of a request that it speaks of, by the
// rarity of the words. The thresholds were chosen on real histories: see docs/recall.md.
const (
	// An opening request is told a little from weakMatch on, and more from strongMatch on.
	weakMatch, strongMatch = 0.25, 0.41
	// A later request has its own conversation to go by, so it takes more.
	laterMatch = 0.5
	// nearBest is the share of the best one's strength that another conversation needs, and nearLatest the same in an outline.
	nearBest, nearLatest = 0.6, 0.45
	mostSources          = 3

	// The room for quotes, in bytes.
	smallRoom, largeRoom, latestRoom = 700, 2000, 2900
)

// A long request says what it is about at its start.
const requestSize, mostTerms = 1000, 64

// chores are the words of any day's work, which say little of a subject even where they are rare so far.
var chores = strings.Fields(`add branch chang comment commit continu creat fil fix follow go implement merg new plan pr push review run test updat work`)

// request is what the index says of a request's words.
type request struct {
	text string
	// weights has the terms that the archive holds, and total the weight of all.
	weights map[string]float64
	total   float64
	// refersBack is as for a [prose.Request].
	refersBack bool
	// needs is the weight that makes a full match.
	needs float64
	// messages gives the terms that each message shares with the request.
	messages map[search.Hit]overlap
	// subjects says how much each port speaks of the request all in all.
	subjects map[*search.Port]overlap
}

// overlap is the terms that something shares with a request.
type overlap struct {
	weight float64
	// terms counts them, and telling those that are not chores.
	terms, telling int
}

func (o overlap) with(term string, weight float64) overlap {
	if !slices.Contains(chores, term) {
		o.telling++
	}
	return overlap{o.weight + weight, o.terms + 1, o.telling}
}

func (a *Archive) lookUp(text string) request {
	r := request{text: text, weights: map[string]float64{}, messages: map[search.Hit]overlap{}, subjects: map[*search.Port]overlap{}}
	r.refersBack = prose.ReadRequest(text).RefersBack
	terms := search.Keywords(prose.Clip(text, requestSize))
	for _, term := range terms[:min(len(terms), mostTerms)] {
		hits := a.find(term, func(hit search.Hit) bool { return search.IsMessage(hit.Type()) && !hit.HasCommand() })
		counts := map[*search.Port]float64{}
		for _, hit := range hits {
			counts[hit.Port]++
		}
		weight := search.Rarity(len(counts), len(a.index.Ports))
		if slices.Contains(chores, term) {
			weight = min(weight, 0.4)
		}
		if len(hits) == 0 { // it may be a new subject, or only a slip of the keyboard
			r.total += weight / 2
			continue
		}
		r.weights[term], r.total = weight, r.total+weight
		for _, hit := range hits {
			r.messages[hit] = r.messages[hit].with(term, weight)
		}
		for p, count := range counts {
			r.subjects[p] = r.subjects[p].with(term, weight*count/(count+1.5))
		}
	}
	// No one conversation has every word of a long report or log. Plans, though, are all worded alike.
	if r.needs = r.total / (1 + r.total/25); strings.Contains("\n"+prose.Clip(text, 200), "\n#") {
		r.needs = r.total
	}
	r.needs += 1.5 // so that a request of a word or two does not match all that has them
	return r
}

// relevance is a message's overlap with the request, less what its length alone would explain.
func (r request) relevance(hit search.Hit) float64 {
	return r.messages[hit].weight / math.Sqrt(max(1, float64(hit.Size())/400))
}

// match is a conversation that may bear on a request.
type match struct {
	port     *search.Port
	strength float64
}

// rank judges each port by its best message and by all that it says, and favours the latest few.
func (a *Archive) rank(r request, fewestTerms int) (matches []match) {
	best := map[*search.Port]float64{}
	for hit := range r.messages {
		best[hit.Port] = max(best[hit.Port], r.relevance(hit))
	}
	later := 0.0
	for _, p := range a.index.Ports {
		if a.isOwn(p) || p.Messages == 0 {
			continue
		}
		if subject := r.subjects[p]; subject.telling >= fewestTerms {
			spread := subject.weight / math.Pow(max(1, float64(p.Messages)/30), 0.1)
			matches = append(matches, match{p, (best[p] + spread) / 2 / r.needs * (1 + 0.5/(1+later/4))})
		}
		later++
	}
	return strongestFirst(matches)
}

func strongestFirst(matches []match) []match {
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.strength, a.strength) })
	return matches
}

// ForRequest returns what earlier conversations found on the subject of a request, and what the user
// said on such requests. opening says that the listener has nothing else to go by yet.
func (a *Archive) ForRequest(text string, opening bool) []Source {
	r := a.lookUp(text)
	sources := a.instructionsFor(r, a.findingsFor(r, opening))
	if opening {
		sources = addWithin(sources, a.previousInSeries(r))
	}
	return addWithin(sources, a.remarksFor(r, opening))
}

// addWithin merges the others into the sources, the latest first, as far as there may be more sources.
func addWithin(sources, others []Source) []Source {
	for _, other := range slices.Backward(others) {
		if len(sources) < mostSources || slices.ContainsFunc(sources, func(s Source) bool { return s.Port.ID == other.Port.ID }) {
			sources = Merge(sources, []Source{other})
		}
	}
	return sources
}

func (a *Archive) findingsFor(r request, opening bool) []Source {
	if r.refersBack && !opening { // it speaks of the listener's own work
		return nil
	}
	matches, threshold, room, most := a.rank(r, 2), laterMatch, smallRoom, 1
	if opening {
		matches, threshold, most = a.rank(r, 1), weakMatch, mostSources
	}
	var latest []match
	near := nearBest
	if r.refersBack {
		latest = a.withLatest(matches, prose.HasPhrase(r.text, "last commit|last change"))
	}
	switch {
	case latest != nil:
		matches, room, near = latest, latestRoom, nearLatest
	case matches == nil || matches[0].strength < threshold:
		return nil
	case opening && matches[0].strength >= strongMatch:
		room = largeRoom
	}
	best := matches[0]
	var strong []match
	var later []*search.Port
	for i, m := range matches {
		switch {
		case a.listener.Knows(m.port.ID):
		case i < most && m.strength >= near*best.strength:
			strong = append(strong, m)
		case latest == nil && len(later) < mostSources && m.port.At.After(best.port.At):
			later = append(later, m.port)
		}
	}
	return slices.DeleteFunc(a.quote(r, strong, later, room, latest != nil), func(s Source) bool {
		return latest == nil && (s.Port.ID != best.port.ID || best.strength < strongMatch) && a.isScrap(r, s)
	})
}

// isScrap reports whether a source comes down to one quote that has little to do with the request.
// Its conversation then only had the request's words here and there. More is asked of an old one.
func (a *Archive) isScrap(r request, s Source) bool {
	const old = 5 * 24 * time.Hour
	var shared overlap
	for _, term := range search.Keywords(s.Quotes[0].Text) {
		if weight := r.weights[term]; weight > 0 {
			shared = shared.with(term, weight)
		}
	}
	return len(s.Quotes) == 1 && (shared.terms < 2 || a.engine.Now().Sub(s.last().CreatedAt) > old && shared.weight < weakMatch*r.needs)
}

// withLatest adds the latest working day's conversations on the listener's branch
// to the matches, or just the last of them. It returns nil if there are none.
func (a *Archive) withLatest(matches []match, onlyLast bool) (merged []match) {
	const recent, workingDay = 7 * 24 * time.Hour, 12 * time.Hour
	byWords, byTime := map[*search.Port]float64{}, map[string]float64{}
	for _, m := range matches {
		byWords[m.port] = 0.6 * min(1, m.strength/strongMatch)
	}
	branch, since := a.engine.Branch(), a.engine.Now().Add(-recent)
	for _, p := range a.index.Ports {
		strength, conversation := byWords[p], cmp.Or(p.Conversation, p.ID) // one that was resumed has several ports
		if !a.isOwn(p) && p.Messages > 1 && p.Branch == branch && p.Worktree == a.engine.Worktree {
			if later := len(byTime); byTime[conversation] == 0 && p.At.After(since) && (later == 0 || !onlyLast) {
				if byTime[conversation] = 1 / (1 + float64(later)/4); later == 0 {
					since = p.At.Add(-workingDay)
				}
			}
			strength += byTime[conversation]
		}
		if strength > 0 {
			merged = append(merged, match{p, strength})
		}
	}
	if len(byTime) == 0 {
		return nil
	}
	return strongestFirst(merged)
}

// quote chooses the passages of the matches, and of the later ports only what corrects them.
// inOutline asks more for what the work was than for the request's words.
func (a *Archive) quote(r request, matches []match, later []*search.Port, room int, inOutline bool) []Source {
	var ports []*search.Port
	for _, m := range matches {
		ports = append(ports, m.port)
	}
	if ports == nil {
		return nil
	}
	read := a.read(slices.Concat(ports, later)...)
	relevance, best := map[*timeline.Event]float64{}, map[string]float64{}
	var statements []message
	hits := slices.DeleteFunc(slices.Collect(maps.Keys(r.messages)), func(hit search.Hit) bool { return read.history.Port(hit.Port.ID) == nil })
	slices.SortFunc(hits, search.Newer)
	for _, hit := range hits {
		e := hit.In(read.history)
		if slices.Contains(ports, hit.Port) {
			relevance[e], best[hit.Port.ID] = r.relevance(hit), max(best[hit.Port.ID], r.relevance(hit))
		} else if slices.Contains(later, hit.Port) && read.stands(e) && (e.Type != timeline.Prompt || hit.IsInstruction()) {
			statements = append(statements, message{e, r.relevance(hit), 1})
		}
	}
	c := chooser{reading: read, weights: r.weights, byWords: 0.7, half: 800}
	c.offer(statements)
	c.later, c.passages = c.passages, nil
	if inOutline {
		c.byWords, c.half = 0.15, 200
	}
	for _, m := range matches {
		p := read.history.Port(m.port.ID)
		if p == nil {
			continue
		}
		messages := slices.DeleteFunc(slices.Clone(p.Events), func(e *timeline.Event) bool { return !read.isMessage(e) || a.listener.Knows(e.UID) })
		reports, last := reportsIn(p)
		nearness := m.strength / matches[0].strength
		var offered []message
		for i, e := range messages {
			worth, scale := relevance[e]/cmp.Or(best[p.ID], 1), nearness*nearness
			switch size, isReport := reports[e]; {
			case !inOutline:
				scale *= 1 + 0.4*float64(i)/float64(len(messages)) // what is said later has more behind it
			case isReport:
				worth = 0.15*worth + 0.25 + 0.45*size
			case i == 0 || search.IsInstruction(e) && !strings.Contains(e.Text, "?"):
				worth = 0.15*worth + 0.55
			default:
				worth, scale = 0.15*worth, 0.6*scale
			}
			if e == last {
				worth += 0.3
			}
			offered = append(offered, message{e, worth + 0.4, scale})
		}
		c.offer(offered)
	}
	return read.sources(c.choose(room))
}

// reportsIn returns the replies that tell most of a port's work: the first, and those that followed edits or link to a
// pull request. With each goes, from 0 to 1, how much of the work it tells of, so that a feature comes before a touch-up.
func reportsIn(p *timeline.Port) (sizes map[*timeline.Event]float64, last *timeline.Event) {
	sizes = map[*timeline.Event]float64{}
	edits, most := 0.0, 1.0
	for _, e := range p.Events {
		if e.Type == timeline.Edit {
			edits++
		} else if e.Type == timeline.Reply && (edits > 0 || last == nil) {
			sizes[e], last, most, edits = edits, e, max(most, edits), 0
		}
	}
	for e := range sizes {
		sizes[e] = math.Sqrt(sizes[e] / most)
	}
	if i := slices.IndexFunc(p.Events, func(e *timeline.Event) bool {
		return e.Type == timeline.Reply && strings.Contains(e.Text, "://") && prose.PullRequests(e.Text) != nil
	}); i >= 0 {
		sizes[p.Events[i]] = 1
	}
	return sizes, last
}
