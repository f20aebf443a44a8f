package evidence

import (
	"context"
	"errors"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// mostLookups bounds the git processes that one capsule costs. Notes past it are still
// flagged, but without the commit that changed their files.
const mostLookups = 8

// fileNote is a decision, failure or rule that names files, with the code that it was written about.
type fileNote struct {
	event    *timeline.Event
	files    []string
	baseline *timeline.Snapshot
	// ongoing means that its port is still at work, so only someone else's commit counts.
	ongoing bool
}

// moved finds the decisions, failures and rules whose files changed after their port.
func (v *Version) moved(ctx context.Context, state *timeline.State, present capsule.Present) map[string]capsule.Move {
	notes := slices.DeleteFunc(fileNotes(state, present), func(note fileNote) bool {
		return note.ongoing && note.baseline.Head == v.status.Head || v.isKnownUnchanged(note)
	})
	var paths []string
	for _, note := range notes {
		paths = append(paths, note.files...)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	now, err := v.blobs(ctx, v.tree, paths)
	if err != nil {
		return nil
	}
	finder := changeFinder{version: v, paths: paths, trees: map[string]map[string]string{}, logs: map[string][]git.Commit{}}
	moves := map[string]capsule.Move{}
	for _, note := range notes {
		for _, path := range note.files {
			then, known := finder.blobThen(ctx, note, path)
			if !known || then == now[path] {
				continue
			}
			if move, counts := finder.trace(ctx, note, path, then); counts {
				moves[note.event.UID] = move
				break
			}
		}
	}
	return moves
}

// isKnownUnchanged reports whether a comparison that has been made already shows a note's files to be as they were.
func (v *Version) isKnownUnchanged(note fileNote) bool {
	differences, compared := v.diffs[note.baseline.Tree]
	if !compared {
		return v.tree != "" && note.baseline.Tree == v.tree
	}
	return !slices.ContainsFunc(differences, func(d snapshot.Difference) bool {
		return slices.ContainsFunc(note.files, func(path string) bool { return snapshot.Overlap(d.Path, path) })
	})
}

// fileNotes returns the notes to compare, newest first.
func fileNotes(state *timeline.State, present capsule.Present) []fileNote {
	var all []fileNote
	// own is the event that last stated the note, which for a rule may be later than e.
	add := func(e *timeline.Event, files []string, own *timeline.Event) {
		p := state.PortOf(e)
		if len(files) == 0 || present.Unmerged[p.Branch] && !state.Inherits(e) {
			return
		}
		note := fileNote{event: e, files: files, baseline: own.Snapshot}
		p = state.PortOf(own)
		if !p.Notes {
			if last := state.LastCode(own); last != nil {
				note.baseline = last.Snapshot
			}
			note.ongoing = p.Status == timeline.Active && state.From == nil && (p == state.Port || !state.Inherits(own))
		}
		if note.baseline != nil {
			all = append(all, note)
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
	slices.SortFunc(all, func(a, b fileNote) int { return timeline.NewestFirst(a.event, b.event) })
	return all
}

func (v *Version) blobs(ctx context.Context, tree string, paths []string) (map[string]string, error) {
	if v.trees == nil || tree == "" {
		return nil, errors.New("there is no tree to look in")
	}
	return v.trees.Blobs(ctx, tree, paths)
}

// changeFinder asks git each question once.
type changeFinder struct {
	version *Version
	paths   []string
	trees   map[string]map[string]string
	logs    map[string][]git.Commit
}

func (f *changeFinder) blobsIn(ctx context.Context, tree string) map[string]string {
	blobs, asked := f.trees[tree]
	if !asked {
		blobs, _ = f.version.blobs(ctx, tree, f.paths) // nil for a tree that is gone
		f.trees[tree] = blobs
	}
	return blobs
}

func (f *changeFinder) blobThen(ctx context.Context, note fileNote, path string) (string, bool) {
	if blob, ok := note.baseline.Blobs[path]; ok {
		return blob, true
	}
	if _, asked := f.trees[note.baseline.Tree]; asked || len(f.trees) < 2*mostLookups {
		if blob, ok := f.blobsIn(ctx, note.baseline.Tree)[path]; ok {
			return blob, true
		}
	}
	if note.event.Snapshot == nil {
		return "", false
	}
	blob, ok := note.event.Snapshot.Blobs[path]
	return blob, ok
}

// trace finds what changed a path, and reports whether that counts against the note.
func (f *changeFinder) trace(ctx context.Context, note fileNote, path, then string) (capsule.Move, bool) {
	v, move := f.version, capsule.Move{Path: path}
	move.Uncommitted = slices.ContainsFunc(v.status.Changes, func(c git.Change) bool { return snapshot.Within(c.Path, path) })
	if v.status.Head == "" || v.status.Head == note.baseline.Head || f.blobsIn(ctx, v.status.Head)[path] == then {
		return move, !note.ongoing
	}
	commits, asked := f.logs[note.baseline.Head]
	if !asked && len(f.logs) < mostLookups {
		const mostCommits, mostPaths = 200, 100
		filter := f.paths
		if len(filter) > mostPaths {
			filter = nil
		}
		commits, _ = v.trees.Git().Log(ctx, v.rangeAfter(note.baseline.Head), mostCommits, filter...) // the commit may be gone
		f.logs[note.baseline.Head] = commits
	}
	for _, c := range commits {
		if slices.ContainsFunc(c.Files, func(file string) bool { return snapshot.Within(file, path) }) {
			move.Commit = c.Hash
			return move, !note.ongoing || byOther(c, v.userEmail(ctx))
		}
	}
	return move, !note.ongoing
}
