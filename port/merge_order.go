package port

import (
	"cmp"
	"slices"

	"github.com/stateport/stateport/timeline"
)

// interleave joins two timelines of one port, keeping the order of each. Where
// that leaves a choice the lower UID goes first, so both machines reach the
// same result. A hand-off stays last, so that a child inherits all the work.
func interleave(ours, theirs []storedEvent) []storedEvent {
	inOurs, inTheirs := byUID(ours), byUID(theirs)
	placed := make(map[string]bool, len(ours))
	theirsFirst := func(our, their string) bool {
		if placed[our] || placed[their] {
			return placed[their]
		}
		// An event that both have must wait for what precedes it on the other side.
		_, ourWaits := inTheirs[our]
		_, theirWaits := inOurs[their]
		if ourWaits != theirWaits {
			return ourWaits
		}
		return their < our
	}
	var work, handoffs []storedEvent
	for len(ours)+len(theirs) > 0 {
		var e storedEvent
		if len(ours) == 0 || len(theirs) > 0 && theirsFirst(ours[0].UID, theirs[0].UID) {
			e, theirs = theirs[0], theirs[1:]
		} else {
			e, ours = ours[0], ours[1:]
		}
		if mine, known := inOurs[e.UID]; known {
			e = mine
		}
		switch {
		case placed[e.UID]:
		case e.Type == timeline.Handoff:
			handoffs = append(handoffs, e)
		default:
			work = append(work, e)
		}
		placed[e.UID] = true
	}
	slices.SortFunc(handoffs, func(a, b storedEvent) int { return cmp.Compare(a.UID, b.UID) })
	return append(work, handoffs...)
}

func byUID(events []storedEvent) map[string]storedEvent {
	all := make(map[string]storedEvent, len(events))
	for _, e := range events {
		all[e.UID] = e
	}
	return all
}
