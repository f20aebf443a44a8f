package evidence

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/internal/snapshot"
	"github.com/stateport/stateport/timeline"
)

// mostTraced bounds the git processes that one capsule costs. Older notes are still
// flagged, but without the commit, and by their own snapshot if their port's names no blobs.
const mostTraced = 8

// watch is a note with files, and the code that it is taken to be true of.
type watch struct {
	event    *timeline.Event
	files    []string
	baseline *timeline.Snapshot
	// ongoing means that its port is still at work, so only someone else's commit counts.
	ongoing bool
}

// moved finds the decisions, failures and rules whose files changed after their port.
func (l *Look) moved(ctx context.Context, state *timeline.State, present capsule.Present) map[string]capsule.Move {
	watches := slices.DeleteFunc(watches(state, present), func(w watch) bool { return w.ongoing && w.baseline.Head == l.status.Head })
	wanted := map[string]bool{}
	for _, w := range watches {
		for _, path := range w.files {
			wanted[path] = true
		}
	}
	paths := slices.Sorted(maps.Keys(wanted))
	now, err := l.blobs(ctx, l.tree, paths)
	if err != nil {
		return nil
	}
	tracer := tracer{look: l, paths: paths, trees: map[string]map[string]string{}, logs: map[string][]git.Commit{}}
	moves := map[string]capsule.Move{}
	for _, w := range watches {
		for _, path := range w.files {
			then, known := tracer.blobThen(ctx, w, path)
			if !known || then == now[path] {
				continue
			}
			if move, counts := tracer.trace(ctx, w, path, then); counts {
				moves[w.event.UID] = move
				break
			}
		}
	}
	return moves
}

// watches returns the notes to compare, newest first.
func watches(state *timeline.State, present capsule.Present) []watch {
	var all []watch
	add := func(e *timeline.Event, files []string, own *timeline.Event) {
		p := state.PortOf(e)
		if len(files) == 0 || present.Unmerged[p.Branch] && !state.Inherits(e) {
			return
		}
		w := watch{event: e, files: files, baseline: own.Snapshot}
		if p = state.PortOf(own); !p.Notes {
			if last := state.LastCode(own); last != nil {
				w.baseline = last.Snapshot
			}
			w.ongoing = p.Status == timeline.Active && state.From == nil && (p == state.Port || !state.Inherits(own))
		}
		if w.baseline != nil {
			all = append(all, w)
		}
	}
	for _, e := range slices.Concat(state.Decisions, state.Failures) {
		add(e, e.Files, e)
	}
	for _, r := range state.Open(timeline.Rule) {
		restated := r.Event
		if r.Last().Snapshot != nil {
			restated = r.Last()
		}
		add(r.Event, r.Files, restated)
	}
	slices.SortFunc(all, func(a, b watch) int {
		if a.event.After(b.event) {
			return -1
		}
		return 1
	})
	return all
}

func (l *Look) blobs(ctx context.Context, tree string, paths []string) (map[string]string, error) {
	if l.trees == nil || tree == "" {
		return nil, errors.New("there is no tree to look in")
	}
	return l.trees.Blobs(ctx, tree, paths)
}

// tracer asks git each question once.
type tracer struct {
	look  *Look
	paths []string
	trees map[string]map[string]string
	logs  map[string][]git.Commit
}

func (t *tracer) blobsIn(ctx context.Context, tree string) map[string]string {
	blobs, asked := t.trees[tree]
	if !asked {
		blobs, _ = t.look.blobs(ctx, tree, t.paths) // nil for a tree that is gone
		t.trees[tree] = blobs
	}
	return blobs
}

func (t *tracer) blobThen(ctx context.Context, w watch, path string) (string, bool) {
	if blob, ok := w.baseline.Blobs[path]; ok {
		return blob, true
	}
	if _, asked := t.trees[w.baseline.Tree]; asked || len(t.trees) < 2*mostTraced {
		if blob, ok := t.blobsIn(ctx, w.baseline.Tree)[path]; ok {
			return blob, true
		}
	}
	if w.event.Snapshot == nil {
		return "", false
	}
	blob, ok := w.event.Snapshot.Blobs[path]
	return blob, ok
}

// trace finds what changed a path, and reports whether that counts against the note.
func (t *tracer) trace(ctx context.Context, w watch, path, then string) (capsule.Move, bool) {
	l, move := t.look, capsule.Move{Path: path}
	move.Uncommitted = slices.ContainsFunc(l.status.Changes, func(c git.Change) bool { return snapshot.Within(c.Path, path) })
	if l.status.Head == "" || l.status.Head == w.baseline.Head || t.blobsIn(ctx, l.status.Head)[path] == then {
		return move, !w.ongoing
	}
	commits, asked := t.logs[w.baseline.Head]
	if !asked && len(t.logs) < mostTraced {
		const mostCommits, mostPaths = 200, 100
		filter := t.paths
		if len(filter) > mostPaths {
			filter = nil
		}
		commits, _ = l.trees.Git().Log(ctx, l.after(w.baseline.Head), mostCommits, filter...) // the commit may be gone
		t.logs[w.baseline.Head] = commits
	}
	for _, c := range commits {
		if slices.ContainsFunc(c.Files, func(file string) bool { return snapshot.Within(file, path) }) {
			move.Commit = c.Hash
			return move, !w.ongoing || byOther(c, l.userEmail(ctx))
		}
	}
	return move, !w.ongoing
}
