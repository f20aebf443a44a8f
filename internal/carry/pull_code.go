package carry

import (
	"cmp"
	"context"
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
}

// latestCode returns the arrival whose code is to be restored, or nil: the last one pushed, unless another was made from it.
func latestCode(arrivals []*arrival) *arrival {
	for _, a := range slices.Backward(arrivals) {
		outdates := func(other *arrival) bool { return other.Work.includes(a.Work) && other.Work.ID != a.Work.ID }
		if a.Work != nil && !slices.ContainsFunc(arrivals, outdates) {
			return a
		}
	}
	return nil
}

// takeCode restores a payload's code if that loses nothing, and returns the worktree that has it, or nil.
func (p *puller) takeCode(ctx context.Context, from *payload) (*git.Repo, error) {
	result := &PulledCode{CodeSummary: *from.summary(), Machine: from.Machine, Outcome: Unchanged}
	p.result.Code = result
	if p.repo == nil {
		result.Outcome, result.Reason = Unavailable, "this folder is not a git repository"
		return nil, nil
	}
	into, isNew, err := p.chooseWorktree()
	if err != nil {
		return nil, err
	}
	var have *workcopy.Code
	if !isNew {
		if have, err = workcopy.Read(ctx, into, p.target.file, nil); err != nil {
			return nil, err
		}
		if holder := p.holderOf(from.Work, into, have); holder != nil {
			result.Worktree = holder.Root
			return holder, nil
		}
	}
	if missing, err := p.getCommits(ctx, from, have); err != nil || missing != "" {
		result.Outcome, result.Reason = Unavailable, missing
		return nil, err
	}
	if isNew {
		if into, have, err = p.addWorktree(ctx, from.Work.Code); err != nil {
			return nil, err
		}
	}
	err = p.restore(ctx, from, into, have)
	if obstacle, refused := errors.AsType[workcopy.Obstacle](err); refused {
		result.Outcome, result.Reason = Refused, string(obstacle)
		return nil, nil
	}
	result.Worktree = into.Root
	return into, err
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
	for _, private := range []string{p.repo.CommonDir, p.e.Store().Dir()} {
		if below, err := filepath.Rel(private, p.newWorktree); err == nil && filepath.IsLocal(below) && filepath.Base(private)[0] == '.' {
			return nil, false, fmt.Errorf("%s is inside %s; name a folder elsewhere", p.newWorktree, filepath.Base(private))
		}
	}
	if entries, err := os.ReadDir(p.newWorktree); len(entries) > 0 || err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, false, fmt.Errorf("%s exists already; name a new or empty folder", p.newWorktree)
	}
	return nil, true, nil
}

// holderOf returns the worktree that was given the version or has gone on from
// it, or nil. One whose uncommitted work has since been discarded does not count.
func (p *puller) holderOf(wanted *version, into *git.Repo, have *workcopy.Code) *git.Repo {
	name := into.Worktree()
	if held := p.state.Held[name]; held.includes(wanted) {
		discarded := held.ID == wanted.ID && len(have.Files) == 0 && len(held.Code.Files) > 0 && have.Head == held.Code.Head && have.Branch == held.Code.Branch
		if discarded || p.state.Restoring[name] {
			return nil
		}
		return into
	}
	// Code that went to another worktree stays there, unless --worktree names this one.
	for _, other := range slices.Sorted(maps.Keys(p.state.Held)) {
		if p.newWorktree == "" && !p.state.Restoring[name] && p.state.Held[other].includes(wanted) && into.Sibling(other) != nil {
			return into.Sibling(other)
		}
	}
	return nil
}

// getCommits gives the repository what git needs for the code, or says what is missing.
func (p *puller) getCommits(ctx context.Context, from *payload, have *workcopy.Code) (missing string, err error) {
	needed := from.Work.Code.Objects()
	if have != nil {
		needed = slices.DeleteFunc(needed, func(id string) bool { return slices.Contains(have.Objects(), id) })
	}
	if workcopy.Complete(ctx, p.repo, needed) {
		return "", nil
	}
	if p.target.remote != "" && len(workcopy.Present(ctx, p.repo, from.Bases)) < len(from.Bases) {
		for _, remote := range slices.Compact([]string{p.target.remote, cmp.Or(p.target.config.usual, p.target.remote)}) {
			fetch := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no", "--", remote}
			if _, err := p.repo.Online().Output(ctx, append(fetch, from.Bases...)...); err == nil {
				break
			}
		}
	}
	parts := from.partsOf(commitsPart)
	if err := from.load(parts); err != nil {
		return "", err
	}
	for _, one := range slices.Backward(parts) {
		if err := workcopy.Unpack(ctx, p.repo, from.held[one.Name]); err != nil {
			return "", err
		}
		if workcopy.Complete(ctx, p.repo, needed) {
			return "", nil
		}
	}
	if parts == nil && workcopy.Complete(ctx, p.repo, needed) {
		return "", nil
	}
	return "it rests on commits that this clone lacks; run `git fetch`, and pull again", nil
}

// addWorktree makes the new worktree at the code's commit, on no branch yet.
func (p *puller) addWorktree(ctx context.Context, code *workcopy.Code) (*git.Repo, *workcopy.Code, error) {
	if code.Head == "" {
		return nil, nil, errors.New("git cannot make a worktree for code from before the first commit")
	}
	if _, err := p.repo.Online().Output(ctx, "worktree", "add", "--quiet", "--detach", "--", p.newWorktree, code.Head); err != nil {
		return nil, nil, err
	}
	made := git.At(p.newWorktree)
	if made == nil {
		return nil, nil, fmt.Errorf("git made no worktree in %s", p.newWorktree)
	}
	// An earlier worktree may have had the same name.
	delete(p.state.Held, made.Worktree())
	delete(p.state.Restoring, made.Worktree())
	have, err := workcopy.Read(ctx, made, p.target.file, nil)
	return made, have, err
}

func (p *puller) restore(ctx context.Context, from *payload, into *git.Repo, have *workcopy.Code) error {
	name, want := into.Worktree(), *from.Work.Code
	req := workcopy.Request{Have: have, Want: &want, Content: from.content, Resuming: p.state.Restoring[name]}
	req.Local = engine.OnlySetupChanged(ctx, into)
	req.Begin = func() error {
		p.state.Restoring[name] = true
		return p.state.save()
	}
	if held := p.state.Held[name]; from.Work.includes(held) {
		req.Outdated = held.Code
	}
	want.Branch = p.chooseBranch(ctx, into, req, from.Machine)
	if !have.Same(&want) {
		if err := workcopy.Restore(ctx, into, req); err != nil {
			return err
		}
		p.result.Code.Outcome = Restored
	}
	p.result.Code.Branch = string(want.Branch)
	p.state.Held[name] = &version{ID: from.Work.ID, After: from.Work.After, Code: &want}
	delete(p.state.Restoring, name)
	p.state.Announced = true // the key is on both machines
	return p.state.save()
}

// chooseBranch returns the wanted branch's name here. A worktree that was asked for
// by name gets one such as "fix-from-laptop" if the branch is in use, and keeps to it.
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
		if _, err := workcopy.CheckBranch(ctx, into, req.Have, &want, nil); err == nil {
			return want.Branch
		}
		want.Branch = alias
		if n > 1 {
			want.Branch += workcopy.Name("-" + strconv.Itoa(n))
		}
	}
	return req.Want.Branch
}
