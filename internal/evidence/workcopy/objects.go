package workcopy

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// BlobID returns the id that git gives content, in a repository whose ids have that many digits.
func BlobID(content []byte, digits int) string { return objectID("blob", content, digits) }

func objectID(kind string, content []byte, digits int) string {
	sum := sha1.New()
	if digits == 2*sha256.Size {
		sum = sha256.New()
	}
	sum.Write(fmt.Appendf(nil, "%s %d\x00", kind, len(content)))
	sum.Write(content)
	return hex.EncodeToString(sum.Sum(nil))
}

// Difference is a path's entries in two trees. One that a tree lacks has no ID.
type Difference struct{ Before, After Entry }

// IsSubmodule reports whether the path is another repository in either tree.
func (d Difference) IsSubmodule() bool {
	return d.Before.Mode == gitlinkMode || d.After.Mode == gitlinkMode
}

// Compare returns what differs between two trees or commits, by path. "" stands for an empty one.
func Compare(ctx context.Context, repo *git.Repo, from, to string) (map[Name]Difference, error) {
	if from == to {
		return map[Name]Difference{}, nil
	}
	empty := objectID("tree", nil, max(len(from), len(to)))
	from, to = cmp.Or(from, empty), cmp.Or(to, empty)
	listing, err := repo.Output(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", from, to)
	return parseDifferences(listing), err
}

// parseDifferences reads git's raw format.
func parseDifferences(listing string) map[Name]Difference {
	differences := map[Name]Difference{}
	for pair := range slices.Chunk(git.Split(listing), 2) {
		name, fields := Name(pair[1]), strings.Fields(pair[0][1:]) // two modes, and two ids
		entry := func(mode, id string) Entry {
			if mode == "000000" {
				return Entry{Path: name}
			}
			return Entry{name, mode, id}
		}
		differences[name] = Difference{entry(fields[0], fields[2]), entry(fields[1], fields[3])}
	}
	return differences
}

// entriesIn returns what a commit has at each of the paths.
func entriesIn(ctx context.Context, repo *git.Repo, commit string, paths []Name) (map[Name]Entry, error) {
	const mostArguments = 100
	entries := make(map[Name]Entry, len(paths))
	for _, name := range paths {
		entries[name] = Entry{Path: name}
	}
	if len(paths) == 0 || commit == "" {
		return entries, nil
	}
	args := []string{"ls-tree", "-r", "-z", commit, "--"}
	if len(paths) <= mostArguments {
		args = append(args, Strings(paths)...)
	}
	listing, err := repo.Output(ctx, args...)
	for _, line := range git.Split(listing) {
		about, path, _ := strings.Cut(line, "\t")
		if _, wanted := entries[Name(path)]; wanted {
			fields := strings.Fields(about) // a mode, a type and an id
			entries[Name(path)] = Entry{Name(path), fields[0], fields[2]}
		}
	}
	return entries, err
}
