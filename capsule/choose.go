package capsule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
)

// size is an amount of text in both of the units that limit a capsule.
type size struct{ tokens, bytes int }

func (s size) plus(o size) size   { return size{s.tokens + o.tokens, s.bytes + o.bytes} }
func (s size) minus(o size) size  { return size{s.tokens - o.tokens, s.bytes - o.bytes} }
func (s size) within(o size) bool { return s.tokens <= o.tokens && s.bytes <= o.bytes }

// choice is the part of a draft that goes into the capsule.
type choice struct {
	draft  *draft
	picks  map[*group][]*pick
	order  []*pick // as they were taken, so that the last can be given back
	advice bool

	room size
	// spent is what each group has had, next the first item it has not offered,
	// and misses how many of its items did not fit.
	spent, next, misses map[*group]int
}

type pick struct {
	group *group
	index int // of the item in its group
	line  line
	// full is set once the item is no longer clipped.
	full bool
}

func (p *pick) text() string {
	if p.full {
		return p.line.full + "\n"
	}
	return p.line.clipped + "\n"
}

// newChoice returns the smallest capsule: the groups that are always there.
func newChoice(d *draft) *choice {
	c := &choice{draft: d, picks: map[*group][]*pick{}, spent: map[*group]int{}, next: map[*group]int{}, misses: map[*group]int{}}
	for _, g := range d.groups {
		for ; g.tier == always && c.next[g] < g.length; c.next[g]++ {
			c.picks[g] = append(c.picks[g], &pick{group: g, line: g.item(c.next[g])})
		}
	}
	return c
}

// choose fills the limit, or returns nil if even the smallest capsule is over it.
func choose(d *draft, limit size) *choice {
	c := newChoice(d)
	smallest := c.measure(c.render(targets[0]))
	if !smallest.within(limit) {
		return nil
	}
	c.room = limit.minus(smallest)
	c.unclip(always)

	// Every group that matters gets a share first, so that none can starve another.
	share := c.room.tokens / 16
	for _, g := range d.groups {
		for g.tier <= supporting && (len(c.picks[g]) < g.least || c.spent[g] < share) {
			if !c.take(g) {
				break
			}
		}
	}
	advice := c.largestAdvice()
	c.advice = advice.within(c.room)
	if c.advice {
		c.room = c.room.minus(advice)
	}
	for tier := essential; tier <= spare; tier++ {
		c.fill(tier)
		c.unclip(tier)
	}

	// Tokens do not quite add up across lines, so the finished text has the last word.
	for !c.fits(limit) {
		c.giveBack()
	}
	return c
}

// fill gives the next item to whichever group of the tier has had least, until none has one that fits.
func (c *choice) fill(t tier) {
	hungry := slices.DeleteFunc(slices.Clone(c.draft.groups), func(g *group) bool { return g.tier != t })
	for len(hungry) > 0 {
		g := slices.MinFunc(hungry, func(a, b *group) int { return c.spent[a] - c.spent[b] })
		if !c.take(g) {
			hungry = slices.DeleteFunc(hungry, func(other *group) bool { return other == g })
		}
	}
}

// take adds the group's next item that fits. It gives up after a few that do
// not, so that a long history costs no more than a short one.
func (c *choice) take(g *group) bool {
	const patience = 4
	for c.next[g] < g.length && c.misses[g] < patience {
		p := &pick{group: g, index: c.next[g], line: g.item(c.next[g])}
		c.next[g]++
		cost := c.measure(p.text())
		if !c.hasSection(g.section) {
			cost = cost.plus(c.measure(c.draft.heading(g.section)))
		}
		if cost.within(c.room) {
			c.room, c.spent[g] = c.room.minus(cost), c.spent[g]+cost.tokens
			c.picks[g], c.order = append(c.picks[g], p), append(c.order, p)
			return true
		}
		c.misses[g]++
	}
	return false
}

