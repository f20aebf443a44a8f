package project

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// Reminder returns a few lines that keep an agent on course in a long conversation:
// the goal, the next step, the rules and the open tasks. It is empty if there are none.
func Reminder(state *timeline.State) string {
	const mostRules = 5
	return strings.Join(standingLines(state, state.Next, mostRules), "\n")
}

// RuleLine is a rule with its reason, as part of a line.
func RuleLine(rule *timeline.Record) string {
	return prose.Text(layout.Join(": ", layout.Clip(rule.Text, 2*layout.Long), layout.Clip(rule.Why, layout.Long))) + layout.Aside(layout.SharedLabel(rule.Event))
}

// standingLines lists the goal, the next step if there is one, the rules and the open tasks.
func standingLines(state *timeline.State, step *timeline.Event, mostRules int) (lines []string) {
	const mostTasks = 3
	add := func(label, text string, remarks ...string) {
		lines = append(lines, "- "+label+": "+prose.Text(layout.Clip(text, layout.Long))+layout.Aside(remarks...))
	}
	tasks := slices.DeleteFunc(state.Open(timeline.Task), func(task *timeline.Record) bool { return task.Status == timeline.Deferred })
	slices.SortStableFunc(tasks, func(a, b *timeline.Record) int {
		return trueFirst(a.Status == timeline.InProgress, b.Status == timeline.InProgress)
	})
	var foremost *timeline.Record
	if len(tasks) > 0 {
		foremost = tasks[0]
	}
	if goals := newPlan(state).currentGoals(foremost); goals != nil {
		add("Goal", goals[len(goals)-1].Text)
	}
	if step != nil && step.Claim != timeline.Inferred {
		add("Next", step.Text)
	}
	rules := state.Open(timeline.Rule)
	for _, rule := range rules[max(0, len(rules)-mostRules):] { // a newer one may amend an older
		lines = append(lines, "- Rule: "+RuleLine(rule))
	}
	for _, task := range layout.First(tasks, mostTasks) {
		add("Task", task.Text, task.Event.ID, prose.Text(layout.Clip(string(task.Status), 20)), layout.SharedLabel(task.Event))
	}
	if left := layout.Join(" and ", layout.Counted(max(0, len(rules)-mostRules), "more rule"), layout.Counted(max(0, len(tasks)-mostTasks), "more task")); left != "" {
		lines = append(lines, "- "+left+": `stateport list`")
	}
	return lines
}
