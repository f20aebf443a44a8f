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
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || len(rest) < idSize {
			return nil
		}
		if mode == treeMode {
			name += "/"
		}
		entries[name] = treeEntry{mode, hex.EncodeToString(rest[:idSize])}
		content = rest[idSize:]
	}
	return entries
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
		content, rest, found := cutAnswer(answers)
		if !found || parseFolder([]byte(content), len(id)/2) == nil {
			return fmt.Errorf("git does not have the tree of %s", id)
		}
		t.held[id], answers = object("tree", []byte(content)), rest
	}
	return nil
}

// cutAnswer takes the first answer off the output of cat-file --batch. That is
// "<id> <type> <size>", the content and a line break, or one line that says "missing".
func cutAnswer(answers string) (content, rest string, found bool) {
	heading, rest, _ := strings.Cut(answers, "\n")
	size, err := strconv.Atoi(heading[strings.LastIndexByte(heading, ' ')+1:])
	if err != nil || size < 0 || size > len(rest) {
		return "", rest, false
	}
	return rest[:size], strings.TrimPrefix(rest[size:], "\n"), true
}

// compare is Diff without git. If it meets trees that only git can read, it returns their ids as missing.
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
