package snapshot

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/git"
)

// indexEdits is what makes an index match the working copy.
type indexEdits struct {
	// entries are set first, as "mode id<tab>path"; then paths are read from disk.
	entries, paths []string
	unstored       []string
	sparse         bool
}

func (s scanner) plan(ctx context.Context, changes []git.Change, listing string) (*indexEdits, error) {
	edits := &indexEdits{}
	staged, deleted := map[string]bool{}, map[string]bool{}
	var untracked []string
	for _, change := range changes {
		path := strings.TrimSuffix(change.Path, "/")
		conflicted := change.Staged == 'U' || change.Unstaged == 'U'
		switch {
		case change.DirtySubmodule || path != change.Path:
			// A repository inside this one stands in the tree as the id of its own snapshot.
			tree, err := s.scanNested(ctx, path)
			if err != nil {
				return nil, err
			}
			edits.entries, edits.unstored = append(edits.entries, gitlinkMode+" "+tree+"\t"+path), append(edits.unstored, path)
		case !conflicted && (change.Staged == 'D' || change.Unstaged == 'D'):
			deleted[path] = true
		case change.Untracked():
			untracked = append(untracked, path)
		default:
			staged[path], edits.paths = change.Staged != '.', append(edits.paths, path)
		}
	}

	var removals []string
	for line := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		about, path, ok := strings.Cut(line, "\t") // "H 100644 <id> 0"
		if !ok {
			continue
		}
		flag, entry, merged := about[0], about[2:len(about)-2]+"\t"+path, about[len(about)-1] == '0'
		switch {
		case deleted[path] || s.leavesOut(path):
			removals = append(removals, "0 "+about[len("H 100644 "):len(about)-2]+"\t"+path)
		case (flag == 'S' || flag == 's') && !s.exists(path):
			edits.sparse = true
		case strings.HasPrefix(entry, gitlinkMode) || !merged:
		case flag != 'H':
			// Setting the entry again clears assume-unchanged and skip-worktree, which hide edits.
			edits.entries, edits.paths = append(edits.entries, entry), append(edits.paths, path)
		case staged[path]:
			// And it makes git read a staged file again, so that we get our own copy.
			edits.entries = append(edits.entries, entry)
		}
	}

	edits.entries = append(removals, edits.entries...)
	return edits, s.addUntracked(ctx, edits, untracked)
}

func (e *indexEdits) apply(ctx context.Context, writer *git.Repo) error {
	if err := onPaths(ctx, writer, e.entries, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return onPaths(ctx, writer, e.paths, "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
}

// indexSettings keep git from writing in .git, running a hook, or trusting anything but the files.
var indexSettings = []string{
	"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false",
	"-c", "core.safecrlf=false", "-c", "core.hooksPath=" + os.DevNull,
}

func onIndex(ctx context.Context, repo *git.Repo, args ...string) (string, error) {
	return repo.Output(ctx, slices.Concat(indexSettings, args)...)
}

// onPaths is onIndex for a command that reads a list, and does nothing if that is empty.
func onPaths(ctx context.Context, repo *git.Repo, list []string, args ...string) error {
	if len(list) == 0 {
		return nil
	}
	_, err := repo.Feed(ctx, git.Join(list), slices.Concat(indexSettings, args)...)
	return err
}
