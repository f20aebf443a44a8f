package flowchart

import (
	"strings"

	"github.com/d2lang/dagro"

	"github.com/stateport/stateport/internal/text/term"
)

// The layout draws no link from a box to itself, and gives a subgraph no room for its
// title. So such a box is laid out larger than it is drawn, and its loop is added by hand.

// loopReach is how far a loop stands out from its box.
const loopReach = 26

func (c *chart) isLoop(l link) bool { return c.firstMember(l.from) == c.firstMember(l.to) }

// loopOn returns the links from a box to itself as one, with all their labels.
func (c *chart) loopOn(n *node) (loop link, found bool) {
	var labels []string
	for _, l := range c.links {
		if c.isLoop(l) && c.firstMember(l.from) == n {
			loop, found = l, true
			if l.label != "" {
				labels = append(labels, l.label)
			}
		}
	}
	loop.label = strings.Join(labels, "\n")
	return loop, found
}

// runsAcross reports whether links leave a box at its sides, so that a loop goes above it and not to its right.
func (c *chart) runsAcross() bool { return c.direction == "LR" || c.direction == "RL" }

// roomFor returns the size that the layout keeps free around a box's centre.
func (c *chart) roomFor(n *node) (width, height float64) {
	width, height = n.size()
	if loop, found := c.loopOn(n); found {
		labelWidth, labelHeight := measure(lines(loop.label))
		if c.runsAcross() {
			width, height = max(width, labelWidth), height+2*(loopReach+labelHeight)
		} else {
			width, height = width+2*(loopReach+labelWidth+padding/2), max(height, labelHeight)
		}
	}
	for above := n.parent; above != nil && c.firstMember(above) == n; above = above.parent {
		width = max(width, float64(term.Width(term.Line(above.label)))*columnWidth)
	}
	return width, height
}

func (c *chart) drawLoop(l link, s shape, at dagro.NodeLayout) Link {
	const halfGap = 9
	label := lines(l.label)
	width, height := measure(label)
	right, top := at.X+at.Width/2+loopReach, at.Y-at.Height/2-loopReach
	out, back := dagro.Point{X: right, Y: at.Y - halfGap}, dagro.Point{X: right, Y: at.Y + halfGap}
	leave, enter := dagro.Point{X: at.X, Y: out.Y}, dagro.Point{X: at.X, Y: back.Y}
	x, y := right+width/2+padding/4, at.Y
	if c.runsAcross() {
		out, back = dagro.Point{X: at.X - halfGap, Y: top}, dagro.Point{X: at.X + halfGap, Y: top}
		leave, enter = dagro.Point{X: out.X, Y: at.Y}, dagro.Point{X: back.X, Y: at.Y}
		x, y = at.X, top-height/2
	}
	from, to := endAt([]dagro.Point{out, leave, leave}, s, at), endAt([]dagro.Point{back, enter, enter}, s, at)
	drawn := Link{Path: curve([]dagro.Point{from[len(from)-1], out, back, to[len(to)-1]}), Style: l.Style}
	drawn.Label = centred(label, x, y)
	return drawn
}
