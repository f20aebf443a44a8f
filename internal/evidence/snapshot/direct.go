package snapshot

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stateport/stateport/internal/sys/git"
)

// In a small repository, starting git takes longer than the work that it is started for.
// So after ordinary edits the tree is written here, and in any doubt git writes it.
// A property test holds the two ways to the same result.

// maxDirectIndex is the size of an index, of some 3,000 files, up to which that pays.
const maxDirectIndex = 256 << 10

const fileMode, executableMode = 0o100644, 0o100755

// directTree is a tree that can be written without git.
type directTree struct {
	// entries are in git's order, and blobs are the objects of the files that differ from HEAD, by id.
	entries []git.IndexEntry
	blobs   map[string][]byte
}

// planDirect returns nil if git has to write the tree.
func (s scanner) planDirect(found *indexDiff) *directTree {
	if found.entries == nil || found.files == nil {
		return nil
	}
	t := &directTree{blobs: map[string][]byte{}}
	changed, folders := map[string]bool{}, map[string]bool{}
	for _, change := range found.status.Changes {
		changed[change.Path] = true
		if change.Staged == 'D' || change.Unstaged == 'D' {
			continue
		}
		file, exists := found.files[change.Path]
		mode := modeOf(change, file)
		if !exists || mode == 0 || bytes.ContainsRune(file.content, '\r') || mayBeRefused(change.Path) {
			return nil
		}
		blob := object("blob", file.content)
		id := sha1.Sum(blob)
		t.entries, t.blobs[hex.EncodeToString(id[:])] = append(t.entries, git.IndexEntry{Path: change.Path, Mode: mode, ID: id}), blob
		for dir := path.Dir(change.Path); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	if len(t.blobs) > 0 && s.mayConvert(folders) {
		return nil
	}
	for _, entry := range found.entries {
		if !changed[entry.Path] && !s.leavesOut(entry.Path) {
			t.entries = append(t.entries, entry)
		}
	}
	slices.SortFunc(t.entries, func(a, b git.IndexEntry) int { return strings.Compare(a.Path, b.Path) })
	return t
}

// modeOf returns the mode that git would give a regular file, or 0 if that depends on its settings.
func modeOf(change git.Change, file smallFile) uint32 {
	switch {
	case change.Mode == "100644", change.Untracked() && file.mode&0o100 == 0:
		return fileMode
	case change.Mode == "100755":
		return executableMode
	}
	return 0
}

// mayBeRefused reports whether some file system might take a part of the path for ".git", so that git keeps it out of trees.
func mayBeRefused(name string) bool {
	ascii := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	return strings.ContainsAny(ascii, `\:~`) ||
		slices.ContainsFunc(strings.Split(ascii, "/"), func(part string) bool { return strings.TrimRight(part, ". ") == ".git" })
}

// mayConvert reports whether an attribute may make git store other bytes than
// a file in one of those folders has. It leaves line ends aside.
func (s scanner) mayConvert(folders map[string]bool) bool {
	home, _ := os.UserHomeDir() // without one, git has no files there either
	user := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	attributes := []string{filepath.Join(s.repo.CommonDir, "info", "attributes"), filepath.Join(user, "attributes"), "/etc/gitattributes"}
	for folder := range folders {
		attributes = append(attributes, filepath.Join(s.repo.Root, folder, ".gitattributes"))
	}
	settings := []string{
		filepath.Join(s.repo.GitDir, "config.worktree"), filepath.Join(s.repo.CommonDir, "config"), filepath.Join(user, "config"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")), cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
	}
	// A setting may name another file of attributes, or include one that does.
	leadsElsewhere := []string{"attributesfile", "include"}
	return mentions(attributes, "filter", "ident", "encoding") || mentions(settings, leadsElsewhere...) ||
		slices.ContainsFunc(os.Environ(), func(variable string) bool {
			return strings.HasPrefix(variable, "GIT_CONFIG_") && hasAny(variable, leadsElsewhere)
		})
}

// mentions reports whether one of the files has one of the words.
func mentions(paths []string, words ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largeFile {
			return err == nil
		}
		content, _ := os.ReadFile(path) // git passes over one that it cannot read
		return hasAny(string(content), words)
	})
}

// hasAny reports whether the text has one of the words, in any letter case.
func hasAny(text string, words []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// write gives every object to keep, those that others name first, and returns the tree's id.
func (t *directTree) write(keep func(id string, object []byte)) string {
	for id, blob := range t.blobs {
		keep(id, blob)
	}
	hash := func(object []byte) [sha1.Size]byte {
		id := sha1.Sum(object)
		keep(hex.EncodeToString(id[:]), object)
		return id
	}
	id := writeFolder(hash, "", t.entries)
	return hex.EncodeToString(id[:])
}

// writeFolder writes the tree of the entries whose paths begin with the folder's, and those below it.
func writeFolder(hash func(object []byte) [sha1.Size]byte, folder string, entries []git.IndexEntry) [sha1.Size]byte {
	var content []byte
	for len(entries) > 0 {
		entry, count := entries[0], 1
		name, _, isFolder := strings.Cut(entry.Path[len(folder):], "/")
		if isFolder {
			below := entry.Path[:len(folder)+len(name)+1]
			for count < len(entries) && strings.HasPrefix(entries[count].Path, below) {
				count++
			}
			entry.Mode, entry.ID = treeMode, writeFolder(hash, below, entries[:count])
		}
		content = append(strconv.AppendUint(content, uint64(entry.Mode), 8), ' ')
		content, entries = append(append(append(content, name...), 0), entry.ID[:]...), entries[count:]
	}
	return hash(object("tree", content))
}
