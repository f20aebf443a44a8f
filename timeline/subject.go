package timeline

import (
	"slices"
)

// A new conversation's port is a child of the thread that it was briefed on.
// Whether it goes on with that thread is not stored. It is judged on reading,
// from what both have said and edited, so later evidence corrects it.

// relation is how a port stands to its parent.
type relation int

const (
	// separate is a new subject.
	separate relation = iota
	// doubtful may be either, so both conversations are kept.
	doubtful
	sameWork
)

// maxJudgedPorts bounds how many ports of a thread are read to judge one link.
const maxJudgedPorts = 5

// Continues reports whether a port goes on with its parent's work, or may do.
func (h *History) Continues(p *Port) bool { return h.relation(p, false) != separate }

// Title returns what a port's work is called: the title of the work that it
// continues, unless someone has named the port itself.
func (h *History) Title(p *Port) string { return h.title(View{Port: p}) }

func (h *History) title(v View) string {
	first, doubted := v.Port, (*Port)(nil)
	for range len(h.ports) { // parents may form a ring
		if first.TitleClaim() != Inferred && (!first.Automatic || first.updates.renamedBy != nil) {
			break
		}
		link := h.relationIn(v, first)
		if link == separate {
			break
		}
		if link == doubtful && doubted == nil {
			doubted = first
		}
		first = h.parent(first)
	}
	if doubted == nil {
		return h.ownTitle(first)
	}
	return h.ownTitle(first) + "; then: " + h.ownTitle(doubted)
}

// isJudged reports whether the port was opened by a conversation that may or may not continue its parent.
func (p *Port) isJudged() bool {
	return p.Automatic && p.Parent != nil && !p.Parent.SameWork && p.Events[0].Conversation != ""
}

type judgement struct {
	port *Port
	own  bool
}

// relationIn judges a link in the lineage of a view.
func (h *History) relationIn(v View, p *Port) relation {
	return h.relation(p, v.Own && p.Events[0].Conversation == v.Port.Events[0].Conversation)
}

// relation judges a port's link to its parent. own asks for the port's own
// conversation, which knows its task and must not be given a neighbour's on weak evidence.
func (h *History) relation(p *Port, own bool) relation {
	parent := h.parent(p)
	judged := parent != nil && p.isJudged() && !p.Partial && !parent.Partial
	switch {
	case parent == nil:
		return separate
	case p.Parent.SameWork:
		return sameWork
	case !judged && parent.SameSubject(p):
		return sameWork
	case !judged || parent.Done || !p.Events[0].After(parent.Events[0]): // the last ends a ring of parents
		return separate
	}
	if known, ok := h.relations.Load(judgement{p, own}); ok {
		return known.(relation)
	}
	found := h.gatherEvidence(parent, p).weigh(own)
	h.relations.Store(judgement{p, own}, found)
	return found
}

// evidence is what speaks for and against a conversation continuing a thread.
type evidence struct {
	// left is how the thread stood when the conversation began, and wentOn says that its own conversation worked on afterwards.
	left   standing
	wentOn bool
	// noRequest says that the conversation set to work with no request of its own,
	// as after "continue", and terse that its request is too short to state a subject.
	noRequest, terse bool
	// namesAgent says that its request names the agent that worked on the thread,
	// and saysGoOn that it has one of the usual words for going on.
	namesAgent, saysGoOn bool
	// sharedWords says that its opening repeats the thread's words.
	sharedWords bool
	// sharedFiles says that it edited a file of the thread's, and otherFiles that it edited only files far from those.
	sharedFiles, otherFiles bool
	// threadEdited says that the thread had edited anything, and threadWasChat that it was one question with its answer.
	threadEdited, threadWasChat bool
	// onlyTalked says that the conversation completed its turn and has done nothing but talk.
	onlyTalked bool
}

func (e evidence) weigh(own bool) relation {
	waiting := e.left == handedOver
	brokenOff := waiting || e.left == brokeOff
	switch {
	case e.noRequest:
		return sameWork
	case e.left == underWay, e.wentOn && !waiting:
		return separate
	case e.namesAgent && (waiting || !e.otherFiles), brokenOff && e.sharedFiles:
		return sameWork
	case own && !waiting && (!e.sharedWords || !e.sharedFiles):
		return separate
	case e.left == committed && e.sharedWords && !e.sharedFiles && !e.otherFiles:
		return doubtful // the next task of a series is worded like the last
	case (e.sharedWords || e.terse && e.left != committed && !e.onlyTalked) && !e.otherFiles:
		return sameWork
	case e.left == committed, e.onlyTalked, e.wentOn, e.threadWasChat:
		return separate
	case e.sharedFiles, !e.otherFiles && (brokenOff || e.saysGoOn):
		return doubtful
	case waiting && (e.sharedWords || e.terse || e.saysGoOn || !e.threadEdited):
		return doubtful
	}
	return separate
}

