package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/port"
)

const (
	// A step of upkeep is due after this many new snapshots, this many stored bytes, or this much time.
	dueAfterSnapshots = 64
	dueAfterBytes     = 16 << 20
	dueAfter          = 24 * time.Hour
	// unrecordedAge is how long to keep a snapshot that no event names yet, such as that of a running check.
	unrecordedAge = 24 * time.Hour
	// leftoverAge is how old a temporary file must be to be removed; a younger one may be in use.
	leftoverAge = time.Hour
)

// Use is a snapshot that an event names.
type Use struct {
	Tree string
	At   time.Time
}

// Policy says which snapshots to keep.
type Policy struct {
	// Uses returns the snapshots of the events since Expiry, and may return older ones.
	// It is called while no snapshot is being taken. If it fails, nothing is removed.
	Uses        func() ([]Use, error)
	Expiry, Now time.Time
	// MaxBytes bounds the snapshots on disk. To keep to it, the oldest go before they expire.
	MaxBytes int64
}

// UpkeepResult is what a step of upkeep did.
type UpkeepResult struct {
	Freed int64
	// More says that work is left for another step.
	More bool
	// pressing says that some of it should not wait until a step is due.
	pressing bool
}

// logEntry is a line in the log of recent snapshots. Its bytes are 0 if it stored nothing, or once upkeep has seen it.
type logEntry struct {
	Use
	bytes int64
}

func (t logEntry) String() string { return fmt.Sprintln(t.At.Unix(), t.Tree, t.bytes) }

