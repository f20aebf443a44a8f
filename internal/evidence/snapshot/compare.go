package snapshot

import (
	"bytes"
	"context"
	"encoding/hex"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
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
	if listed := t.listed[id]; listed != nil {
		return listed
	}
	object := t.unwritten[id]
	for i := 0; object == nil && i < len(t.objectDirs); i++ {
		object = readLoose(t.objectDirs[i], id)
	}
	if heading, content, _ := bytes.Cut(object, []byte{0}); bytes.HasPrefix(heading, []byte("tree ")) {
		return parseFolder(content, len(id)/2)
	}
	return nil
}

// list has git read all of a tree or a commit, for comparing it with a tree that git cannot see.
func (t *Trees) list(ctx context.Context, id string) error {
	out, err := t.git.Output(ctx, "ls-tree", "-r", "-t", "-z", id)
	if err != nil {
		return err
	}
	folders := map[string]folder{".": {}}
	t.listed[id] = folders["."]
	for _, line := range git.Split(out) {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // a mode, a type and an id
		folders[path.Dir(name)].add(fields[0], path.Base(name), fields[2])
		if fields[1] == "tree" {
			folders[name] = folder{}
			t.listed[fields[2]] = folders[name]
		}
	}
	return nil
}

// compare is Diff without git. It reports false if it needs a tree that only git can read.
func (t *Trees) compare(from, to string) (differences []Difference, ok bool) {
	var walk func(prefix, from, to string) bool
	walk = func(prefix, from, to string) bool {
		before, after := t.folder(from), t.folder(to)
		note := func(name string, status byte) bool {
			if strings.HasSuffix(name, "/") {
				return walk(prefix+name, before[name].id, after[name].id)
			}
			differences = append(differences, Difference{Path: prefix + name, Status: status})
			return true
		}
		ok := before != nil && after != nil
		for name := range before {
			if _, stays := after[name]; !stays {
				ok = ok && note(name, 'D')
			}
		}
		for name, entry := range after {
			switch old, was := before[name]; {
			case !was:
				ok = ok && note(name, 'A')
			case old.mode&typeMask != entry.mode&typeMask:
				ok = ok && note(name, 'T')
			case old.id != entry.id || old.mode&0o100 != entry.mode&0o100:
				ok = ok && note(name, 'M')
			}
		}
		return ok
	}
	ok = walk("", from, to)
	slices.SortFunc(differences, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return differences, ok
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
