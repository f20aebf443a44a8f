package project

import (
	"cmp"
	"slices"

	"github.com/stateport/stateport/internal/project/commits"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// Outline is the part of a summary that needs no look at the code.
type Outline struct {
	// Goal is the top goal that the work is under, and Phase the part of it.
	Goal  string `json:"goal"`
	Phase string `json:"phase,omitempty"`
	// Focus is the task in progress, or else the title of the latest port.
	Focus string `json:"focus"`
	Next  string `json:"next"`
	// Progress counts the goal's tasks, or all tasks if it has none.
	Progress Progress `json:"progress"`
	Counts   Counts   `json:"counts"`

	// Next comes from Step, a recorded next step, or else from Task.
	Step *timeline.Event  `json:"-"`
	Task *timeline.Record `json:"-"`

	// focusID names the task that Focus comes from, if any.
	focusID string
	// ofGoal says that Progress is the goal's.
	ofGoal bool
}

// Counts are of the records that have not ended. Tasks includes the two that follow it.
type Counts struct {
	Tasks      int `json:"tasks"`
	InProgress int `json:"in_progress"`
	Blocked    int `json:"blocked"`
	Risks      int `json:"risks"`
	Questions  int `json:"questions"`
}

// GoalProgress counts the tasks under Goal alone.
func (o Outline) GoalProgress() Progress {
	if !o.ofGoal {
		return Progress{}
	}
	return o.Progress
}

func (p *project) outline() (o Outline) {
	for _, r := range p.state.Records {
		o.Progress.add(r)
		o.Counts.add(r)
	}
	best, focus := p.bestTask(), p.focus()
	if focus != nil {
		o.Focus, o.focusID = focus.Text, focus.Event.ID
	} else if p.state.Port != nil {
		o.Focus = p.state.Title
	}
	if goals := p.currentGoals(cmp.Or(focus, best)); goals != nil {
		top := goals[len(goals)-1]
		o.Goal = top.Text
		if len(goals) > 1 {
			o.Phase = goals[0].Text
		}
		if progress := p.progressOf(top); progress.Total > 0 {
			o.Progress, o.ofGoal = progress, true
		}
	}
	switch o.Step = p.nextStep(best); {
	case o.Step != nil:
		o.Next = o.Step.Text
	case best == nil:
	case best.Status == timeline.InProgress && best.Next != "":
		o.Next, o.Task = best.Next, best
	default:
		o.Next, o.Task = best.Text, best
	}
	return o
}

// focus returns the task in progress that was changed last, or nil.
func (p *project) focus() (focus *timeline.Record) {
	for _, task := range p.state.Open(timeline.Task) {
		if task.Status == timeline.InProgress && (focus == nil || task.Last().After(focus.Last())) {
			focus = task
		}
	}
	return focus
}

// nextStep returns the recorded next step, or nil if the best task, which may be
// nil, is to be done instead. Of a step and a task in progress, the newer holds.
func (p *project) nextStep(best *timeline.Record) *timeline.Event {
	step := p.state.Next
	switch {
	case step == nil || p.endedSince(step):
		return nil
	case best != nil && (step.Claim == timeline.Inferred || best.Status == timeline.InProgress && best.Last().After(step)):
		return nil
	}
	return step
}

// endedSince reports whether a next step names tasks, by id or in their own words,
// and all of them have been finished or dropped since it was written.
func (p *project) endedSince(step *timeline.Event) (ended bool) {
	text := layout.Clip(step.Text, layout.Long)
	words, subject := prose.Words(text), commits.Subject(text)
	for _, r := range p.state.Records {
		if r.Event.Type != timeline.Task {
			continue
		}
		named := slices.Contains(words, r.Event.ID)
		switch {
		case !r.Status.Ended() && named:
			return false
		case r.Status.Ended() && r.Last().After(step):
			ended = ended || named || subject != nil && slices.Equal(commits.Subject(layout.Clip(r.Text, layout.Long)), subject)
		}
	}
	return ended
}

// currentGoals returns the goals that the work is under, the nearest first: the
// task's, or else those of the first goal that is in progress, or else the first goal.
func (p *plan) currentGoals(task *timeline.Record) []*timeline.Record {
	if task != nil && p.goalOf(task) != nil {
		return p.goalsAbove(task)
	}
	goals := p.state.Open(timeline.Goal)
	if len(goals) == 0 {
		return nil
	}
	goal := goals[max(0, slices.IndexFunc(goals, func(goal *timeline.Record) bool { return goal.Status == timeline.InProgress }))]
	return append([]*timeline.Record{goal}, p.goalsAbove(goal)...)
}

func (c *Counts) add(r *timeline.Record) {
	switch t := r.Event.Type; {
	case r.Status.Ended():
	case t == timeline.Risk:
		c.Risks++
	case t == timeline.Question:
		c.Questions++
	case t == timeline.Task:
		c.Tasks++
		switch r.Status {
		case timeline.InProgress:
			c.InProgress++
		case timeline.Blocked:
			c.Blocked++
		}
	}
}
