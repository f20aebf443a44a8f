package evidence

import (
	"context"
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/timeline"
)

// allowForStash is for an agent that stashes its changes to see whether a failure is their doing.
// That run says nothing of the code with the changes, so the failure stands, and the run is noted beside it.
func (v *Version) allowForStash(ctx context.Context, state *timeline.State, check *capsule.Check) {
	latest := check.Event
	isStashed := ranStashed(state, latest)
	if !isStashed && check.State != capsule.Failing {
		return
	}
	for earlier := range state.RunsBefore(latest) {
		if isStashed && earlier.Command.Failing() && !ranStashed(state, earlier) {
			*check = v.Judge(ctx, nil, earlier)
			check.ID, check.Stashed = latest.ID, latest
		} else if !isStashed && ranStashed(state, earlier) {
			check.Stashed = earlier
		}
		return
	}
}

// ranStashed reports whether the next thing after a run, on its own line or else in the turn's next command, was to bring back a stash.
func ranStashed(state *timeline.State, run *timeline.Event) bool {
	restores := func(line string) bool {
		_, rest, _ := strings.Cut(line, "git stash")
		return strings.HasPrefix(rest, " pop") || strings.HasPrefix(rest, " apply")
	}
	if _, after, _ := strings.Cut(run.Command.Within, run.Command.Line); strings.Contains(after, "git stash") {
		return restores(after)
	}
	if !state.Inherits(run) {
		return false // of another thread only the checks are read
	}
	events := state.PortOf(run).Events
	for _, next := range events[slices.Index(events, run)+1:] {
		if next.Command != nil && !next.IsCheck() && next.After(run) {
			return restores(next.Command.Line)
		}
		if next.Type == timeline.Reply {
			break
		}
	}
	return false
}
