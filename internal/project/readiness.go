package project

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/timeline"
)

// Readiness is advice on whether a task says enough to be taken up. Nothing in
// it depends on the task's words, so more of them cannot raise it.
type Readiness struct {
	// Score is 0.4 Context + 0.3 History + 0.3 Clarity, each from 0 to 1.
	Score float64 `json:"score"`
	// Band is "ready" from 0.85, "review" from 0.60, and else "too vague".
	Band    string  `json:"band"`
	Context float64 `json:"context"`
	History float64 `json:"history"`
	Clarity float64 `json:"clarity"`
	// Missing names what would raise the score, each with the argument that gives it. It is never nil.
	Missing []string `json:"missing"`
}

// trait is something that like tasks have in common: a file, a tag or a check.
type trait struct{ kind, value string }

// tally counts ended tasks, and sums their credit.
type tally struct {
	ended  int
	credit float64
}

func traits(task *timeline.Record) (all []trait) {
	for _, path := range task.Files {
		all = append(all, trait{"file", path})
	}
	for _, tag := range task.Tags {
		all = append(all, trait{"tag", strings.ToLower(tag)})
	}
	if task.Check != "" {
		all = append(all, trait{"check", task.Check})
	}
	return all
}

// countEnded counts an ended task: in full if it was done with evidence, half if without, and not at all if dropped.
func (p *plan) countEnded(task *timeline.Record) {
	if task.Event.Type != timeline.Task {
		return
	}
	credit := 0.0
	if task.Status == timeline.Done {
		credit = 0.5 + half(task.Evidence != "")
	}
	for _, t := range traits(task) {
		p.endings[t] = tally{p.endings[t].ended + 1, p.endings[t].credit + credit}
	}
}

func (p *project) readiness(task *timeline.Record) Readiness {
	r := Readiness{History: 0.5, Missing: []string{}}
	has := func(fact bool, missing, arg string) float64 {
		if !fact {
			r.Missing = append(r.Missing, missing+layout.Aside(p.engine.Wording.Arg(arg)))
		}
		return half(fact)
	}
	r.Context = has(p.goalOf(task) != nil, "a goal", "goal")
	found := len(slices.DeleteFunc(slices.Clone(task.Files), func(path string) bool { return path == "." || !p.exists(path) }))
	has(found > 0 && found == len(task.Files), "files that exist", "files")
	if found > 0 {
		r.Context += 0.5 * float64(found) / float64(len(task.Files))
	}
	r.Clarity = has(task.Check != "", "a check", "check") + has(task.Next != "", "a next action", "next")

	var like tally
	for _, t := range traits(task) {
		like = tally{like.ended + p.endings[t].ended, like.credit + p.endings[t].credit}
	}
	if like.ended > 0 {
		r.History = like.credit / float64(like.ended)
	}
	r.Score = rounded(0.4*r.Context + 0.3*r.History + 0.3*r.Clarity)
	r.Context, r.History = rounded(r.Context), rounded(r.History)
	switch {
	case r.Score >= 0.85:
		r.Band = "ready"
	case r.Score >= 0.60:
		r.Band = "review"
	default:
		r.Band = "too vague"
	}
	return r
}

func half(fact bool) float64 {
	if fact {
		return 0.5
	}
	return 0
}

func rounded(x float64) float64 { return math.Round(x*100) / 100 }

func (r Readiness) String() string {
	text := fmt.Sprintf("%s (%.2f)", r.Band, r.Score)
	if len(r.Missing) > 0 {
		text += "; it lacks " + strings.Join(r.Missing, ", ")
	}
	if r.History < 0.5 {
		text += "; tasks like it were mostly dropped"
	}
	return text
}
