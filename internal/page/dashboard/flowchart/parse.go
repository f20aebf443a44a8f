// Package flowchart reads Mermaid flowcharts and lays them out, so that a page
// can draw one as SVG with no script. Start with [Draw].
//
// Nodes, shapes, links, labels and subgraphs are drawn. Styles, classes and
// click actions are passed over.
package flowchart

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Layout takes more than linear time, so larger charts are refused.
const (
	mostNodes = 200
	mostLinks = 400
)

// ErrOtherKind says that a text is not a flowchart at all.
var ErrOtherKind = errors.New("not a Mermaid flowchart")

var errTooLarge = fmt.Errorf("it has more than %d nodes or %d links", mostNodes, mostLinks)

type chart struct {
	direction string
	nodes     []*node
	links     []link
}

// node is a box, or a subgraph if other nodes have it as their parent.
type node struct {
	id, label string
	shape     shape
	parent    *node
	index     int
}

type link struct {
	from, to *node
	label    string
	Style
}

type shape int

const (
	box shape = iota
	rounded
	stadium
	circle
	diamond
	hexagon
	cylinder
	slanted
)

// brackets are tried in order, so an opening comes before any that it begins with.
var brackets = []struct {
	opening  string
	closings []string
	shape    shape
}{
	{"(((", []string{")))"}, circle}, {"((", []string{"))"}, circle}, {"([", []string{"])"}, stadium},
	{"[[", []string{"]]"}, box}, {"[(", []string{")]"}, cylinder}, {"{{", []string{"}}"}, hexagon},
	{"[/", []string{"/]", `\]`}, slanted}, {`[\`, []string{`\]`, "/]"}, slanted},
	{"[", []string{"]"}, box}, {"(", []string{")"}, rounded}, {"{", []string{"}"}, diamond}, {">", []string{"]"}, box},
}

// namedShapes are those of the form id@{ shape: cyl }. Any other is drawn as a box.
var namedShapes = map[string]shape{
	"rounded": rounded, "stadium": stadium, "pill": stadium, "circle": circle, "circ": circle,
	"diam": diamond, "diamond": diamond, "decision": diamond, "hex": hexagon, "hexagon": hexagon,
	"cyl": cylinder, "cylinder": cylinder, "db": cylinder, "database": cylinder, "lean-r": slanted, "lean-l": slanted,
}

type grammar struct {
	preamble, header, ignored, subgraph, end  *regexp.Regexp
	id, class, properties, property           *regexp.Regexp
	bareLink, labelledLink, pipedLabel        *regexp.Regexp
	lineBreak, formatting, entity, statements *regexp.Regexp
}

var patterns = sync.OnceValue(func() grammar {
	return grammar{
		preamble:     regexp.MustCompile(`\A(?s:\s*---.*?\n\s*---)?(?:\s*%%\{(?s:.*?)\}%%|\s*%%.*)*\s*`),
		header:       regexp.MustCompile(`\A(?i)(?:flowchart(?:-elk)?|graph)(?:[ \t]+(TB|TD|BT|LR|RL))?[ \t]*(?:[;\n]|%%.*|\z)`),
		statements:   regexp.MustCompile(`\A[\s;]*`),
		ignored:      regexp.MustCompile(`\A(?:%%.*|accDescr\s*\{[^}]*\}|acc(?:Title|Descr)\s*:.*|(?:classDef|class|style|linkStyle|click|direction)[ \t]+[\pL\pN_](?:"[^"]*"|[^;\n])*)`),
		subgraph:     regexp.MustCompile(`\Asubgraph[ \t]+("[^"]*"|[^\[\n;]+)(?:\[("[^"]*"|[^\]\n]*)\])?`),
		end:          regexp.MustCompile(`\Aend[ \t]*(?:[;\n]|%%.*|\z)`),
		id:           regexp.MustCompile(`\A[ \t]*([\pL\pN\pM_]+(?:[-./][\pL\pN\pM_]+)*)`),
		class:        regexp.MustCompile(`\A:::\w+(?:-\w+)*`),
		properties:   regexp.MustCompile(`\A@\{((?:"[^"]*"|[^}])*)\}`),
		property:     regexp.MustCompile(`(\w+)\s*:\s*("[^"]*"|[^,\n]*)`),
		bareLink:     regexp.MustCompile(`\A\s*([<ox]?)(?:(--+|==+|-\.+-)([>ox])|(---+|===+|-\.+-|~~~+))`),
		labelledLink: regexp.MustCompile(`\A\s*([<ox]?)(--|==|-\.)[ \t]*("[^"]*"|[^\n]+?)[ \t]*(?:(?:--+|==+|\.+-)([>ox])|---+|===+|\.+-)`),
		pipedLabel:   regexp.MustCompile(`\A[ \t]*\|("[^"]*"|[^|]*)\|`),
		lineBreak:    regexp.MustCompile(`(?i)<br\s*/?>|\\n`),
		formatting:   regexp.MustCompile(`(?i)</?(?:b|i|em|strong|code|small)>`),
		entity:       regexp.MustCompile(`&?#\w+;`),
	}
})

