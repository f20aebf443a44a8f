package search

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/stateport/stateport/internal/index"
	"github.com/stateport/stateport/internal/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// spareCandidates is how many more events than are wanted Indexed reads. Only an
// event that is read can earn the bonus for a phrase, or be seen to have been retired.
const spareCandidates = 300

// Request is a search of a whole store.
type Request struct {
	Query
	// Wanted is how many of the best matches are needed.
	Wanted int
	// Admits says which events to look through.
	Admits func(Class) bool
	// OtherTasks counts the tasks that the state lacks because they cannot match. They still make a word rarer.
	OtherTasks int

	sizes sizes
}

// Indexed gives the first of the results that Scan would for all events of a store.
// The state must be of the project alone, and hold every revision and every record that may match.
// It keeps an index in the store's cache, and first extends that if need be.
func Indexed(store *port.Store, x *index.Index, state *timeline.State, req Request) (Results, error) {
	segments, uncovered := openSegments(store, x, cmp.Or(req.sizes, usualSizes))
	results, err := searchAll(x, state, req, segments, uncovered)
	for _, s := range segments {
		if s.blocks.err != nil {
			s.remove()
		} else {
			s.close()
		}
	}
	if errors.Is(err, errDamaged) {
		return searchAll(x, state, req, nil, x.Files())
	}
	return results, err
}

func searchAll(x *index.Index, state *timeline.State, req Request, segments []*segment, uncovered []port.File) (Results, error) {
	r, times := newRanking(req.Query, state), map[*timeline.Event]int64{}
	if req.Admits(Class{Type: timeline.Task}) {
		r.events = req.OtherTasks
	}
	for _, record := range state.Records {
		if req.Admits(classOf(record.Event)) {
			r.add(record.Event)
		}
	}
	for _, file := range uncovered {
		if err := scanFile(r, file, req.Admits, times); err != nil {
			return Results{}, err
		}
	}
	tallies := make([]*tally, len(segments))
	parallel.Each(len(segments), func(i int) { tallies[i] = segments[i].tally(req) })
	for _, t := range tallies {
		r.events, r.Whole, r.All = r.events+t.events, r.Whole+t.Whole, r.All+t.All
		for i, holders := range t.holders {
			r.holders[i] += holders
		}
	}
	if err := readBest(r, x, tallies, min(req.Wanted, r.All)+spareCandidates, times); err != nil {
		return Results{}, err
	}
	// Events from outside the state's History have no place in its order, so this follows its rule.
	time := func(e *timeline.Event) int64 { return cmp.Or(times[e], e.CreatedAt.UnixMilli()) }
	return r.results(func(a, b *timeline.Event) bool {
		if a.PortID == b.PortID {
			return timeline.EventNumber(a.EventID) > timeline.EventNumber(b.EventID)
		}
		return cmp.Or(cmp.Compare(time(a), time(b)), cmp.Compare(a.UID, b.UID)) > 0
	}), nil
}

func scanFile(r *ranking, file port.File, admits func(Class) bool, times map[*timeline.Event]int64) error {
	p, lines, err := file.Read()
	if err != nil {
		return &port.Problem{Path: file.Path, Err: err}
	}
	timeline.NewHistory([]*timeline.Port{p}) // gives the events their ids
	for i, at := range index.Locate(p.Events, lines) {
		if e, before := p.Events[i], len(r.Matches); !e.Forgotten && !e.Type.IsRecord() && admits(classOf(e)) {
			if r.add(e); len(r.Matches) > before {
				times[e] = at.Time()
			}
		}
	}
	return nil
}

// tally is what a segment says of a query.
type tally struct {
	*ranking
	segment *segment
	// matched lists the events that match. Each has a weight, and a run of strengths with one for each term.
	matched   []int32
	weights   []float32
	strengths []float32
}

// strength is how strongly an event has a term.
type strength struct{ inBody, inRest float32 }

// scratchSpace is the memory that a tally needs, which the next segment's uses again.
type scratchSpace struct {
	blocks, described, words []byte
	strengths                []strength
}

