package dashboard

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/timeline"
)

// longestBranch is how many of a branch's commits are searched for the one that work began on.
const longestBranch = 200

// stay is the events of a thread that were recorded on one branch and commit, in a row.
type stay struct {
	// port is the last that has events in it.
	port   *timeline.Port
	at     timeline.Snapshot
	events []*timeline.Event
}

// stays goes by each event's snapshot, or else the last before it, since a port
// that was started by hand stays active when another branch is checked out.
func (r *reader) stays() (all []*stay) {
	lastOf := map[*timeline.Port]*stay{}
	for _, p := range slices.Backward(r.History.Ports()) {
		// A continuation joins its parent's last stay if it found the code as that left it.
		last, found := lastOf[page.Continued(r.History, p)], p.Events[0].Snapshot
		if last == nil || found == nil || found.Tree != last.at.Tree {
			last = &stay{port: p, at: timeline.Snapshot{Branch: p.Branch}}
			all = append(all, last)
		}
		for _, e := range p.Events {
			if s := e.Snapshot; s != nil && s.Branch != "" {
				if s.Branch != last.at.Branch || s.Head != last.at.Head {
					last = &stay{}
					all = append(all, last)
				}
				last.at = *s
			}
			last.port, last.events = p, append(last.events, e)
		}
		lastOf[p] = last
	}
	return all
}

// eventsOnBranch returns the events of the work that this branch holds: what was recorded while it
// was checked out, and what was done on another branch and then taken along when this one was made.
func (r *reader) eventsOnBranch(ctx context.Context) map[*timeline.Event]bool {
	onBranch, forks := map[*timeline.Event]bool{}, r.forks(ctx)
	for _, s := range r.stays() {
		if s.at.Branch == r.branch || forks != nil && (forks.wasNamed(ctx, s.at.Branch) || forks.tookAlong(ctx, s)) {
			for _, e := range s.events {
				onBranch[e] = true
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
	reflog  string
}

func (r *reader) forks(ctx context.Context) *forks {
	if r.engine.Repo == nil || r.branch == "" {
		return nil
	}
	f := &forks{reader: r, bases: map[string]string{}}
	f.code, _ = r.engine.Code.Current(ctx) // without it, nothing was taken along
	f.commits = strings.Fields(f.git(ctx, "rev-list", "-n", strconv.Itoa(longestBranch), "HEAD"))
	f.reflog = f.git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "refs/heads/"+r.branch, "--")
	return f
}

// git returns "" if git fails, as it does for a branch that is gone or a snapshot that has expired.
func (f *forks) git(ctx context.Context, args ...string) string {
	output, _ := f.engine.Code.Trees().Git().Output(ctx, args...)
	return output
}

// base returns "" for a branch that is gone.
func (f *forks) base(ctx context.Context, branch string) string {
	if _, asked := f.bases[branch]; !asked {
		f.bases[branch] = f.git(ctx, "merge-base", "HEAD", "refs/heads/"+branch)
	}
	return f.bases[branch]
}

// wasNamed reports whether this branch once had a name that no other has now.
func (f *forks) wasNamed(ctx context.Context, name string) bool {
	return strings.Contains(f.reflog, "renamed refs/heads/"+name+" to ") && f.base(ctx, name) == ""
}

// tookAlong reports whether the stay's changes are on this branch, and not on the one where they were made.
func (f *forks) tookAlong(ctx context.Context, s *stay) bool {
	if !slices.Contains(f.commits, s.at.Head) {
		return false
	}
	base := f.base(ctx, s.at.Branch)
	here, _ := f.code.Since(ctx, base)
	if len(here) == 0 {
		return false
	}
	var changed []string
	for _, e := range s.events {
		if e.Type == timeline.Edit {
			changed = append(changed, e.Files...)
		}
	}
	if !s.port.Automatic { // a person's edits leave no event, and those after the last mark no snapshot
		differences, _ := f.engine.Code.Trees().Diff(ctx, s.at.Head, s.at.Tree) // the snapshot may have expired
		changed = append(changed, snapshot.Paths(differences)...)
		if len(changed) == 0 {
			return s.port.Status == timeline.Active && s.at.Head == base
		}
	}
	paths := slices.DeleteFunc(snapshot.Paths(here), func(path string) bool { return !slices.Contains(changed, path) })
	if len(paths) == 0 || f.git(ctx, slices.Concat([]string{"rev-list", "-n", "1", s.at.Head + ".." + base, "--"}, paths)...) != "" {
		return false
	}
	// The same files may have had another fix, which went to another branch. Without lines to compare, the files decide.
	made := f.changedLines(ctx, paths, "diff-tree", s.at.Head, s.at.Tree)
	held := f.changedLines(ctx, paths, "log", "--format=", base+"..HEAD")
	maps.Copy(held, f.changedLines(ctx, paths, "diff-index", "HEAD"))
	all := len(made)
	maps.DeleteFunc(made, func(line string, _ bool) bool { return !held[line] })
	return len(held) == 0 || 2*len(made) >= all
}

// changedLines returns the lines that a git command shows as added to or removed from the paths, with their signs.
func (f *forks) changedLines(ctx context.Context, paths []string, command ...string) map[string]bool {
	options := []string{"-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--output-indicator-new=>", "--output-indicator-old=<", "--"}
	lines := map[string]bool{}
	for line := range strings.Lines(f.git(ctx, slices.Concat(command, options, paths)...)) {
		if line[0] == '>' || line[0] == '<' {
			lines[strings.Join(strings.Fields(line), "")] = true // a formatter may have run since
		}
	}
	return lines
}
