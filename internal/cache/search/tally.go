package search

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
)

// tally is what a segment says of a query.
type tally struct {
	*ranking
	segment *segment
	// matched lists the matches that may be among the best. Each has a weight, and a run of strengths with one for each term.
	matched   []int32
	weights   []float32
	strengths []float32
}

// termSet has a bit for each term of a query.
type termSet uint32

// scratchSpace is the memory that a tally needs, which the next segment's uses again.
type scratchSpace struct {
	blocks, described []byte
	found             []termSet
}

var scratchSpaces = sync.Pool{New: func() any { return &scratchSpace{} }}

// cutoff tells how many terms a match needs to be among the best. The tallies of one search share it.
type cutoff struct {
	// most is how many of the best are wanted, and withTerms counts the matches so far by their number of terms.
	most      int
	withTerms [maxTerms + 1]atomic.Int64
}

// fewestTerms takes in a segment's counts, and returns how many terms are now needed.
func (c *cutoff) fewestTerms(withTerms []int) int {
	for terms, count := range withTerms {
		c.withTerms[terms].Add(int64(count))
	}
	terms := len(withTerms) - 1
	for better := c.withTerms[terms].Load(); better < int64(c.most) && terms > 1; better += c.withTerms[terms].Load() {
		terms--
	}
	return terms
}

// tally counts all matches, and weighs those that can be among the best.
func (s *segment) tally(req Request, best *cutoff) *tally {
	t := &tally{ranking: newRanking(req.Query, nil), segment: s}
	room := scratchSpaces.Get().(*scratchSpace)
	s.blocks.held = room.blocks[:0]
	defer func() {
		room.blocks, s.blocks.held = s.blocks.held, nil
		scratchSpaces.Put(room)
	}()
	uses := s.usesOf(req.terms)
	room.described = append(room.described[:0], s.read(eventsSection)...)
	if s.blocks.err != nil {
		return t
	}
	room.found = append(room.found[:0], make([]termSet, len(room.described)/eventSize)...)
	for _, use := range uses {
		for event := range use.events() {
			room.found[event] |= 1 << use.term
		}
	}
	weights := make([]float32, len(s.Classes))
	for i, class := range s.Classes {
		if req.Admits(class.Class) {
			weights[i], t.events = float32(class.weight()), t.events+class.Count
		}
	}
	describe := func(event int) (weight float32, bodyLength int) {
		described := binary.LittleEndian.Uint32(room.described[event*eventSize:])
		return weights[uint8(described)], int(described >> 8)
	}
	t.choose(room.found, describe, best)
	t.weigh(uses, room.found, describe)
	return t
}

// choose counts the matches, lists those with enough terms, and clears the others from found.
func (t *tally) choose(found []termSet, describe func(event int) (float32, int), best *cutoff) {
	var telling termSet
	for i, term := range t.query.terms {
		if !term.filler {
			telling |= 1 << i
		}
	}
	var withTerms [maxTerms + 1]int
	for event, terms := range found {
		if terms == 0 {
			continue
		}
		if weight, _ := describe(event); weight == 0 {
			terms = 0
		}
		for rest := uint32(terms); rest != 0; rest &= rest - 1 {
			t.holders[bits.TrailingZeros32(rest)]++
		}
		if count := terms.count(); terms&telling != 0 || count == len(t.holders) {
			withTerms[count]++
			t.All++
		} else {
			found[event] = 0
		}
	}
	t.Whole = withTerms[len(t.holders)]
	fewest := best.fewestTerms(withTerms[:len(t.holders)+1])
	for event, terms := range found {
		if terms.count() >= fewest {
			t.matched = append(t.matched, int32(event))
		} else {
			found[event] = 0
		}
	}
}

func (s termSet) count() int { return bits.OnesCount32(uint32(s)) }

// weigh gives each of the matched events, which are those left in found, its weight and its strengths.
func (t *tally) weigh(uses []use, found []termSet, describe func(event int) (float32, int)) {
	type strength struct {
		inBody, inRest float64
		isID           bool
	}
	terms := len(t.holders)
	raw := make([]strength, len(t.matched)*terms)
	for _, use := range uses {
		for event, inBody := range use.events() {
			if found[event] == 0 {
				continue
			}
			n, _ := slices.BinarySearch(t.matched, int32(event))
			switch at := &raw[n*terms+use.term]; {
			case use.isID:
				at.isID = true
			case inBody:
				at.inBody += use.strength
			default:
				at.inRest += use.strength
			}
		}
	}
	t.weights, t.strengths = make([]float32, len(t.matched)), make([]float32, len(raw))
	for n, event := range t.matched {
		var bodyLength int
		t.weights[n], bodyLength = describe(int(event))
		for i := n * terms; i < (n+1)*terms; i++ {
			t.strengths[i] = float32(saturated(raw[i].inBody, raw[i].inRest, raw[i].isID, bodyLength))
		}
	}
}
