package capsule

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// A request such as "OK", "all three" or "fix 8, 9, 10" says nothing without the
// message that it answers. This file finds that message and the items that are
// meant, and for the latest request puts them before all older talk.

const (
	// leaningPrompt is the length of the longest request that is taken to rest on what the agent has just offered.
	leaningPrompt = 240
	// offerLife is for how many turns a list is kept in mind unless it is named by number.
	offerLife = 8
)

var (
	namedItem     = weight{97, 1500}
	mentionedItem = weight{95, 3000}
	approvedList  = weight{94, 1500}
	// otherItems may be the ones that are meant, as in "all but 3".
	otherItems = weight{84, 900}
	openList   = weight{76, 900}
)

// weighEarlierAnswer raises the question that an earlier prompt answers, and the
// options that it names, to a share of the prompt's own worth.
func weighEarlierAnswer(m, prompt *message) {
	if len(m.passages) == 0 || len(prompt.passages) == 0 {
		return
	}
	raise := func(i int, share float64) { m.worth[i] = max(m.worth[i], share*prompt.worth[0]) }
	question, brief := m.closingQuestion(), len(prompt.Text) <= briefPrompt
	if question < 0 && !brief {
		return
	}
	named := false
	for _, label := range labelsNamed(prompt.Text) {
		if items := m.itemsLabelled(label); items != nil {
			raise(items[len(items)-1].from, 0.9)
			named = true
		}
	}
	if question < 0 && len(prompt.Text) <= barePrompt && !named {
		question = len(m.passages) - 1
	}
	switch {
	case question < 0:
	case brief && !named:
		raise(question, 0.75)
		if question > 0 && len(m.passages[question].Text) < briefPrompt {
			raise(question-1, 0.5) // "Shall I?" says little
		}
	default:
		raise(question, 0.4)
	}
}

// offer is something that was said before the latest request, and that the request may answer.
type offer struct {
	*message
	// age counts the turns since, and reports says that it tells of edits that its turn had made.
	age     int
	reports bool
	// actedOn says that files have been edited in a later turn, and picked that a later prompt named an item of it.
	actedOn, picked bool
}

// offers returns them newest first.
func (d *digest) offers() (all []offer) {
	var actedOn bool
	var labels []string
	for i, t := range slices.Backward(d.turns[:len(d.turns)-1]) {
		edited := t.edits()
		for _, m := range slices.Backward(t) {
			if m.isStep() || m.passages == nil || m.Type == timeline.Summary {
				continue
			}
			all = append(all, offer{
				message: m, age: len(d.turns) - 1 - i, reports: edited && m.isAgents(), actedOn: actedOn,
				picked: slices.ContainsFunc(labels, func(label string) bool { return m.itemsLabelled(label) != nil }),
			})
		}
		if request := t.request(); request != nil && len(d.turns)-i <= offerLife {
			labels = append(labels, labelsNamed(request.Text)...)
		}
		actedOn = actedOn || edited
	}
	return all
}

// weighApproval raises what the latest request approves, and notes the message that it answers.
func (d *digest) weighApproval() {
	latest := d.turns[len(d.turns)-1]
	request := latest.request()
	if request == nil {
		return
	}
	a := approval{request: request, share: 1, room: d.room / 2, edits: latest.edits()}
	if done := latest[len(latest)-1].Type == timeline.Reply && a.edits; done || latest.onlyAsks(request) {
		a.share = 0.7 // the reply tells of it, or it may be no approval at all
	}
	for _, m := range latest {
		if m == request || m.addsRequest() {
			a.labels = append(a.labels, labelsNamed(m.Text)...)
		}
	}
	offers := d.offers()
	// A turn that the user stopped has no reply, and the request answers the one before it.
	last := slices.IndexFunc(offers, func(o offer) bool {
		return o.isAgents() && (o.Type == timeline.Reply && o.age <= 3 || o.age == 1 && !request.interrupts)
	})
	found := false
	if last >= 0 {
		weighEarlierAnswer(offers[last].message, request)
		if found = a.weighLastWords(offers[last]); found {
			d.answered = offers[last].message
		}
	}
	if len(request.Text) > leaningPrompt {
		return
	}
	a.weighNumbered(offers)
	if !found || offers[last].reports || len(offers[last].Text) < 2*mostPassage && offers[last].items() == nil {
		a.weighOpenList(offers[last+1:])
	}
}

// approval is the latest request, as an answer.
type approval struct {
	request *message
	labels  []string
	// share scales every worth, and room is how many bytes of a list may come before older talk.
	share float64
	room  int
	// edits says that the request has led to edits.
	edits bool
}

// weighLastWords weighs the message just before the request, and reports whether the request leans on it.
func (a approval) weighLastWords(o offer) bool {
	named, length := o.itemsLabelled(a.labels...), len(a.request.Text)
	asks := o.closingQuestion() >= 0
	// A report may list faults that it has only shown. A few words that set off edits then mean those.
	takesUp := length <= barePrompt || length <= briefPrompt && a.edits && len(o.items()) > 1
	switch {
	case length > leaningPrompt && (named == nil || !asks):
		return false
	case o.reports && named == nil && !asks && !takesUp:
		return false
	}
	depths := o.outline()
	if o.reports { // what is left to do comes after what was done
		end := len(depths) - 1
		if a.edits {
			end = o.lastList()
		}
		for i, behind := end, 0.0; i >= 0; i-- {
			depths[i], behind = depths[i]+behind*behind/600, behind+float64(len(o.passages[i].Text))
		}
	}
	switch {
	case named == nil || o.isCount(a.labels):
		a.raise(o.message, depths, approvedList)
	case unicode.IsDigit(rune(a.labels[0][0])): // letters are for alternatives, of which one is taken
		a.raise(o.message, depths, otherItems)
	}
	a.raiseItems(o.message, named, namedItem)
	a.raiseItems(o.message, o.itemsMentioned(a.request.Text), mentionedItem)
	return true
}

