package flowchart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/d2lang/dagro"

	"github.com/stateport/stateport/internal/text/term"
)

// Sizes are in pixels. They suit a monospaced font of 12 pixels, whose widths can be known without the font.
const (
	columnWidth = 7.3
	lineHeight  = 16
	padding     = 12
	margin      = 4
	// wrapAt is the number of columns at which a label breaks.
	wrapAt = 28
)

// Drawing is a chart that was laid out. Its paths are SVG path data.
type Drawing struct {
	Width, Height    int
	Subgraphs, Nodes []Figure
	Links            []Link
}

// Figure is an outline with a label.
type Figure struct {
	Outline string
	Label   []Text
}

// Text is one line of a label, with the point at its centre.
type Text struct {
	X, Y int
	Text string
}

// Link is a line between two nodes. Its Figure is the label and the patch behind it.
type Link struct {
	Figure
	Path string
	Style
}

// Style is how a link is drawn.
type Style struct {
	// Stroke is "solid", "dotted", "thick" or "invisible".
	Stroke string
	// Tail and Head are the marks at its ends: "", "arrow", "circle" or "cross".
	Tail, Head string
}

// Draw lays out a Mermaid flowchart. The error is [ErrOtherKind] for any other
// text, and otherwise says in a clause what is wrong with the chart.
func Draw(source string) (*Drawing, error) {
	c, err := parse(source)
	if err != nil {
		return nil, err
	}
	var layout dagro.LayoutOutput
	if err := dagro.LayoutTyped(c.layoutInput(), &layout); err != nil || math.IsNaN(layout.Width+layout.Height) || math.IsInf(layout.Width+layout.Height, 0) {
		return nil, errors.New("no layout was found for it")
	}
	frameLinks(&layout)
	d := &Drawing{Width: int(math.Ceil(layout.Width)), Height: int(math.Ceil(layout.Height))}
	for i, n := range c.nodes {
		at := layout.Nodes[i]
		if c.firstMember(n) == n {
			at.Width, at.Height = n.size()
			layout.Nodes[i] = at
			d.Nodes = append(d.Nodes, Figure{Outline: outline(n.shape, at), Label: centred(lines(n.label), at.X, at.Y)})
			if loop, found := c.loopOn(n); found {
				d.Links = append(d.Links, c.drawLoop(loop, n.shape, at))
			}
			continue
		}
		title := term.Line(n.label)
		left := at.X - at.Width/2 + padding/2
		d.Subgraphs = append(d.Subgraphs, Figure{
			Outline: outline(box, at),
			Label:   centred([]string{title}, left+float64(term.Width(title))*columnWidth/2, at.Y-at.Height/2+padding),
		})
	}
	for i, l := range c.linksBetween() {
		route := layout.Edges[i]
		drawn := Link{Path: curve(c.route(l, route.Points, layout.Nodes)), Style: l.Style}
		if label := lines(l.label); label != nil {
			width, height := measure(label)
			drawn.Figure = Figure{Outline: outline(box, dagro.NodeLayout{X: route.X, Y: route.Y, Width: width + 6, Height: height}), Label: centred(label, route.X, route.Y)}
		}
		d.Links = append(d.Links, drawn)
	}
	return d, nil
}

// frameLinks widens a layout, whose size counts only boxes and labels, to hold the links that run around them.
func frameLinks(layout *dagro.LayoutOutput) {
	var dx, dy float64
	for _, edge := range layout.Edges {
		for _, p := range edge.Points {
			dx, dy = max(dx, margin-p.X), max(dy, margin-p.Y)
			layout.Width, layout.Height = max(layout.Width, p.X+margin), max(layout.Height, p.Y+margin)
		}
	}
	layout.Width, layout.Height = layout.Width+dx, layout.Height+dy
	for i, at := range layout.Nodes {
		layout.Nodes[i].X, layout.Nodes[i].Y = at.X+dx, at.Y+dy
	}
	for i, edge := range layout.Edges {
		layout.Edges[i].X, layout.Edges[i].Y = edge.X+dx, edge.Y+dy
		for j, p := range edge.Points {
			edge.Points[j] = dagro.Point{X: p.X + dx, Y: p.Y + dy}
		}
	}
}

func (c *chart) layoutInput() *dagro.LayoutInput {
	in := dagro.DefaultLayoutInput()
	in.RankDir = strings.Replace(cmp.Or(c.direction, "TB"), "TD", "TB", 1)
	in.NodeSep, in.EdgeSep, in.RankSep, in.MarginX, in.MarginY = 28, 28, 48, margin, margin
	for i, n := range c.nodes {
		placed := dagro.LayoutNode{ID: "n" + strconv.Itoa(i), Parent: -1}
		placed.Width, placed.Height = c.roomFor(n)
		if n.parent != nil {
			placed.Parent = n.parent.index
		}
		in.Nodes = append(in.Nodes, placed)
	}
	for i, l := range c.linksBetween() {
		edge := dagro.NewLayoutEdge(c.firstMember(l.from).index, c.firstMember(l.to).index)
		edge.Name, edge.HasName, edge.LabelPos = strconv.Itoa(i), true, "c"
		edge.Width, edge.Height = measure(lines(l.label))
		in.Edges = append(in.Edges, edge)
	}
	return &in
}

