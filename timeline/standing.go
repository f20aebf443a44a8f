package timeline

import "slices"

// The texts of Stopped events.
const (
	StoppedByLimit = "cut off by a usage limit"
	StoppedByError = "cut off by an error"
	StoppedByUser  = "interrupted by the user"
	// StoppedMidTurn is a turn with no end. Its client was killed, or could not be seen to run.
	StoppedMidTurn = "cut off in mid-turn"
)

// standing is how a thread's events leave it.
type standing int

const (
	// resting work has had its last turn answered.
	resting standing = iota
	// committed work is resting, and was committed after its last edit.
	committed
	// underWay work is in a turn that is not known to have ended.
	underWay
	// brokeOff work was interrupted, or its turn just stops.
	brokeOff
	// handedOver work waits for a successor: a limit or an error cut it off, or someone ended it with a next step.
	handedOver
)

func standingOf(events []*Event) standing {
	ended := false
	for _, e := range slices.Backward(events) {
		switch {
		case e.Type == Closed && e.Claim != Inferred:
			return handedOver
		case e.Type == Closed:
			ended = true
		case e.Type == Stopped && (e.Text == StoppedByLimit || e.Text == StoppedByError):
			return handedOver
		case e.Type == Stopped, e.Type == Prompt && ended:
			return brokeOff
		case e.Type == Prompt:
			return underWay
		case e.Type == Reply && headMoved(events, nil):
			return committed
		case e.Type == Reply:
			return resting
		}
	}
	return resting
}

// headMoved reports whether HEAD has moved since the last edit among the events,
// as far as their snapshots and that of a later event show.
func headMoved(events []*Event, later *Event) bool {
	var head, atEdit string
	for _, e := range append(slices.Clip(events), later) {
		switch {
		case e == nil:
		case e.Type == Edit && len(e.Files) > 0:
			atEdit = head
		case e.Snapshot != nil && e.Snapshot.Head != "":
			head = e.Snapshot.Head
		}
	}
	return atEdit != "" && head != atEdit
}

// EndedOnRequest reports whether someone ended the port, as opposed to Stateport finding it idle or left behind.
func (p *Port) EndedOnRequest() bool {
	n := len(p.Events)
	return p.Status == Paused && n >= 2 && p.Events[n-2].Type == Closed && p.Events[n-2].Claim != Inferred
}
