package workcopy

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// Git's modes. A gitlink is a submodule.
const (
	plainMode      = "100644"
	ExecutableMode = "100755"
	LinkMode       = "120000"
	gitlinkMode    = "160000"
)

// indexEntry is what git's index has for a path. It has no ID if the path is not there, or only by `git add -N`.
type indexEntry struct {
	Entry
	IntentToAdd bool `json:"intent_to_add,omitempty"`
	// Sparse is git's skip-worktree flag.
	Sparse bool `json:"sparse,omitempty"`
	// hidden is set for that flag and for assume-unchanged, with which git's status shows no edit.
	hidden bool
}

type indexSwap struct {
	Before indexEntry `json:"before"`
	After  indexEntry `json:"after"`
}

type index map[Name]indexEntry

func readIndex(ctx context.Context, repo *git.Repo) (index, error) {
	listing, err := repo.Output(ctx, "ls-files", "-z", "-v", "--stage")
	entries := index{}
	for _, line := range git.Split(listing) {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // a tag, a mode, an id and a stage
		entries[Name(path)] = indexEntry{Entry: Entry{Name(path), fields[1], fields[2]}, Sparse: strings.EqualFold(fields[0], "S"), hidden: fields[0] != "H"}
	}
	return entries, err
}

// holds goes by content. Git lists a path that is to be added as an empty file.
func (x index) holds(e indexEntry) bool {
	id := x[e.Path].ID
	return id == e.ID && x[e.Path].Mode == e.Mode || e.IntentToAdd && id == BlobID(nil, len(id))
}

// indexInfo returns the input for `git update-index --index-info`. The mode "0" removes a path, and those come first.
func indexInfo(entries []Entry) string {
	lines := make([]string, len(entries))
	for i, entry := range entries {
		lines[i] = entry.Mode + " " + entry.ID + "\t" + string(entry.Path)
	}
	slices.Sort(lines)
	return git.Join(lines)
}

// writeIndex sets only the planned entries, so whatever else is staged stays so.
func (d *Draft) writeIndex(ctx context.Context) error {
	if len(d.Index) == 0 {
		return nil
	}
	now, err := readIndex(ctx, d.repo)
	if err != nil {
		return err
	}
	var entries []Entry
	var intended, sparse []string
	for _, swap := range d.Index {
		e := swap.After
		switch {
		case !now.holds(swap.Before):
			return obstaclef("%s was staged meanwhile", e.Path)
		case e.IntentToAdd && exists(d.repo.Root, e.Path):
			intended = append(intended, string(e.Path))
		case e.Sparse:
			sparse = append(sparse, string(e.Path))
		case e.Mode == gitlinkMode && blockingParent(d.repo.Root, e.Path) == "":
			_ = os.MkdirAll(filepath.Join(d.repo.Root, string(e.Path)), 0o777) // without it git shows the submodule as deleted
		}
		if old := now[e.Path].ID; e.ID != "" {
			entries = append(entries, e.Entry)
		} else if old != "" {
			entries = append(entries, Entry{Path: e.Path, Mode: "0", ID: old})
		}
	}
	if entries != nil {
		_, err = d.repo.Feed(ctx, indexInfo(entries), "update-index", "-z", "--index-info")
	}
	if err == nil && sparse != nil {
		_, err = d.repo.Feed(ctx, git.Join(sparse), "update-index", "-z", "--skip-worktree", "--stdin")
	}
	if err == nil && intended != nil {
		_, err = d.repo.Feed(ctx, git.Join(intended), "add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	_, _ = d.repo.Output(ctx, "update-index", "-q", "--refresh") // it only spares git reading the new files again
	return err
}

// reverseIndex plans to take back the entries that are still as a change left them.
// It leaves one whose former object git has pruned.
func (d *Draft) reverseIndex(ctx context.Context, c *Change) error {
	if len(c.Index) == 0 {
		return nil
	}
	now, err := readIndex(ctx, d.repo)
	var ids []string
	for _, swap := range c.Index {
		ids = append(ids, cmp.Or(swap.Before.ID, "none"))
	}
	present := Present(ctx, d.repo, ids)
	for _, swap := range c.Index {
		if now.holds(swap.After) && (present[swap.Before.ID] || swap.Before.ID == "" || swap.Before.Sparse || swap.Before.Mode == gitlinkMode) {
			d.Index = append(d.Index, indexSwap{Before: swap.After, After: swap.Before})
		}
	}
	return err
}

// Unstage plans to take out of the index what is staged for a path, if that has one of the given
// ids, or adds a file that the draft removes. The id "" stands for a deletion.
func (d *Draft) Unstage(ctx context.Context, ids map[Name][]string) error {
	if len(ids) == 0 || checkGitIsIdle(d.repo) != nil {
		return nil
	}
	listing, _ := d.repo.Output(ctx, "diff-index", "--cached", "-z", "--raw", "--no-abbrev", "--no-renames", "--ita-invisible-in-index", "HEAD") // before the first commit it all stays
	differences := parseDifferences(listing)
	for _, swap := range d.Files {
		staged, isStaged := differences[swap.After.Path]
		if isStaged && (slices.Contains(ids[swap.After.Path], staged.After.ID) || staged.Before.ID == "" && !swap.After.Exists()) {
			d.Index = append(d.Index, indexSwap{Before: indexEntry{Entry: staged.After}, After: indexEntry{Entry: staged.Before}})
		}
	}
	return ctx.Err()
}

// sparseIndex returns a commit's entries, with those marked that this worktree's sparse checkout leaves off
// the disk. It is nil if there is no such checkout. Git is asked by way of a scratch index and an empty folder.
func (d *Draft) sparseIndex(ctx context.Context, commit string) (index, error) {
	if !exists(d.repo.GitDir, "info/sparse-checkout") || commit == "" {
		return nil, nil
	}
	folder := filepath.Join(d.repo.Root, d.newName())
	scratch := d.repo.With("GIT_DIR="+d.repo.GitDir, "GIT_WORK_TREE="+folder, "GIT_INDEX_FILE="+folder+".index")
	scratch.Root = folder
	if err := os.Mkdir(folder, 0o700); err != nil {
		return nil, err
	}
	if _, err := scratch.Output(ctx, "-c", "core.splitIndex=false", "-c", "index.sparse=false", "read-tree", commit); err != nil {
		return nil, err
	}
	_, _ = scratch.Output(ctx, "-c", "core.splitIndex=false", "-c", "index.sparse=false", "sparse-checkout", "reapply") // it fails if that has been turned off
	return readIndex(ctx, scratch)
}

func exists(root string, name Name) bool {
	_, err := os.Lstat(filepath.Join(root, string(name)))
	return err == nil
}

func checkGitIsIdle(repo *git.Repo) error {
	if under, _ := Operation(repo); under != "" {
		return Obstacle("a " + under + " is under way here")
	}
	if exists(repo.GitDir, "index.lock") {
		return Obstacle("git is at work here, or was killed and left " + filepath.Join(repo.GitDir, "index.lock"))
	}
	return nil
}
