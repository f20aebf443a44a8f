// Package project answers questions about a project as a whole: where it stands,
// what to do next and what to read first. It writes nothing: every answer is worked
// out from the events and the code when it is asked for.
//
// Start with [Status]. Each answer marshals to the JSON that every front end
// gives, and prints itself for a terminal; [Text] is its form for an agent.
package project

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// Answer is the result of any function here.
type Answer interface {
	Print(*term.Screen)
}

// Text returns an answer as plain text that cannot close the tag a host wraps it in.
func Text(a Answer) string {
	var text strings.Builder
	a.Print(term.NewScreen(&text, nil))
	return prose.Lines(text.String())
}

// project is what the answers are drawn from.
type project struct {
	*plan
	engine  *engine.Engine
	history *timeline.History
	now     time.Time
}

func read(e *engine.Engine, at engine.Place, scope engine.Scope) (*project, error) {
	state, err := e.Fold(at, scope)
	if err != nil {
		return nil, err
	}
	return newProject(e, state), nil
}

// readRecords is read for an answer about records, and about the events with those names.
func readRecords(e *engine.Engine, from string, names ...string) (*project, error) {
	return read(e, engine.Place{From: from}, engine.Scope{Events: names})
}

func newProject(e *engine.Engine, state *timeline.State) *project {
	return &project{plan: newPlan(state), engine: e, history: state.History(), now: e.Now()}
}

// begin starts slow work, and returns the function that waits for its result.
func begin[T any](work func() T) func() T {
	result := sync.OnceValue(work)
	go result()
	return result
}

// recentCommits begins to read the log, newest first. Without git or a commit it is empty.
func recentCommits(ctx context.Context, e *engine.Engine, most int) func() []git.Commit {
	return begin(func() (commits []git.Commit) {
		if repo := e.Repo; repo != nil {
			commits, _ = repo.Log(ctx, "HEAD", most)
		}
		return commits
	})
}

// beginCurrent begins to read the working copy. If that fails, every check is unknown.
func beginCurrent(ctx context.Context, e *engine.Engine) func() *evidence.Version {
	return begin(func() *evidence.Version {
		current, _ := e.Code.Current(ctx)
		return current
	})
}

// trueFirst orders two things by whether each has some quality.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
