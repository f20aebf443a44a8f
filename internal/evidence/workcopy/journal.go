package workcopy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// KeptDays is how long a change, and all that it saved, is kept.
const KeptDays = 30

const lockWait = 10 * time.Second

// savedFolder holds the journals. It is in git's own folder, which `git clean -x` spares and no checkout can fill.
const savedFolder = "stateport-saved"

// Kind says what a change was for.
type Kind string

// A rollback takes back what an interrupted change had done.
const (
	Pull     Kind = "pull"
	Undo     Kind = "undo"
	Redo     Kind = "redo"
	rollback Kind = "rollback"
)

// A change's record is written before anything is changed, and has one of these names.
const (
	begunRecord     = "begun.json"
	finishedRecord  = "finished.json"
	abandonedRecord = "abandoned.json"
)

// Change is what was done to a worktree at one time.
type Change struct {
	// ID names its folder, and sorts after the ID of every earlier change.
	ID   string    `json:"-"`
	Kind Kind      `json:"kind"`
	At   time.Time `json:"at"`
	// Reverses is the ID of the change that this one takes back, if there is one.
	Reverses string `json:"reverses,omitempty"`
	// Files is sorted by path. The folder has what each one replaced, under its number in this list.
	Files []Swap      `json:"files"`
	Index []indexSwap `json:"index,omitempty"`
	// From and To are both zero if the change has nothing to do with git.
	From Position `json:"from,omitzero"`
	To   Position `json:"to,omitzero"`
	// Note is the caller's own.
	Note json.RawMessage `json:"note,omitempty"`

	// stands says that it was finished, and has not been reversed.
	stands bool
	record string
	dir    string
}

// Swap is one path before and after a change.
type Swap struct {
	Before File `json:"before"`
	After  File `json:"after"`
}

// Paths returns the paths of the files that were changed.
func (c *Change) Paths() []Name {
	paths := make([]Name, len(c.Files))
	for i, swap := range c.Files {
		paths[i] = swap.After.Path
	}
	return paths
}

// saved returns where the file that the ith swap replaced is kept.
func (c *Change) saved(i int) string { return filepath.Join(c.dir, strconv.Itoa(i)) }

// Finish marks a change that has been applied as complete. Until then, [Journal.Recover] takes it for interrupted.
func (c *Change) Finish() error { return c.rename(finishedRecord) }

func (c *Change) rename(record string) error {
	err := os.Rename(filepath.Join(c.dir, c.record), filepath.Join(c.dir, record))
	c.record = record
	return err
}

// Journal is the changes that were made to one worktree. Only one process at a time has it open.
type Journal struct {
	repo *git.Repo
	dir  string
	now  time.Time
	lock *flock.Flock
	// saved has, once it is needed, the oldest copy of each path by its sum.
	saved map[Name]map[string]string
}

// OpenJournal waits for any other change to the worktree to end. The store must have been claimed.
func OpenJournal(ctx context.Context, repo *git.Repo, store *port.Store, now time.Time) (*Journal, error) {
	locks, err := store.Folder(port.Carry)
	if err != nil {
		return nil, err
	}
	name := "worktree-" + repo.Worktree()
	j := &Journal{repo: repo, dir: filepath.Join(repo.CommonDir, savedFolder, name), now: now, lock: flock.New(filepath.Join(locks, name+".lock"))}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := j.lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, errors.New("another pull or undo is at work in this worktree; try again")
	} else if err != nil {
		return nil, err
	}
	return j, nil
}

// Close also removes the staging folder, be it this process's or one that was killed.
func (j *Journal) Close() {
	_ = os.RemoveAll(filepath.Join(j.repo.Root, stagingFolder)) // what stays is hidden from git
	_ = j.lock.Unlock()                                         // the end of the process frees it too
}

// changes yields the changes, newest first. It passes over a record that cannot be read.
func (j *Journal) changes() iter.Seq[*Change] {
	return func(yield func(*Change) bool) {
		reversed := map[string]bool{}
		for _, id := range slices.Backward(idsIn(j.dir)) {
			c := readChange(filepath.Join(j.dir, id))
			if c == nil {
				continue
			}
			if c.stands = c.record == finishedRecord && !reversed[id]; c.stands {
				reversed[c.Reverses] = true
			}
			if !yield(c) {
				return
			}
		}
	}
}

