package workcopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// stagingFolder holds the new files until all are written. It is in the
// worktree so that a rename can put each in its place.
const stagingFolder = ".stateport-pull"

func (r *restorer) staging(names ...string) string {
	return filepath.Join(r.repo.Root, stagingFolder, filepath.Join(names...))
}

// clearStaging also removes what a killed restore left. What stays is hidden from git.
func (r *restorer) clearStaging() { _ = os.RemoveAll(r.staging()) }

// stage works out the changes, and writes every new file in the staging folder.
func (r *restorer) stage(ctx context.Context) error {
	r.clearStaging()
	if err := cmp.Or(os.Mkdir(r.staging(), 0o700), os.WriteFile(r.staging(".gitignore"), []byte("*\n"), 0o600)); err != nil {
		return err
	}
	committed, err := r.stageCommitted(ctx)
	if err != nil {
		return err
	}
	wanted := map[Name]change{}
	for _, name := range committed {
		file, _, err := readFile(r.staging("commit"), name)
		if err != nil {
			return err
		}
		wanted[name] = change{File: file, staged: path.Join(stagingFolder, "commit", string(name))}
	}
	for _, file := range r.Want.Files {
		wanted[file.Path] = change{File: file}
	}
	removed := map[string]Name{}
	for name, c := range wanted {
		if c.Sum == "" {
			removed[strings.ToLower(string(name))] = name
		}
	}
	for i, name := range slices.Sorted(maps.Keys(wanted)) {
		c := wanted[name]
		for parent := path.Dir(string(name)); c.Sum != "" && parent != "."; parent = path.Dir(parent) {
			if wanted[Name(parent)].Sum != "" {
				return fmt.Errorf("the path %q leads through a file or a link", name)
			}
		}
		now, known := r.Have.file(name)
		if !known {
			if now, _, err = readFile(r.repo.Root, name); err != nil {
				return err
			}
		}
		if twin, found := removed[strings.ToLower(string(name))]; found && c.Sum != "" && r.isOneFile(name, twin) {
			now = File{} // it is renamed to another letter case, and this file system takes both for one
		}
		if now.same(c.File) {
			continue
		}
		c.replaces = now.Sum != ""
		if c.Sum != "" && c.staged == "" {
			c.staged = path.Join(stagingFolder, strconv.Itoa(i))
			if err := r.stageFile(c); err != nil {
				return err
			}
		}
		r.changes = append(r.changes, c)
	}
	return nil
}

func (r *restorer) isOneFile(a, b Name) bool {
	first, firstErr := os.Lstat(filepath.Join(r.repo.Root, string(a)))
	second, secondErr := os.Lstat(filepath.Join(r.repo.Root, string(b)))
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (r *restorer) stageFile(c change) error {
	content, err := r.Content(c.Sum)
	if err != nil {
		return err
	}
	full := filepath.Join(r.repo.Root, c.staged)
	if c.Link {
		return os.Symlink(filepath.FromSlash(string(content)), full)
	}
	return cmp.Or(os.WriteFile(full, content, 0o600), os.Chmod(full, c.Permissions.Perm()))
}

// stageCommitted returns the paths that must become as Want's commit has them,
// and has git check out those that it has, through the user's filters.
func (r *restorer) stageCommitted(ctx context.Context) ([]Name, error) {
	paths := map[Name]bool{}
	for _, file := range r.Have.Files {
		paths[file.Path] = true
	}
	if r.Have.Head != r.Want.Head {
		list := []string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules", r.Have.Head, r.Want.Head}
		if r.Have.Head == "" {
			list = []string{"ls-tree", "-r", "-z", "--name-only", r.Want.Head}
		}
		listing, err := r.repo.Output(ctx, list...)
		if err != nil {
			return nil, err
		}
		for _, name := range git.Split(listing) {
			if err := checkPath(Name(name)); err != nil {
				return nil, err
			}
			paths[Name(name)] = true
		}
	}
	for _, file := range r.Want.Files {
		delete(paths, file.Path)
	}
	if len(paths) == 0 || r.Want.Head == "" {
		return slices.Collect(maps.Keys(paths)), nil
	}

	// A partial clone or Git LFS may have to fetch the content.
	scratch := r.repo.Online().With("GIT_INDEX_FILE=" + r.staging("index"))
	if _, err := scratch.Output(ctx, "-c", "core.splitIndex=false", "read-tree", r.Want.Head); err != nil {
		return nil, err
	}
	listing, err := scratch.Output(ctx, "ls-files", "-z")
	inCommit := slices.DeleteFunc(git.Split(listing), func(name string) bool { return !paths[Name(name)] })
	if err == nil && len(inCommit) > 0 {
		_, err = scratch.Feed(ctx, git.Join(inCommit), "checkout-index", "-z", "--stdin", "--prefix="+stagingFolder+"/commit/")
	}
	return slices.Collect(maps.Keys(paths)), err
}

// replaceFiles removes first, since a file may give way to a folder or a folder to a file.
func (r *restorer) replaceFiles() error {
	root, err := os.OpenRoot(r.repo.Root)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // it is only a handle on the folder
	for _, c := range r.changes {
		if c.Sum != "" {
			continue
		}
		if err := root.Remove(string(c.Path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for parent := path.Dir(string(c.Path)); parent != "." && root.Remove(parent) == nil; {
			parent = path.Dir(parent)
		}
	}
	for _, c := range r.changes {
		if c.Sum == "" {
			continue
		}
		// Where letter case is ignored, a link that was just made can be a parent under another spelling.
		if parent := blockingParent(r.repo.Root, c.Path); parent != "" {
			return fmt.Errorf("the path %q leads through a file or a link", c.Path)
		}
		if info, err := root.Lstat(string(c.Path)); err == nil && info.IsDir() {
			if err := root.RemoveAll(string(c.Path)); err != nil { // it has been seen to hold only folders
				return err
			}
		}
		if err := cmp.Or(root.MkdirAll(path.Dir(string(c.Path)), 0o777), root.Rename(c.staged, string(c.Path))); err != nil {
			return err
		}
	}
	return nil
}

// writeIndex makes the index Want's commit, with what was staged there staged here.
func (r *restorer) writeIndex(ctx context.Context) error {
	var intended []string
	for _, file := range r.Want.Files {
		if file.IntentToAdd {
			intended = append(intended, string(file.Path))
		}
	}
	if r.Have.Head == r.Want.Head && slices.Equal(r.Have.Staged, r.Want.Staged) && intended == nil &&
		!slices.ContainsFunc(r.Have.Files, func(f File) bool { return f.IntentToAdd }) {
		return nil
	}
	if _, err := r.repo.Output(ctx, "read-tree", "--reset", cmp.Or(r.Want.Head, "--empty")); err != nil {
		return err
	}
	var entries []string
	for _, entry := range r.Want.Staged {
		entries = append(entries, cmp.Or(entry.Mode, "0")+" "+cmp.Or(entry.ID, strings.Repeat("0", len(r.Want.Head)))+"\t"+string(entry.Path))
	}
	if entries != nil {
		if _, err := r.repo.Feed(ctx, git.Join(entries), "update-index", "-z", "--index-info"); err != nil {
			return err
		}
	}
	if intended != nil {
		if _, err := r.repo.Feed(ctx, git.Join(intended), "add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
			return err
		}
	}
	_, _ = r.repo.Output(ctx, "update-index", "-q", "--refresh") // it only spares git reading the new files again
	return nil
}
