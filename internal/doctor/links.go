package doctor

import (
	"fmt"
	"slices"

	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// examineLinks finds what only a merge of two clones' records can bring about.
func (x *examination) examineLinks() {
	// latest holds the last update of each field of each subject, and under "" its last confirmation.
	type slot struct{ uid, field string }
	latest := map[slot]*timeline.Event{}
	for _, e := range x.history.Events() {
		if e.Update == nil {
			continue
		}
		if len(e.Update.Changed) == 0 {
			latest[slot{e.Update.Target, ""}] = e
		}
		for _, field := range e.Update.Changed {
			latest[slot{e.Update.Target, field}] = e
		}
	}
	for _, c := range x.state.Conflicts {
		kept := c.Subject
		if c.Field == "" {
			kept = c.Winner
		}
		overtaken := func(field string) bool { e := latest[slot{kept.UID, field}]; return e != nil && e.After(c.Winner) }
		if !overtaken("") && !overtaken(c.Field) && x.state.RetiredBy(kept) == nil {
			x.reportConflict(c)
		}
	}
	x.examineCycles()
}

func (x *examination) reportConflict(c timeline.Conflict) {
	side := func(e *timeline.Event) string {
		value := e.Text
		if c.Field != "" {
			value = project.ValueIn(e, c.Field)
		}
		return `"` + layout.Clip(value, layout.Long) + `"` + layout.Aside(e.ID, prose.Time(e.CreatedAt), layout.Origin(e))
	}
	outcome := side(c.Winner) + " won over " + side(c.Loser) + "."
	if c.Field == "" {
		x.find(Warning, "conflict", fmt.Sprintf("%s %s was superseded twice: %s", layout.Capitalised(string(c.Subject.Type)), c.Subject.ID, outcome),
			x.command("set %s --confirm", c.Winner.ID)+" to keep the winner, or: "+x.command(`mark -t %s "text" --supersedes %s`, layout.Clip(string(c.Winner.Type), 20), c.Winner.ID))
		return
	}
	x.find(Warning, "conflict", fmt.Sprintf("%s had its %s set by two writers at once: %s", name(x.state.Record(c.Subject.UID)), c.Field, outcome),
		x.command("set %s --confirm", c.Subject.ID)+" to keep the winner, or choose with "+x.wording.Arg(c.Field))
}

func (x *examination) examineCycles() {
	var path []*timeline.Record
	onPath := map[*timeline.Record]bool{} // false once it has been left
	var visit func(r *timeline.Record)
	visit = func(r *timeline.Record) {
		if on, seen := onPath[r]; on {
			cycle, flag := path[slices.Index(path, r):], "--after"
			if r.Event.Type == timeline.Goal {
				flag = "--goal"
			}
			var ids []string
			for _, member := range cycle {
				ids = append(ids, member.Event.ID)
			}
			x.find(Warning, "record-cycle", fmt.Sprintf("%s is in a cycle, so none of these can end first: %s.", name(r), prose.List(ids, 10)),
				x.command(`set %s %s ""`, r.Event.ID, flag))
		} else if !seen && r != nil && !r.Status.Ended() {
			onPath[r], path = true, append(path, r)
			for _, uid := range append([]string{r.Goal}, r.After...) {
				visit(x.state.Record(uid))
			}
			onPath[r], path = false, path[:len(path)-1]
		}
	}
	for _, r := range x.state.Records {
		visit(r)
	}
}