func (h *History) gatherEvidence(parent, child *Port) evidence {
	before := h.threadEvents(parent, child.Parent.EventID)
	mine, theirs := h.outline(child), editedFiles(before)
	e := evidence{
		left: standingOf(before), wentOn: h.wentOn(parent, child), threadEdited: len(theirs) > 0,
		threadWasChat: parent.Automatic && isChat(before), noRequest: mine.request == nil, onlyTalked: mine.onlyTalked,
	}
	if e.left == resting && headMoved(before, child.Events[0]) {
		e.left = committed
	}
	if mine.request == nil {
		return e
	}
	e.sharedFiles, e.otherFiles = compareFiles(mine.files, theirs)
	e.terse, e.saysGoOn = !statesSubject(mine.request.Text), saysGoOn(mine.request.Text)
	authors := map[string]bool{}
	for _, event := range before {
		if event.Type == Prompt && !authors[event.Author] {
			authors[event.Author], e.namesAgent = true, e.namesAgent || names(mine.request.Text, event.Author)
		}
	}
	e.sharedWords = wordsOf(subjectOf(before)).mostlyIn(2, mine.request.Text, mine.firstWords) || wordsOf(mine.request.Text).mostlyIn(3, latestWords(before)...)
	return e
}

// threadEvents returns a port's events up to one of them, after those of the ports before it on its subject.
func (h *History) threadEvents(p *Port, eventID string) []*Event {
	events := p.through(eventID)
	for range maxJudgedPorts - 1 {
		if !h.Continues(p) {
			break
		}
		events = slices.Concat(h.parent(p).through(p.Parent.EventID), events)
		p = h.parent(p)
	}
	return events
}

// successor returns the port in which a port's own conversation went on, or nil.
func (h *History) successor(p *Port) *Port {
	for _, child := range h.children()[p.ID] {
		if child.Parent.SameWork && child.Events[0].Conversation == p.Events[0].Conversation {
			return child
		}
	}
	return nil
}

// wentOn reports whether a port's own conversation has worked since the child took over from it.
func (h *History) wentOn(parent, child *Port) bool {
	if slices.ContainsFunc(parent.Events[len(parent.through(child.Parent.EventID)):], (*Event).isWork) {
		return true
	}
	next := h.successor(parent)
	return next != nil && next != child
}

// isWork reports whether an event shows someone at work, and is not the late record of how a turn ended.
func (e *Event) isWork() bool {
	return e.Type == Prompt || e.Type == Edit || e.IsCheck() || e.Type.IsMark() && e.Claim != Inferred
}

// outline is how a conversation began, and what it has done.
type outline struct {
	// request is the prompt that set it to work: the first that states a subject, or
	// the last before any edit. It is nil if the user only said to go on.
	request *Event
	// firstWords is how the agent began to answer it.
	firstWords string
	files      []string
	onlyTalked bool
}

func (h *History) outline(p *Port) outline {
	const firstWordsSize = 600
	events := p.Events
	for next, n := h.successor(p), 1; next != nil && n < maxJudgedPorts; next, n = h.successor(next), n+1 {
		events = slices.Concat(events, next.Events)
	}
	o := outline{files: editedFiles(events)}
	o.onlyTalked = o.files == nil && standingOf(events) == resting
	// A first prompt that gave no title only said to go on.
	goOn := h.parent(p) != nil && h.parent(p).SameSubject(p)
	for i, e := range events {
		switch {
		case h.WithdrawnBy(e) != nil, e.Type == Prompt && goOn && (i == 1 || !statesSubject(e.Text)):
		case e.Type == Edit, e.Type == Prompt && o.request != nil && statesSubject(o.request.Text):
			return o
		case e.Type == Prompt:
			o.request, o.firstWords = e, ""
		case o.request != nil && (e.Type == Progress || e.Type == Reply) && len(o.firstWords) < firstWordsSize:
			o.firstWords += " " + e.Text[:min(len(e.Text), firstWordsSize)]
		}
	}
	return o
}

// subjectOf returns the opening of what a thread set out to do.
func subjectOf(events []*Event) string {
	if len(events) == 0 {
		return ""
	}
	return events[0].Text
}

// latestWords returns the last things that were said in a thread or left for its successor.
func latestWords(events []*Event) (texts []string) {
	const most = 6
	for _, e := range slices.Backward(events) {
		if len(texts) < most && slices.Contains([]Type{Prompt, Reply, Plan, Proposal, Next}, e.Type) && e.Claim != Inferred {
			texts = append(texts, e.Text)
		}
	}
	return texts
}
