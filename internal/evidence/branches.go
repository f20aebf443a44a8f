package evidence

import (
	"context"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/timeline"
)

// describe says what has become of the branches that the state has work from.
func (b *Branches) describe(ctx context.Context, state *timeline.State, present *capsule.Present) {
	present.Merged = map[string]capsule.Merge{}
	// lastHeads has the last commit of each other branch, and arrived whether its newest work is in HEAD.
	lastHeads, arrived := map[string]string{}, map[string]bool{}
	for _, p := range portsQuoted(state) {
		m := b.mergeOf(p)
		if m.Commit != "" {
			present.Merged[p.ID] = capsule.Merge{Into: m.Into, Here: b.isInHead(m)}
		}
		if p.Branch == "" || p.Branch == b.here || p.Notes {
			continue
		}
		if _, seen := lastHeads[p.Branch]; !seen {
			lastHeads[p.Branch], arrived[p.Branch] = "", b.isInHead(m)
		}
		if last := state.LastCode(p.Events[0]); last != nil && lastHeads[p.Branch] == "" && !p.Shared && m.Commit == "" && !m.postponed {
			lastHeads[p.Branch] = last.Snapshot.Head
		}
	}
	if len(lastHeads) == 0 {
		return
	}
	present.Unmerged, present.Deleted = map[string]bool{}, map[string]bool{}
	var gone []string
	for branch, head := range lastHeads {
		present.Unmerged[branch] = b.unmerged()[branch] && !arrived[branch]
		if head != "" && b.refs().find(branch).commit == "" {
			gone = append(gone, head)
		}
	}
	lacked := lackedBy(ctx, b.repo, gone, "HEAD")
	for branch, head := range lastHeads {
		present.Deleted[branch] = slices.Contains(gone, head) && lacked[head]
	}
}

// portsQuoted returns the ports that a capsule may quote, newest first after the state's own.
func portsQuoted(state *timeline.State) []*timeline.Port {
	events := slices.Concat(state.Notes, state.Checks, state.Failures, state.Decisions, state.LaterFailures, []*timeline.Event{state.Next, state.Code})
	for _, r := range state.Records {
		events = append(events, r.Event)
	}
	seen := map[*timeline.Port]bool{state.Port: true}
	var ports []*timeline.Port
	for _, e := range events {
		if e != nil && !seen[state.PortOf(e)] {
			seen[state.PortOf(e)] = true
			ports = append(ports, state.PortOf(e))
		}
	}
	slices.SortFunc(ports, func(a, b *timeline.Port) int { return timeline.NewestFirst(a.Events[0], b.Events[0]) })
	if state.Port != nil {
		ports = slices.Insert(ports, 0, state.Port)
	}
	return ports
}
