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
	weakMatch, strongMatch = 0.28, 0.41
	// A later request has its own conversation to go by, so it takes more.
	laterMatch = 0.5
	// nearBest is the share of the best one's strength that another conversation needs.
	nearBest    = 0.6
	mostSources = 3

	// The room for quotes, in bytes.
	smallRoom, largeRoom, latestRoom = 700, 2000, 2500
)

// A long request says what it is about at its start.
const requestSize, mostTerms = 1000, 64

// chores are the words of any day's work, which say little of a subject even where they are rare so far.
var chores = strings.Fields(`add branch chang comment commit continu creat fil fix follow go implement merg new plan pr push review run test updat work`)

// request is what the index says of a request's words.
type request struct {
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
	r := request{weights: map[string]float64{}, messages: map[search.Hit]overlap{}, subjects: map[*search.Port]overlap{}}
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
	if r.refersBack && !opening { // it speaks of the listener's own work
		return nil
	}
	matches, threshold, room, most := a.rank(r, 2), laterMatch, smallRoom, 1
	if opening {
		matches, threshold, most = a.rank(r, 1), weakMatch, mostSources
	}
	var latest []match
	if r.refersBack && opening {
		latest = a.withLatest(matches)
	}
	switch {
	case latest != nil:
		matches, room = latest, latestRoom
	case matches == nil || matches[0].strength < threshold:
		return a.instructionsFor(r, nil)
	case opening && matches[0].strength >= strongMatch:
		room = largeRoom
	}
	best := matches[0].strength
	matches = slices.DeleteFunc(matches[:min(len(matches), most)], func(m match) bool {
		return m.strength < nearBest*best || a.listener.Knows(m.port.ID)
	})
	return a.instructionsFor(r, a.quote(r, matches, room, latest != nil))
}

// withLatest adds the latest work on the listener's branch to the matches, or returns nil if there is none.
func (a *Archive) withLatest(matches []match) (merged []match) {
	const recent = 7 * 24 * time.Hour
	strengths := map[*search.Port]float64{}
	for _, m := range matches {
		strengths[m.port] = 0.5 * min(1, m.strength/strongMatch)
	}
	later, branch := 0.0, a.engine.Branch()
	for _, p := range a.index.Ports {
		strength := strengths[p]
		if !a.isOwn(p) && p.Messages > 1 && p.Branch == branch && p.Worktree == a.engine.Worktree && a.engine.Now().Sub(p.At) < recent {
			strength += 1 / (1 + later/2)
			later++
		}
		if strength > 0 {
			merged = append(merged, match{p, strength})
		}
	}
	if later == 0 {
		return nil
	}
	return strongestFirst(merged)
}

// quote chooses the passages of the matches. inOutline asks more for what the work was than for the request's words.
func (a *Archive) quote(r request, matches []match, room int, inOutline bool) []Source {
	var ports []*search.Port
	for _, m := range matches {
		ports = append(ports, m.port)
	}
	if ports == nil {
		return nil
	}
	read := a.read(ports...)
	relevance, best := map[*timeline.Event]float64{}, map[string]float64{}
	for hit := range r.messages {
		if slices.Contains(ports, hit.Port) {
			relevance[hit.In(read.history)], best[hit.Port.ID] = r.relevance(hit), max(best[hit.Port.ID], r.relevance(hit))
		}
	}
	c := chooser{reading: read, weights: r.weights, byWords: 0.7, half: 800}
	if inOutline {
		c.byWords, c.half = 0.15, 200
	}
	for _, m := range matches {
		p := read.history.Port(m.port.ID)
		if p == nil {
			continue
		}
		messages := slices.DeleteFunc(slices.Clone(p.Events), func(e *timeline.Event) bool { return !read.isMessage(e) || a.listener.Knows(e.UID) })
		reports, nearness := reportsIn(p), m.strength/matches[0].strength
		var offered []message
		for i, e := range messages {
			worth, scale := relevance[e]/cmp.Or(best[p.ID], 1), nearness*nearness
			switch {
			case !inOutline:
				scale *= 1 + 0.4*float64(i)/float64(len(messages)) // what is said later has more behind it
			case i == 0 || slices.Contains(reports, e):
				worth = 0.15*worth + 0.4
			default:
				worth, scale = 0.15*worth, 0.6*scale
			}
			if reports != nil && e == reports[len(reports)-1] {
				worth += 0.3
			}
			offered = append(offered, message{e, worth + 0.4, scale})
		}
		c.offer(offered)
	}
	return read.sources(c.choose(room))
}

// reportsIn returns the replies that tell most of a port's work: the first, and those that followed edits.
func reportsIn(p *timeline.Port) (reports []*timeline.Event) {
	edited := false
	for _, e := range p.Events {
		if edited = edited || e.Type == timeline.Edit; e.Type == timeline.Reply && (edited || reports == nil) {
			reports, edited = append(reports, e), false
		}
	}
	return reports
}

// instructionsFor adds to the sources the user's latest instructions that cover much of a request,
// such as "run the linter before you open a pull request" for "open a pull request".
func (a *Archive) instructionsFor(r request, sources []Source) []Source {
	const mostInstructions, leastShare, evenWeight = 2, 0.45, 0.5
	// Every term counts for something here, since an instruction is as a rule about a chore.
	total := r.total + evenWeight*float64(len(r.weights)+1)
	hits := slices.DeleteFunc(slices.Collect(maps.Keys(r.messages)), func(hit search.Hit) bool {
		shared := r.messages[hit]
		return !hit.IsInstruction() || shared.terms < 2 || shared.weight+evenWeight*float64(shared.terms) < leastShare*total
	})
	slices.SortFunc(hits, search.Newer)
	if hits = hits[:min(len(hits), mostInstructions)]; len(hits) == 0 || r.refersBack {
		return sources
	}
	read := a.read(search.PortsOf(hits)...)
	for _, hit := range hits {
		e := hit.In(read.history)
		hasRoom := len(sources) < mostSources || slices.ContainsFunc(sources, func(s Source) bool { return s.Port.ID == hit.Port.ID })
		if hasRoom && read.stands(e) && !a.listener.Knows(e.UID) && r.isTheSubjectOf(hit, e) {
			sources = Merge(sources, read.sources([]Quote{whole(e)}))
		}
	}
	return sources
}

// isTheSubjectOf reports whether a message adds something to the request, and does more than mention its words in passing.
func (r request) isTheSubjectOf(hit search.Hit, e *timeline.Event) bool {
	own, shared := len(search.Keywords(e.Text)), r.messages[hit].terms
	return own >= shared+2 && own <= 9*shared
}