// unclip gives items their whole text where it fits, up to a tier. Until the
// last tier, one item may have only half of what is left.
func (c *choice) unclip(upTo tier) {
	for _, g := range c.draft.groups {
		for _, p := range c.picks[g] {
			if g.tier > upTo || p.full || p.line.full == p.line.clipped || len(p.line.full) > 16*c.room.tokens {
				continue
			}
			extra := c.measure(p.line.full + "\n").minus(c.measure(p.text()))
			if extra.within(c.room) && (upTo >= routine || extra.plus(extra).within(c.room)) {
				p.full, c.room = true, c.room.minus(extra)
				c.order = append(c.order, p)
			}
		}
	}
}

func (c *choice) giveBack() {
	if len(c.order) == 0 {
		c.advice = false
		return
	}
	last := c.order[len(c.order)-1]
	c.order = c.order[:len(c.order)-1]
	if last.full {
		last.full = false
	} else {
		c.picks[last.group] = c.picks[last.group][:len(c.picks[last.group])-1]
	}
}

// fits and largestAdvice look at the extremes, so that the choice is the same for all.
func (c *choice) fits(limit size) bool {
	body := c.measure(c.body())
	return !slices.ContainsFunc(extremes, func(t target) bool { return !body.plus(c.measure(c.footer(t))).within(limit) })
}

func (c *choice) largestAdvice() (largest size) {
	for _, t := range extremes {
		cost := c.measure(" " + t.advice + "\n")
		largest = size{max(largest.tokens, cost.tokens), max(largest.bytes, cost.bytes)}
	}
	return largest
}

func (c *choice) measure(text string) size {
	return size{tokens: c.draft.counter.Count(text), bytes: len(text)}
}

func (c *choice) hasSection(s section) bool {
	return slices.ContainsFunc(c.draft.groups, func(g *group) bool { return g.section == s && len(c.picks[g]) > 0 })
}

func (c *choice) excerpts() map[excerpt]bool {
	chosen := map[excerpt]bool{}
	for _, g := range c.draft.groups {
		if g.section == conversationSection {
			for _, p := range c.picks[g] {
				chosen[g.excerpts[p.index]] = true
			}
		}
	}
	return chosen
}

func (c *choice) omitted() int {
	messages, _ := c.draft.digest.leftOut(c.excerpts())
	return c.omittedNotes() + messages
}

func (c *choice) omittedNotes() int {
	n := c.draft.present.MoreMarks
	for _, g := range c.draft.groups {
		if g.section != conversationSection && g.section != preamble {
			n += g.length - len(c.picks[g])
		}
	}
	return n
}

func (c *choice) render(t target) string { return c.body() + c.footer(t) }

// body ends in the blank line before the footer, where no token can span the two.
func (c *choice) body() string {
	var out strings.Builder
	for _, s := range sections {
		if !c.hasSection(s) {
			continue
		}
		if s == conversationSection {
			c.draft.digest.write(&out, c.excerpts(), c.draft.label)
			continue
		}
		out.WriteString(c.draft.heading(s))
		for _, g := range c.draft.groups {
			if g.section != s {
				continue
			}
			picks := slices.Clone(c.picks[g])
			if g.newestFirst {
				slices.Reverse(picks)
			}
			for _, p := range picks {
				out.WriteString(p.text())
			}
		}
	}
	if c.advice || c.omitted() > 0 {
		out.WriteString("\n")
	}
	return out.String()
}

func (c *choice) footer(t target) string {
	var sentences []string
	if n := c.omittedNotes(); n > 0 {
		var commands []string
		for _, g := range c.draft.groups {
			if command := cmp.Or(g.listedBy, c.draft.showAll); g.section != conversationSection && len(c.picks[g]) < g.length && !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
		if commands == nil {
			commands = []string{c.draft.showAll}
		}
		sentences = append(sentences, fmt.Sprintf("%s left out: `%s`.", prose.Count(n, "note"), strings.Join(commands, "`, `")))
	}
	if n, newest := c.draft.digest.leftOut(c.excerpts()); n > 0 {
		sentences = append(sentences, fmt.Sprintf("%s shortened or left out: %s.", prose.Count(n, "message"), c.draft.dialogueCommand(newest)))
	}
	if c.advice {
		sentences = append(sentences, t.advice)
	}
	if sentences == nil {
		return ""
	}
	return strings.Join(sentences, " ") + "\n"
}
