package evidence

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/evidence/merge"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// One request searches git for at most mostSearches ports, and after the first
// few only while searchesTime lasts. Later requests take up the rest.
const (
	fewSearches   = 6
	mostSearches  = 40
	searchesTime  = 500 * time.Millisecond
	searchTimeout = 3 * time.Second
)

// Branches says what has become of the branches that ports worked on. It asks
// git only when it is asked, keeps its answers, and so serves one request.
type Branches struct {
	ctx   context.Context
	repo  *git.Repo // it reads snapshots too
	trees *snapshot.Trees
	store *port.Store
	here  string

	refs     func() refs
	unmerged func() map[string]bool
	cache    func() *mergeCache
	wholes   map[string]*timeline.Port
	merges   map[string]portMerge // by port id
	found    map[[2]string]merge.Result
	reflogs  map[string]merge.Reflog
	// lacking has the merges that HEAD lacks. It is nil until it is needed, and again after each search.
	lacking  map[string]bool
	searches int
	spent    time.Duration
}

// portMerge is the merge of a port's work. Commit is empty if there was none.
type portMerge struct {
	Commit string    `json:"commit,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	// Into is the branch that took the work.
	Into string `json:"into,omitempty"`
	// Paths are the files of changes that were not found.
	Paths []string `json:"paths,omitempty"`
	// Asked names what was searched for: the branch, its commit, and the head and tree of the port's last snapshot there.
	Asked string `json:"asked"`

	// postponed says that this request had no time left to search.
	postponed bool
}

// Branches returns nil without git. NotMergedHere and Merged then report false.
func (c *Code) Branches(ctx context.Context) *Branches {
	if c.repo == nil {
		return nil
	}
	return newBranches(ctx, c.Trees(), c.store)
}

func newBranches(ctx context.Context, trees *snapshot.Trees, store *port.Store) *Branches {
	b := &Branches{
		ctx: ctx, repo: trees.Git(), trees: trees, store: store, here: trees.Git().Branch(),
		wholes: map[string]*timeline.Port{}, merges: map[string]portMerge{}, found: map[[2]string]merge.Result{}, reflogs: map[string]merge.Reflog{},
	}
	b.refs = sync.OnceValue(func() refs { return readRefs(ctx, b.repo) })
	b.unmerged = sync.OnceValue(func() map[string]bool { return readRefs(ctx, b.repo, "--no-merged=HEAD").names() })
	b.cache = sync.OnceValue(func() *mergeCache { return loadMergeCache(ctx, b.repo, store, b.refs().targets(b.here)) })
	return b
}

// NotMergedHere reports whether a port's work has yet to reach this worktree: it is
// on another branch, and is still going on or has not been merged into this one.
func (b *Branches) NotMergedHere(p *timeline.Port) bool {
	// A shared port is in this worktree, so its branch has arrived.
	if b == nil || p.Shared || p.Notes || p.Branch == "" || p.Branch == b.here {
		return false
	}
	if p.Status == timeline.Active {
		return !b.Merged(p) || !b.isInHead(b.mergeOf(p))
	}
	return b.unmerged()[p.Branch] && !b.isInHead(b.mergeOf(p))
}

// Merged reports whether all of a port's work has been merged, into a trunk or
// into this worktree's branch, and has not gone on since.
func (b *Branches) Merged(p *timeline.Port) bool {
	if b == nil {
		return false
	}
	m := b.mergeOf(p)
	if m.Commit == "" {
		return false
	}
	p = b.whole(p)
	return !wentOn(p, b.workOf(p).last, m.Time)
}

// whole returns the port with all its events, if they can be read.
func (b *Branches) whole(p *timeline.Port) *timeline.Port {
	if p.Lacks == 0 {
		return p
	}
	if b.wholes[p.ID] == nil {
		read, err := b.store.ReadPort(p.ID)
		if err != nil { // the next reading of the store reports it
			return p
		}
		b.wholes[p.ID] = timeline.NewHistory([]*timeline.Port{read}).Ports()[0]
	}
	return b.wholes[p.ID]
}

// wentOn reports whether a port has more to do after its branch was merged: a turn
// is under way, or something was asked, changed or noted after the merge or after
// leaving the branch. last is the port's last event with a snapshot of that branch.
func wentOn(p *timeline.Port, last *timeline.Event, merged time.Time) bool {
	merged = merged.Add(time.Second) // git keeps whole seconds
	var pastLast, left, underWay bool
	for _, e := range p.Events {
		left = left || pastLast && e.Snapshot != nil && e.Snapshot.Branch != last.Snapshot.Branch
		pastLast = pastLast || e == last
		switch e.Type {
		case timeline.Prompt:
			underWay = true
		case timeline.Reply, timeline.Stopped:
			underWay = false
		}
		isWork := e.Type.IsMark() && e.Claim != timeline.Inferred && !e.IsCheck() ||
			slices.Contains([]timeline.Type{timeline.Intent, timeline.Prompt, timeline.Edit, timeline.Stopped}, e.Type)
		if isWork && (left || e.CreatedAt.After(merged)) {
			return true
		}
	}
	return underWay && p.Status == timeline.Active
}

// isInHead reports whether HEAD has the merge.
func (b *Branches) isInHead(m portMerge) bool {
	if m.Commit == "" {
		return false
	}
	if b.lacking == nil {
		b.lacking = lackedBy(b.ctx, b.repo, b.cache().commits(), "HEAD")
	}
	return !b.lacking[m.Commit]
}

// lackedBy returns the set of the commits, and of their ancestors, that none of the histories holds.
// If git fails, it returns all the commits.
func lackedBy(ctx context.Context, repo *git.Repo, commits []string, histories ...string) map[string]bool {
	lacked := map[string]bool{}
	if len(commits) == 0 {
		return lacked
	}
	revisions := slices.Clone(commits)
	for _, history := range histories {
		revisions = append(revisions, "^"+history)
	}
	listing, err := repo.Feed(ctx, strings.Join(revisions, "\n")+"\n", "rev-list", "--ignore-missing", "--stdin")
	if err == nil {
		commits = strings.Fields(listing)
	}
	for _, commit := range commits {
		lacked[commit] = true
	}
	return lacked
}

func (b *Branches) mergeOf(p *timeline.Port) portMerge {
	m, known := b.merges[p.ID]
	if known {
		return m
	}
	// For a port that was read only in part, try to answer without reading the rest. Such a
	// port has ended and does not change, so a failed search holds until its branch moves.
	if p.Lacks != 0 {
		branch := cmp.Or(p.Activity.SideBranch, p.Branch)
		if !b.canBeMerged(branch) {
			return m
		}
		if cached := b.cache().Ports[p.ID]; cached.Commit == "" && strings.HasPrefix(cached.Asked, branch+" "+b.refs().find(branch).commit+" ") {
			return cached
		}
		if b.isOutOfTime() && b.cache().Ports[p.ID].Commit == "" {
			return portMerge{postponed: true}
		}
	}
	if w := b.workOf(b.whole(p)); w.last != nil {
		m = b.lookUp(w)
		if m.Commit != "" && b.hasUncommittedNow(w) {
			m = portMerge{}
		}
	}
	b.merges[p.ID] = m
	return m
}

func (b *Branches) isOutOfTime() bool {
	return b.searches >= mostSearches || b.searches >= fewSearches && b.spent > searchesTime
}

// lookUp answers from the cache, or else searches git.
func (b *Branches) lookUp(w work) portMerge {
	at := w.last.Snapshot
	asked := strings.Join([]string{at.Branch, b.refs().find(at.Branch).commit, at.Head, at.Tree}, " ")
	cache := b.cache()
	if m := cache.Ports[w.port.ID]; m.Asked == asked {
		return m
	}
	if b.isOutOfTime() {
		return portMerge{postponed: true}
	}
	began := time.Now()
	ctx, cancel := context.WithTimeout(b.ctx, searchTimeout)
	defer cancel()
	m := b.search(ctx, w)
	m.Asked = asked
	b.searches++
	b.spent += time.Since(began)
	b.lacking = nil
	if b.ctx.Err() == nil { // a search that took too long is kept, so that it is not paid for at every request
		cache.keep(w.port.ID, m)
	}
	return m
}
