package workcopy

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// Unpushed counts the commits that lead to head and that those refs lack, and returns the commits
// of theirs that they rest on. The refs are arguments for git, such as "--remotes".
func Unpushed(ctx context.Context, repo *git.Repo, head string, pushed ...string) (count int, bases []string, err error) {
	if head == "" {
		return 0, nil, nil
	}
	listing, err := repo.Output(ctx, slices.Concat([]string{"rev-list", "--boundary", head, "--not"}, pushed, []string{"--"})...)
	for id := range strings.FieldsSeq(listing) {
		if base, isBase := strings.CutPrefix(id, "-"); isBase {
			bases = append(bases, base)
		} else {
			count++
		}
	}
	if count == 0 {
		bases = []string{head}
	}
	return count, bases, err
}

// Objects returns the ids that git needs for the code: its commit and what is staged.
func (c *Code) Objects() (ids []string) {
	if c.Head != "" {
		ids = append(ids, c.Head)
	}
	for _, entry := range c.Staged {
		if entry.ID != "" && entry.Mode != gitlinkMode {
			ids = append(ids, entry.ID)
		}
	}
	return ids
}

// Pack writes a git pack of the objects and all that they lead to, less what the known ones lead to.
func Pack(ctx context.Context, repo *git.Repo, w io.Writer, ids, known []string) error {
	known = slices.Sorted(maps.Keys(Present(ctx, repo, known)))
	input := strings.Join(slices.Concat(ids, []string{"--not"}, known), "\n") + "\n"
	return repo.Stream(ctx, strings.NewReader(input), w, slices.Concat(git.LittleMemory, []string{"pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset"})...)
}

// Unpack adds a pack's objects to the repository. It changes no ref.
func Unpack(ctx context.Context, repo *git.Repo, pack []byte) error {
	return repo.Stream(ctx, bytes.NewReader(pack), nil, "index-pack", "--stdin")
}

// Present returns the set of those objects that the repository has.
func Present(ctx context.Context, repo *git.Repo, ids []string) map[string]bool {
	if len(ids) == 0 {
		return nil
	}
	answers, _ := repo.Feed(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch-check=%(objectname)") // what git cannot read is not there
	present := map[string]bool{}
	for answer := range strings.SplitSeq(answers, "\n") {
		if IsObjectID(answer) {
			present[answer] = true
		}
	}
	return present
}

// Complete reports whether the repository has the objects, and all that they lead to.
func Complete(ctx context.Context, repo *git.Repo, ids []string) bool {
	if len(ids) == 0 {
		return true
	}
	_, err := repo.Feed(ctx, strings.Join(ids, "\n")+"\n", "rev-list", "--objects", "--quiet", "--stdin", "--not", "--all")
	return err == nil
}
