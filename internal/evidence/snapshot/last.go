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

// lastSnapshot describes the last snapshot for which git had to read the files, so that
// the next costs one git process if the code has not changed. Its file lies among the
// objects and goes with them, since it must not name a tree that is gone.
type lastSnapshot struct {
	// Tree is the last tree that was stored, and Code the digest of the working copy that gave it.
	Code, Tree string
	Allowances allowances
	// Stored gives the version of each uncommitted file that Tree holds.
	Stored map[string]fileStamp
}

// bytesAdded returns the size of the versions that the last snapshot did not hold.
func (last *lastSnapshot) bytesAdded(stored map[string]fileStamp) (size int64) {
	for path, stamp := range stored {
		if last.Stored[path] != stamp {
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
	last := &lastSnapshot{}
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, last) != nil {
		return &lastSnapshot{}
	}
	return last
}

// save may fail: the next snapshot then takes longer.
func (last *lastSnapshot) save(path string) {
	data, _ := json.Marshal(last) // it holds nothing that cannot be encoded
	_ = atomicfile.WriteUnsynced(path, filepath.Dir(path), data)
}

// smallFile is a regular file of at most largeFile bytes.
type smallFile struct {
	mode    fs.FileMode
	content []byte
}

// readChanged returns the files that may differ from the index, but for those that are gone.
// It returns nil if one is not small, or if there are so many that git would be as quick to ask.
func (s scanner) readChanged(changes []git.Change) map[string]smallFile {
	const mostFiles, mostBytes = 1000, 4 << 20
	if len(changes) > mostFiles {
		return nil
	}
	files, size := map[string]smallFile{}, 0
	for _, change := range changes {
		name := filepath.Join(s.repo.Root, change.Path)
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
		files[change.Path], size = smallFile{info.Mode(), content}, size+len(content)
	}
	return files
}

// codeDigest identifies a working copy by the version of its index and by the
// files that readChanged gave, never by their times. It is "" if that gave nil.
func codeDigest(diff *indexDiff, files map[string]smallFile) string {
	if files == nil {
		return ""
	}
	var all []byte
	if index := diff.index; index.info != nil { // it ends with a checksum, unless git is set to save itself that
		all = fmt.Append(all, stampOf(index.info), index.content[max(0, len(index.content)-sha256.Size):])
	}
	for _, change := range diff.changes {
		if file, exists := files[change.Path]; exists {
			all = append(fmt.Appendf(all, "%q %v %d\n", change.Path, file.mode, len(file.content)), file.content...)
		} else {
			all = fmt.Appendf(all, "%q gone\n", change.Path)
		}
	}
	sum := sha256.Sum256(all)
	return hex.EncodeToString(sum[:16])
}

// knownTree returns the tree that was last stored with git's help, if the working copy is still the same, or else "".
func (s scanner) knownTree(diff *indexDiff) string {
	if last := s.last(); last.Code != "" && codeDigest(diff, diff.files) == last.Code {
		return last.Tree
	}
	return ""
}
