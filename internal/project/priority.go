package project

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// soon is the number of days within which a due date counts.
const soon = 7

// priority is what ranks a task.
type priority struct {
	task    *timeline.Record
	started bool
	// dueFirst is the task, one that waits on it or one of its goals: whichever is due
	// first, in that many days. If none is due soon it is nil, and days is more than soon.
	dueFirst *timeline.Record
	days     int
	// frees counts the tasks that wait on this one.
	frees        int
	goalUnderWay bool
	readiness    float64
	// place is the task's among the open ones, oldest first.
	place int
}

func better(a, b priority) int {
	return cmp.Or(
		trueFirst(a.started, b.started), a.days-b.days, b.frees-a.frees, trueFirst(a.goalUnderWay, b.goalUnderWay),
		cmp.Compare(b.readiness, a.readiness), a.place-b.place,
	)
}

// priorities returns that of each task that is neither blocked, deferred nor waiting on another.
func (p *project) priorities() []priority {
	tasks := p.state.Open(timeline.Task)
	priorities := make([]priority, 0, len(tasks))
	for place, task := range tasks {
		if task.Status != timeline.Blocked && task.Status != timeline.Deferred && p.unfinished(task) == nil {
			priorities = append(priorities, p.priorityOf(task, place))
		}
	}
	return priorities
}

// bestTask returns nil if no task can be taken.
func (p *project) bestTask() *timeline.Record {
	if priorities := p.priorities(); len(priorities) > 0 {
		return slices.MinFunc(priorities, better).task
	}
	return nil
}

func (p *project) priorityOf(task *timeline.Record, place int) priority {
	waiting, goal := p.waiting[task.Event.UID], p.goalOf(task)
	m := priority{
		task: task, started: task.Status == timeline.InProgress, days: soon + 1, frees: len(waiting),
		goalUnderWay: goal != nil && (goal.Status == timeline.InProgress || p.progressOf(goal).Done > 0),
		readiness:    p.readiness(task).Score, place: place,
	}
	consider := func(r *timeline.Record) {
		if days, dated := DaysLeft(r, p.now); dated && days < m.days {
			m.days, m.dueFirst = days, r
		}
	}
	consider(task)
	for _, other := range waiting {
		consider(other)
	}
	if dated := p.soonestGoal(task); dated != nil {
		consider(dated)
	}
	return m
}

// reasons puts the priority in words.
func (m priority) reasons(readiness Readiness) (reasons []string) {
	because := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	if m.started {
		because("it is in progress")
	}
	if m.dueFirst == m.task {
		because("it is %s", layout.DueIn(m.days))
	} else if m.dueFirst != nil {
		because("%s %s needs it and is %s", m.dueFirst.Event.Type, m.dueFirst.Event.ID, layout.DueIn(m.days))
	}
	if m.frees > 0 {
		because("it holds up %s", prose.Count(m.frees, "other task"))
	}
	if m.goalUnderWay {
		because("its goal is under way")
	}
	if readiness.Band == "ready" {
		because("it has all it needs")
	}
	if reasons == nil {
		because("nothing stands in its way")
	}
	return reasons
}
