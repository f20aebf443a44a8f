package snapshot

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// indexEdits is what makes an index match the working copy.
type indexEdits struct {
	// removals go first. Then entries are set, as "mode id<tab>path", and then paths are read from disk.
	removals, entries, paths []string
	unstored                 []string
	// stored gives the version of each file in paths.
	stored map[string]fileStamp
}

func (s scanner) plan(ctx context.Context, changes []git.Change, l listing) (*indexEdits, error) {
	edits := &indexEdits{removals: slices.Clone(l.Store), stored: map[string]fileStamp{}}
	var changed []string
	untracked := 0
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
			edits.removals = append(edits.removals, path)
		case change.Untracked():
			untracked++
			changed = append(changed, path)
		default:
			// Setting a staged entry again makes git read the file, so that the store gets its own copy.
			if change.Staged != '.' && change.Entry != "" && !strings.HasPrefix(change.Entry, gitlinkMode) {
				edits.entries = append(edits.entries, change.Entry+"\t"+path)
			}
			changed = append(changed, path)
		}
	}
	if untracked > maxUntracked {
		return nil, fmt.Errorf("there are more than %d untracked files; add what is not yours to .gitignore", maxUntracked)
	}
	// Setting an entry again also clears assume-unchanged and skip-worktree, which hide edits.
	for _, entry := range s.hiddenEntries(l) {
		edits.entries, changed = append(edits.entries, entry), append(changed, pathOf(entry))
	}
	slices.Sort(changed)
	return edits, s.addContent(ctx, edits, slices.Compact(changed))
}

// hiddenEntries returns the entries whose files may have changed without the status saying so.
func (s scanner) hiddenEntries(l listing) []string {
	return append(slices.DeleteFunc(slices.Clone(l.Sparse), func(entry string) bool { return !s.exists(pathOf(entry)) }), l.Hidden...)
}

func pathOf(entry string) string { return entry[strings.IndexByte(entry, '\t')+1:] }

func (e *indexEdits) apply(ctx context.Context, writer *git.Repo) error {
	if err := onPaths(ctx, writer, e.removals, "update-index", "-z", "--force-remove", "--stdin"); err != nil {
		return err
	}
	if err := onPaths(ctx, writer, e.entries, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return onPaths(ctx, writer, e.paths, "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
}

// indexSettings keep git from writing in .git, running a hook, or trusting anything but the files.
var indexSettings = []string{
	"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false",
	"-c", "core.looseCompression=1", "-c", "core.safecrlf=false", "-c", "core.hooksPath=" + os.DevNull,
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
