package workcopy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/atomicfile"
)

// Apply records the change and then makes it. The caller then calls [Change.Finish].
// begun, if set, is called once the change has its ID, and before anything is changed.
//
// A file that is no longer as it was planned against is an [Obstacle]. On any error, what was done is rolled back.
func (d *Draft) Apply(ctx context.Context, begun func() error) error {
	if err := d.begin(); err != nil {
		return err
	}
	var err error
	if begun != nil {
		err = begun()
	}
	if err == nil {
		err = d.apply(ctx)
	}
	if err != nil {
		return errors.Join(err, d.journal.rollBack(context.WithoutCancel(ctx), d.Change))
	}
	d.journal.expire()
	return nil
}

func (d *Draft) begin() error {
	slices.SortFunc(d.Files, func(a, b Swap) int { return cmp.Compare(a.After.Path, b.After.Path) })
	d.ID, d.record = d.journal.nextID(), begunRecord
	d.dir = filepath.Join(d.journal.dir, d.ID)
	data, err := json.Marshal(d.Change)
	if err = cmp.Or(err, os.MkdirAll(d.dir, 0o700)); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(d.dir, d.record), 0o600, data)
}

// apply moves HEAD last, so that a change which has moved it has done everything.
func (d *Draft) apply(ctx context.Context) error {
	steps := []func(context.Context) error{d.replaceFiles, d.writeIndex, d.moveBranch, d.moveHead}
	if d.To.Branch != d.From.Branch { // a branch that is not checked out moves first, since git may yet refuse its name
		steps = []func(context.Context) error{d.moveBranch, d.replaceFiles, d.writeIndex, d.moveHead}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// replaceFiles removes first, since a file may give way to a folder or a folder to a file.
func (d *Draft) replaceFiles(context.Context) error {
	root, err := os.OpenRoot(d.repo.Root)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // it is only a handle on the folder
	for _, writing := range []bool{false, true} {
		for i, swap := range d.Files {
			if swap.After.Exists() != writing {
				continue
			}
			if err := d.save(i); err != nil {
				return err
			}
			if writing {
				err = d.write(root, swap.After.Path)
			} else {
				err = remove(root, string(swap.After.Path))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// save checks that the ith file is still as it was planned against, and keeps it. A hard link
// costs no copy and no wait for the disk, and also keeps what a program writes at the last instant.
func (d *Draft) save(i int) error {
	before := d.Files[i].Before
	now, err := Copy(io.Discard, d.repo.Root, before.Path)
	switch {
	case err != nil:
		return err
	case !now.same(before):
		return obstaclef("%s was changed meanwhile", before.Path)
	case !now.Exists(), !now.Link && os.Link(filepath.Join(d.repo.Root, string(now.Path)), d.saved(i)) == nil:
		return nil
	}
	kept, err := os.OpenFile(d.saved(i), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = Copy(kept, d.repo.Root, now.Path)
	return errors.Join(err, kept.Sync(), kept.Close())
}

func remove(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil {
		return err
	}
	for parent := path.Dir(name); parent != "." && root.Remove(parent) == nil; {
		parent = path.Dir(parent)
	}
	return nil
}

func (d *Draft) write(root *os.Root, name Name) error {
	// Where letter case is ignored, a link that was just made can be a parent under another spelling.
	if parent := blockingParent(d.repo.Root, name); parent != "" {
		return inTheWay(parent)
	}
	if inside := slices.Collect(filesIn(d.repo.Root, name)); inside != nil {
		return inTheWay(inside[0])
	}
	if info, err := root.Lstat(string(name)); err == nil && info.IsDir() {
		if err := root.RemoveAll(string(name)); err != nil {
			return err
		}
	}
	return cmp.Or(root.MkdirAll(path.Dir(string(name)), 0o777), root.Rename(d.staged[name], string(name)))
}

// filesIn yields all but the folders below a path, if that is a folder. One that cannot be read counts as a file.
func filesIn(root string, name Name) iter.Seq[Name] {
	top := filepath.Join(root, string(name))
	return func(yield func(Name) bool) {
		_ = filepath.WalkDir(top, func(full string, entry fs.DirEntry, err error) error {
			isFile := full != top && (err != nil || !entry.IsDir())
			if isFile && !yield(name+Name(filepath.ToSlash(strings.TrimPrefix(full, top)))) {
				return fs.SkipAll
			}
			return nil
		})
	}
}

func inTheWay(name Name) error {
	return obstaclef("%s would be overwritten, and git has no copy of it", name)
}
