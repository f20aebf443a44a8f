package workcopy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

const maxPack = 512 << 20

// Unpushed counts the commits of the code that the remote lacks, and returns
// the pushed commits that they rest on. If the remote's branches are unknown here, any remote's count.
func Unpushed(ctx context.Context, repo *git.Repo, code *Code, remote string) (count int, bases []string, err error) {
	if code.Head == "" {
		return 0, nil, nil
	}
	pushed := "--remotes"
	if remote != "" {
		if tips, _ := repo.Output(ctx, "rev-parse", "--remotes="+remote); tips != "" { // a failure shows in the next command
			pushed += "=" + remote
		}
	}
	listing, err := repo.Output(ctx, "rev-list", "--boundary", code.Head, "--not", pushed, "--")
	for id := range strings.FieldsSeq(listing) {
		if base, isBase := strings.CutPrefix(id, "-"); isBase {
			bases = append(bases, base)
		} else {
			count++
		}
	}
	if count == 0 {
		bases = []string{code.Head}
	}
	return count, bases, err
}

// Objects returns the ids that git needs for the code: its commit and what is staged.
func (c *Code) Objects() (ids []string) {
	if c.Head != "" {
		ids = append(ids, c.Head)
	}
	for _, entry := range c.Staged {
		if entry.ID != "" {
			ids = append(ids, entry.ID)
		}
	}
	return ids
}

// Pack returns a git pack of the objects and all that they lead to, less what the known ones lead to.
func Pack(ctx context.Context, repo *git.Repo, ids, known []string) ([]byte, error) {
	input := strings.Join(slices.Concat(ids, []string{"--not"}, Present(ctx, repo, known)), "\n") + "\n"
	pack, err := repo.Binary(ctx, maxPack, input, "pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset")
	if errors.Is(err, git.ErrTooLarge) {
		return nil, fmt.Errorf("the unpushed commits are over the limit of %d MiB; push some of them with git first", maxPack>>20)
	}
	return pack, err
}

// Unpack adds a pack's objects to the repository. It changes no ref.
func Unpack(ctx context.Context, repo *git.Repo, pack []byte) error {
	_, err := repo.Feed(ctx, string(pack), "index-pack", "--stdin")
	return err
}

// Present returns those of the objects that the repository has.
func Present(ctx context.Context, repo *git.Repo, ids []string) (present []string) {
	if len(ids) == 0 {
		return nil
	}
	answers, _ := repo.Feed(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch-check=%(objectname)") // what git cannot read is not there
	for answer := range strings.SplitSeq(answers, "\n") {
		if IsObjectID(answer) {
			present = append(present, answer)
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
