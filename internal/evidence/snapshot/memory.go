package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// lastSnapshot is what one snapshot that git wrote leaves for the next, so that code
// which has not changed costs one git process. It lies among the objects and
// goes with them, since it must not name a tree that is gone.
type lastSnapshot struct {
	Listing listing
	// Tree is the last tree that was stored, and Code the digest of the working copy that gave it.
	Code, Tree string
	Allowances allowances
	// Stored gives the version of each uncommitted file that Tree holds.
	Stored map[string]fileStamp
}

// bytesAdded returns the size of the versions that the last snapshot did not hold.
func (m *lastSnapshot) bytesAdded(stored map[string]fileStamp) (size int64) {
	for path, stamp := range stored {
		if m.Stored[path] != stamp {
			size += int64(stamp.Size)
		}
	}
	return size
}

const lastSnapshotPrefix = "last-"

func (w *Worktree) lastSnapshotPath() string {
	return w.infoPath(lastSnapshotPrefix + w.repo.Worktree())
}

// infoPath names a file of Stateport's own in the folder that git sets aside for such.
func (w *Worktree) infoPath(name string) string { return w.store.Path(port.Objects, "info", name) }

func (w *Worktree) lastSnapshot() *lastSnapshot {
	if w.storedObjects() == nil {
		return &lastSnapshot{}
	}
	return readLastSnapshot(w.lastSnapshotPath())
}

func readLastSnapshot(path string) *lastSnapshot {
	m := &lastSnapshot{}
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, m) != nil {
		return &lastSnapshot{}
	}
	return m
}

// save may fail: the next snapshot then takes longer.
func (m *lastSnapshot) save(path string) {
	data, _ := json.Marshal(m) // it holds nothing that cannot be encoded
	_ = atomicfile.WriteUnsynced(path, filepath.Dir(path), data)
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// smallFile is a regular file of at most largeFile bytes.
type smallFile struct {
	mode    fs.FileMode
	content []byte
}

// readChanged returns the files that may differ from the index, but for those that are gone.
// It returns nil if one is not small, or if there are so many that git would be as quick to ask.
func (s scanner) readChanged(changes []git.Change, l listing) map[string]smallFile {
	const mostFiles, mostBytes = 1000, 4 << 20
	if len(changes)+len(l.Hidden)+len(l.Sparse) > mostFiles {
		return nil
	}
	files, size := map[string]smallFile{}, 0
	for _, path := range s.changedPaths(changes, l) {
		name := filepath.Join(s.repo.Root, path)
		info, err := os.Lstat(name)
		if err != nil {
			continue
		}
		if !info.Mode().IsRegular() || info.Size() > largeFile || size > mostBytes {
			return nil
		}
		content, err := os.ReadFile(name)
		if err != nil {
			return nil
		}
		files[path], size = smallFile{info.Mode(), content}, size+len(content)
	}
	return files
}

func (s scanner) changedPaths(changes []git.Change, l listing) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	for _, entry := range s.hiddenEntries(l) {
		paths = append(paths, pathOf(entry))
	}
	return paths
}

// codeDigest identifies a working copy by its index and the files that readChanged
// gave, never by a file's time. It is "" if that gave nil.
func (s scanner) codeDigest(found *indexDiff, files map[string]smallFile) string {
	if files == nil {
		return ""
	}
	all := []byte(found.listing.Index)
	for _, path := range s.changedPaths(found.status.Changes, found.listing) {
		if file, exists := files[path]; exists {
			all = append(fmt.Appendf(all, "%q %v %d\n", path, file.mode, len(file.content)), file.content...)
		} else {
			all = fmt.Appendf(all, "%q gone\n", path)
		}
	}
	return digestOf(all)
}
