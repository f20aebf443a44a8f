package dashboard

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/timeline"
)

// longestBranch is how many of a branch's commits are searched for the one that work began on.
const longestBranch = 200

// stay is the events of a port that were recorded on one branch and commit, in a row.
type stay struct {
	port   *timeline.Port
	at     timeline.Snapshot
	events []*timeline.Event
}

// staysOf goes by each event's snapshot, or else the last before it, since a port
// that was started by hand stays active when another branch is checked out.
func staysOf(p *timeline.Port) []*stay {
	stays := []*stay{{port: p, at: timeline.Snapshot{Branch: p.Branch}}}
	for _, e := range p.Events {
		last := stays[len(stays)-1]
		if s := e.Snapshot; s != nil && s.Branch != "" {
			if s.Branch != last.at.Branch || s.Head != last.at.Head {
				last = &stay{port: p}
				stays = append(stays, last)
			}
			last.at = *s
		}
		last.events = append(last.events, e)
	}
	return stays
}

// eventsOnBranch returns the events of the work that this branch holds: what was recorded while it
// was checked out, and what was done on another branch and then taken along when this one was made.
func (r *reader) eventsOnBranch(ctx context.Context) map[*timeline.Event]bool {
	onBranch, forks := map[*timeline.Event]bool{}, r.forks(ctx)
	for _, p := range r.History.Ports() {
		for _, s := range staysOf(p) {
			if s.at.Branch == r.branch || forks.tookAlong(ctx, s) {
				for _, e := range s.events {
					onBranch[e] = true
				}
			}
		}
	}
	return onBranch
}

// forks knows where this branch left the others. It is nil without a branch.
type forks struct {
	*reader
	code *evidence.Version
	// commits are this branch's, newest first, and bases the newest that each other branch has too.
	commits []string
	bases   map[string]string
}

func (r *reader) forks(ctx context.Context) *forks {
	if r.engine.Repo == nil || r.branch == "" {
		return nil
	}
	code, _ := r.engine.Code.Current(ctx)                                                          // without it, nothing was taken along
	commits, _ := r.engine.Repo.Output(ctx, "rev-list", "-n", strconv.Itoa(longestBranch), "HEAD") // nor without a commit
	return &forks{reader: r, code: code, commits: strings.Fields(commits), bases: map[string]string{}}
}

// tookAlong reports whether the other branch got no further than where the stay's
// work began, while this one has changed a file that the stay did.
func (f *forks) tookAlong(ctx context.Context, s *stay) bool {
	if f == nil || !slices.Contains(f.commits, s.at.Head) {
		return false
	}
	base, asked := f.bases[s.at.Branch]
	if !asked {
		base, _ = f.engine.Repo.Output(ctx, "merge-base", "HEAD", "refs/heads/"+s.at.Branch) // it may be gone
		f.bases[s.at.Branch] = base
	}
	if slices.Index(f.commits, s.at.Head) > slices.Index(f.commits, base) {
		return false
	}
	var changed []string
	for _, e := range s.events {
		if e.Type == timeline.Edit {
			changed = append(changed, e.Files...)
		}
	}
	if !s.port.Automatic && s.at.Tree != "" { // a person's edits leave no event
		differences, _ := f.engine.Code.Trees().Diff(ctx, s.at.Head, s.at.Tree) // the snapshot may have expired
		changed = append(changed, snapshot.Paths(differences)...)
	}
	here, _ := f.code.Since(ctx, s.at.Head)
	return slices.ContainsFunc(here, func(d snapshot.Difference) bool { return slices.Contains(changed, d.Path) })
}
