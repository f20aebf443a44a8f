package index

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/stateport/stateport/internal/parallel"
	"github.com/stateport/stateport/timeline"
)

// Scope says what a caller will take from the fold at a port.
type Scope struct {
	// Port is the id of the port in view. It is empty in a project that has none.
	Port string
	// Own is that of [timeline.View].
	Own bool
	// Marks is how many are wanted of the newest notes, and of the newest decisions
	// and failures: of those inherited, of the others, and of those on the work's files.
	Marks int
	// Files are paths of which every decision and failure is wanted.
	Files []string
}

// Around returns a History whose fold at the scope's port is that of the whole
// store, but for the marks beyond the scope, which unread counts, and the
// conversation beyond what [Index.Threads] reads. The fold must not be rewound.
func (x *Index) Around(scope Scope) (history *timeline.History, unread int, err error) {
	threads, err := x.Threads(scope.Port)
	if err != nil || x.isSmall() {
		return threads, 0, err
	}
	x.loadDetails()
	s := x.newSelection(scope, threads)
	s.takeCopies()
	s.takeNextStep()
	unread = s.takeMarks()
	s.takeChecks()
	history, err = s.read()
	return history, unread, err
}

// Records returns the heads with every record and revision, and the marks and checks that are revised.
func (x *Index) Records() (*timeline.History, error) {
	s := &selection{index: x, sources: make([]*source, len(x.ordered)), revised: map[uint32]bool{}, namedByTask: map[uint32]bool{}}
	for i, e := range x.ordered {
		s.sources[i] = &source{entry: e}
	}
	s.takeCopies()
	return s.read()
}

// MarkedFiles returns the paths that decisions and failures name, those of the newest ports first.
func (x *Index) MarkedFiles() (paths []string) {
	x.loadDetails()
	listed := map[string]bool{}
	for _, p := range x.Heads().Ports() {
		for _, path := range x.entries[p.ID].details.markedFiles() {
			if !listed[path] {
				listed[path], paths = true, append(paths, path)
			}
		}
	}
	return paths
}

func (x *Index) loadDetails() {
	for _, f := range x.folders {
		if f.loadDetails() {
			f.save()
		}
	}
}

// selection gathers the events that a scope needs.
type selection struct {
	Scope
	index   *Index
	threads *timeline.History
	// view is the port in view, or nil, and lineage that port and then its ancestors.
	view    *timeline.Port
	lineage []*source
	// sources are all the ports, the one that ended last first.
	sources []*source
	// revised holds the hashes of the UIDs of the marks and checks that another event revises.
	revised map[uint32]bool
	// namedByTask holds the hashes of the command lines that a task has ever named.
	namedByTask map[uint32]bool
}

// source is a port as the view sees it.
type source struct {
	*entry
	head *timeline.Port
	// inherited and seen are the numbers of the last such events, or zero.
	inherited, seen uint32
	// ended is the floor of its last event.
	ended int64

	whole bool
	// Of a port that is not read whole, picked are the events that have been read, and wanted the rows still to read, by event number.
	picked []placed
	wanted map[uint32]row
}

// part is the events of a port that stand in one relation to the view.
type part int

const (
	inSight part = iota
	inherited
	notInherited
)

// rows yields the source's rows of one kind in that part of it, newest first.
func (p *source) rows(k kind, of part) iter.Seq[row] {
	after, through := uint32(0), p.seen
	if of == inherited {
		through = p.inherited
	} else if of == notInherited {
		after = p.inherited
	}
	return func(yield func(row) bool) {
		if after >= through {
			return
		}
		for r := range p.details.rows(k) {
			if r.number <= after || r.number <= through && !yield(r) {
				return
			}
		}
	}
}

func (p *source) want(r row) {
	if p.wanted == nil {
		p.wanted = map[uint32]row{}
	}
	p.wanted[r.number] = r
}

func (p *source) has(r row) bool {
	_, wanted := p.wanted[r.number]
	return wanted || p.whole
}

