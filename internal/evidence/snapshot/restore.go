package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/prose"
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
	head, tree, err := trees.locate(ctx, s)
	if err != nil {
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

// applySparseness marks what a sparse checkout leaves off the disk, as the index of the new
// worktree inherits it, and returns those paths. A file that differs from HEAD is never left off.
func applySparseness(index *indexEditor) (absent []string) {
	if !isEnabled(index.ctx, index.repo, "core.sparseCheckout") {
		return nil
	}
	isChanged := map[string]bool{}
	for _, path := range index.run("diff-index", "--cached", "--name-only", "--no-renames", "-z", "HEAD") {
		isChanged[path] = true
	}
	index.run("sparse-checkout", "reapply")
	var wanted []string
	for _, line := range index.run("ls-files", "-z", "-t") {
		if path, left := strings.CutPrefix(line, "S "); left && isChanged[path] {
			wanted = append(wanted, path)
		} else if left {
			absent = append(absent, path)
		}
	}
	index.runOn(wanted, "update-index", "-z", "--no-skip-worktree", "--stdin")
	return absent
}

// checkWhole fails unless every file of the index that belongs on the disk can be read.
func checkWhole(index *indexEditor) error {
	var ids, paths []string
	for _, line := range index.run("ls-files", "-z", "-t", "--stage") {
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); fields[0] != "S" && fields[1] != gitlinkMode {
			ids, paths = append(ids, fields[2]), append(paths, path)
		}
	}
	if ids == nil {
		return index.err
	}
	answers, err := index.repo.Feed(index.ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch-check")
	if err != nil {
		return fmt.Errorf("some of the snapshot's files cannot be read; in a partial clone, check out its commit once to fetch them: %w", err)
	}
	var missing []string
	for i, answer := range strings.Split(answers, "\n") {
		if strings.HasSuffix(answer, " missing") {
			missing = append(missing, paths[i])
		}
	}
	if missing != nil {
		return fault.New(fault.CodeGone, "git has pruned what the snapshot needs for %s, or never fetched it", prose.List(missing, 5))
	}
	return nil
}

// checkOut writes the tree's files into an empty worktree and leaves its index
// at HEAD, so that what was uncommitted then is uncommitted there.
func (w *Worktree) checkOut(ctx context.Context, dir, tree string, unstored []string) error {
	worktree := git.At(dir)
	if worktree == nil {
		return fmt.Errorf("git made no worktree in %s", dir)
	}
	fromStore := &indexEditor{ctx: ctx, repo: worktree.With(alternates(w.storedObjects()...))}
	fromStore.run("read-tree", tree)
	// A commit that stands in for the snapshot has the store's files as they were later.
	later := fromStore.run("ls-files", "-z", "--", ".stateport")
	fromStore.runOn(append(later, unstored...), "update-index", "-z", "--force-remove", "--stdin")
	absent := applySparseness(fromStore)
	if err := checkWhole(fromStore); err != nil {
		return err
	}
	fromStore.run("checkout-index", "--all", "--force")
	// A file that was added in spite of .gitignore must stay known to git, or no snapshot would see it.
	ignored := fromStore.run("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	if fromStore.err != nil {
		return fromStore.err
	}

	atHead := &indexEditor{ctx: ctx, repo: worktree}
	atHead.run("read-tree", "HEAD")
	atHead.runOn(absent, "update-index", "-z", "--skip-worktree", "--stdin")
	atHead.runOn(ignored, "add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
	// Snapshots leave out the store's tracked files: its settings and shared ports.
	tracked := atHead.run("ls-files", "-z", "--", ".stateport")
	if absent == nil {
		atHead.runOn(tracked, "checkout-index", "-z", "--stdin")
		return atHead.err
	}
	atHead.run("sparse-checkout", "reapply")
	err := atHead.err // the last step may fail: a sparse checkout may leave these off too, and a partial clone may lack them
	atHead.runOn(tracked, "checkout-index", "-z", "--stdin")
	return err
}