// linksBetween returns the links that join two boxes.
func (c *chart) linksBetween() []link { return slices.DeleteFunc(slices.Clone(c.links), c.isLoop) }

// firstMember returns the box that stands in for a subgraph, since the layout
// joins only boxes. For a box it returns the box.
func (c *chart) firstMember(n *node) *node {
	for _, member := range c.nodes {
		if member.parent == n {
			return c.firstMember(member)
		}
	}
	return n
}

func (n *node) size() (width, height float64) {
	width, height = measure(lines(n.label))
	width, height = width+2*padding, height+1.5*padding
	switch n.shape {
	case circle:
		return max(width, height), max(width, height)
	case diamond:
		return width * 1.5, height * 1.8
	case hexagon, slanted, stadium:
		return width + padding, height
	case cylinder:
		return width, height + padding
	}
	return width, height
}

func lines(label string) (wrapped []string) {
	for line := range strings.Lines(label) {
		wrapped = append(wrapped, term.Wrap(strings.TrimSpace(term.Line(line)), wrapAt)...)
	}
	return wrapped
}

func measure(label []string) (width, height float64) {
	for _, line := range label {
		width = max(width, float64(term.Width(line))*columnWidth)
	}
	return width, float64(len(label) * lineHeight)
}

func centred(label []string, x, y float64) (texts []Text) {
	for i, line := range label {
		texts = append(texts, Text{X: int(x), Y: int(y) + i*lineHeight - (len(label)-1)*lineHeight/2, Text: line})
	}
	return texts
}

func outline(s shape, at dagro.NodeLayout) string {
	left, right, top, bottom := at.X-at.Width/2, at.X+at.Width/2, at.Y-at.Height/2, at.Y+at.Height/2
	radius := 4.0
	switch s {
	case diamond:
		return path("M", at.X, top, right, at.Y, at.X, bottom, left, at.Y) + "Z"
	case hexagon:
		return path("M", left+padding, top, right-padding, top, right, at.Y, right-padding, bottom, left+padding, bottom, left, at.Y) + "Z"
	case slanted:
		return path("M", left+padding, top, right, top, right-padding, bottom, left, bottom) + "Z"
	case cylinder:
		const lid = padding / 2
		arc := func(sweep, x, y float64) string { return path("A", at.Width/2, lid, 0, 0, sweep, x, y) }
		return path("M", left, top+lid) + arc(1, right, top+lid) + path("V", bottom-lid) + arc(1, left, bottom-lid) + "Z" +
			path("M", right, top+lid) + arc(1, left, top+lid)
	case rounded:
		radius = padding
	case stadium, circle:
		radius = at.Height / 2
	}
	corner := func(x, y float64) string { return path("A", radius, radius, 0, 0, 1, x, y) }
	return path("M", left+radius, top) + path("H", right-radius) + corner(right, top+radius) + path("V", bottom-radius) + corner(right-radius, bottom) +
		path("H", left+radius) + corner(left, bottom-radius) + path("V", top+radius) + corner(left+radius, top) + "Z"
}

func path(command string, numbers ...float64) string {
	for _, n := range numbers {
		command += fmt.Sprintf(" %g", math.Round(n*10)/10)
	}
	return command + " "
}

// route makes a link begin and end on the outlines of its nodes. The layout
// knows only rectangles, and leads a link to a subgraph on to a box inside.
func (c *chart) route(l link, points []dagro.Point, places []dagro.NodeLayout) []dagro.Point {
	points = slices.Clone(points)
	for _, end := range []*node{l.to, l.from} {
		if at := places[end.index]; !l.from.within(l.to) && !l.to.within(l.from) {
			points = endAt(points, end.shape, at)
		}
		slices.Reverse(points)
	}
	return points
}

// endAt cuts a route where it enters a shape, going on to the shape's centre if it stops short.
func endAt(points []dagro.Point, s shape, at dagro.NodeLayout) []dagro.Point {
	inside := func(p dagro.Point) bool {
		x, y := math.Abs(p.X-at.X)/(at.Width/2), math.Abs(p.Y-at.Y)/(at.Height/2)
		switch s {
		case diamond:
			return x+y <= 1
		case circle:
			return math.Hypot(x, y) <= 1
		}
		return max(x, y) <= 1
	}
	points[len(points)-1] = dagro.Point{X: at.X, Y: at.Y}
	first := max(slices.IndexFunc(points, inside), 1)
	out, in := points[first-1], points[first]
	for range 12 { // halving finds the outline to within a pixel
		if middle := midpoint(out, in); inside(middle) {
			in = middle
		} else {
			out = middle
		}
	}
	return append(points[:first], out)
}

func midpoint(a, b dagro.Point) dagro.Point {
	return dagro.Point{X: (a.X + b.X) / 2, Y: (a.Y + b.Y) / 2}
}

// curve joins points with a line whose corners are rounded.
func curve(points []dagro.Point) string {
	var data strings.Builder
	data.WriteString(path("M", points[0].X, points[0].Y))
	for i := 1; i < len(points)-1; i++ {
		from, corner, to := midpoint(points[i-1], points[i]), points[i], midpoint(points[i], points[i+1])
		data.WriteString(path("L", from.X, from.Y) + path("Q", corner.X, corner.Y, to.X, to.Y))
	}
	last := points[len(points)-1]
	return data.String() + path("L", last.X, last.Y)
}