// parser consumes rest from the front.
type parser struct {
	grammar
	chart
	rest string
	byID map[string]*node
	// open holds the subgraphs that have begun and not ended, the innermost last.
	open []*node
}

func parse(source string) (*chart, error) {
	source = strings.NewReplacer("\r\n", "\n", "\ufeff", "", "\u00a0", " ").Replace(source) // as editors and web pages leave it
	p := &parser{grammar: patterns(), rest: source, byID: map[string]*node{}}
	p.take(p.preamble)
	header := p.take(p.header)
	if header == nil {
		return nil, ErrOtherKind
	}
	p.direction = strings.ToUpper(header[1])
	for p.take(p.statements); p.rest != ""; p.take(p.statements) {
		start := p.rest
		understood := p.statement()
		if len(p.nodes) > mostNodes || len(p.links) > mostLinks {
			return nil, errTooLarge
		}
		if !understood {
			line, _, _ := strings.Cut(start, "\n")
			return nil, fmt.Errorf("this line was not understood: %s", line)
		}
	}
	if len(p.nodes) == 0 {
		return nil, errors.New("it has no nodes")
	}
	return &p.chart, nil
}

// take consumes a match and returns its groups, or nil.
func (p *parser) take(pattern *regexp.Regexp) []string {
	groups := pattern.FindStringSubmatch(p.rest)
	if groups != nil {
		p.rest = p.rest[len(groups[0]):]
	}
	return groups
}

func (p *parser) statement() bool {
	if p.take(p.ignored) != nil {
		return true
	}
	if groups := p.take(p.subgraph); groups != nil {
		subgraph := p.mention(strings.TrimSpace(groups[1]))
		if groups[2] != "" {
			subgraph.label = p.label(groups[2])
		}
		p.open = append(p.open, subgraph)
		return true
	}
	if len(p.open) > 0 && p.take(p.end) != nil {
		p.open = p.open[:len(p.open)-1]
		return true
	}
	return p.chain()
}

// chain reads nodes joined by links: a & b --> c --> d.
func (p *parser) chain() bool {
	sources := p.group()
	for sources != nil && len(p.links) <= mostLinks {
		l, found := p.link()
		if !found {
			rest := strings.TrimLeft(p.rest, " \t")
			return rest == "" || rest[0] == '\n' || rest[0] == ';' || strings.HasPrefix(rest, "%%")
		}
		p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
		targets := p.group()
		for _, l.from = range sources {
			for _, l.to = range targets {
				p.links = append(p.links, l)
			}
		}
		sources = targets
	}
	return false
}

