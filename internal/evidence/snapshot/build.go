package snapshot

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// changedEntries is what a snapshot has in place of the index's entries for the changed paths.
type changedEntries struct {
	entries []git.IndexEntry
	// blobs holds, by id, the objects that git has not stored.
	blobs map[string][]byte
	// unstored lists the entries that are only fingerprints, and stored gives the version of each file that git read.
	unstored []string
	stored   map[string]fileStamp
}

// writeTrees makes the snapshot's trees and returns the bytes of the top one's id. It calls keep with each
// new blob and each tree, always before a tree that names it. keep may hold on to the object.
func (s scanner) writeTrees(diff *indexDiff, changed *changedEntries, keep func(id string, object []byte)) string {
	for id, blob := range changed.blobs {
		keep(id, blob)
	}
	replaced := make(map[string]bool, len(diff.changes))
	for _, change := range diff.changes {
		replaced[strings.TrimSuffix(change.Path, "/")] = true
	}
	added := slices.SortedFunc(slices.Values(changed.entries), byPath)
	all := make([]*git.IndexEntry, 0, len(diff.index.entries)+len(added))
	for i := range diff.index.entries {
		entry := &diff.index.entries[i]
		for ; len(added) > 0 && added[0].Path < entry.Path; added = added[1:] {
			all = append(all, &added[0])
		}
		if !replaced[entry.Path] && !s.leavesOut(entry.Path) {
			all = append(all, entry)
		}
	}
	for i := range added {
		all = append(all, &added[i])
	}
	idSize := s.repo.IDSize()
	return writeFolder("", all, func(content []byte) string {
		tree := object("tree", content)
		id := idOf(tree, idSize)
		keep(hexID(id), tree)
		return id
	})
}

// writeFolder writes the tree of the entries, whose paths begin with the folder's, and those below it.
func writeFolder(folder string, entries []*git.IndexEntry, write func(content []byte) (id string)) string {
	const usualEntries, usualEntry = 32, 48
	content := make([]byte, 0, usualEntries*usualEntry)
	for len(entries) > 0 {
		path, mode, id, count := entries[0].Path, entries[0].Mode, entries[0].ID, 1
		name, _, isFolder := strings.Cut(path[len(folder):], "/")
		if isFolder {
			below := path[:len(folder)+len(name)+1]
			for count < len(entries) && strings.HasPrefix(entries[count].Path, below) {
				count++
			}
			mode, id = treeMode, writeFolder(below, entries[:count], write)
		}
		content = append(strconv.AppendUint(content, uint64(mode), 8), ' ')
		content, entries = append(append(append(content, name...), 0), id...), entries[count:]
	}
	return write(content)
}

// idOf returns the bytes of an object's id.
func idOf(object []byte, idSize int) string {
	sum := newHash(idSize)
	sum.Write(object)
	return string(sum.Sum(nil))
}

// hexID writes the bytes of an id as git prints them.
func hexID(id string) string { return hex.EncodeToString([]byte(id)) }
