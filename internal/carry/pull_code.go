package carry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/sys/git"
)

// CodeOutcome says what a pull did with the code.
type CodeOutcome string

// Code is Refused where restoring it would lose something, and Unavailable where no worktree could have it.
const (
	Restored    CodeOutcome = "restored"
	Unchanged   CodeOutcome = "unchanged"
	Refused     CodeOutcome = "refused"
	Unavailable CodeOutcome = "unavailable"
)

// PulledCode is the latest code that another machine pushed, and what became of it.
type PulledCode struct {
	CodeSummary
	Machine string      `json:"machine"`
	Outcome CodeOutcome `json:"outcome"`
	// Worktree is the folder that has the code, or Reason says why none has.
	Worktree string `json:"worktree,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Removed lists the uncommitted files that went, and Submodules those whose checkouts are now behind.
	Removed    []string `json:"removed,omitempty"`
	Submodules []string `json:"submodules,omitempty"`
}

// latestCode returns the payload whose code is to be restored, or nil: the newest, unless another was made from it.
func latestCode(payloads []*payload) (latest *payload) {
	for _, a := range payloads {
		outdates := func(other *payload) bool { return other.Work.includes(a.Work) && other.Work.ID != a.Work.ID }
		if a.Work != nil && !slices.ContainsFunc(payloads, outdates) && (latest == nil || !a.Work.At.Before(latest.Work.At)) {
			latest = a
		}
	}
	return latest
}

// takeCode restores a payload's code if that loses nothing, and returns the worktree that has it, or nil.
func (p *puller) takeCode(ctx context.Context, from *payload) (holder *git.Repo, err error) {
	result := &PulledCode{CodeSummary: *from.summary(), Machine: from.Machine, Outcome: Unchanged}
	p.result.Code = result
	if p.repo == nil {
		result.Outcome, result.Reason = Unavailable, "this folder is not a git repository"
		return nil, nil
	}
	into, isNew, err := p.chooseWorktree()
	if err == nil && isNew {
		into, err = p.addWorktree(ctx, from)
	}
	if err == nil {
		holder, err = p.giveCode(ctx, from, into)
	}
	obstacle, refused := errors.AsType[workcopy.Obstacle](err)
	switch {
	case refused:
		result.Outcome, result.Reason = Refused, string(obstacle)
	case errors.Is(err, errCommitsMissing):
		result.Outcome, result.Reason = Unavailable, err.Error()
	case err != nil:
		return nil, err
	default:
		result.Worktree = holder.Root
		if isNew {
			result.Outcome = Restored
		}
		return holder, workcopy.NoteLeft(p.e.Store, p.e.Worktree, nil)
	}
	return nil, workcopy.NoteLeft(p.e.Store, p.e.Worktree, p.state.Held[p.e.Worktree].lacking(from))
}

// giveCode restores the code in a worktree, unless that or another has it already. It returns the one that has it.
func (p *puller) giveCode(ctx context.Context, from *payload, into *git.Repo) (*git.Repo, error) {
	journal, err := workcopy.OpenJournal(ctx, into, p.e.Store, p.e.Now())
	if err != nil {
		return nil, err
	}
	defer journal.Close()
	applied, err := journal.Recover(ctx)
	if err == nil && applied != nil {
		err = applied.Finish()
	}
	if err != nil {
		return nil, err
	}
	have, err := workcopy.Read(ctx, into, p.target.file)
	if err != nil {
		return nil, err
	}
	before := p.state.heldIn(into.Worktree(), journal)
	if holder := p.holderOf(from.Work, before, into, have); holder != nil {
		return holder, nil
	}
	if needed := slices.DeleteFunc(from.Work.Code.Objects(), func(id string) bool { return slices.Contains(have.Objects(), id) }); len(needed) > 0 {
		if err := p.getCommits(ctx, from, needed); err != nil {
			return nil, err
		}
		if have, err = workcopy.Read(ctx, into, p.target.file); err != nil { // fetching takes a while
			return nil, err
		}
	}
	undone := p.state.undonePull(into.Worktree(), journal, from.Work)
	if want := from.Work.Code; undone == nil && want.Branch == have.Branch && !before.ledTo(from.Work) && addsNothing(ctx, into, want, have) && !have.Same(want) {
		return into, nil
	}
	return into, p.restore(ctx, from, journal, into, have, before)
}

// addsNothing reports whether the wanted code is only commits that the worktree has.
func addsNothing(ctx context.Context, repo *git.Repo, want, have *workcopy.Code) bool {
	return len(want.Files) == 0 && len(want.Staged) == 0 && want.Head != "" && workcopy.IsAncestor(ctx, repo, want.Head, have.Head)
}

// chooseWorktree returns the worktree that is to get the code, unless it has yet to be made.
func (p *puller) chooseWorktree() (into *git.Repo, isNew bool, err error) {
	if p.newWorktree == "" {
		return p.repo, false, nil
	}
	into = git.At(p.newWorktree)
	if into != nil && withoutLinks(into.CommonDir) == withoutLinks(p.repo.CommonDir) {
		return into, false, nil
	}
	for _, private := range []string{p.repo.CommonDir, p.e.Store.Dir()} {
		if below, err := filepath.Rel(private, p.newWorktree); err == nil && filepath.IsLocal(below) && filepath.Base(private)[0] == '.' {
			return nil, false, fmt.Errorf("%s is inside %s; name a folder elsewhere", p.newWorktree, filepath.Base(private))
		}
	}
	if entries, err := os.ReadDir(p.newWorktree); len(entries) > 0 || err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, false, fmt.Errorf("%s exists already; name a new or empty folder", p.newWorktree)
	}
	return nil, true, nil
}

// holderOf returns the worktree that holds the version or a later one made from it,
// or nil. One whose uncommitted work has since been discarded does not count.
func (p *puller) holderOf(wanted *version, before *held, into *git.Repo, have *workcopy.Code) *git.Repo {
	if before.includes(wanted) {
		was := before.Code
		if discarded := before.ID == wanted.ID && len(have.Files) == 0 && len(was.Files) > 0 && have.Head == was.Head && have.Branch == was.Branch; discarded {
			return nil
		}
		return into
	}
	// Code that went to another worktree stays there, unless --worktree names this one.
	for _, other := range slices.Sorted(maps.Keys(p.state.Held)) {
		if p.newWorktree == "" && other != into.Worktree() && p.state.Held[other].includes(wanted) && into.Sibling(other) != nil {
			return into.Sibling(other)
		}
	}
	return nil
}

var errCommitsMissing = errors.New("it rests on commits that this clone lacks; run `git fetch`, and pull again")

// getCommits gives the repository those objects, and all that they lead to.
func (p *puller) getCommits(ctx context.Context, from *payload, needed []string) error {
	if workcopy.Complete(ctx, p.repo, needed) {
		return nil
	}
	p.fetchBases(ctx, from.Bases)
	parts := from.partsOf(commitsPart)
	if err := from.load(parts); err != nil {
		return err
	}
	for _, one := range slices.Backward(parts) {
		if err := workcopy.Unpack(ctx, p.repo, from.loaded[one.Name]); err != nil {
			return err
		}
		if workcopy.Complete(ctx, p.repo, needed) {
			return nil
		}
	}
	if len(parts) > 0 || !workcopy.Complete(ctx, p.repo, needed) {
		return errCommitsMissing
	}
	return nil
}

// fetchBases asks for each commit by itself, since git fetches none if the remote has pruned one. It moves no ref.
func (p *puller) fetchBases(ctx context.Context, bases []string) {
	config := p.target.config
	remotes := slices.DeleteFunc(distinct(slices.Concat(p.target.addresses, config.named(config.pushedTo, config.followed))), func(name string) bool { return name == "" })
	for _, base := range bases {
		for _, remote := range remotes {
			if workcopy.Complete(ctx, p.repo, []string{base}) {
				break
			}
			_, _ = p.repo.Online().Output(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no", "--", remote, base) // the payload may have it
		}
	}
}

// addWorktree makes the new worktree at the code's commit, on no branch yet.
func (p *puller) addWorktree(ctx context.Context, from *payload) (*git.Repo, error) {
	code := from.Work.Code
	if code.Head == "" {
		return nil, errors.New("git cannot make a worktree for code from before the first commit")
	}
	if err := p.getCommits(ctx, from, code.Objects()); err != nil {
		return nil, err
	}
	if _, err := p.repo.Online().Output(ctx, "worktree", "add", "--quiet", "--detach", "--", p.newWorktree, code.Head); err != nil {
		return nil, err
	}
	made := git.At(p.newWorktree)
	if made == nil {
		return nil, fmt.Errorf("git made no worktree in %s", p.newWorktree)
	}
	delete(p.state.Held, made.Worktree()) // an earlier worktree may have had the same name
	return made, nil
}

func (p *puller) restore(ctx context.Context, from *payload, journal *workcopy.Journal, into *git.Repo, have *workcopy.Code, before *held) error {
	want, result := *from.Work.Code, p.result.Code
	req := workcopy.Request{Have: have, Want: &want, Except: p.target.file, Content: from.content, Setup: engine.SetupFilesIn(into)}
	req.Undone = p.state.undonePull(into.Worktree(), journal, from.Work)
	descends := before.ledTo(from.Work)
	if descends && !slices.Contains(from.Work.Left, before.ID) {
		req.Outdated, req.Given = before.Code, before.Given
	}
	want.Branch = p.chooseBranch(ctx, into, req, from.Machine)
	plan, err := journal.Restore(ctx, req)
	if _, refused := errors.AsType[workcopy.Obstacle](err); refused && descends && req.Outdated == nil {
		return workcopy.Obstacle(fmt.Sprintf("%v, and %s has put them aside, in a stash, on another branch or in another worktree", err, from.Machine))
	} else if err != nil {
		return err
	}
	if !descends && p.newWorktree == "" && isOlder(ctx, into, from.Work, before, have) {
		return workcopy.Obstacle("it is older than the work here")
	}
	hold := func() error {
		p.state.Held[into.Worktree()] = before.afterPull(from.Work, plan.Result, plan.ID)
		p.state.Announced = true // the key is on both machines
		return p.state.save()
	}
	result.Branch = string(want.Branch)
	if plan.IsEmpty() {
		return hold()
	}
	if plan.Note, err = json.Marshal(before.lacking(from)); err != nil { // for an undo of this pull
		return err
	}
	if err := plan.Apply(ctx, hold); err != nil {
		return err
	}
	result.Outcome, result.Removed, result.Submodules = Restored, workcopy.Strings(plan.Removed), workcopy.Strings(plan.Submodules)
	return plan.Finish()
}

// isOlder reports whether a version, which was not made from this worktree's, lacks commits
// that are checked out here, and either has nothing else or was pushed before the last work here.
func isOlder(ctx context.Context, repo *git.Repo, wanted *version, before *held, have *workcopy.Code) bool {
	switch {
	case workcopy.IsAncestor(ctx, repo, have.Head, wanted.Code.Head):
		return false
	case before != nil && before.At.After(wanted.At), addsNothing(ctx, repo, wanted.Code, have):
		return true
	}
	last, _ := repo.Output(ctx, "log", "-1", "--walk-reflogs", "--grep-reflog=^commit", "--no-show-signature", "--format=%ct", "HEAD", "--") // there may be no log
	seconds, _ := strconv.ParseInt(last, 10, 64)
	return seconds > wanted.At.Unix()
}

// chooseBranch returns the name that the pushed branch gets here. If the branch is in use,
// a worktree made by the pull gets a name such as "fix-from-laptop", which later pulls keep.
func (p *puller) chooseBranch(ctx context.Context, into *git.Repo, req workcopy.Request, machine string) workcopy.Name {
	want := *req.Want
	stem := want.Branch + "-from-"
	if want.Branch != "" && strings.HasPrefix(string(req.Have.Branch), string(stem)) {
		return req.Have.Branch
	}
	if p.newWorktree == "" || req.Have.Branch != "" {
		return want.Branch
	}
	alias := stem + workcopy.Name(strings.Join(strings.FieldsFunc(machine, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`~^:?*[\/.@`, r) }), "-"))
	for n := 1; n < 100; n++ {
		if _, err := workcopy.CheckBranch(ctx, into, workcopy.Request{Have: req.Have, Want: &want}); err == nil {
			return want.Branch
		}
		want.Branch = alias
		if n > 1 {
			want.Branch += workcopy.Name("-" + strconv.Itoa(n))
		}
	}
	return req.Want.Branch
}
