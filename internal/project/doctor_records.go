package project

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/timeline"
)

// The days without a change after which a task in progress, and any other task, risk or question, is stale.
const (
	staleInProgress = 14
	staleOpen       = 30
)

func (x *examination) examineRecords() {
	twins := map[string]*timeline.Record{}
	for _, r := range x.state.Records {
		if r.Status.Ended() {
			continue
		}
		set := "stateport set " + r.Event.ID
		switch t := r.Event.Type; {
		case t == timeline.Task && r.Next == "" && r.Status != timeline.Blocked && r.Status != timeline.Deferred:
			x.find(Warning, "task-no-next", name(r)+" has no next action.", set+` --next "the first thing to do"`)
		case t == timeline.Goal:
			x.examineGoal(r)
		case t == timeline.Risk && r.Mitigation == "":
			x.find(Warning, "risk-no-mitigation", name(r)+" has no mitigation.", set+` --mitigation "what is done about it"`)
		}
		x.examineAge(r)
		x.examineFiles(name(r), r.Files, set+" --file PATH, once for each file that it should name")

		// One name may serve under two goals, as "Write the docs" does.
		key := join(" ", string(r.Event.Type), r.Goal, strings.TrimRight(strings.Join(strings.Fields(prose.Fold(r.Text)), " "), ".!?"))
		if twin := twins[key]; twin != nil {
			x.find(Warning, "record-duplicate", name(r)+" repeats "+twin.Event.ID+".", set+` --status dropped --reason "same as `+twin.Event.ID+`"`)
		} else {
			twins[key] = r
		}
	}
	branch := ""
	if repo := x.engine.Repo(); repo != nil {
		branch = repo.Branch()
	}
	for _, e := range x.state.Decisions {
		if x.state.PortOf(e).Branch == branch { // another branch has other files
			x.examineFiles(fmt.Sprintf(`Decision %s "%s"`, e.ID, clip(e.Text, shortText)), e.Files,
				fmt.Sprintf(`stateport mark -t decision "text" --file PATH --supersedes %s, or if it is over: stateport set %[1]s --status dropped`, e.ID))
		}
	}
	x.examineCommits()
}

func (x *examination) examineGoal(goal *timeline.Record) {
	parts := slices.DeleteFunc(slices.Clone(x.under[goal.Event.UID]), func(r *timeline.Record) bool {
		return r.Status == timeline.Dropped || r.Event.Type != timeline.Goal && r.Event.Type != timeline.Task
	})
	if len(parts) == 0 {
		x.find(Warning, "goal-no-task", name(goal)+" has no task.", `stateport add task "text" --goal `+goal.Event.ID)
	} else if !slices.ContainsFunc(parts, func(r *timeline.Record) bool { return !r.Status.Ended() }) {
		x.find(Info, "goal-finished", name(goal)+" is open, though everything under it is done.", "stateport set "+goal.Event.ID+" --status done, or add its next task")
	}
}

func (x *examination) examineAge(r *timeline.Record) {
	set := "stateport set " + r.Event.ID
	if days, dated := daysLeft(r, x.now); dated && days < 0 {
		x.find(Warning, "record-overdue", name(r)+" is "+dueIn(days)+".", set+" --due DATE, or finish or drop it")
	}
	limit, t := staleOpen, r.Event.Type
	if r.Status == timeline.InProgress {
		limit = staleInProgress
	}
	// A goal, a rule or a map is meant to last, and so is a wait that is on record.
	meantToWait := t == timeline.Goal || t == timeline.Rule || t == timeline.Map || r.Status == timeline.Deferred || x.unfinished(r) != nil
	if days := int(x.now.Sub(r.Last().CreatedAt).Hours() / 24); days >= limit && !meantToWait {
		x.find(Warning, "record-stale", fmt.Sprintf("%s has not been touched for %d days.", name(r), days), set+" --confirm if it still holds, or give it a new --status")
	}
}

func (x *examination) examineFiles(subject string, files []string, fix string) {
	if missing := slices.DeleteFunc(slices.Clone(files), x.exists); len(missing) > 0 {
		x.find(Warning, "file-missing", subject+" names what does not exist: "+clip(prose.List(missing, 3), longText)+".", fix)
	}
}

func (x *examination) examineCommits() {
	const mostRead = 20
	if lag := x.lag(x.commits); lag.matters() {
		x.find(Warning, "state-behind", prose.Count(lag.commits, "commit")+" came after the last thing that was recorded.",
			"bring the tasks up to date with stateport set, or record where the work stands with stateport start and stateport mark")
	}
	closer, told := newCloser(x.state), map[*timeline.Record]bool{}
	thisOrNewer := map[string]bool{}
	for _, c := range first(x.commits, mostRead) {
		thisOrNewer[c.Hash] = true
		for _, task := range closer.tasksIn(c.Subject) {
			// A commit's time is in whole seconds, so the commit that the task was last set on has the last word.
			last := task.Last()
			known := c.Time.Before(last.CreatedAt.Truncate(time.Second)) || last.Snapshot != nil && thisOrNewer[last.Snapshot.Head]
			if !told[task] && !known {
				told[task] = true
				x.find(Info, "task-committed", fmt.Sprintf("%s is open, and commit %.7s seems to be about it.", name(task), c.Hash),
					fmt.Sprintf("if that finished it: stateport set %s --status done --evidence %.7s", task.Event.ID, c.Hash))
			}
		}
	}
}
