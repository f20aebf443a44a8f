package snapshot

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/timeline"
)

var errGone = fault.New(fault.CodeGone, "that snapshot has expired or was taken on another machine, and no commit here has its code")

// locate returns the commit to branch from and the tree to check out. If the snapshot
// is not stored, or its commit was squashed away, a commit with the same code stands in.
func (t *Trees) locate(ctx context.Context, s *timeline.Snapshot) (head, tree string, err error) {
	has := func(object string) bool {
		_, err := t.git.Output(ctx, "cat-file", "-e", object)
		return err == nil
	}
	head = cmp.Or(s.Head, "HEAD") // before the first commit, any will do as a base
	tree = cmp.Or(s.Tree, head)
	hasHead, hasTree := has(head+"^{commit}"), has(tree)
	if hasHead && hasTree {
		return head, tree, nil
	}
	switch commit := t.commitWithCode(ctx, s); {
	case commit != "" && hasHead:
		return head, commit, nil
	case commit != "":
		return commit, commit, nil
	case hasHead:
		return "", "", errGone
	case s.Head == "":
		return "", "", errors.New("git cannot make a worktree before the first commit; commit something and try again")
	}
	return "", "", fault.New(fault.CodeGone, "the snapshot needs commit %.7s, which git has pruned or never fetched", head)
}

// commitWithCode looks for a commit whose tree, less the store's tracked files, is the snapshot's.
func (t *Trees) commitWithCode(ctx context.Context, s *timeline.Snapshot) string {
	const mostCommits = "--max-count=2000"
	recent, _ := t.git.Output(ctx, "rev-list", mostCommits, "--all") // it fails before the first commit
	commits := strings.Fields(s.Head + " " + recent)
	if s.Tree == "" || len(commits) == 0 {
		return ""
	}
	answers, _ := t.git.FeedUpTo(ctx, 64<<20, strings.Join(commits, "^{tree}\n")+"^{tree}\n", "cat-file", "--batch")
	for _, commit := range commits {
		content, rest, found := cutAnswer(answers)
		if found && idWithoutStore(content, len(s.Tree)/2) == s.Tree {
			return commit
		}
		answers = rest
	}
	return ""
}

// idWithoutStore returns the id that a tree would have without its entry for the store.
func idWithoutStore(tree string, idSize int) string {
	const entry = "40000 .stateport\x00"
	if before, after, found := strings.Cut(tree, entry); found && len(after) >= idSize {
		tree = before + after[idSize:]
	}
	return hexID(idOf(object("tree", []byte(tree)), idSize))
}