// weighNumbered raises the items that the request names, from the newest list that has
// them all. A report of work done numbers its points too, so the search goes on past one.
// If that one ended with a question, what older reports numbered is hardly meant.
func (a approval) weighNumbered(offers []offer) {
	const mostLists = 3
	w, lists, asked := namedItem, 0, false
	for _, o := range offers {
		if a.labels == nil || slices.ContainsFunc(a.labels, func(label string) bool { return o.itemsLabelled(label) == nil }) {
			continue
		}
		if asked && o.reports {
			continue
		}
		a.raiseItems(o.message, o.itemsLabelled(a.labels...), w)
		if o.isCount(a.labels) {
			a.raise(o.message, o.outline(), otherItems)
		}
		if lists++; !o.reports || lists == mostLists {
			return
		}
		w.worth, asked = w.worth-1, asked || o.closingQuestion() >= 0
	}
}

// weighOpenList is for a list of some turns ago that is still being talked over or worked through.
func (a approval) weighOpenList(offers []offer) {
	at := slices.IndexFunc(offers, func(o offer) bool { return o.age <= offerLife && !o.reports && len(o.items()) > 1 })
	if at < 0 {
		return
	}
	o := offers[at]
	switch {
	case !o.actedOn && len(a.request.Text) <= briefPrompt:
		a.raise(o.message, o.outline(), otherItems)
	case o.picked && a.labels == nil:
		a.raise(o.message, o.outline(), openList)
	}
	// A long request shares some word with any old list, and one that was worked on may be done with.
	if !o.actedOn || len(a.request.Text) <= 2*briefPrompt {
		a.raiseItems(o.message, o.itemsMentioned(a.request.Text), otherItems)
	}
}

func (a approval) raiseItems(m *message, items []item, w weight) {
	outline, depths := m.outline(), make([]float64, len(m.passages))
	for i := range depths {
		depths[i] = -1
	}
	for _, it := range items {
		for i := it.from; i < it.to; i++ {
			depths[i] = max(outline[i]-outline[it.from], 0)
		}
	}
	a.raise(m, depths, w)
}

// raise gives each passage the worth of its depth, and passes over one whose depth is
// negative. The deepest, which are past the room, take their chance among the older talk.
func (a approval) raise(m *message, depths []float64, w weight) {
	var order []int
	for i, depth := range depths {
		if depth >= 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(depths[i], depths[j]) })
	bytes := 0
	for _, i := range order {
		worth := a.share * w.worth / (1 + depths[i]/w.half)
		if bytes += len(m.passages[i].Text); bytes > a.room && depths[i] > 0 {
			worth *= 0.6
		}
		m.worth[i] = max(m.worth[i], worth)
	}
	m.approved = m.approved || order != nil
}

// closingQuestion returns the place of a question near the end of a message, or -1.
func (m *message) closingQuestion() int {
	distance := 0
	for i, p := range slices.Backward(m.passages) {
		if strings.HasSuffix(p.Text, "?") || strings.Contains(p.Text, "? ") && !p.Pasted || strings.ContainsAny(p.Text, "？؟") {
			return i
		}
		distance += len(p.Text)
		if distance > 2*mostPassage {
			break
		}
	}
	return -1
}

// labelsNamed returns the numbers and letters that stand alone in the first words of a prompt,
// and all of a range such as 2-4. A small letter counts only at the end of a clause, since it may be a word.
func labelsNamed(prompt string) (labels []string) {
	const firstWords, longestRange = 100, 30
	opening := strings.ReplaceAll(prose.Clip(prompt, firstWords), "–", "-")
	parts := func(r rune) bool { return r > unicode.MaxASCII || unicode.IsSpace(r) }
	for word := range strings.FieldsFuncSeq(opening, parts) {
		label := strings.Trim(word, "#().,:;!?+&=")
		if len(label) == 1 && unicode.IsLetter(rune(label[0])) && (label <= "H" || label != word || strings.HasSuffix(prompt, " "+label) || prompt == label) {
			labels = append(labels, strings.ToLower(label))
		}
		for part := range strings.FieldsFuncSeq(label, func(r rune) bool { return strings.ContainsRune(",+&/", r) }) {
			first, last, isRange := strings.Cut(strings.Trim(part, "#.)"), "-")
			from, to := itemNumber(first), itemNumber(strings.TrimPrefix(last, "#"))
			if !isRange {
				to = from
			}
			for n := from; from > 0 && n <= to && to-from < longestRange; n++ {
				labels = append(labels, strconv.Itoa(n))
			}
		}
	}
	return labels
}

// itemNumber returns 0 for what cannot number an item.
func itemNumber(word string) int {
	if len(word) > 2 {
		return 0
	}
	n, _ := strconv.Atoi(word)
	return n
}
