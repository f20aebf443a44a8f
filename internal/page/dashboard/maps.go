package dashboard

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/page/dashboard/flowchart"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/timeline"
)

// diagram is a map: its source and, if it is a Mermaid flowchart, its drawing or why it has none.
type diagram struct {
	ID, Source, Problem string
	Drawing             *flowchart.Drawing
	// Around is the text before and after the chart's code fence.
	Around string
}

func (r *reader) maps() list[diagram] {
	maps := r.itemsOf(timeline.Map, isOpen)
	slices.Reverse(maps)
	const unfolded = 3
	return newList("map", "Map", maps, unfolded, func(item *project.Item) diagram {
		d := diagram{ID: item.ID, Source: r.redact.Whole(item.Text)}
		chart, around := unfence(d.Source)
		drawing, err := flowchart.Draw(chart)
		if err == nil {
			d.Drawing, d.Around = drawing, around
		} else if !errors.Is(err, flowchart.ErrOtherKind) {
			d.Problem = r.redact.Name(err.Error())
		}
		return d
	})
}

// unfence returns what is inside a text's first code fence, and the rest of the text.
// With no fence, the inside is the flowchart under a title, or else the whole text.
func unfence(text string) (inside, around string) {
	text = strings.TrimSpace(text)
	for _, fence := range []string{"\n```", "\n~~~"} {
		before, rest, _ := strings.Cut("\n"+text, fence)
		_, rest, _ = strings.Cut(rest, "\n") // the name of the language
		if inside, after, closed := strings.Cut(rest, fence); closed {
			return strings.TrimSpace(inside), strings.TrimSpace(before + strings.TrimLeft(after, "`~"))
		}
	}
	if title, rest, _ := strings.Cut(text, "\n"); !isMermaid(text) && isMermaid(strings.TrimSpace(rest)) {
		return strings.TrimSpace(rest), strings.TrimSpace(title)
	}
	return text, ""
}

func isMermaid(source string) bool {
	if _, err := flowchart.Draw(source); !errors.Is(err, flowchart.ErrOtherKind) {
		return true
	}
	return otherKind().MatchString(source)
}

// otherKind matches the first line of Mermaid's other diagrams. Some of their names could also begin a sentence.
var otherKind = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A(%%|---\n|C4[A-Z]|(sequence|class|state|er|requirement)Diagram|gitGraph|quadrantChart|zenuml|[a-z]+-beta\b|` +
		`(gantt|pie|journey|timeline|mindmap|kanban|sankey|xychart|block|packet|treemap)[ \t]*(\n|\z|title |showData|horizontal|LR|TD))`)
})
