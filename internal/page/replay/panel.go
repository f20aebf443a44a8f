package replay

import (
	"context"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/timeline"
)

const (
	// longestItem bounds a text in the panel, which links to the whole.
	longestItem = 600
	// mostFromOtherPorts bounds the decisions and the failures that come from other ports.
	// With all of them in every room, the rooms would grow with the square of a project's age.
	mostFromOtherPorts = 100
)

// panelList is one section of the panel.
type panelList struct {
	ID, Heading string
	// Items are in the order in which they are shown, and LeftOut counts those past mostFromOtherPorts.
	Items   []*panelItem
	LeftOut int
}

// HoldsAtEnd reports whether any item does.
func (l panelList) HoldsAtEnd() bool {
	return slices.ContainsFunc(l.Items, func(item *panelItem) bool { return item.AtEnd })
}

// panelItem is a check, decision, failure or next step that held from one event until another, by their indexes.
type panelItem struct {
	From, To int
	// AtEnd says that it holds at the last event.
	AtEnd      bool
	Text, Note string
	// State is set for a check.
	State capsule.CheckState
	// EventID is set if the event is on this page, and otherwise ID.
	EventID, ID string

	event *timeline.Event
}

// panel returns all that held at any of the port's events, and the checks again as lanes for the strip.
func (in Input) panel(ctx context.Context, code []codeState) ([]panelList, []lane) {
	var runs []timeline.Span
	marks := map[timeline.Type][]timeline.Span{}
	for _, span := range in.History.Spans(in.Port) {
		if e := span.Event; e.IsCheck() {
			runs = append(runs, span)
		} else {
			marks[e.Type] = append(marks[e.Type], span)
		}
	}
	checks := slices.DeleteFunc(in.judge(ctx, runs, code), func(check *panelItem) bool {
		// Another port's run says nothing here if it neither failed nor can be compared with the code.
		isComparable := check.event.Snapshot != nil && check.State != passed && check.State != capsule.Unknown
		return check.event.PortID != in.Port.ID && !isComparable && check.State != capsule.Failing && check.State != capsule.Claimed
	})
	drawn := in.lanes(checks)
	slices.Reverse(checks)
	slices.SortStableFunc(checks, func(a, b *panelItem) int { return urgency(a.State) - urgency(b.State) })
	return []panelList{
		{ID: "checks", Heading: "Checks", Items: checks},
		in.newestFirst("next", "Next step", marks[timeline.Next]),
		in.newestFirst("decisions", "Decisions", marks[timeline.Decision]),
		in.newestFirst("failures", "Do not repeat", marks[timeline.Failed]),
	}, drawn
}

func (in Input) newestFirst(id, heading string, spans []timeline.Span) panelList {
	list, fromOtherPorts := panelList{ID: id, Heading: heading}, 0
	for _, span := range slices.Backward(spans) {
		if span.Event.PortID != in.Port.ID {
			fromOtherPorts++
		}
		if fromOtherPorts > mostFromOtherPorts && span.Event.PortID != in.Port.ID {
			list.LeftOut++
		} else {
			list.Items = append(list.Items, in.item(span))
		}
	}
	return list
}

func (in Input) item(span timeline.Span) *panelItem {
	e := span.Event
	item := &panelItem{
		From: span.From, To: span.To, AtEnd: span.To == len(in.Port.Events),
		Text: in.Redact.Text(e.Text, longestItem), Note: in.Redact.Text(e.Why, longestItem), ID: e.ID, event: e,
	}
	if e.PortID == in.Port.ID {
		item.EventID = e.EventID
	}
	if e.Shared {
		item.ID += ", shared"
	} else if !in.isOfThread(e) && !in.State.PortOf(e).Notes {
		item.ID += ", from other work"
	}
	return item
}

// isOfThread reports whether an event is this port's, or of one whose work it continues.
func (in Input) isOfThread(e *timeline.Event) bool {
	return e.PortID == in.Port.ID || slices.Contains(in.State.Subject, in.State.PortOf(e))
}