var scratchSpaces = sync.Pool{New: func() any { return &scratchSpace{} }}

func (s *segment) tally(req Request) *tally {
	t := &tally{ranking: newRanking(req.Query, nil), segment: s}
	room := scratchSpaces.Get().(*scratchSpace)
	defer scratchSpaces.Put(room)
	s.blocks.held = room.blocks[:0]
	room.described = append(room.described[:0], s.read(eventsSection)...)
	room.words = append(room.words[:0], s.read(wordsSection)...)
	described, words := room.described, room.words
	terms, count := len(req.terms), len(described)/eventSize
	room.strengths = append(room.strengths[:0], make([]strength, count*terms)...)
	raw, ids := room.strengths, make([]uint32, terms)
	for i, term := range req.terms {
		ids[i] = hashID(term.text)
		s.occurrences(words, term, func(event int, inBody bool, by float64) {
			if at := &raw[event*terms+i]; inBody {
				at.inBody += float32(by)
			} else {
				at.inRest += float32(by)
			}
		})
	}
	weights := make([]float32, len(s.Classes))
	for i, class := range s.Classes {
		if req.Admits(class) {
			weights[i] = float32(class.weight())
		}
	}
	strengths := make([]float64, terms)
	for event := range count {
		first, id := binary.LittleEndian.Uint32(described[event*eventSize:]), binary.LittleEndian.Uint32(described[event*eventSize+4:])
		weight, bodyLength, matches := weights[uint8(first)], int(first>>8), false
		if weight == 0 {
			continue
		}
		t.events++
		for i, at := range raw[event*terms:][:terms] {
			strengths[i] = 0
			if at != (strength{}) || id == ids[i] && bodyLength > 0 {
				strengths[i], matches = saturated(float64(at.inBody), float64(at.inRest), id == ids[i], bodyLength), true
				t.holders[i]++
			}
		}
		if matches && t.count(strengths) {
			t.matched, t.weights = append(t.matched, int32(event)), append(t.weights, weight)
			for _, strength := range strengths {
				t.strengths = append(t.strengths, float32(strength))
			}
		}
	}
	room.blocks, s.blocks.held = s.blocks.held, nil
	return t
}

// candidate is a match that has not been read.
type candidate struct {
	segment      *segment
	event, found int
	score        float64
}

func (c candidate) compare(other candidate) int {
	return cmp.Or(other.found-c.found, cmp.Compare(other.score, c.score))
}

// best returns up to that many of the best candidates, and of equals the newest.
func best(tallies []*tally, rarities []float64, most int) (kept []candidate) {
	var worst *candidate
	trim := func() {
		slices.SortStableFunc(kept, candidate.compare)
		kept = kept[:min(len(kept), most)]
	}
	for _, t := range slices.Backward(tallies) {
		for n, event := range slices.Backward(t.matched) {
			c := candidate{segment: t.segment, event: int(event)}
			for i, strength := range t.strengths[n*len(rarities):][:len(rarities)] {
				if strength > 0 {
					c.found, c.score = c.found+1, c.score+float64(t.weights[n]*strength)*rarities[i]
				}
			}
			if worst != nil && c.compare(*worst) >= 0 {
				continue
			}
			kept = append(kept, c)
			if len(kept) == 2*most {
				trim()
				worst = new(kept[most-1])
			}
		}
	}
	trim()
	return kept
}

// readBest adds the best candidates to the ranking's matches.
func readBest(r *ranking, x *index.Index, tallies []*tally, most int, times map[*timeline.Event]int64) error {
	candidates := best(tallies, r.rarities(), most)
	portIDs, locations := make([]string, len(candidates)), make([]index.Location, len(candidates))
	for i, c := range candidates {
		portIDs[i], locations[i] = c.segment.locate(c.event)
	}
	if slices.ContainsFunc(tallies, func(t *tally) bool { return t.segment.blocks.err != nil }) {
		return errDamaged
	}
	events, err := x.Events(portIDs, locations)
	for i, e := range events {
		if e != nil {
			r.Matches, times[e] = append(r.Matches, r.match(e)), locations[i].Time()
		}
	}
	return err
}
