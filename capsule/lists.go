package capsule

import (
	"slices"
	"strconv"
	"strings"
)

// item is a numbered or lettered entry of a list, with all that is said under it. From and to index its message's passages.
type item struct {
	label    string
	from, to int
}

// items returns the entries of all the lists in a message.
func (m *message) items() (all []item) {
	for i, p := range m.passages {
		for _, entry := range p.entries {
			all = append(all, item{entry.label, i, m.endOf(i, entry.level)})
		}
	}
	return all
}

// endOf returns where the next item or section begins that is not nested in the one at that place and level.
func (m *message) endOf(from, level int) int {
	to := from + 1
	for to < len(m.passages) && (m.passages[to].level == 0 || m.passages[to].level > level) {
		to++
	}
	return to
}

// itemsLabelled returns nil if no item has one of the labels. Several lists may each have one.
func (m *message) itemsLabelled(labels ...string) (found []item) {
	for _, it := range m.items() {
		if slices.Contains(labels, it.label) {
			found = append(found, it)
		}
	}
	return found
}

// lastList returns where the last list begins that is not part of an item, or else the last passage.
func (m *message) lastList() int {
	start, end := len(m.passages)-1, 0
	for _, it := range m.items() {
		if it.from >= end && (it.label == "1" || it.label == "a") {
			start = it.from
		}
		end = max(end, it.to)
	}
	return start
}

// isCount reports whether the one number that was named may say how many items there are, as in "all 5".
func (m *message) isCount(labels []string) bool {
	if len(labels) != 1 {
		return false
	}
	n := itemNumber(labels[0])
	return n > 1 && m.itemsLabelled(labels[0]) != nil && m.itemsLabelled(strconv.Itoa(n+1)) == nil
}

// itemsMentioned returns the items and sections whose opening has a word of the prompt that few others have.
func (m *message) itemsMentioned(prompt string) (found []item) {
	const few, shortest = 2, 5
	for word := range strings.FieldsFuncSeq(prompt, func(r rune) bool { return !isWordPart(r) }) {
		isAcronym := len(word) > 1 && word != strings.ToLower(word) && word == strings.ToUpper(word)
		if len(word) < shortest && !isAcronym {
			continue
		}
		var with []item
		for i, p := range m.passages {
			if p.level > 0 && strings.Contains(strings.ToLower(p.Text), strings.ToLower(word)) {
				with = append(with, item{from: i, to: m.endOf(i, p.level)})
			}
		}
		if len(with) <= few {
			found = append(found, with...)
		}
	}
	return found
}

// outline gives each passage its depth below the opening of its own item or section. Taken
// by depth, a message yields every item's title, then every item's point, and its code last.
func (m *message) outline() []float64 {
	const sectionDepth, asideDepth, codeDepth, pastedFactor = 120, 240, 300, 2
	depths, numbered := make([]float64, len(m.passages)), m.items() != nil
	var words, code float64
	within := 0 // the level of the item that is being read
	for i, p := range m.passages {
		switch nested := within > 0 && p.level > within; {
		case p.entries != nil:
			words, code, within = 0, 0, p.entries[len(p.entries)-1].level
		case p.level == 0 || nested:
		case p.level < listLevel:
			words, code, within = sectionDepth, 0, 0
		case numbered: // a bullet outside the numbered lists is seldom part of the offer
			words, code, within = asideDepth, 0, 0
		default:
			words, code, within = 0, 0, p.level
		}
		if length := float64(len(p.Text)); p.fenced {
			code += pastedFactor * length
			depths[i] = words + codeDepth + code
		} else {
			depths[i], words = words, words+length
		}
	}
	if question := m.closingQuestion(); question >= 0 {
		depths[question] = 0
		if question > 0 && !m.passages[question-1].fenced {
			depths[question-1] = min(depths[question-1], sectionDepth)
		}
	}
	return depths
}
