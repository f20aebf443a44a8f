package snapshot

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Recent snapshots are loose objects, and comparing those here takes a tenth of the time that starting git does.

const typeMask, treeMode = 0o170000, 0o40000

// folder is a tree object's entries. A tree's name ends in a slash, so that it is no file's.
type folder map[string]treeEntry

type treeEntry struct {
	mode uint64
	id   string
}

// parseFolder returns nil for what is not the content of a tree.
func parseFolder(content []byte, idSize int) folder {
	entries := folder{}
	for len(content) > 0 {
		heading, rest, _ := bytes.Cut(content, []byte{0})
		octal, name, _ := strings.Cut(string(heading), " ")
		if len(rest) < idSize || !entries.add(octal, name, hex.EncodeToString(rest[:idSize])) {
			return nil
		}
		content = rest[idSize:]
	}
	return entries
}

func (f folder) add(octal, name, id string) bool {
	mode, err := strconv.ParseUint(octal, 8, 32)
	if mode == treeMode {
		name += "/"
	}
	f[name] = treeEntry{mode, id}
	return err == nil
}

// folder returns nil for a tree that only git can read. No id at all stands for an empty one.
func (t *Trees) folder(id string) folder {
	if id == "" {
		return folder{}
	}
	object := t.held[id]
	for i := 0; object == nil && i < len(t.objectDirs); i++ {
		object = readLoose(t.objectDirs[i], id)
	}
	if heading, content, _ := bytes.Cut(object, []byte{0}); bytes.HasPrefix(heading, []byte("tree ")) {
		return parseFolder(content, len(id)/2)
	}
	return nil
}

// fetch has git read trees, or those of commits, for comparing them with a tree that git cannot see.
func (t *Trees) fetch(ctx context.Context, ids []string) error {
	answers, err := t.git.Feed(ctx, strings.Join(ids, "^{tree}\n")+"^{tree}\n", "cat-file", "--batch")
	if err != nil {
		return err
	}
	for _, id := range ids {
		// An answer is "<id> tree <size>", the content and a line break, or one line that says "missing".
		heading, rest, _ := strings.Cut(answers, "\n")
		size, err := strconv.Atoi(heading[strings.LastIndexByte(heading, ' ')+1:])
		if err != nil || size > len(rest) || parseFolder([]byte(rest[:size]), len(id)/2) == nil {
			return fmt.Errorf("git does not have the tree of %s", id)
		}
		t.held[id], answers = object("tree", []byte(rest[:size])), strings.TrimPrefix(rest[size:], "\n")
	}
	return nil
}

// compare is Diff without git. If it needs trees that only git can read, it returns the ids of those that it has come to.
func (t *Trees) compare(from, to string) (differences []Difference, missing []string) {
	var walk func(prefix, from, to string)
	walk = func(prefix, from, to string) {
		before, after := t.folder(from), t.folder(to)
		if before == nil {
			missing = append(missing, from)
		}
		if after == nil {
			missing = append(missing, to)
		}
		if before == nil || after == nil {
			return
		}
		note := func(name string, status byte) {
			if strings.HasSuffix(name, "/") {
				walk(prefix+name, before[name].id, after[name].id)
			} else {
				differences = append(differences, Difference{Path: prefix + name, Status: status})
			}
		}
		for name := range before {
			if _, stays := after[name]; !stays {
				note(name, 'D')
			}
		}
		for name, entry := range after {
			switch old, was := before[name]; {
			case !was:
				note(name, 'A')
			case old.mode&typeMask != entry.mode&typeMask:
				note(name, 'T')
			case old.id != entry.id || old.mode&0o100 != entry.mode&0o100:
				note(name, 'M')
			}
		}
	}
	walk("", from, to)
	slices.SortFunc(differences, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return differences, missing
}

// lookUp is Blobs without git. It reports false if it needs a tree that only git can read.
func (t *Trees) lookUp(tree string, paths []string) (blobs map[string]string, ok bool) {
	blobs, folders := make(map[string]string, len(paths)), map[string]folder{}
	for _, name := range paths {
		id, parts := tree, strings.Split(name, "/")
		for i := 0; i < len(parts) && name != "."; i++ {
			if folders[id] == nil {
				folders[id] = t.folder(id)
			}
			entries := folders[id]
			if entries == nil {
				return nil, false
			}
			if id = entries[parts[i]+"/"].id; id == "" && i == len(parts)-1 {
				id = entries[parts[i]].id
			}
		}
		blobs[name] = id
	}
	return blobs, true
}