func (x *Index) newSelection(scope Scope, threads *timeline.History) *selection {
	s := &selection{Scope: scope, index: x, threads: threads, view: threads.Port(scope.Port), revised: map[uint32]bool{}, namedByTask: map[uint32]bool{}}
	sight := threads.Sight(timeline.View{Port: s.view, Own: scope.Own})
	keepsFailures := s.view != nil && s.view.Parent != nil && s.view.Parent.KeepFailures
	sources := make([]source, len(threads.Ports()))
	for i, p := range threads.Ports() { // newest first, and so a child before its parent
		inherited, seen := sight(p)
		sources[i] = source{entry: x.entries[p.ID], head: p, inherited: uint32(inherited), seen: uint32(seen)}
		next := &sources[i]
		next.ended = next.lastFloor()
		next.whole = !p.Partial || keepsFailures && seen < timeline.EventNumber(p.Last().EventID)
		if s.sources = append(s.sources, next); inherited > 0 {
			s.lineage = append(s.lineage, next)
		}
	}
	slices.SortStableFunc(s.sources, func(a, b *source) int { return cmp.Compare(b.ended, a.ended) })
	return s
}

// takeCopies takes all records and revisions, and asks for the marks and checks that are revised.
func (s *selection) takeCopies() {
	parallel.Each(len(s.sources), func(i int) { s.sources[i].picked = s.sources[i].copied(func(string) bool { return true }) })
	targets := map[string]bool{}
	for _, p := range s.sources {
		for _, e := range p.picked {
			if e.Update != nil {
				targets[e.Update.Target] = true
			}
			if e.Supersedes != "" {
				targets[e.Supersedes], targets[e.UID] = true, true // the second is read in any case, and must not count as unread
			}
			if e.Fields != nil && e.Fields.Check != "" {
				s.namedByTask[hash(e.Fields.Check)] = true
			}
		}
	}
	for _, p := range s.sources {
		delete(targets, p.firstUID())
		for _, e := range p.picked {
			if e.Type.IsRecord() {
				delete(targets, e.UID)
			}
		}
	}
	for uid := range targets {
		s.revised[hash(uid)] = true
	}
	if len(s.revised) == 0 {
		return
	}
	s.index.loadDetails()
	for _, p := range s.sources {
		for k := decisions; k <= checks; k++ {
			for r := range p.details.rows(k) {
				if s.revised[r.uid] {
					p.want(r)
				}
			}
		}
	}
}

func (s *selection) takeNextStep() {
	for _, p := range s.lineage {
		for r := range p.rows(nextSteps, inherited) {
			p.want(r)
			return
		}
	}
}

// read returns the History of all that was selected.
func (s *selection) read() (*timeline.History, error) {
	var whole []*entry
	var partial []*source
	for _, p := range s.sources {
		if p.whole {
			whole = append(whole, p.entry)
		} else if p.wanted != nil || p.picked != nil {
			partial = append(partial, p)
		}
	}
	errs := make([]error, len(partial))
	parallel.Each(len(partial), func(i int) { errs[i] = partial[i].readWanted() })
	picked := make(map[*entry][]placed, len(partial))
	for _, p := range partial {
		picked[p.entry] = p.picked
	}
	events, err := readWhole(whole)
	if err := errors.Join(append(errs, err)...); err != nil {
		return nil, err
	}
	return s.index.history(events, picked), nil
}

// readWanted also reads the code that the port ended on, by which its marks are judged.
func (p *source) readWanted() error {
	if p.wanted == nil {
		return nil
	}
	var codeAlone int
	for r := range p.details.rows(code) {
		if !p.has(r) {
			codeAlone = int(r.number)
			p.want(r)
		}
	}
	events, err := p.read(slices.Collect(maps.Values(p.wanted)))
	for _, e := range events {
		if e.number() == codeAlone {
			e.Event = codeOf(e.Event)
		}
		p.picked = append(p.picked, e)
	}
	return err
}
