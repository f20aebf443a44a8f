package carry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// takeRecords merges each payload. holder is the worktree that has the latest one's code, or nil.
func (p *puller) takeRecords(ctx context.Context, latest *payload, holder *git.Repo) error {
	now := taken{CodeWaits: latest != nil && holder == nil}
	var merged port.Merged
	var foreign map[string]bool
	if p.newWorktree != "" {
		foreign = foreignPorts(p.e.Store)
	}
	for _, from := range p.payloads {
		place := &placer{ctx: ctx, repo: p.repo, from: from.manifest, held: p.state.Held, foreign: foreign}
		if latest != nil && latest.Work.includes(from.Work) {
			place.code = holder
		}
		if from == latest && holder != nil && (p.taken.CodeWaits || p.newWorktree != "") {
			if err := from.readRecord(nil); err != nil {
				return err
			}
		}
		complete, err := p.takeRecord(ctx, from, place, &merged)
		if err != nil {
			return err
		}
		for _, work := range place.elsewhere {
			if slices.Contains(merged.Ports, work.PortID) && !slices.Contains(p.result.Elsewhere, work) {
				p.result.Elsewhere = append(p.result.Elsewhere, work)
			}
		}
		if complete {
			for _, one := range from.Parts {
				now.Parts = append(now.Parts, one.Name)
			}
		}
	}
	slices.Sort(merged.Ports) // two machines may have added to one port
	written := slices.Compact(merged.Ports)
	p.result.Ports, p.result.Events, p.result.Latest = len(written), merged.Events, latestPort(p.payloads, written)
	p.result.Ended = append(p.result.Ended, merged.Ended...)
	forgotten, err := p.e.ForgetToo(ctx, merged.Forgotten)
	if err != nil {
		return err
	}
	p.result.Forgotten = forgotten
	if p.cache != nil {
		p.cache.store("taken-"+p.key.id(), now)
	} else if id := p.payloads[0].ID; len(p.failures) == 0 && !now.CodeWaits && !slices.Contains(p.state.Files, id) {
		p.state.Files = appendRecent(p.state.Files, id)
		return p.state.save()
	}
	return nil
}

// latestPort returns the one of the sorted ids whose excerpt ends with the latest event, or "". Notes ports do not count.
func latestPort(payloads []*payload, ids []string) (id string) {
	var latest time.Time
	for _, from := range payloads {
		for _, excerpt := range from.excerpts {
			if _, wanted := slices.BinarySearch(ids, excerpt.PortID); !wanted {
				continue
			}
			var header timeline.Port
			var last timeline.Event
			err := errors.Join(json.Unmarshal(excerpt.Header, &header), json.Unmarshal(excerpt.Events[len(excerpt.Events)-1], &last))
			if err == nil && !header.Notes && last.CreatedAt.After(latest) {
				id, latest = excerpt.PortID, last.CreatedAt
			}
		}
	}
	return id
}

// foreignPorts returns the ids of the conversations' ports in which this machine has recorded nothing.
func foreignPorts(store *port.Store) map[string]bool {
	history, _ := store.Read() // a port that cannot be read stays where it is
	foreign := map[string]bool{}
	for _, one := range history.Ports() {
		foreign[one.ID] = one.Automatic && !slices.ContainsFunc(one.Events, func(e *timeline.Event) bool { return e.Machine == "" && !e.Forgotten })
	}
	return foreign
}

// takeRecord adds what it changed to total, and reports whether every port was taken.
func (p *puller) takeRecord(ctx context.Context, from *payload, place *placer, total *port.Merged) (complete bool, err error) {
	for _, one := range from.partsOf(snapshotsPart, p.taken.Parts...) {
		if err := p.e.Code.Import(ctx, from.loaded[one.Name]); err != nil {
			p.e.Warn("snapshots from %s were not stored: %v", from.Machine, err)
		}
	}
	for again := false; len(from.excerpts) > 0; again = true {
		merged, err := p.e.Merge(ctx, port.Delivery{Machine: from.Machine, Excerpts: from.excerpts, Worktree: place.worktree})
		if err != nil {
			return false, err
		}
		total.Ports, total.Events = append(total.Ports, merged.Ports...), total.Events+merged.Events
		total.Ended, total.Forgotten = append(total.Ended, merged.Ended...), append(total.Forgotten, merged.Forgotten...)
		if again || !slices.ContainsFunc(merged.Problems, func(problem *port.Problem) bool { return errors.Is(problem, port.ErrGap) }) {
			for _, problem := range merged.Problems {
				p.failures = append(p.failures, fmt.Errorf("the port from %s for %s was not taken: %w", from.Machine, problem.Path, problem.Err))
			}
			return len(merged.Problems) == 0, nil
		}
		// A port that was taken earlier is no longer here, so the whole record is needed.
		if err := from.readRecord(nil); err != nil {
			return false, err
		}
	}
	return true, nil
}
