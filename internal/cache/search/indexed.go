package search

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Request is a search of a whole store.
type Request struct {
	Query
	// Wanted is how many of the best matches are needed.
	Wanted int
	// Admits says which events to look through.
	Admits func(Class) bool

	sizes sizes
}

// Found is the results of a Request, with the records that they were ranked by.
type Found struct {
	Results
	// History has every revision and every record that may match, and State is its fold for the project alone.
	History *timeline.History
	State   *timeline.State
}

// Indexed gives the first of the results that Scan would for all events of a store.
// It keeps an index in the store's cache, and first extends that if need be.
func Indexed(store *port.Store, x *index.Index, req Request) (found Found, err error) {
	req.sizes = cmp.Or(req.sizes, usualSizes)
	segments, uncovered := openSegments(store, x, req.sizes)
	defer func() {
		for _, s := range segments {
			if s.blocks.err != nil {
				s.remove()
			} else {
				s.close()
			}
		}
	}()
	best := &cutoff{most: min(req.Wanted, math.MaxInt32/4) + req.sizes.spareCandidates}
	tallies, otherTasks := make([]*tally, len(segments)), 0
	parallel.Each(1+len(segments), func(i int) {
		if i > 0 {
			tallies[i-1] = segments[i-1].tally(req, best)
		} else if found.History, otherTasks, err = x.Records(req.MayMatch); err == nil {
			found.State = found.History.Fold(timeline.View{})
		}
	})
	if err != nil {
		return found, err
	}
	rank := func(tallies []*tally, uncovered []*port.File) (Results, error) {
		r := newRanking(req.Query, found.State)
		if req.Admits(Class{Type: timeline.Task}) {
			r.events = otherTasks // they cannot match, and still make a word rarer
		}
		return rankAll(r, x, req.Admits, tallies, uncovered, best.most)
	}
	if found.Results, err = rank(tallies, uncovered); errors.Is(err, errDamaged) {
		found.Results, err = rank(nil, x.Files())
	}
	return found, err
}

// rankAll adds the records, the ports that no segment covers, and that many of the segments' best.
func rankAll(r *ranking, x *index.Index, admits func(Class) bool, tallies []*tally, uncovered []*port.File, most int) (Results, error) {
	times := map[*timeline.Event]int64{}
	for _, record := range r.state.Records {
		if admits(classOf(record.Event)) {
			r.add(record.Event)
		}
	}
	for _, file := range uncovered {
		if err := scanFile(r, file, admits, times); err != nil {
			return Results{}, err
		}
	}
	for _, t := range tallies {
		r.events, r.Whole, r.All = r.events+t.events, r.Whole+t.Whole, r.All+t.All
		for i, holders := range t.holders {
			r.holders[i] += holders
		}
	}
	if err := readBest(r, x, tallies, most, times); err != nil {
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

func scanFile(r *ranking, file *port.File, admits func(Class) bool, times map[*timeline.Event]int64) error {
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
