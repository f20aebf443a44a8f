package flowchart

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// summary gives the nodes as parent/id=label and the links as from-stroke(label)-head-to.
func summary(c *chart) string {
	var parts []string
	for _, n := range c.nodes {
		part := n.id
		if n.label != n.id {
			part += "=" + n.label
		}
		if n.parent != nil {
			part = n.parent.id + "/" + part
		}
		parts = append(parts, part)
	}
	for _, l := range c.links {
		parts = append(parts, fmt.Sprintf("%s %s(%s)%s %s", l.from.id, l.Stroke, l.label, l.Head, l.to.id))
	}
	return strings.Join(parts, ", ")
}

func TestParse(t *testing.T) {
	for source, want := range map[string]string{
		"\ufeffgraph LR\n\u00a0\u00a0a --> b":                                                  "a, b, a solid()arrow b",
		"graph TD;a-->b;b---c":                                                                 "a, b, c, a solid()arrow b, b solid() c",
		"Flowchart lr\r\n\r\n  pay-api --> db.main\r\n":                                        "pay-api, db.main, pay-api solid()arrow db.main",
		"---\ntitle: T\n---\n%% note\nflowchart\na %% why":                                     "a",
		"graph LR\na[One] -->|yes| b{Two?} -- no --> c[(Three)]":                               "a=One, b=Two?, c=Three, a solid(yes)arrow b, b solid(no)arrow c",
		"graph LR\na -. x .-> b == y ==> c ~~~ d --x e":                                        "a, b, c, d, e, a dotted(x)arrow b, b thick(y)arrow c, c invisible() d, d solid()cross e",
		"graph LR\na & b --> c":                                                                "a, b, c, a solid()arrow c, b solid()arrow c",
		"graph LR\na[\"x[0]; #quot;y#quot;<br/>z\"]:::hot":                                     "a=x[0]; \"y\"\nz",
		"graph LR\na[/api/pay] --> b[/in/]":                                                    "a=/api/pay, b=in, a solid()arrow b",
		"graph LR\n支付 --> 网关":                                                                  "支付, 网关, 支付 solid()arrow 网关",
		"graph LR\na@{ shape: cyl, label: \"A, B\" }":                                          "a=A, B",
		"graph LR\nstyle a fill:#f00\nclassDef x a:b;style --> class":                          "style, class, style solid()arrow class",
		"graph TB\na --> s\nsubgraph s [Shop]\ndirection LR\nsubgraph t\nb\nend\nb --> c\nend": "a, s=Shop, s/t, t/b, s/c, a solid()arrow s, b solid()arrow c",
	} {
		c, err := parse(source)
		if err != nil {
			t.Errorf("%q: %v", source, err)
		} else if got := summary(c); got != want {
			t.Errorf("%q gives\n%s\nand not\n%s", source, got, want)
		}
		if _, err := Draw(source); err != nil {
			t.Errorf("%q: %v", source, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, source := range []string{"sequenceDiagram\na->>b: hi", "graphs are in docs/", "graph theory is in docs/", ""} {
		if _, err := Draw(source); !errors.Is(err, ErrOtherKind) {
			t.Errorf("%q: %v", source, err)
		}
	}
	for source, want := range map[string]string{
		"graph LR\na --> b\nb --> \n": "not understood: b -->",
		"graph LR\na[open":            "not understood: a[open",
		"graph LR":                    "no nodes",
		"graph LR\n" + strings.Repeat("a --> b\n", mostLinks+1): "more than",
	} {
		if _, err := Draw(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v", source, err)
		}
	}
}

func TestAnyChartIsDrawnInsideItsFrameOrRefused(t *testing.T) {
	statement := rapid.SampledFrom([]string{
		"a --> b", "b -->|label| c", "c --> a", "a --> a", "s --> t", "s --> a", "t --> t", "a & b <--> c & d",
		"d{Choose}", "b((Round))", "subgraph s", "subgraph t", "subgraph a", "end",
	})
	rapid.Check(t, func(t *rapid.T) {
		d, err := Draw("graph LR\n" + strings.Join(rapid.SliceOfN(statement, 1, 12).Draw(t, "statements"), "\n"))
		if err != nil {
			return
		}
		for _, n := range d.Nodes {
			if at := n.Label[0]; at.X < 0 || at.X > d.Width || at.Y < 0 || at.Y > d.Height {
				t.Errorf("%+v is outside %d by %d", at, d.Width, d.Height)
			}
		}
	})
}

func TestALinkThatRunsAroundTheBoxesIsInsideTheFrame(t *testing.T) {
	for direction := range strings.FieldsSeq("TD BT LR RL") {
		for _, links := range []string{"a-->a; a-->b; b-->b; b-->c; a-->d; d-->d; c-->a", "a-->b; b-->c; c-->a; a-->c; c-->a"} {
			d, err := Draw("graph " + direction + "; " + links)
			if err != nil {
				t.Fatal(err)
			}
			for _, l := range d.Links {
				for i, number := range strings.Fields(strings.NewReplacer("M", "", "L", "", "Q", "").Replace(l.Path)) {
					if at, _ := strconv.ParseFloat(number, 64); at < 0 || at > float64([]int{d.Width, d.Height}[i%2]) {
						t.Errorf("%s: %s leaves %d by %d", direction, l.Path, d.Width, d.Height)
						break
					}
				}
			}
		}
	}
}
