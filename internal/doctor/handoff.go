package doctor

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// idleWithoutNext is how long a port may lie active with no next step.
const idleWithoutNext = 3 * 24 * time.Hour

// examineHandoff asks whether the next agent would know what to do.
func (x *examination) examineHandoff() {
	p, step := x.state.Port, x.state.Next
	if p == nil || p.Shared || x.state.Finished {
		return
	}
	fix := x.command(`mark -t next "what to do, and where"`)
	if p.Status != timeline.Active {
		fix = x.command("continue --start") + ", then: " + fix
	}
	missing := step == nil || step.Claim == timeline.Inferred
	switch stopped := p.Status != timeline.Active || x.now.Sub(p.Last().CreatedAt) > idleWithoutNext; {
	case !missing && isVague(step.Text):
		x.find(Warning, "handoff-weak", "Port "+p.ID+` gives only "`+layout.Clip(step.Text, layout.Short)+`" as its next step.`, fix)
	case missing && stopped && x.state.RetiredBy(lastStep(p)) == nil:
		x.find(Warning, "handoff-weak", "Port "+p.ID+" stopped "+prose.Ago(p.Last().CreatedAt, x.now)+", and nobody said what comes next.", fix)
	}
}

// lastStep returns a port's last next step, or failing that its intent.
func lastStep(p *timeline.Port) *timeline.Event {
	for _, e := range slices.Backward(p.Events) {
		if e.Type == timeline.Next {
			return e
		}
	}
	return p.Events[0]
}

// isVague reports whether a next step has no word that says what to work on.
func isVague(step string) bool {
	const empty = " continue carry go keep going working work on finish up fix do more next step steps stuff things thing rest it this that " +
		"same as before see above later todo tbd wip n none nothing whatever resume proceed " +
		"a an the to of for in and is now with task feat add adds added adding "
	return !slices.ContainsFunc(prose.Words(step), func(word string) bool { return len(word) > 1 && !prose.IsAmong(empty, word) })
}

// examineMap compares the top two levels of folders with those there were when the newest map was drawn or confirmed.
func (x *examination) examineMap(ctx context.Context) {
	drawn := x.state.Open(timeline.Map)
	if len(drawn) == 0 {
		return
	}
	newest := drawn[0]
	for _, other := range drawn {
		if other.Last().After(newest.Last()) {
			newest = other
		}
	}
	then := newest.Last().Snapshot
	if then == nil {
		return
	}
	current, _ := x.engine.Code.Current(ctx) // without the code there is nothing to compare
	tree := then.Tree
	differences, known := current.Since(ctx, tree)
	if !known { // the snapshot has expired, or is on another machine
		tree = then.Head
		differences, _ = current.Since(ctx, tree)
	}
	affected := map[string]bool{}
	for _, d := range differences {
		if parts := strings.Split(path.Dir(d.Path), "/"); parts[0][0] != '.' {
			affected[parts[0]], affected[path.Join(layout.First(parts, 2)...)] = true, true
		}
	}
	folders := slices.Sorted(maps.Keys(affected))
	before, err := x.engine.Code.Trees().Blobs(ctx, tree, folders)
	if err != nil {
		return
	}
	var changed []string
	for _, folder := range folders {
		if was := before[folder] != ""; was && !x.exists(folder) {
			changed = append(changed, folder+"/ is gone")
		} else if !was && x.exists(folder) {
			changed = append(changed, folder+"/ is new")
		}
	}
	if changed != nil {
		x.find(Warning, "map-outdated", "Map "+newest.Event.ID+" is older than the folder layout: "+layout.Clip(prose.List(changed, 4), layout.Long)+".",
			x.command(`set %s --text "the new map"`, newest.Event.ID)+", or "+x.wording.Arg("confirm")+" if it still holds")
	}
}
