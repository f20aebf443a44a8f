package timeline

import (
	"slices"
	"strings"
	"testing"
)

func TestPagesAreFilledFromTheEnd(t *testing.T) {
	dialogue := []*Event{{Type: Edit, Text: "Edited a.go"}}
	for range 5 {
		dialogue = append(dialogue, &Event{Type: Reply, Text: strings.Repeat("x", 4000)}, &Event{Type: Ran, Text: "make"})
	}
	pages := Pages(dialogue)
	if len(pages) != 3 || len(pages[2]) != 4 || pages[1][0].Type != Reply || !slices.Equal(slices.Concat(pages...), dialogue) {
		t.Errorf("the pages are %v", pages)
	}
	if first, none := PageOf(pages, dialogue[1]), PageOf(pages, &Event{}); first != 1 || none != 0 || len(Pages(nil)) != 1 {
		t.Errorf("an early event is on page %d, and a stranger on page %d", first, none)
	}
}
