package capture

import (
	"context"
	"slices"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// This file links a conversation to the thread that it goes on with. See [timeline.Reason].

// linkShownBy returns the link that a conversation's new events make, or nil. own
// is the port that they go to, and nil for one that is yet to be opened.
func (r *recorder) linkShownBy(history *timeline.History, own *timeline.Port, session timeline.Session, events []*timeline.Event) *timeline.Parent {
	if own != nil && (!own.Automatic || own.Parent != nil || own.LinkWasDecided() || own.Events[0].Conversation != session.ID) {
		return nil
	}
	seen, _ := r.presence(session.Host, session.ID)
	canJoin := func(p *timeline.Port) bool {
		return !p.Done && !slices.Contains(history.Lineage(p), own) && !r.IsOver(p)
	}
	if request := firstRequest(events); request != nil && (own == nil || own.Activity.Request == "") {
		if t, sure := r.pointedAt(history, request.Text, own, seen.BriefedOn); sure && canJoin(t.Port) {
			return timeline.LinkTo(t.Port, timeline.Requested)
		}
	}
	var edited []string
	for _, e := range events {
		if e.Type == timeline.Edit {
			edited = append(edited, e.Files...)
		}
	}
	briefed := history.Port(seen.BriefedOn)
	if briefed == nil || edited == nil {
		return nil
	}
	if t := history.Thread(history.Tip(briefed)); t.IsContinuedBy(edited) && canJoin(t.Port) && !r.wasCommitted(history, t) {
		return timeline.LinkTo(t.Port, timeline.SharedFiles)
	}
	return nil
}

// wasCommitted reports whether there has been a commit since work that was not cut off made
// its last edit. It is too late to ask git about its files, which have just been edited again.
func (r *recorder) wasCommitted(history *timeline.History, t timeline.Thread) bool {
	if t.Waits() {
		return false
	}
	for _, e := range slices.Backward(history.Events()) {
		if e.Snapshot != nil && e.Snapshot.Head != "" && history.Port(e.PortID).Worktree == t.Port.Worktree {
			return !t.WasEditedOn(e.Snapshot.Head)
		}
	}
	return false
}

func firstRequest(events []*timeline.Event) *timeline.Event {
	for _, e := range events {
		if e.Type == timeline.Prompt && !prose.IsGreeting(e.Text) {
			return e
		}
	}
	return nil
}

// linkEvent returns the event that joins a conversation's port to a thread.
func (r *recorder) linkEvent(own *timeline.Port, parent *timeline.Parent, claim timeline.Claim) *timeline.Event {
	event := timeline.LinkEvent(map[string]*timeline.Parent{own.ID: parent}, claim)
	event.Author, event.Conversation, event.CreatedAt = own.Events[0].Author, own.Events[0].Conversation, r.Now()
	return event
}

// TakeUp implements engine.Conversations. A conversation that has only begun joins
// the thread with all that it has said. One that has done other work goes on in a new port.
func (r *recorder) TakeUp(ctx context.Context, history *timeline.History, p *timeline.Port) (*timeline.Port, error) {
	held := holderOf(history, r.Author, r.caller(history))
	own := held.port
	if own == nil || own != r.Active(history) || !own.Automatic || held.session.StartedBy != "" {
		return nil, nil
	}
	if slices.Contains(history.Lineage(own), p) {
		return own, nil
	}
	link := timeline.LinkTo(p, timeline.Chosen)
	isFirstPort := own.Parent == nil || own.Parent.Reason != ""
	if isFirstPort && (own.Activity.Prompts <= 1 || own.Activity.Edited == nil) && !slices.Contains(history.Lineage(p), own) {
		events := []*timeline.Event{r.linkEvent(own, link, timeline.AgentAuthored)}
		return own, r.Write(ctx, events, func(w *port.Writer) error { return w.Append(own.ID, port.Addition{Events: events}) })
	}
	if _, err := r.EndUnasked(ctx, own); err != nil {
		return nil, err
	}
	session := held.session
	session.Revision++
	next := &timeline.Port{Automatic: true, Parent: link, Sessions: []timeline.Session{session}}
	return next, r.OpenPort(ctx, next, entitle(history, next), func(*port.Writer) error { return r.checkNotOvertaken(held.session) })
}

// importedParent returns where imported events continue from: the port that holds the
// conversation's beginning, or else the thread that its first request pointed at then.
func importedParent(history *timeline.History, own *timeline.Port, branch string, events []*timeline.Event) *timeline.Parent {
	if own != nil {
		return continuing(own)
	}
	request := firstRequest(events)
	if request == nil {
		return nil
	}
	threads := slices.DeleteFunc(history.Threads(request.CreatedAt), func(t timeline.Thread) bool { return t.Aside || t.At.After(request.CreatedAt) })
	var latest *timeline.Thread
	if at := slices.IndexFunc(threads, func(t timeline.Thread) bool { return t.Port.Branch == branch && t.State != timeline.Chat }); at >= 0 {
		latest = &threads[at]
	}
	if t, sure := timeline.PointsAt(request.Text, threads, latest); sure && !t.Port.Done {
		return timeline.LinkTo(t.Port, timeline.Requested)
	}
	return nil
}

// continuing returns the link of a conversation's next port to its last, or nil if that work is finished.
func continuing(last *timeline.Port) *timeline.Parent {
	if last.Done {
		return nil
	}
	return timeline.LinkTo(last, "")
}

// keepJudgements stores which ports of earlier releases continue one another, once and for all.
func (r *recorder) keepJudgements(ctx context.Context, history *timeline.History) error {
	links := history.Unjudged()
	if len(links) == 0 {
		return nil
	}
	return r.RecordOrNote(ctx, engine.InNotes, timeline.LinkEvent(links, timeline.Inferred), nil)
}
