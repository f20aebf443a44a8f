package doctor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/project/commits"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// The days without a change after which a task in progress, and any other task, risk or question, is stale.
const (
	staleInProgress = 14
	staleOpen       = 30
)

func (x *examination) examineRecords() {
	firstWith := map[string]*timeline.Record{}
	for _, r := range x.state.Records {
		if r.Status.Ended() {
			continue
		}
		switch t := r.Event.Type; {
		case t == timeline.Task && r.Next == "" && r.Status != timeline.Blocked && r.Status != timeline.Deferred:
			x.find(Warning, "task-no-next", name(r)+" has no next action.", x.command(`set %s --next "the first thing to do"`, r.Event.ID))
		case t == timeline.Goal:
			x.examineGoal(r)
		case t == timeline.Risk && r.Mitigation == "":
			x.find(Warning, "risk-no-mitigation", name(r)+" has no mitigation.", x.command(`set %s --mitigation "what is done about it"`, r.Event.ID))
		}
		x.examineAge(r)
		x.examineFiles(name(r), r.Files, x.command("set %s --file PATH", r.Event.ID)+", with every file that it should name")

		// One name may serve under two goals, as "Write the docs" does.
		key := layout.Join(" ", string(r.Event.Type), r.Goal, strings.TrimRight(strings.Join(strings.Fields(prose.Fold(r.Text)), " "), ".!?"))
		if first := firstWith[key]; first != nil {
			x.find(Warning, "record-duplicate", name(r)+" repeats "+first.Event.ID+".", x.command(`set %s --status dropped --reason "same as %s"`, r.Event.ID, first.Event.ID))
		} else {
			firstWith[key] = r
		}
	}
	branch := x.engine.Branch()
	for _, e := range x.state.Decisions {
		if x.state.PortOf(e).Branch == branch { // another branch has other files
			x.examineFiles(fmt.Sprintf(`Decision %s "%s"`, e.ID, layout.Clip(e.Text, layout.Short)), e.Files,
				x.command(`mark -t decision "text" --file PATH --supersedes %s`, e.ID)+", or if it is over: "+x.command("set %s --status dropped", e.ID))
		}
	}
	x.examineCommits()
}

func (x *examination) examineGoal(goal *timeline.Record) {
	parts := slices.DeleteFunc(slices.Clone(x.state.Records), func(r *timeline.Record) bool {
		return r.Goal != goal.Event.UID || r.Status == timeline.Dropped || r.Event.Type != timeline.Goal && r.Event.Type != timeline.Task
	})
	if len(parts) == 0 {
		x.find(Warning, "goal-no-task", name(goal)+" has no task.", x.command(`add task "text" --goal %s`, goal.Event.ID))
	} else if !slices.ContainsFunc(parts, func(r *timeline.Record) bool { return !r.Status.Ended() }) {
		x.find(Info, "goal-finished", name(goal)+" is open, though everything under it is done.", x.command("set %s --status done", goal.Event.ID)+", or add its next task")
	}
}

func (x *examination) examineAge(r *timeline.Record) {
	if days, dated := project.DaysLeft(r, x.now); dated && days < 0 {
		x.find(Warning, "record-overdue", name(r)+" is "+layout.DueIn(days)+".", x.command("set %s --due DATE", r.Event.ID)+", or finish or drop it")
	}
	limit, t := staleOpen, r.Event.Type
	if r.Status == timeline.InProgress {
		limit = staleInProgress
	}
	// A goal, a rule or a map is meant to last, and so is a wait that is on record.
	waitsOnTask := slices.ContainsFunc(r.After, func(uid string) bool {
		before := x.state.Record(uid)
		return before != nil && !before.Status.Ended()
	})
	mayLieUntouched := t == timeline.Goal || t == timeline.Rule || t == timeline.Map || r.Status == timeline.Deferred || waitsOnTask
	if days := int(x.now.Sub(r.Last().CreatedAt).Hours() / 24); days >= limit && !mayLieUntouched {
		x.find(Warning, "record-stale", fmt.Sprintf("%s has not been touched for %d days.", name(r), days), x.command("set %s --confirm", r.Event.ID)+" if it still holds, or give it a new "+x.wording.Arg("status"))
	}
}

func (x *examination) examineFiles(subject string, files []string, fix string) {
	if missing := slices.DeleteFunc(slices.Clone(files), x.exists); len(missing) > 0 {
		x.find(Warning, "file-missing", subject+" names what does not exist: "+layout.Clip(prose.List(missing, 3), layout.Long)+".", fix)
	}
}

func (x *examination) examineCommits() {
	const mostRead = 20
	if lag := commits.LagOf(x.history, x.commits); lag.Matters() {
		x.find(Warning, "state-behind", prose.Count(lag.Commits, "commit")+" came after the last thing that was recorded.",
			"bring the tasks up to date with "+x.command("set")+", or record where the work stands with "+x.command("start")+" and "+x.command("mark"))
	}
	matcher, reported := commits.NewTaskMatcher(x.state), map[*timeline.Record]bool{}
	thisOrNewer := map[string]bool{}
	for _, c := range layout.First(x.commits, mostRead) {
		thisOrNewer[c.Hash] = true
		for _, task := range matcher.TasksIn(c.Subject) {
			// A commit's time is in whole seconds, so the commit that the task was last set on has the last word.
			last := task.Last()
			known := c.Time.Before(last.CreatedAt.Truncate(time.Second)) || last.Snapshot != nil && thisOrNewer[last.Snapshot.Head]
			if !reported[task] && !known {
				reported[task] = true
				x.find(Info, "task-committed", fmt.Sprintf("%s is open, and commit %.7s seems to be about it.", name(task), c.Hash),
					"if that finished it: "+x.command("set %s --status done --evidence %.7s", task.Event.ID, c.Hash))
			}
		}
	}
}
