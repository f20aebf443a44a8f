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

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/port"
)

// Pulled says what a pull changed.
type Pulled struct {
	From string `json:"from"`
	// Ports and Events count what was new here.
	Ports  int `json:"ports"`
	Events int `json:"events"`
	// Ended lists the ports that were active here and had been ended on another machine.
	Ended []string `json:"ended"`
	// Forgotten is nil unless events were erased because another machine had forgotten them.
	Forgotten *engine.Forgotten `json:"-"`
	// Code is nil if no other machine has pushed any.
	Code *PulledCode `json:"code"`
}

// PullRequest names what to pull. Relative paths start at Dir.
type PullRequest struct {
	Dir string
	// From is a remote or a file; empty is the branch's remote.
	From string
	// Worktree, if set, is the folder that gets the code in place of this worktree.
	Worktree string
}

// Pull takes in the record that the user's other machines have pushed, and the
// latest code where that loses nothing. If only some of it could be taken, it returns both a result and an error.
func Pull(ctx context.Context, e *engine.Engine, key Key, req PullRequest) (*Pulled, error) {
	t, err := findTarget(ctx, e.Repo(), req.Dir, req.From)
	if err != nil {
		return nil, err
	}
	if req.Worktree != "" {
		req.Worktree = absolute(req.Dir, req.Worktree)
	}
	p := &puller{e: e, repo: e.Repo(), key: key, target: t, newWorktree: req.Worktree, result: Pulled{From: t.String(), Ended: []string{}}}
	defer p.close()
	if err := p.pull(ctx); err != nil {
		return nil, fmt.Errorf("cannot pull from %s: %w", t, err)
	}
	return &p.result, errors.Join(p.failures...)
}

type puller struct {
	e           *engine.Engine
	repo        *git.Repo // nil without git
	key         Key
	target      target
	newWorktree string

	// state is nil until the store is known to be worth creating, and cache is nil for a file.
	state   *state
	cache   *cache
	scratch string
	taken   taken

	result Pulled
	// failures are of single refs and ports, which do not keep the others from being taken.
	failures []error
}

// taken is what has been merged from a remote.
type taken struct {
	Parts []string
	// CodeWaits says that ports were taken without their code, and may have to follow it later.
	CodeWaits bool
}

// arrival is one machine's payload, with the part of its record that is new here.
type arrival struct {
	*payload
	excerpts []port.Excerpt
}

func (p *puller) pull(ctx context.Context) error {
	if p.e.Store().Owned() {
		if err := p.openState(); err != nil {
			return err
		}
	}
	arrivals, err := p.receive(ctx)
	if err != nil {
		return err
	}
	if p.state == nil {
		if err := p.openState(); err != nil {
			return err
		}
	}
	latest := latestCode(arrivals)
	var holder *git.Repo
	if latest != nil {
		if holder, err = p.takeCode(ctx, latest.payload); err != nil {
			return err
		}
	}
	return p.takeRecords(ctx, arrivals, latest, holder)
}

func (p *puller) openState() (err error) {
	if p.state, err = openState(p.e.Store()); err != nil || p.target.file != "" {
		return err
	}
	if p.cache, err = openCache(p.e.Store(), p.target); err == nil && !p.e.Store().Changed().IsZero() {
		p.cache.load(keyed("taken", p.key), &p.taken)
	}
	return err
}

func (p *puller) close() {
	if p.scratch != "" {
		if p.cache != nil {
			_ = os.Rename(filepath.Join(p.scratch, "git"), p.cache.repository()) // it only saves fetching again
		}
		_ = os.RemoveAll(p.scratch)
	}
	if p.cache != nil {
		p.cache.close()
	}
	if p.state != nil {
		p.state.unlock()
	}
}

// receive returns this project's payloads, oldest first, once their new record is seen to be whole.
func (p *puller) receive(ctx context.Context) (arrivals []*arrival, err error) {
	var roots []string
	if p.state != nil {
		roots = p.state.Roots
	}
	here := describeProject(ctx, p.e, p.target, roots)
	check := func(received *payload) error {
		if !here.owns(ctx, p.e, received.manifest) {
			return fmt.Errorf("%w (%s)", ErrOtherProject, received.Project.Folder)
		}
		a := &arrival{payload: received}
		if err := a.load(untaken(received, snapshotsPart, p.taken.Parts), untaken(received, recordPart, p.taken.Parts)); err != nil {
			return err
		}
		if err := a.readRecord(p.taken.Parts); err != nil {
			return err
		}
		arrivals = append(arrivals, a)
		return nil
	}
	if p.state != nil {
		p.state.Roots = here.Roots
	}
	if p.target.file != "" {
		received, err := readFile(p.key, p.target.file)
		if err == nil {
			err = check(received)
		}
		return arrivals, err
	}
	err = p.receiveRefs(ctx, check)
	slices.SortStableFunc(arrivals, func(a, b *arrival) int { return a.PushedAt.Compare(b.PushedAt) })
	return arrivals, err
}

