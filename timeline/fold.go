package timeline

import "slices"

// Fold replays the events that the view can see.
func (h *History) Fold(v View) *State {
	s := h.newState(v)
	s.findFinished()
	var unseen, revisions []*Event
	for _, e := range h.events {
		switch {
		case !s.visibility.sees(e):
			unseen = append(unseen, e)
		case e.Update != nil || e.Supersedes != "":
			revisions = append(revisions, e)
			fallthrough
		default:
			s.take(e)
		}
	}
	// Revisions wait until every target is known: a slow clock can put one before its target.
	for _, e := range revisions {
		s.revise(e)
	}
	s.chooseChecks()
	s.dropEnded()

	if v.From != nil {
		s.Later = h.countAfter(v.From)
	}
	if v.keepsFailures() {
		s.LaterFailures = laterFailures(unseen)
	}
	return s
}

func (h *History) newState(v View) *State {
	s := &State{
		View: v, history: h, records: map[string]*Record{}, checks: map[checkKey]*Event{},
		retired: map[string]*Event{}, code: map[string]*Event{}, onSubject: map[string]bool{},
	}
	if v.Port != nil {
		s.Lineage = h.Lineage(v.Port)
		s.Title, s.Subject = h.title(s.Lineage), h.subject(s.Lineage)
		s.ChecksAfter = s.startOfRecentChecks()
	}
	for _, p := range s.Subject {
		s.onSubject[p.ID] = true
	}
	s.visibility = h.visibility(s.Lineage, v.From)
	return s
}

func (s *State) take(e *Event) {
	if e.Snapshot != nil && e.Snapshot.Tree != "" {
		s.code[e.PortID] = e
	}
	if s.Inherits(e) {
		s.inherit(e)
	}
	switch {
	case e.Forgotten, e.IsCheck() && s.isTooOld(e):
	case e.IsCheck():
		s.takeCheck(e)
	case e.Type == Decision:
		s.Decisions = append(s.Decisions, e)
	case e.Type == Failed:
		s.Failures = append(s.Failures, e)
	case e.Type.IsRecord() && s.history.byUID[e.UID] == e:
		s.records[e.UID] = newRecord(e)
		s.Records = append(s.Records, s.records[e.UID])
	}
}

// inherit takes what only the port and its ancestors contribute.
func (s *State) inherit(e *Event) {
	if e.Type == Intent { // a successor has begun
		s.Stopped = nil
	}
	s.Last = e
	if e.Snapshot != nil && (e.Snapshot.Tree != "" || e.Snapshot.Head != "") {
		s.Code = e
	}
	if s.leftByFinishedWork(e) {
		return
	}
	switch e.Type {
	case Next:
		// Earlier versions gave this text to a port that was ended with no next step.
		if e.Claim != Inferred || e.Text != "See what remains of the work named above." {
			s.Next = e
		}
	case Mark, Change:
		s.Notes = append(s.Notes, e)
	}
	if s.onSubject[e.PortID] && !s.takeUndone(e) && !s.Withdrawn(e) {
		s.Conversation.take(e)
	}
}

// waitsForMerge reports whether a revision has to wait until its work is merged. Tasks
// do not, since agents in several worktrees share them out.
func (s *State) waitsForMerge(e *Event) bool {
	target := s.history.byUID[e.Supersedes]
	if e.Update != nil {
		target = s.history.byUID[e.Update.Target]
	}
	apart := func(e *Event) bool { return !s.Inherits(e) && s.Apart(s.PortOf(e)) }
	return s.Apart != nil && target != nil && (target.Type.IsMark() || target.Type == Rule) && apart(e) && !apart(target)
}

func (s *State) revise(e *Event) {
	if s.waitsForMerge(e) {
		return
	}
	if old := s.history.byUID[e.Supersedes]; old != nil {
		if rival := s.retired[old.UID]; rival != nil && rival.Supersedes == old.UID {
			s.Conflicts = append(s.Conflicts, Conflict{Subject: old, Winner: e, Loser: rival})
			s.retired[rival.UID] = e
		}
		s.retired[old.UID] = e
	}
	if e.Update == nil || e.Forgotten {
		return
	}
	if r := s.records[e.Update.Target]; r != nil {
		s.Conflicts = append(s.Conflicts, r.apply(e)...)
	} else if target := s.history.byUID[e.Update.Target]; target != nil && target.Type != Intent && Status(e.Fields.Value("status")).Ended() {
		s.retired[target.UID] = e
		if target.IsCheck() {
			s.retireCheck(target, e)
		}
	}
}

// dropEnded drops what is over, and what came too early for a view with Since.
func (s *State) dropEnded() {
	early := func(e *Event) bool { return s.Since != nil && !e.After(s.Since) }
	gone := func(e *Event) bool { return e.Forgotten || s.retired[e.UID] != nil || early(e) }
	for _, events := range []*[]*Event{&s.Decisions, &s.Failures, &s.Checks, &s.Notes, &s.Dialogue, &s.Prompts, &s.Touches} {
		*events = slices.DeleteFunc(*events, gone)
	}
	for _, event := range []**Event{&s.Next, &s.Reply, &s.Plan} {
		if *event != nil && gone(*event) {
			*event = nil
		}
	}
	s.Records = slices.DeleteFunc(s.Records, func(r *Record) bool { return early(r.Last()) })
}