// logTaken may fail: upkeep then comes later, and spares the objects for leftoverAge only.
func (w *Worktree) logTaken(tree string, bytes int64) {
	if log, err := os.OpenFile(w.infoPath("taken"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = log.WriteString(logEntry{Use{tree, time.Now()}, bytes}.String())
		_ = log.Close()
	}
}

func (w *Worktree) readTaken() (all []logEntry) {
	log, _ := os.ReadFile(w.infoPath("taken")) // there is none before the first snapshot
	for line := range strings.Lines(string(log)) {
		fields := strings.Fields(line)
		if len(fields) != 3 || !isObjectID(fields[1]) {
			continue
		}
		seconds, _ := strconv.ParseInt(fields[0], 10, 64) // a damaged line is an old one
		size, _ := strconv.ParseInt(fields[2], 10, 64)
		all = append(all, logEntry{Use{fields[1], time.Unix(seconds, 0)}, size})
	}
	return all
}

// noteUpkeep sets the time of the last step; the zero time makes the next one due.
func (w *Worktree) noteUpkeep(at time.Time) {
	_ = os.WriteFile(w.infoPath("upkeep"), []byte(at.UTC().Format(time.RFC3339)), 0o600) // without it a step is due
}

// UpkeepDue reports whether it is time to call [Worktree.Upkeep]. It starts no process.
func (w *Worktree) UpkeepDue(now time.Time) bool {
	if w.repo == nil || w.storedObjects() == nil {
		return false
	}
	noted, _ := os.ReadFile(w.infoPath("upkeep"))
	last, _ := time.Parse(time.RFC3339, string(noted)) // the zero time is long ago
	count, size := 0, int64(0)
	for _, t := range w.readTaken() {
		if t.bytes > 0 {
			count, size = count+1, size+t.bytes
		}
	}
	return now.Sub(last).Abs() > dueAfter || count >= dueAfterSnapshots || size >= dueAfterBytes
}

// Upkeep takes one step of bounded size: it removes expired snapshots and the temporary files of killed
// processes, and packs what stays. It may be stopped at any moment, and it leaves the work
// to a later step if a snapshot is being taken.
func (w *Worktree) Upkeep(ctx context.Context, policy Policy) (UpkeepResult, error) {
	if w.repo == nil || w.storedObjects() == nil {
		return UpkeepResult{}, nil
	}
	if _, err := w.store.Folder(port.Objects, "info"); err != nil {
		return UpkeepResult{}, err
	}
	lock := w.objectsLock()
	if locked, err := lock.TryLock(); !locked {
		return UpkeepResult{}, err
	}
	defer lock.Close()
	defer w.store.BackUp(port.Objects)

	// A step that fails waits its turn like one that succeeds, or every write would pay for it.
	recent := w.restartLog(policy.Now)
	w.noteDayWorked(policy.Now)
	w.noteUpkeep(policy.Now)
	uses, err := policy.Uses()
	if err != nil {
		return UpkeepResult{}, err
	}
	w.sweepScratch()
	stored, err := readInventory(w.store.Path(port.Objects))
	if err != nil {
		return UpkeepResult{}, err
	}
	wanted, err := w.choose(ctx, stored, keptTrees(uses, recent, policy.Expiry), policy.MaxBytes)
	if err != nil {
		return UpkeepResult{}, err
	}
	w.forgetTreesNotIn(wanted)
	result, err := stored.compact(ctx, w.onStoredObjects(), wanted)
	if result.pressing {
		w.noteUpkeep(time.Time{})
	}
	return result, err
}

// restartLog marks the log's snapshots as seen, drops the old ones and returns the rest.
func (w *Worktree) restartLog(now time.Time) (recent []Use) {
	var log bytes.Buffer
	for _, t := range w.readTaken() {
		if t.bytes > 0 || now.Sub(t.At).Abs() < unrecordedAge { // one that is unseen is recent, whatever the clock says
			recent = append(recent, t.Use)
			log.WriteString(logEntry{Use: t.Use}.String())
		}
	}
	_ = atomicfile.WriteUnsynced(w.infoPath("taken"), w.infoPath(""), log.Bytes()) // the next step is then due sooner
	return recent
}

// keptTrees returns the trees that have not expired, newest first.
func keptTrees(uses, recent []Use, expiry time.Time) (trees []string) {
	lastUse := map[string]time.Time{}
	for _, use := range uses {
		if use.At.After(lastUse[use.Tree]) {
			lastUse[use.Tree] = use.At
		}
	}
	order := map[string]int{} // the log's own, for snapshots of the same second
	for i, use := range recent {
		order[use.Tree] = i
		if lastUse[use.Tree].IsZero() {
			lastUse[use.Tree] = use.At
		}
	}
	for tree, at := range lastUse {
		if tree != "" && !at.Before(expiry) {
			trees = append(trees, tree)
		}
	}
	slices.SortFunc(trees, func(a, b string) int { return cmp.Or(lastUse[b].Compare(lastUse[a]), order[b]-order[a]) })
	return trees
}

// selection says which objects of the snapshots that have not expired are to stay.
type selection struct {
	// keep gives each object that stays its path, by which git finds its other versions.
	keep map[string]string
	// evict holds those that go to make room.
	evict map[string]bool
	// allowedWaste is the room that unwanted objects may take in packs, until a step has time for them.
	allowedWaste int64
}

func (s selection) keeps(id string) bool {
	_, found := s.keep[id]
	return found
}

// choose keeps whole snapshots, from the newest back, for as long as they fit. The newest always stays.
func (w *Worktree) choose(ctx context.Context, stored *inventory, trees []string, maxBytes int64) (selection, error) {
	// The reserve is for what comes in before the next step, for that step's new pack, and for waste.
	reserve := min(maxBytes/4, 3*dueAfterBytes)
	chosen := selection{keep: map[string]string{}, evict: map[string]bool{}, allowedWaste: reserve / 3}
	if trees == nil {
		return chosen, nil
	}
	// Git lists each tree, and after it those of its objects that no earlier one had.
	listing, err := w.Trees().git.Feed(ctx, strings.Join(trees, "\n")+"\n", "rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin")
	if err != nil {
		return chosen, err
	}
	room := maxBytes - reserve
	var snapshots [][]string
	for line := range strings.SplitSeq(listing, "\n") {
		if _, path, _ := strings.Cut(line, " "); path == "" {
			snapshots = append(snapshots, nil)
		}
		snapshots[len(snapshots)-1] = append(snapshots[len(snapshots)-1], line)
	}
	for i, lines := range snapshots {
		for _, line := range lines {
			id, _, _ := strings.Cut(line, " ")
			room -= stored.sizes[id]
		}
		for _, line := range lines {
			id, path, _ := strings.Cut(line, " ")
			if room >= 0 || i == 0 {
				chosen.keep[id] = path
			} else {
				chosen.evict[id] = true
			}
		}
	}
	return chosen, nil
}

// forgetTreesNotIn drops each worktree's note of a tree that is about to go.
func (w *Worktree) forgetTreesNotIn(wanted selection) {
	entries, _ := os.ReadDir(w.infoPath("")) // Upkeep has made the folder
	for _, entry := range entries {
		path := w.infoPath(entry.Name())
		if strings.HasPrefix(entry.Name(), lastSnapshotPrefix) && !wanted.keeps(readLastSnapshot(path).Tree) {
			removeAll(path)
		}
	}
}

func (w *Worktree) sweepScratch() {
	if !w.store.Trusts(port.Cache) {
		return
	}
	folder := w.store.Path(port.Cache, "scratch")
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(folder) // the next step tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > leftoverAge {
			removeAll(filepath.Join(folder, entry.Name()))
		}
	}
}