// Last returns the newest change of a kind that stands, or nil if there is none after a time.
func (j *Journal) Last(kind Kind, after time.Time) *Change {
	for c := range j.changes() {
		if !c.At.After(after) {
			break
		}
		if c.Kind == kind && c.stands {
			return c
		}
	}
	return nil
}

// TakenBack returns a change if it was undone or never finished, and has not expired. Otherwise it returns nil.
func (j *Journal) TakenBack(id string) *Change {
	for c := range j.changes() {
		if c.ID == id && !c.stands {
			return c
		} else if c.ID <= id {
			break
		}
	}
	return nil
}

// FirstWritten returns when a file first had its present content, which a redo or a rollback may
// have written again since. That is the time of its oldest saved copy, or last if it has none.
func (j *Journal) FirstWritten(name Name, last time.Time) time.Time {
	if j.saved == nil {
		j.saved = map[Name]map[string]string{}
		for c := range j.changes() {
			for i, swap := range c.Files {
				if j.saved[swap.Before.Path] == nil {
					j.saved[swap.Before.Path] = map[string]string{}
				}
				if _, err := os.Lstat(c.saved(i)); err == nil {
					j.saved[swap.Before.Path][swap.Before.Sum] = c.saved(i)
				}
			}
		}
	}
	if j.saved[name] != nil {
		now, _ := Copy(io.Discard, j.repo.Root, name) // then no copy matches
		if info, err := os.Lstat(j.saved[name][now.Sum]); err == nil {
			return info.ModTime()
		}
	}
	return last
}

// Interrupted returns the change that was begun and neither finished nor rolled back, or nil.
func (j *Journal) Interrupted() *Change {
	for c := range j.changes() {
		if c.Kind == rollback {
			continue
		}
		if c.record == begunRecord {
			return c
		}
		break
	}
	return nil
}

// Recover must come before a new change. If an interrupted one had done all its work, it is returned
// for the caller to finish. Otherwise it is rolled back, but for whatever the user has changed since.
func (j *Journal) Recover(ctx context.Context) (applied *Change, err error) {
	c := j.Interrupted()
	if c == nil {
		return nil, nil
	}
	if applied, err := j.wasApplied(ctx, c); err != nil || applied {
		return c, err
	}
	return nil, j.rollBack(ctx, c)
}

func idsIn(dir string) (ids []string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed cannot be reversed either
	for _, entry := range entries {
		if _, err := strconv.ParseInt(entry.Name(), 10, 64); err == nil {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

func readChange(dir string) *Change {
	for _, record := range []string{finishedRecord, abandonedRecord, begunRecord} {
		c := &Change{ID: filepath.Base(dir), dir: dir, record: record}
		if data, err := os.ReadFile(filepath.Join(dir, record)); err == nil && json.Unmarshal(data, c) == nil {
			return c
		}
	}
	return nil
}

// idAt is the time in nanoseconds, so that a name alone shows when its change expires.
func idAt(nanoseconds int64) string { return fmt.Sprintf("%019d", nanoseconds) }

func (j *Journal) nextID() string {
	next := j.now.UnixNano()
	if ids := idsIn(j.dir); ids != nil {
		last, _ := strconv.ParseInt(ids[len(ids)-1], 10, 64) // idsIn has parsed it
		next = max(next, last+1)
	}
	return idAt(next)
}

// expire removes the old changes of every worktree, since one that has been removed makes no more.
func (j *Journal) expire() {
	oldest := idAt(j.now.AddDate(0, 0, -KeptDays).UnixNano())
	worktrees, _ := os.ReadDir(filepath.Dir(j.dir)) // the next change tries again
	for _, worktree := range worktrees {
		dir := filepath.Join(filepath.Dir(j.dir), worktree.Name())
		for _, id := range idsIn(dir) {
			if id < oldest {
				_ = os.RemoveAll(filepath.Join(dir, id))
			}
		}
	}
}
