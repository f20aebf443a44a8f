package workcopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/prose"
)

// Obstacle says what a restore would have lost or disturbed. Nothing was changed.
type Obstacle string

func (o Obstacle) Error() string { return string(o) }

// Request asks for one worktree to be given some code.
type Request struct {
	// Have is what [Read] says of the worktree. The repository must hold Want's objects.
	Have, Want *Code
	// Content returns the content that has a sum.
	Content func(sum string) ([]byte, error)
	// Outdated, if set, is code that Want was made from, so that replacing it loses nothing.
	Outdated *Code
	// Local reports whether an uncommitted file's changes are about this machine alone. It is left as it is.
	Local func(path string) bool
	// Begin is called before the first change. If an earlier Restore got that far
	// and was interrupted, Resuming accepts a worktree that is partly Outdated and partly Want.
	Begin    func() error
	Resuming bool
}

// Restore gives the worktree the wanted branch, commit, files and index, or
// returns an [Obstacle]. Every file is replaced whole.
func Restore(ctx context.Context, repo *git.Repo, req Request) error {
	if req.Have.Operation != "" {
		return Obstacle("a " + req.Have.Operation + " is under way here")
	}
	if _, err := os.Lstat(filepath.Join(repo.GitDir, "index.lock")); err == nil {
		return Obstacle("git is at work here, or was killed and left " + filepath.Join(repo.GitDir, "index.lock"))
	}
	r := &restorer{Request: req, repo: repo}
	r.setAsideLocalFiles()
	tip, err := CheckBranch(ctx, repo, r.Have, r.Want, r.Outdated)
	if err != nil {
		return err
	}
	defer r.clearStaging()
	if err := r.stage(ctx); err != nil {
		return err
	}
	if err := r.checkOwnWork(ctx); err != nil {
		return err
	}
	if err := r.checkUnseenFiles(ctx); err != nil {
		return err
	}
	if err := r.Begin(); err != nil {
		return err
	}
	// A branch that is not checked out moves first, since git may yet refuse its name.
	switching := r.Want.Branch != r.Have.Branch
	if switching {
		if err := r.moveBranch(ctx, tip); err != nil {
			return err
		}
	}
	if err := r.replaceFiles(); err != nil {
		return err
	}
	if err := r.writeIndex(ctx); err != nil {
		return err
	}
	if !switching {
		if err := r.moveBranch(ctx, tip); err != nil {
			return err
		}
	}
	return r.moveHead(ctx)
}

type restorer struct {
	Request
	repo *git.Repo
	// local holds the uncommitted files that were set aside.
	local map[Name]bool
	// changes is what must happen to each path that differs from Want, sorted by path.
	changes []change
}

// change puts the staged file at its path, or if it has no Sum removes what is there.
type change struct {
	File
	staged string
	// replaces says that there is a file at the path now.
	replaces bool
}

// setAsideLocalFiles leaves out of the comparison what Local names, and files whose newer form did not travel.
func (r *restorer) setAsideLocalFiles() {
	r.local = map[Name]bool{}
	stayed := map[Name]bool{}
	for _, path := range slices.Concat(r.Want.TooLarge, r.Want.Ignored) {
		stayed[path] = true
	}
	for _, file := range r.Have.Files {
		if stayed[file.Path] || r.Local != nil && r.Local(string(file.Path)) {
			r.local[file.Path] = true
		}
	}
	without := func(code *Code) *Code {
		if code == nil {
			return nil
		}
		rest := *code
		rest.Files = slices.DeleteFunc(slices.Clone(code.Files), func(f File) bool { return r.local[f.Path] })
		return &rest
	}
	r.Have, r.Want, r.Outdated = without(r.Have), without(r.Want), without(r.Outdated)
}

func (r *restorer) changeOf(path Name) (change, bool) {
	at, found := slices.BinarySearchFunc(r.changes, path, func(c change, path Name) int { return cmp.Compare(c.Path, path) })
	if !found {
		return change{}, false
	}
	return r.changes[at], true
}

// checkOwnWork refuses to replace uncommitted work that the other machine has not gone on from.
func (r *restorer) checkOwnWork(ctx context.Context) error {
	// Work on another branch does not take this one's place, unless it grew out of it.
	if r.Have.Same(r.Outdated) && (r.Have.Branch == r.Want.Branch || isAncestor(ctx, r.repo, r.Have.Head, r.Want.Head)) {
		return nil
	}
	var own []Name
	for _, file := range r.Have.Files {
		old, wasThere := r.Outdated.file(file.Path)
		leftByInterruption := r.Resuming && (file.Sum == "" || wasThere && old.same(file))
		if _, changes := r.changeOf(file.Path); changes && !leftByInterruption {
			own = append(own, file.Path)
		}
	}
	for _, entry := range r.Have.Staged {
		if !r.Resuming && !slices.Contains(r.Want.Staged, entry) && !slices.Contains(own, entry.Path) {
			own = append(own, entry.Path)
		}
	}
	if own != nil {
		return Obstacle("this worktree has changes of its own (" + prose.List(Strings(own), 5) + ")")
	}
	return nil
}

// checkUnseenFiles refuses to overwrite what git's status does not show: ignored
// files, hidden edits, files too large to travel, and other repositories.
func (r *restorer) checkUnseenFiles(ctx context.Context) error {
	var watched map[Name]bool
	for _, c := range r.changes {
		_, seen := r.Have.file(c.Path)
		if c.replaces && !seen && watched == nil {
			var err error
			if watched, err = r.watchedPaths(ctx); err != nil {
				return err
			}
		}
		if c.replaces && !seen && !watched[c.Path] {
			return inTheWay(c.Path)
		}
		if c.Sum == "" {
			continue
		}
		if parent := blockingParent(r.repo.Root, c.Path); parent != "" && !r.removes(parent) {
			return inTheWay(parent)
		} else if parent == "" {
			if err := r.checkFolderGoes(c.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

// watchedPaths returns the tracked paths whose changes git's status would show, and Have would hold.
func (r *restorer) watchedPaths(ctx context.Context) (map[Name]bool, error) {
	listing, err := r.repo.Output(ctx, "ls-files", "-z", "-v")
	watched := map[Name]bool{}
	for _, line := range git.Split(listing) {
		watched[Name(line[2:])] = line[0] == 'H' && !r.local[Name(line[2:])] && checkUncommittedPath(Name(line[2:])) == nil
	}
	for _, path := range r.Have.TooLarge {
		delete(watched, path)
	}
	return watched, err
}

// checkFolderGoes fails if there is a folder at the path with files that are to stay.
func (r *restorer) checkFolderGoes(path Name) error {
	top := filepath.Join(r.repo.Root, string(path))
	err := filepath.WalkDir(top, func(full string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || full == top {
			return err
		}
		if inside := path + Name(filepath.ToSlash(full[len(top):])); !r.removes(inside) {
			return inTheWay(inside)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (r *restorer) removes(path Name) bool {
	c, found := r.changeOf(path)
	return found && c.Sum == ""
}

func inTheWay(path Name) error {
	return Obstacle(fmt.Sprintf("%s would be overwritten, and git has no copy of it", prose.List([]string{string(path)}, 1)))
}
