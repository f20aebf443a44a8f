package capsule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

func (d *draft) rules() *group {
	return each(rulesSection, essential, d.state.Open(timeline.Rule), func(r *timeline.Record) line {
		return quote("- ", withReason(r.Text, r.Why), aside(d.remarks(r.Event, r.Files)), itemClip)
	})
}

// goals gives the open goals that are not part of another open one.
func (d *draft) goals() *group {
	top := slices.DeleteFunc(d.state.Open(timeline.Goal), func(r *timeline.Record) bool {
		above := d.state.Record(r.Goal)
		return above != nil && !above.Status.Ended()
	})
	return each(goalSection, supporting, top, func(r *timeline.Record) line {
		return quote("- ", r.Text, aside(d.remarks(r.Event, nil)), itemClip)
	})
}

func (d *draft) tasks() *group {
	urgency := func(r *timeline.Record) int {
		return slices.Index([]timeline.Status{timeline.Deferred, timeline.Todo, timeline.Blocked, timeline.InProgress}, r.Status)
	}
	tasks := d.state.Open(timeline.Task)
	slices.SortStableFunc(tasks, func(a, b *timeline.Record) int { return cmp.Compare(urgency(b), urgency(a)) })
	return each(tasksSection, supporting, tasks, func(r *timeline.Record) line {
		text := r.Text
		if r.Status == timeline.Blocked || r.Status == timeline.Deferred {
			text = withReason(text, r.Reason)
		} else if r.Next != "" {
			text = strings.TrimSuffix(text, ".") + ". Next: " + r.Next
		}
		remarks := d.remarks(r.Event, nil)
		if r.Status == timeline.InProgress && r.Check != "" && len(r.Check) < itemClip {
			remarks = append(remarks, "done when "+prose.Code(r.Check)+" passes")
		}
		for _, uid := range r.After {
			if before := d.state.Record(uid); before != nil && !before.Status.Ended() {
				remarks = append(remarks, "after "+before.Event.ID)
				break
			}
		}
		status := prose.Clip(prose.Text(strings.ReplaceAll(string(r.Status), "_", " ")), 20)
		return quote("- ["+status+"] ", text, aside(remarks), itemClip)
	})
}
