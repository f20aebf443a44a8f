package engine

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// upkeepTime is how long a write may be kept waiting by a step of upkeep.
const upkeepTime = 3 * time.Second

// ErrUpkeepHeld is the cause of a refusal to remove snapshots while a port cannot
// be read, since its snapshots would look unused.
var ErrUpkeepHeld = errors.New("snapshots are not removed while a port cannot be read")

// upkeepIfDue follows a write. The event is safe by then, so nothing here can fail it.
func (e *Engine) upkeepIfDue(ctx context.Context) {
	if !e.Code.UpkeepDue(e.Now()) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, upkeepTime)
	defer cancel()
	if _, err := e.upkeepStep(ctx, false); err != nil && ctx.Err() == nil && !errors.Is(err, ErrUpkeepHeld) {
		e.Warn("old snapshots could not be removed: %v", err)
	}
}

// Upkeep does at once all the upkeep that writes would spread out, and returns the bytes freed.
func (e *Engine) Upkeep(ctx context.Context) (freed int64, err error) {
	const mostSteps = 1000 // a file that cannot be removed is work that never ends
	for range mostSteps {
		step, err := e.upkeepStep(ctx, true)
		freed += step.Freed
		if err != nil || !step.More {
			return freed, err
		}
	}
	return freed, nil
}

// upkeepStep reads only the ports that have not expired, unless it is to be thorough.
func (e *Engine) upkeepStep(ctx context.Context, thorough bool) (snapshot.UpkeepResult, error) {
	s, err := e.settings()
	if err != nil {
		return snapshot.UpkeepResult{}, err
	}
	expiry := e.Code.Expiry(e.Now(), s.SnapshotDays)
	since := expiry
	if thorough {
		since = time.Time{}
	}
	return e.Code.Upkeep(ctx, snapshot.Policy{
		Uses:   func() ([]snapshot.Use, error) { return e.snapshotsSince(since) },
		Expiry: expiry, Now: e.Now(), MaxBytes: int64(s.SnapshotMB) * 1e6,
	})
}

// snapshotsSince returns the snapshots of the ports that have been written since a time.
func (e *Engine) snapshotsSince(since time.Time) (uses []snapshot.Use, err error) {
	var problems []*port.Problem
	history, err := e.Read(Scope{Skipped: func(skipped []*port.Problem) { problems = skipped }})
	if err != nil {
		return nil, err
	} else if len(problems) > 0 {
		return nil, ErrUpkeepHeld
	}
	files, _ := e.Store.Files()  // they have just been listed
	for _, file := range files { // one at a time, so that they are not all in memory
		if head := history.Port(file.ID); file.Shared || head != nil && head.Status != timeline.Active && head.Last().CreatedAt.Before(since) {
			continue
		}
		p, err := file.Read()
		if err != nil {
			return nil, err
		}
		for _, event := range p.Events { // the ids are copied so that the file need not stay in memory
			if event.Snapshot != nil {
				uses = append(uses, snapshot.Use{Tree: strings.Clone(event.Snapshot.Tree), At: event.CreatedAt})
			}
			if event.Command != nil {
				uses = append(uses, snapshot.Use{Tree: strings.Clone(event.Command.TreeAfter), At: event.CreatedAt})
			}
		}
	}
	return uses, nil
}
