package project

import "github.com/stateport/stateport/timeline"

// plan is a state, with the links between its records followed the other way too.
// Two clones can each add half of a cycle, so no walk here trusts the links to end.
type plan struct {
	state *timeline.State
	// under lists the records of each goal, and waiting the open tasks that come after each task, by UID.
	under, waiting map[string][]*timeline.Record
	// progress and soonest remember, for each goal, what progressOf and soonestGoal found.
	progress map[*timeline.Record]Progress
	soonest  map[*timeline.Record]*timeline.Record
	// endings tallies how the ended tasks with each trait ended.
	endings map[trait]tally
}

func newPlan(state *timeline.State) *plan {
	p := &plan{
		state: state, under: map[string][]*timeline.Record{}, waiting: map[string][]*timeline.Record{},
		progress: map[*timeline.Record]Progress{}, soonest: map[*timeline.Record]*timeline.Record{}, endings: map[trait]tally{},
	}
	for _, r := range state.Records {
		p.under[r.Goal] = append(p.under[r.Goal], r)
		if r.Status.Ended() {
			p.countEnded(r)
			continue
		}
		for _, uid := range r.After {
			p.waiting[uid] = append(p.waiting[uid], r)
		}
	}
	return p
}

// Progress counts tasks. Those that were dropped count for nothing.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

func (p *Progress) add(task *timeline.Record) {
	if task.Event.Type == timeline.Task && task.Status != timeline.Dropped {
		p.Total++
		if task.Status == timeline.Done {
			p.Done++
		}
	}
}

// progressOf counts the tasks under a goal and under its parts.
func (p *plan) progressOf(goal *timeline.Record) Progress {
	sum, counted := p.progress[goal]
	if counted {
		return sum
	}
	p.progress[goal] = Progress{} // for a cycle to find
	for _, r := range p.under[goal.Event.UID] {
		sum.add(r)
		if r.Event.Type == timeline.Goal && r.Status != timeline.Dropped {
			part := p.progressOf(r)
			sum.Done, sum.Total = sum.Done+part.Done, sum.Total+part.Total
		}
	}
	p.progress[goal] = sum
	return sum
}

// unfinished returns the tasks that a task still waits on.
func (p *plan) unfinished(task *timeline.Record) (before []*timeline.Record) {
	for _, uid := range task.After {
		if r := p.state.Record(uid); r != nil && !r.Status.Ended() {
			before = append(before, r)
		}
	}
	return before
}

// goalOf returns the goal that a record is part of, or nil if there is none or it has ended.
func (p *plan) goalOf(r *timeline.Record) *timeline.Record {
	if goal := p.state.Record(r.Goal); goal != nil && !goal.Status.Ended() {
		return goal
	}
	return nil
}

// goalsAbove returns the open goals that a record is part of, the nearest first.
func (p *plan) goalsAbove(r *timeline.Record) (goals []*timeline.Record) {
	seen := map[*timeline.Record]bool{}
	for goal := p.goalOf(r); goal != nil && !seen[goal]; goal = p.goalOf(goal) {
		seen[goal], goals = true, append(goals, goal)
	}
	return goals
}

// soonestGoal returns the one of goalsAbove that is due first, or nil if none has a date.
func (p *plan) soonestGoal(r *timeline.Record) *timeline.Record {
	goal := p.goalOf(r)
	if goal == nil {
		return nil
	}
	soonest, known := p.soonest[goal]
	if !known {
		p.soonest[goal] = nil // for a cycle to find
		if soonest = p.soonestGoal(goal); goal.Due != "" && (soonest == nil || goal.Due <= soonest.Due) {
			soonest = goal
		}
		p.soonest[goal] = soonest
	}
	return soonest
}

func ids(records []*timeline.Record) (short []string) {
	for _, r := range records {
		short = append(short, r.Event.ID)
	}
	return short
}
