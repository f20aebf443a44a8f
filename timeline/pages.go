package timeline

import (
	"slices"
	"strings"
)

const (
	// StepsOnPage is how many steps a page names between two messages.
	StepsOnPage = 6
	// StepSize is the most bytes of each step.
	StepSize = 120
	// pageSize is about the most bytes on a page. Codex cuts a tool's output at 10,000.
	pageSize = 9000
)

// Pages divides a dialogue into at least one page, and keeps each message with the steps that
// followed it. It fills them from the end, since the last page is the one that a successor reads first.
func Pages(dialogue []*Event) [][]*Event {
	const heading, stepFrame = 50, 20
	var pages [][]*Event
	end, start := len(dialogue), len(dialogue) // of the page being filled
	used, size, steps := 0, 0, 0
	for i, e := range slices.Backward(dialogue) {
		if e.Type.IsSpeech() {
			size += heading + len(e.Answers) + len(e.Text) + 2*strings.Count(e.Text, "\n")
		} else if steps++; steps <= StepsOnPage {
			size += stepFrame + min(len(e.Text), StepSize)
		}
		if !e.Type.IsSpeech() && i > 0 {
			continue
		}
		if used+size > pageSize && start < end {
			pages, end, used = append(pages, dialogue[start:end]), start, 0
		}
		start, used, size, steps = i, used+size, 0, 0
	}
	pages = append(pages, dialogue[:end])
	slices.Reverse(pages)
	return pages
}

// PageOf returns the number of the page that holds an event, counting from 1, or 0 if none does.
func PageOf(pages [][]*Event, e *Event) int {
	return 1 + slices.IndexFunc(pages, func(page []*Event) bool { return slices.Contains(page, e) })
}
