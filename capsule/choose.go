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

// choice decides which part of a draft goes into the capsule. It keeps that in the picks of the draft's groups.
type choice struct {
	*draft
	order     []*pick // as they were taken, so that the last can be given back
	hasAdvice bool
	room      size // what is left of the limit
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

// choose fills the limit. It returns a [BudgetError] if even the groups that are always there are over it.
func choose(d *draft, limit size) (*choice, error) {
	c := &choice{draft: d}
	for _, g := range d.groups {
		for ; g.tier == always && g.next < g.length; g.next++ {
			g.picks = append(g.picks, &pick{group: g, line: g.item(g.next)})
		}
	}
	smallest := c.measure(c.body() + c.footer(""))
	if !smallest.within(limit) {
		return nil, &BudgetError{Budget: limit.tokens, Least: smallest.tokens}
	}
	c.room = limit.minus(smallest)
	c.unclip(always)

	// Every group that matters gets a share first, so that none can starve another.
	share := c.room.tokens / 16
	for _, g := range d.groups {
		for g.tier <= supporting && (len(g.picks) < g.least || g.spent < share) {
			if !c.take(g) {
				break
			}
		}
	}
	advice := c.largestAdvice()
	c.hasAdvice = advice.within(c.room)
	if c.hasAdvice {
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
	return c, nil
}

// fill gives the next item to whichever group of the tier has had least, until none has one that fits.
func (c *choice) fill(t tier) {
	open := slices.DeleteFunc(slices.Clone(c.groups), func(g *group) bool { return g.tier != t })
	for len(open) > 0 {
		g := slices.MinFunc(open, func(a, b *group) int { return a.spent - b.spent })
		if !c.take(g) {
			open = slices.DeleteFunc(open, func(other *group) bool { return other == g })
		}
	}
}

// take adds the group's next item that fits. It gives up after a few that do
// not, so that a long history costs no more than a short one.
func (c *choice) take(g *group) bool {
	const patience = 4
	for g.next < g.length && g.misses < patience {
		p := &pick{group: g, index: g.next, line: g.item(g.next)}
		g.next++
		cost := c.measure(p.text())
		if !c.hasSection(g.section) {
			cost = cost.plus(c.measure(c.heading(g.section)))
		}
		if cost.within(c.room) {
			c.room, g.spent = c.room.minus(cost), g.spent+cost.tokens
			g.picks, c.order = append(g.picks, p), append(c.order, p)
			return true
		}
		g.misses++
	}
	return false
}

// unclip gives items their whole text where it fits, up to a tier. Until the
// last tier, one item may have only half of what is left.
func (c *choice) unclip(upTo tier) {
	for _, g := range c.groups {
		for _, p := range g.picks {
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
		c.hasAdvice = false
		return
	}
	last := c.order[len(c.order)-1]
	c.order = c.order[:len(c.order)-1]
	if last.full {
		last.full = false
	} else {
		last.group.picks = last.group.picks[:len(last.group.picks)-1]
	}
}

// fits and largestAdvice look at the extremes, so that the choice is the same for all.
func (c *choice) fits(limit size) bool {
	body := c.measure(c.body())
	return !slices.ContainsFunc(extremes, func(advice string) bool { return !body.plus(c.measure(c.footer(advice))).within(limit) })
}

func (c *choice) largestAdvice() (largest size) {
	for _, advice := range extremes {
		cost := c.measure(" " + advice + "\n")
		largest = size{max(largest.tokens, cost.tokens), max(largest.bytes, cost.bytes)}
	}
	return largest
}

func (c *choice) measure(text string) size {
	return size{tokens: c.counter.Count(text), bytes: len(text)}
}

func (c *choice) hasSection(s section) bool {
	return slices.ContainsFunc(c.groups, func(g *group) bool { return g.section == s && len(g.picks) > 0 })
}

func (c *choice) excerpts() map[excerpt]bool {
	chosen := map[excerpt]bool{}
	for _, g := range c.groups {
		if g.section == conversationSection {
			for _, p := range g.picks {
				chosen[g.excerpts[p.index]] = true
			}
		}
	}
	return chosen
}

func (c *choice) omitted() int {
	messages, _ := c.digest.leftOut(c.excerpts())
	return c.omittedNotes() + messages
}

func (c *choice) omittedNotes() int {
	n := c.present.MoreMarks
	for _, g := range c.groups {
		if g.section != conversationSection && g.section != preamble {
			n += g.length - len(g.picks)
		}
	}
	return n
}

// body ends in the blank line before the footer, where no token can span the two.
func (c *choice) body() string {
	var out strings.Builder
	for _, s := range sections {
		if !c.hasSection(s) {
			continue
		}
		if s == conversationSection {
			c.digest.write(&out, c.excerpts(), c.label)
			continue
		}
		out.WriteString(c.heading(s))
		for _, g := range c.groups {
			if g.section != s {
				continue
			}
			picks := slices.Clone(g.picks)
			if g.newestFirst {
				slices.Reverse(picks)
			}
			for _, p := range picks {
				out.WriteString(p.text())
			}
		}
	}
	if c.hasAdvice || c.omitted() > 0 {
		out.WriteString("\n")
	}
	return out.String()
}

func (c *choice) footer(advice string) string {
	var sentences []string
	if n := c.omittedNotes(); n > 0 {
		var commands []string
		for _, g := range c.groups {
			if command := cmp.Or(g.listedBy, c.showAll); g.section != conversationSection && len(g.picks) < g.length && !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
		if commands == nil {
			commands = []string{c.showAll}
		}
		sentences = append(sentences, fmt.Sprintf("%s left out: `%s`.", prose.Count(n, "note"), strings.Join(commands, "`, `")))
	}
	if n, newest := c.digest.leftOut(c.excerpts()); n > 0 {
		sentences = append(sentences, fmt.Sprintf("%s shortened or left out: %s.", prose.Count(n, "message"), c.dialogueCommand(newest)))
	}
	if c.hasAdvice {
		sentences = append(sentences, advice)
	}
	if sentences == nil {
		return ""
	}
	return strings.Join(sentences, " ") + "\n"
}
