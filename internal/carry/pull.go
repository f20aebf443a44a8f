package carry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/sys/git"
)

// Pulled says what a pull changed.
type Pulled struct {
	From string `json:"from"`
	// Ports and Events count what was new here.
	Ports  int `json:"ports"`
	Events int `json:"events"`
	// Latest is the port that was last worked in, of those that gained something, or "".
	Latest string `json:"latest,omitempty"`
	// Ended lists the ports that were active here and had been ended on another machine.
	Ended []string `json:"ended"`
	// Elsewhere is the open work, in other machines' other worktrees, whose record came without its code.
	Elsewhere []OpenWork `json:"elsewhere,omitempty"`
	// Forgotten is nil unless events were erased because another machine had forgotten them.
	Forgotten *engine.Forgotten `json:"-"`
	// Code is nil if none was pushed.
	Code *PulledCode `json:"code"`
}

// OpenWork is a port that is active on another machine.
type OpenWork struct {
	PortID  string `json:"port_id"`
	Title   string `json:"title"`
	Branch  string `json:"branch"`
	Machine string `json:"machine"`
}

// PullRequest names what to pull. Relative paths start at Dir.
type PullRequest struct {
	Dir string
	// From is a remote or a file; empty is the branch's remote.
	From string
	// Worktree, if set, is the folder that gets the code in place of this worktree.
	Worktree string
	// Unsigned takes a payload in the first format even where that would be refused.
	Unsigned bool
}

// Pull takes in the record that the user's other machines have pushed, and the
// latest code where that loses nothing. If only some of it could be taken, it returns both a result and an error.
func Pull(ctx context.Context, e *engine.Engine, key Key, req PullRequest) (*Pulled, error) {
	t, err := findTarget(ctx, e.Repo, req.Dir, req.From)
	if err != nil {
		return nil, err
	}
	if req.Worktree != "" {
		req.Worktree = absolute(req.Dir, req.Worktree)
	}
	p := &puller{e: e, repo: e.Repo, key: key, target: t, newWorktree: req.Worktree, unsigned: req.Unsigned, result: Pulled{From: t.String(), Ended: []string{}}}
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
	unsigned    bool

	// state is empty while there is no store, which is created only once a payload has proved valid.
	state state
	// cache is nil for a file, and while there is no store. scratch, a temporary folder, then takes what is fetched.
	cache   *cache
	scratch string
	taken   taken

	// here describes this clone, and payloads are those that belong to its project, oldest first.
	here     project
	payloads []*payload

	result Pulled
	// failures are of single refs and ports, which do not keep the others from being taken.
	failures []error
}

// taken is what has been merged from a remote.
type taken struct {
	// Parts has the parts' names.
	Parts []string
	// CodeWaits says that ports were taken without their code, and may have to follow it later.
	CodeWaits bool
}

func (p *puller) pull(ctx context.Context) error {
	hasStore := p.e.Store.Owned()
	if hasStore {
		if err := p.openState(); err != nil {
			return err
		}
	}
	if err := p.receive(ctx); err != nil {
		return err
	}
	if !hasStore {
		if err := p.openState(); err != nil {
			return err
		}
	}
	if err := p.noteSigned(); err != nil {
		return err
	}
	latest := latestCode(p.payloads)
	if latest == nil {
		return p.takeRecords(ctx, nil, nil)
	}
	holder, err := p.takeCode(ctx, latest)
	if err != nil {
		return err
	}
	return p.takeRecords(ctx, latest, holder)
}

func (p *puller) openState() (err error) {
	if err := p.state.open(p.e.Store); err != nil || p.target.file != "" {
		return err
	}
	p.cache, err = openCache(p.e.Store, p.target)
	if err == nil && !p.e.Store.Changed().IsZero() {
		p.cache.load("taken-"+p.key.id(), &p.taken)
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
	p.state.close()
}
