// Package o200k counts the tokens that OpenAI's o200k_base encoding makes of a
// text. Its vocabulary is searched where it lies in the program, so the first
// count costs no more than any other.
package o200k

import (
	"container/heap"
	"unicode/utf8"
)

// Count returns the number of tokens in a text. Special tokens count as ordinary
// text, and a byte that is not UTF-8 as U+FFFD, which is what a model would be sent.
func Count(text string) int { return new(Counter).Count(text) }

// Counter is for texts that have many words in common. It is not safe for use by several goroutines.
type Counter struct {
	merger merger
	// merged holds the count of each piece that is not a token itself.
	merged map[string]int
}

// Count is the function of that name.
func (c *Counter) Count(text string) (tokens int) {
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	if c.merged == nil {
		c.merged = map[string]int{}
	}
	for text != "" {
		piece := text[:pieceLength(text)]
		if _, whole := rank(piece); whole {
			tokens++
		} else if count, known := c.merged[piece]; known {
			tokens += count
		} else {
			c.merged[piece] = c.merger.count(piece)
			tokens += c.merged[piece]
		}
		text = text[len(piece):]
	}
	return tokens
}

// merger keeps its memory from one piece to the next.
type merger struct {
	tokens []token
	queue  pairs
}

// token is known by its offset in a piece. One that was joined to the one before has no end.
type token struct{ previous, end int }

// count does byte-pair encoding. Each byte begins as a token, and the two
// neighbours that make the token of lowest rank are joined until none make one.
func (m *merger) count(piece string) int {
	m.tokens = m.tokens[:0]
	for i := range len(piece) {
		m.tokens = append(m.tokens, token{previous: i - 1, end: i + 1})
	}
	tokens, queue := m.tokens, &m.queue
	offer := func(start int) {
		if start < 0 || tokens[start].end == len(piece) {
			return
		}
		middle := tokens[start].end
		end := tokens[middle].end
		if r, known := rank(piece[start:end]); known {
			queue.add(pair{rank: r, start: start, middle: middle, end: end})
		}
	}
	for i := range tokens {
		offer(i)
	}
	count := len(piece)
	for len(*queue) > 0 {
		p := queue.take()
		if tokens[p.start].end != p.middle || tokens[p.middle].end != p.end {
			continue // one of the two has been joined to another since
		}
		tokens[p.start].end, tokens[p.middle].end = p.end, 0
		if p.end < len(piece) {
			tokens[p.end].previous = p.start
		}
		count--
		offer(tokens[p.start].previous)
		offer(p.start)
	}
	return count
}

// pair is two neighbouring tokens, and the rank of the one that they would make.
type pair struct{ rank, start, middle, end int }

// pairs is a heap with the lowest rank first, and of equals the leftmost.
type pairs []pair

func (p pairs) Len() int      { return len(p) }
func (p pairs) Swap(i, j int) { p[i], p[j] = p[j], p[i] }
func (p pairs) Less(i, j int) bool {
	return p[i].rank < p[j].rank || p[i].rank == p[j].rank && p[i].start < p[j].start
}

// add and take do without heap.Push and heap.Pop's values, each of which would be allocated.
func (p *pairs) add(next pair) {
	*p = append(*p, next)
	heap.Fix(p, len(*p)-1)
}

func (p *pairs) take() pair {
	first := (*p)[0]
	heap.Pop(p)
	return first
}

func (p *pairs) Push(next any) { *p = append(*p, next.(pair)) }

func (p *pairs) Pop() any {
	*p = (*p)[:len(*p)-1]
	return nil
}