// group reads nodes joined by "&", and returns nil if one is missing.
func (p *parser) group() (nodes []*node) {
	for len(nodes) <= mostNodes {
		id := p.take(p.id)
		if id == nil {
			return nil
		}
		n := p.mention(id[1])
		p.describe(n)
		p.take(p.class)
		nodes = append(nodes, n)
		rest, more := strings.CutPrefix(strings.TrimLeft(p.rest, " \t"), "&")
		if !more {
			return nodes
		}
		p.rest = rest
	}
	return nil
}

// mention returns the node with that id. As in Mermaid, the first subgraph to mention a node holds it.
func (p *parser) mention(id string) *node {
	n := p.byID[id]
	if n == nil {
		n = &node{id: id, label: p.label(id), index: len(p.nodes)}
		p.byID[id], p.nodes = n, append(p.nodes, n)
	}
	if len(p.open) > 0 {
		inner := p.open[len(p.open)-1]
		if !inner.within(n) && (n.parent == nil || slices.Contains(p.open, n.parent)) {
			n.parent = inner
		}
	}
	return n
}

// within reports whether n is the other node, or lies in it at any depth.
func (n *node) within(other *node) bool {
	return n != nil && (n == other || n.parent.within(other))
}

// describe reads a node's shape and label, if they follow.
func (p *parser) describe(n *node) {
	if groups := p.take(p.properties); groups != nil {
		for _, property := range p.property.FindAllStringSubmatch(groups[1], -1) {
			switch property[1] {
			case "label":
				n.label = p.label(property[2])
			case "shape":
				n.shape = namedShapes[p.label(property[2])]
			}
		}
		return
	}
	for _, b := range brackets {
		inside, opens := strings.CutPrefix(strings.TrimLeft(p.rest, " "), b.opening)
		if !opens {
			continue
		}
		if label, rest, closed := cutLabel(inside, b.closings); closed {
			n.label, n.shape, p.rest = p.label(label), b.shape, rest
			return
		}
	}
}

// cutLabel cuts a text at the first of the closings that is on its line and outside quotation marks.
func cutLabel(text string, closings []string) (label, rest string, closed bool) {
	quoted := false
	for i := range len(text) {
		if text[i] == '"' {
			quoted = !quoted
		}
		if quoted {
			continue
		}
		for _, closing := range closings {
			if strings.HasPrefix(text[i:], closing) {
				return text[:i], text[i+len(closing):], true
			}
		}
		if text[i] == '\n' || text[i] == ']' {
			break
		}
	}
	return "", text, false
}

func (p *parser) link() (l link, found bool) {
	var tail, line, head string
	if groups := p.take(p.bareLink); groups != nil {
		tail, line, head = groups[1], groups[2]+groups[4], groups[3]
		if label := p.take(p.pipedLabel); label != nil {
			l.label = p.label(label[1])
		}
	} else if groups := p.take(p.labelledLink); groups != nil {
		tail, line, l.label, head = groups[1], groups[2], p.label(groups[3]), groups[4]
	} else {
		return l, false
	}
	marks := map[string]string{"<": "arrow", ">": "arrow", "o": "circle", "x": "cross"}
	l.Tail, l.Head = marks[tail], marks[head]
	l.Stroke = map[string]string{"--": "solid", "-.": "dotted", "==": "thick", "~~": "invisible"}[line[:2]]
	return l, true
}

// label returns the plain text of a label, with a newline for each line break.
func (p *parser) label(written string) string {
	text := strings.Trim(strings.TrimSpace(written), `"`)
	if markdown, is := strings.CutPrefix(text, "`"); is {
		text = strings.ReplaceAll(strings.TrimSuffix(markdown, "`"), "**", "")
	}
	text = p.formatting.ReplaceAllString(p.lineBreak.ReplaceAllString(text, "\n"), "")
	// Mermaid writes &quot; as #quot; and &#35; as #35;.
	text = p.entity.ReplaceAllStringFunc(text, func(entity string) string {
		name := strings.TrimLeft(entity, "&#")
		if unicode.IsDigit(rune(name[0])) {
			name = "#" + name
		}
		return "&" + name
	})
	return html.UnescapeString(text)
}
