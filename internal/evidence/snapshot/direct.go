package snapshot

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/stateport/stateport/internal/sys/git"
)

// hashDirectly hashes ordinary edits without starting git. It returns nil in any doubt about what git would store.
func (s scanner) hashDirectly(diff *indexDiff) *changedEntries {
	if diff.files == nil {
		return nil
	}
	changed, folders, idSize := &changedEntries{blobs: map[string][]byte{}}, map[string]bool{}, s.repo.IDSize()
	for _, change := range diff.changes {
		if isRemoval(change) {
			continue
		}
		file, exists := diff.files[change.Path]
		mode := modeOf(change, file)
		if !exists || mode == 0 || bytes.ContainsRune(file.content, '\r') || mayBeRefused(change.Path) {
			return nil
		}
		blob := object("blob", file.content)
		id := idOf(blob, idSize)
		changed.entries = append(changed.entries, git.IndexEntry{Path: change.Path, Mode: mode, ID: id})
		changed.blobs[hexID(id)] = blob
		for dir := path.Dir(change.Path); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	if len(changed.blobs) > 0 && s.mayConvert(folders) {
		return nil
	}
	return changed
}

// isRemoval reports whether a path is gone from the disk or the index. In a conflict, a D says only what one side did.
func isRemoval(change git.Change) bool {
	return (change.Staged == 'D' || change.Unstaged == 'D') && change.Staged != 'U' && change.Unstaged != 'U'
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
	for _, folder := range systemFolders() {
		attributes, settings = append(attributes, filepath.Join(folder, "gitattributes")), append(settings, filepath.Join(folder, "gitconfig"))
	}
	// A setting may name another file of attributes, or include one that does.
	leadsElsewhere := []string{"attributesfile", "include"}
	return mentions(attributes, "filter", "ident", "encoding") || mentions(settings, leadsElsewhere...) ||
		slices.ContainsFunc(os.Environ(), func(variable string) bool {
			return strings.HasPrefix(variable, "GIT_CONFIG_") && hasAny(variable, leadsElsewhere)
		})
}

// systemFolders returns where Homebrew, Git for Windows and Apple keep git's settings in place of /etc.
func systemFolders() []string {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil
	}
	bin := filepath.Dir(program)
	return []string{filepath.Join(bin, "..", "etc"), filepath.Join(bin, "..", "..", "etc"), "/Library/Developer/CommandLineTools/usr/share/git-core"}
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
