package workcopy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/prose"
)

// stagingFolder holds the new files until all are written. It is in the
// worktree so that a rename can put each in its place.
const stagingFolder = ".stateport-staging"

// Obstacle says what a change would have lost or disturbed. Nothing was changed.
type Obstacle string

func (o Obstacle) Error() string { return string(o) }

func obstaclef(format string, paths ...Name) Obstacle {
	return Obstacle(fmt.Sprintf(format, prose.List(Strings(paths), 5)))
}

// Draft is a change that is being planned. Nothing but the staging folder is touched until [Draft.Apply].
// A journal has one draft at a time.
type Draft struct {
	*Change
	journal *Journal
	repo    *git.Repo
	// staged has where each path's new content is, from the worktree's root.
	staged map[Name]string
	// made counts the names that have been used in the staging folder.
	made int
	// tip, if set, is where the branch in To is now. The change moves it from there.
	tip *string
}

// Staged is a file that waits in the staging folder. The zero value stands for no file.
type Staged struct {
	File
	at string
}

// Draft begins to plan a change.
func (j *Journal) Draft(kind Kind) (*Draft, error) {
	staging := filepath.Join(j.repo.Root, stagingFolder)
	err := cmp.Or(os.RemoveAll(staging), os.Mkdir(staging, 0o700), os.WriteFile(filepath.Join(staging, ".gitignore"), []byte("*\n"), 0o600))
	return &Draft{Change: &Change{Kind: kind, At: j.now}, journal: j, repo: j.repo, staged: map[Name]string{}}, err
}

func (d *Draft) newName() string {
	d.made++
	return path.Join(stagingFolder, strconv.Itoa(d.made))
}

// Full returns the absolute path of a staged file.
func (d *Draft) Full(s Staged) string { return filepath.Join(d.repo.Root, s.at) }

// Content returns what a staged file holds, or a link's target.
func (d *Draft) Content(s Staged) ([]byte, error) {
	if !s.Exists() {
		return nil, nil
	}
	return ReadContent(d.repo.Root, Name(s.at))
}

// Stage writes content in the staging folder, as a file or link like the given one.
func (d *Draft) Stage(like File, content []byte) (Staged, error) {
	s := Staged{File: like, at: d.newName()}
	s.Sum = Sum(content)
	if s.Link {
		return s, os.Symlink(filepath.FromSlash(string(content)), d.Full(s))
	}
	return s, cmp.Or(os.WriteFile(d.Full(s), content, 0o600), os.Chmod(d.Full(s), s.Permissions.Perm()))
}

// CheckOut stages git's objects, through the user's filters. It passes over submodules, and entries without an ID.
// from is this worktree, set up to read the objects.
func (d *Draft) CheckOut(ctx context.Context, from *git.Repo, entries []Entry) (map[Name]Staged, error) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.ID == "" || e.Mode == gitlinkMode })
	staged := map[Name]Staged{}
	if len(entries) == 0 {
		return staged, nil
	}
	for _, entry := range entries {
		if err := checkPath(entry.Path); err != nil {
			return nil, err
		}
	}
	folder := d.newName()
	scratch := from.With("GIT_INDEX_FILE=" + filepath.Join(d.repo.Root, folder+".index"))
	settings := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	if _, err := scratch.Feed(ctx, indexInfo(entries), append(settings, "update-index", "-z", "--index-info")...); err != nil {
		return nil, err
	}
	if _, err := scratch.Output(ctx, append(settings, "checkout-index", "--all", "--prefix="+folder+"/")...); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		at := path.Join(folder, string(entry.Path))
		file, err := Copy(io.Discard, d.repo.Root, Name(at))
		if err != nil || !file.Exists() {
			return nil, cmp.Or(err, fmt.Errorf("git did not check out %q", entry.Path))
		}
		file.Path = entry.Path
		staged[entry.Path] = Staged{file, at}
	}
	return staged, nil
}

// Look describes the worktree's files at those paths. Where two differ only in
// letter case, and the file system takes both for one, only its true name has it.
func (j *Journal) Look(paths []Name) (map[Name]File, error) {
	spellings := map[string]int{}
	for _, name := range paths {
		spellings[strings.ToLower(string(name))]++
	}
	files := make(map[Name]File, len(paths))
	for _, name := range paths {
		file, err := Copy(io.Discard, j.repo.Root, name)
		if err = cmp.Or(checkPath(name), err); err != nil {
			return nil, err
		}
		if spellings[strings.ToLower(string(name))] > 1 && !isTrueName(j.repo.Root, string(name)) {
			file = File{Path: name}
		}
		files[name] = file
	}
	return files, nil
}

func isTrueName(root, name string) bool {
	entries, _ := os.ReadDir(filepath.Join(root, path.Dir(name))) // then nothing is there
	found := slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == path.Base(name) })
	return found && (path.Dir(name) == "." || isTrueName(root, path.Dir(name)))
}

// Replace plans to put a staged file, or none, in the place of what [Journal.Look] found. Each path is planned once.
func (d *Draft) Replace(now File, with Staged) {
	with.Path = now.Path
	if !now.same(with.File) {
		d.Files, d.staged[now.Path] = append(d.Files, Swap{Before: now, After: with.File}), with.at
	}
}

// obstructions returns, for each planned file that cannot be written, what is in its way:
// a file where it needs a folder, or a file in the folder that it is to replace.
func (d *Draft) obstructions() map[Name]Name {
	removed, written := map[Name]bool{}, map[Name]bool{}
	for _, swap := range d.Files {
		removed[swap.After.Path], written[swap.After.Path] = !swap.After.Exists(), swap.After.Exists()
	}
	blocked := map[Name]Name{}
	for _, swap := range d.Files {
		name := swap.After.Path
		if !written[name] {
			continue
		}
		for parent := path.Dir(string(name)); parent != "."; parent = path.Dir(parent) {
			if written[Name(parent)] {
				blocked[name] = Name(parent)
			}
		}
		if parent := blockingParent(d.repo.Root, name); parent == "" {
			for inside := range filesIn(d.repo.Root, name) {
				if !removed[inside] {
					blocked[name] = inside
					break
				}
			}
		} else if !removed[parent] {
			blocked[name] = parent
		}
	}
	return blocked
}

// DropBlocked takes the files that something is in the way of out of the plan, and returns their paths.
func (d *Draft) DropBlocked() []Name {
	blocked := d.obstructions()
	d.Files = slices.DeleteFunc(d.Files, func(swap Swap) bool { return blocked[swap.After.Path] != "" })
	return slices.Sorted(maps.Keys(blocked))
}

// NewContent returns what is planned for a path, and nil for no file.
func (d *Draft) NewContent(swap Swap) ([]byte, error) {
	return d.Content(Staged{swap.After, d.staged[swap.After.Path]})
}

// IsEmpty reports whether applying the draft would change nothing.
func (d *Draft) IsEmpty() bool { return len(d.Files) == 0 && len(d.Index) == 0 && d.From == d.To }
