package carry

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/sys/git"
)

// Pushed says what a push sent.
type Pushed struct {
	// To is the remote or the file, and Ref this machine's ref on a remote.
	To  string `json:"to"`
	Ref string `json:"ref,omitempty"`
	// First says that this clone had never pushed, nor been given code.
	First bool `json:"first"`
	// Ports, Events and Bytes count only what was new.
	Ports  int `json:"ports"`
	Events int `json:"events"`
	Bytes  int `json:"bytes"`
	// Code is nil without git.
	Code *CodeSummary `json:"code"`
	// Unforgotten lists the refs of the user's other machines, if they may hold text that was forgotten here.
	Unforgotten []string `json:"unforgotten,omitempty"`
}

// Push sends the record and this worktree's code to a remote or a file; with
// none named, to the branch's remote. It changes nothing that git knows of here. The store must exist.
func Push(ctx context.Context, e *engine.Engine, key Key, dir, to string) (*Pushed, error) {
	var catchingUp sync.WaitGroup
	catchingUp.Go(func() { e.Conversations.CatchUp(ctx) })
	defer catchingUp.Wait()
	t, err := findTarget(ctx, e.Repo, dir, to)
	if err != nil {
		return nil, err
	}
	s := &state{}
	if err := s.open(e.Store); err != nil {
		return nil, err
	}
	defer s.close()
	p := &pusher{e: e, repo: e.Repo, key: key, target: t, state: s, catchingUp: &catchingUp}
	p.result = Pushed{To: t.String(), First: !s.Announced}
	if p.spools, err = openSpools(e.Store); err != nil {
		return nil, err
	}
	defer p.spools.close()
	if t.file != "" {
		err = p.toFile(ctx)
	} else {
		err = p.toRemote(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot push to %s: %w", t, err)
	}
	if !s.Announced {
		s.Announced = true
		err = s.save()
	}
	return &p.result, err
}

type pusher struct {
	e      *engine.Engine
	repo   *git.Repo // nil without git
	key    Key
	target target
	state  *state
	spools *spools
	result Pushed
	// catchingUp ends once the latest of each conversation is recorded.
	catchingUp *sync.WaitGroup
}

func (p *pusher) toFile(ctx context.Context) error {
	if err := p.checkReplaceable(); err != nil {
		return err
	}
	next, err := p.pack(ctx, &sent{})
	if err != nil {
		return err
	}
	p.state.Files = appendRecent(p.state.Files, next.Manifest.ID)
	if err := p.state.save(); err != nil {
		return err
	}
	p.result.Bytes, err = writeFile(p.key, p.target.file, next)
	return err
}

// checkReplaceable lets a push overwrite only an empty file, or one whose content this clone has.
func (p *pusher) checkReplaceable() error {
	file, err := os.Open(p.target.file)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(p.target.file)); err != nil {
			return fmt.Errorf("there is no folder %s", filepath.Dir(p.target.file))
		}
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() == 0 {
		return err
	}
	m, _, err := readManifest(p.key, file)
	if err != nil {
		return fmt.Errorf("%s, so it is not overwritten; remove it, or name another file", err.Error())
	}
	if !slices.Contains(p.state.Files, m.ID) {
		return fmt.Errorf("it holds a push from %s that was not pulled here; pull it first, or name another file", m.Machine)
	}
	return nil
}

// toRemote adds a commit to this machine's ref if it can, and otherwise replaces the ref's whole history.
func (p *pusher) toRemote(ctx context.Context) error {
	c, err := openCache(p.e.Store, p.target)
	if err != nil {
		return err
	}
	defer c.close()
	earlier := &sent{}
	if !c.load("sent-"+p.key.id(), earlier) || earlier.Commit == "" || earlier.Ref != p.state.Ref {
		earlier = &sent{}
	}
	const tries = 3 // the git of a push that was killed may move the ref even now
	for try := 1; ; try++ {
		err := p.send(ctx, c, earlier)
		if try == tries || !errors.Is(err, errStartAnew) && !errors.Is(err, errRefMoved) {
			return err
		}
		if err := c.clear(); err != nil {
			return err
		}
		earlier = &sent{}
	}
}

func (p *pusher) send(ctx context.Context, c *cache, earlier *sent) error {
	r, err := openRemote(ctx, p.repo, p.target, p.key, c.repository())
	if err != nil {
		return err
	}
	var lease string
	var others []string
	if earlier.Commit == "" {
		if lease, others, err = p.claimRef(ctx, r); err != nil {
			return err
		}
	}
	next, err := p.pack(ctx, earlier)
	if err != nil {
		return err
	}
	next.Commit, next.Ref = earlier.Commit, p.state.Ref
	if next.changed {
		if next.Commit, p.result.Bytes, err = r.commit(ctx, next, earlier.Commit); err != nil {
			return errors.Join(errStartAnew, err)
		}
		// The commit is noted first, so that after a kill it is still known to be ours.
		id := p.target.id()
		p.state.Pushed[id] = appendRecent(p.state.Pushed[id], next.Commit)
		if err := p.state.save(); err != nil {
			return err
		}
	}
	p.result.Ref = p.key.refPrefix() + p.state.Ref
	if err := r.push(ctx, next.Commit, p.result.Ref, lease); err != nil {
		return err
	}
	if next.holdsForgotten {
		p.result.Unforgotten = others
	}
	c.store("sent-"+p.key.id(), next.sent)
	return nil
}

// claimRef returns the commit of this machine's ref, if it has one, and the refs of the user's other machines.
// If another clone has written the ref, as a copy of this folder would, this one takes a new name.
func (p *pusher) claimRef(ctx context.Context, r *remote) (commit string, others []string, err error) {
	commits, err := r.list(ctx, p.key.refPrefix())
	own := p.key.refPrefix() + p.state.Ref
	commit = commits[own]
	if commit == "" || slices.Contains(p.state.Pushed[p.target.id()], commit) {
		delete(commits, own)
	} else {
		p.state.Ref, commit = randomName(12), ""
	}
	return commit, slices.Sorted(maps.Keys(commits)), err
}
