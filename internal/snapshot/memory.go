package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/atomicfile"
	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/port"
)

// lastSnapshot is what one snapshot of a worktree leaves for the next, so that code
// which has not changed costs one git process. It lies among the objects and
// goes with them, since it must not name a tree that is gone.
type lastSnapshot struct {
	Listing listing
	// Tree is the last tree that was stored, and Code the digest of the working copy that gave it.
	Code, Tree string
	Allowances allowances
}

const lastSnapshotPrefix = "last-"

func (w *Worktree) lastSnapshotPath() string {
	return w.infoPath(lastSnapshotPrefix + w.repo.Worktree())
}

// infoPath names a file of Stateport's own in the folder that git sets aside for such.
func (w *Worktree) infoPath(name string) string { return w.store.Path(port.Objects, "info", name) }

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

// codeDigest identifies a working copy by its index and the content of each file that
// differs from it, never by a file's time. It is "" if git would be as quick to ask.
func (s scanner) codeDigest(changes []git.Change, l listing) string {
	const mostFiles, mostBytes = 1000, 4 << 20
	if len(changes)+len(l.Hidden)+len(l.Sparse) > mostFiles {
		return ""
	}
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	for _, entry := range s.hiddenEntries(l) {
		paths = append(paths, pathOf(entry))
	}
	all := []byte(l.Index)
	for _, path := range paths {
		name := filepath.Join(s.repo.Root, path)
		info, err := os.Lstat(name)
		if err != nil {
			all = fmt.Appendf(all, "%q gone\n", path)
			continue
		}
		if !info.Mode().IsRegular() || info.Size() > largeFile || len(all) > mostBytes {
			return ""
		}
		content, err := os.ReadFile(name)
		if err != nil {
			return ""
		}
		all = append(fmt.Appendf(all, "%q %v %d\n", path, info.Mode(), len(content)), content...)
	}
	return digestOf(all)
}