func (a *arrival) readRecord(taken []string) (err error) {
	parts := untaken(a.payload, recordPart, taken)
	if err := a.load(parts); err != nil {
		return err
	}
	a.excerpts, err = decodeRecord(a.payload, parts)
	return err
}

// receiveRefs hands each of the other machines' payloads to take. It fails only if no ref is of use.
func (p *puller) receiveRefs(ctx context.Context, take func(*payload) error) (err error) {
	var dir string
	if p.cache != nil {
		dir = p.cache.repository()
	} else if p.scratch, err = os.MkdirTemp("", "stateport-"); err != nil {
		return err
	} else {
		dir = filepath.Join(p.scratch, "git")
	}
	r, err := openRemote(ctx, p.repo, p.target, p.key, dir)
	if err != nil {
		return err
	}
	commits, err := r.fetch(ctx)
	if err != nil {
		return err
	}
	if len(commits) == 0 {
		if others, _ := r.list(ctx, refRoot); len(others) > 0 { // it only tells two causes apart
			return fmt.Errorf("%w with this key: %w", ErrNothingThere, ErrWrongKey)
		}
		return ErrNothingThere
	}
	var usable bool
	var passedOver error
	for _, ref := range slices.Sorted(maps.Keys(commits)) {
		if p.state != nil && slices.Contains(p.state.Pushed[p.target.id()], commits[ref]) && !p.e.Store().Changed().IsZero() {
			usable = true
			continue
		}
		received, err := r.open(ctx, commits[ref])
		if err == nil {
			err = take(received)
		}
		if errors.Is(err, ErrOtherProject) {
			passedOver = err // several projects may share one remote
		} else if err != nil {
			p.failures = append(p.failures, fmt.Errorf("%s: %w", ref, err))
		}
		usable = usable || err == nil
	}
	if !usable {
		return cmp.Or(errors.Join(p.failures...), passedOver)
	}
	return nil
}

// takeRecords merges each arrival. holder is the worktree that has the latest one's code, or nil.
func (p *puller) takeRecords(ctx context.Context, arrivals []*arrival, latest *arrival, holder *git.Repo) error {
	now := taken{CodeWaits: latest != nil && holder == nil}
	var merged port.Merged
	for _, a := range arrivals {
		place := &placer{ctx: ctx, repo: p.repo, from: a.manifest, held: p.state.Held}
		if latest != nil && latest.Work.includes(a.Work) {
			place.code = holder
		}
		if a == latest && holder != nil && (p.taken.CodeWaits || p.newWorktree != "") {
			if err := a.readRecord(nil); err != nil {
				return err
			}
		}
		whole, err := p.takeRecord(ctx, a, place, &merged)
		if err != nil {
			return err
		}
		for _, one := range a.Parts {
			if whole {
				now.Parts = append(now.Parts, one.Name)
			}
		}
	}
	p.result.Ports, p.result.Events, p.result.Ended = merged.Ports, merged.Events, append(p.result.Ended, merged.Ended...)
	forgotten, err := p.e.ForgetToo(ctx, merged.Forgotten)
	if p.result.Forgotten = forgotten; err != nil {
		return err
	}
	if p.cache != nil {
		p.cache.store(keyed("taken", p.key), now)
	} else if id := arrivals[0].ID; len(p.failures) == 0 && !now.CodeWaits && !slices.Contains(p.state.Files, id) {
		p.state.Files = recent(p.state.Files, id)
		return p.state.save()
	}
	return nil
}

// takeRecord adds what it changed to total, and reports whether every port was taken.
func (p *puller) takeRecord(ctx context.Context, a *arrival, place *placer, total *port.Merged) (whole bool, err error) {
	for _, one := range untaken(a.payload, snapshotsPart, p.taken.Parts) {
		if err := p.e.Code().Import(ctx, a.held[one.Name]); err != nil {
			p.e.Warn("snapshots from %s were not stored: %v", a.Machine, err)
		}
	}
	for again := false; len(a.excerpts) > 0; again = true {
		merged, err := p.e.Merge(ctx, port.Delivery{Machine: a.Machine, Excerpts: a.excerpts, Worktree: place.worktree})
		if err != nil {
			return false, err
		}
		total.Ports, total.Events = total.Ports+merged.Ports, total.Events+merged.Events
		total.Ended, total.Forgotten = append(total.Ended, merged.Ended...), append(total.Forgotten, merged.Forgotten...)
		if again || !slices.ContainsFunc(merged.Problems, func(problem *port.Problem) bool { return errors.Is(problem, port.ErrGap) }) {
			for _, problem := range merged.Problems {
				p.failures = append(p.failures, fmt.Errorf("the port from %s for %s was not taken: %w", a.Machine, problem.Path, problem.Err))
			}
			return len(merged.Problems) == 0, nil
		}
		// A port that was taken earlier is no longer here, so the whole record is needed.
		if err := a.readRecord(nil); err != nil {
			return false, err
		}
	}
	return true, nil
}
