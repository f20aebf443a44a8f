package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/timeline"
)

// Restore makes dir a new worktree, on a new branch at the snapshot's commit,
// whose files are the snapshot's; those in Unstored are left out. A snapshot
// with no tree gives its commit. On an error nothing is left, and undo takes
// back a success.
func (w *Worktree) Restore(ctx context.Context, s *timeline.Snapshot, dir, branch string) (undo func(), err error) {
	trees := w.Trees()
	if trees == nil {
		return nil, errors.New("a worktree needs git, and this project is not a git repository")
	}
	for _, private := range []string{w.repo.CommonDir, w.store.Dir()} {
		if below, err := filepath.Rel(private, dir); err == nil && filepath.IsLocal(below) && filepath.Base(private)[0] == '.' {
			return nil, fmt.Errorf("%s is inside %s; name a folder elsewhere", dir, filepath.Base(private))
		}
	}
	entries, err := os.ReadDir(dir)
	existed := err == nil
	if len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s exists already; name a new or empty folder", dir)
	}
	head := cmp.Or(s.Head, "HEAD") // before the first commit, any will do as a base
	if _, err := w.repo.Output(ctx, "cat-file", "-e", head+"^{commit}"); err != nil && s.Head == "" {
		return nil, errors.New("git cannot make a worktree before the first commit; commit something and try again")
	} else if err != nil {
		return nil, fmt.Errorf("the snapshot needs commit %.7s, which git has pruned or never had; fetch it, or continue with --start in this working copy", head)
	}
	tree := cmp.Or(s.Tree, head)
	if err := trees.checkWhole(ctx, tree, s.Unstored); err != nil {
		return nil, err
	}

	made := firstMissing(dir)
	undo = func() {
		// Each step is tried whether or not there was anything for it to take back.
		ctx := context.WithoutCancel(ctx)
		_, _ = w.repo.Output(ctx, "worktree", "remove", "--force", dir)
		_, _ = w.repo.Output(ctx, "branch", "-D", branch)
		if existed {
			_ = os.Mkdir(dir, 0o755)
		} else {
			removeAll(made)
		}
	}
	if _, err = w.repo.Output(ctx, "worktree", "add", "--no-checkout", "--no-track", "-b", branch, dir, head); err == nil {
		err = w.checkOut(ctx, dir, tree, s.Unstored)
	}
	if err != nil {
		undo()
		return nil, err
	}
	return undo, nil
}

// firstMissing returns the topmost folder that making dir would create.
func firstMissing(dir string) string {
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		if _, err := os.Lstat(parent); err == nil {
			break
		}
	}
	return dir
}

// checkWhole fails unless every file of the tree can be read.
func (t *Trees) checkWhole(ctx context.Context, tree string, unstored []string) error {
	listing, err := t.git.Output(ctx, "ls-tree", "-r", "-z", tree)
	if err != nil {
		return errors.New("that snapshot has expired or was taken on another machine; continue with --start in this working copy")
	}
	var ids, paths []string
	for _, line := range git.Split(listing) {
		about, path, _ := strings.Cut(line, "\t")
		if !strings.HasPrefix(about, gitlinkMode) && !slices.Contains(unstored, path) {
			ids, paths = append(ids, about[strings.LastIndexByte(about, ' ')+1:]), append(paths, path)
		}
	}
	if ids == nil {
		return nil
	}
	answers, err := t.git.Feed(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch-check")
	var missing []string
	for i, answer := range strings.Split(answers, "\n") {
		if strings.HasSuffix(answer, " missing") {
			missing = append(missing, paths[i])
		}
	}
	if missing != nil {
		return fmt.Errorf("git has pruned what the snapshot needs for %s; continue with --start in this working copy", prose.List(missing, 5))
	}
	return err
}

// checkOut writes the tree's files into an empty worktree and leaves its index
// at HEAD, so that what was uncommitted then is uncommitted there.
func (w *Worktree) checkOut(ctx context.Context, dir, tree string, unstored []string) error {
	worktree := git.At(dir)
	if worktree == nil {
		return fmt.Errorf("git made no worktree in %s", dir)
	}
	fromStore := worktree.With(alternates(w.storedObjects()...))
	if _, err := onIndex(ctx, fromStore, "read-tree", tree); err != nil {
		return err
	}
	if err := onPaths(ctx, fromStore, unstored, "update-index", "-z", "--force-remove", "--stdin"); err != nil {
		return err
	}
	if _, err := onIndex(ctx, fromStore, "checkout-index", "--all", "--force"); err != nil {
		return err
	}
	// A file that was added in spite of .gitignore must stay known to git, or no snapshot would see it.
	ignored, err := onIndex(ctx, fromStore, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	if err != nil {
		return err
	}
	if _, err := onIndex(ctx, worktree, "read-tree", "HEAD"); err != nil {
		return err
	}
	if err := onPaths(ctx, worktree, git.Split(ignored), "add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return err
	}
	// Snapshots leave out the store's tracked files: its settings and shared ports.
	tracked, err := onIndex(ctx, worktree, "ls-files", "-z", "--", ".stateport")
	if err != nil {
		return err
	}
	return onPaths(ctx, worktree, git.Split(tracked), "checkout-index", "-z", "--stdin")
}
