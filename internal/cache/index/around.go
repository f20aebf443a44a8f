package index

import (
	"errors"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/sys/parallel"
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
	// Concerned, if set, returns more paths that count among the work's files. It is called as late as can be.
	Concerned func() []string
	// Whole are the ids of other ports of which every event is wanted.
	Whole []string
	// Progress asks for those of the ended tasks that bear on a goal's progress, on a
	// like task's readiness or on the next step. Without it, any ended task may be left out.
	Progress bool
	// EndedTasks asks for all of them.
	EndedTasks bool
	// Checks are command lines whose latest runs are wanted, like those that a task names.
	Checks []string
	// Files are paths of which every decision and failure is wanted.
	Files []string
}

// Unread counts what a History leaves out, and its fold would have had.
type Unread struct{ Marks, DoneTasks int }

// Around returns a History whose fold at the scope's port is that of the whole
// store, but for the marks and ended tasks beyond the scope, and the
// conversation beyond the ports that [Index.Threads] names. The fold must not be rewound.
func (x *Index) Around(scope Scope) (history *timeline.History, unread Unread, err error) {
	scope.Whole = append(x.Threads(scope.Port), scope.Whole...)
	threads, err := x.Whole(scope.Whole...)
	if err != nil || x.isSmall() {
		return threads, unread, err
	}
	x.loadDetails()
	s := x.newSelection(scope, threads)
	var ended map[uint64]bool
	if nextStep := s.takeNextStep(); !scope.EndedTasks {
		ended, unread.DoneTasks = s.endedTasks(nextStep)
	}
	s.takeCopies(ended)
	s.takeCode()
	unread.Marks = s.takeMarks()
	s.takeChecks()
	history, err = s.read()
	return history, unread, err
}

// Records returns a History with the notes ports, the records and revisions, and the marks and checks that
// are revised. It may leave out, and counts, an ended task of which no line in a port's file is of interest.
func (x *Index) Records(ofInterest func(line string) bool) (history *timeline.History, tasksLeftOut int, err error) {
	s := &selection{Scope: Scope{Progress: true}, index: x, revised: map[uint32]bool{}, namedByTask: map[uint32]bool{}}
	ports := make([]viewedPort, len(x.ordered))
	s.ports = make([]*viewedPort, len(ports))
	for i, e := range x.ordered {
		ports[i], s.ports[i] = viewedPort{entry: e, seen: math.MaxInt32}, &ports[i]
	}
	leftOut, _ := s.endedTasks(math.MaxInt64)
	for _, e := range x.holders {
		for c := range e.eachCopy() {
			if leftOut[c.subject] && ofInterest(c.line) {
				delete(leftOut, c.subject)
			}
		}
	}
	s.takeCopies(leftOut)
	x.Pin(x.Where(func(h *Head) bool { return h.Notes })...)
	history, err = s.read()
	return history, len(leftOut), err
}

// MarkedFiles returns the paths that decisions and failures name, those of the newest ports first, up to about that many bytes.
func (x *Index) MarkedFiles(mostBytes int) (paths []string) {
	x.loadDetails()
	listed := map[string]bool{}
	for _, e := range x.ordered {
		for _, path := range e.details.markedFiles() {
			if mostBytes <= 0 {
				return paths
			}
			if !listed[path] {
				listed[path], paths, mostBytes = true, append(paths, path), mostBytes-len(path)-1
			}
		}
	}
	return paths
}

// MarkedSince reports whether a decision or a failure may have been recorded at that time or later.
func (x *Index) MarkedSince(since time.Time) bool {
	x.loadDetails()
	for _, e := range x.ordered {
		if e.ended < since.UnixMilli() {
			break
		}
		for _, k := range []kind{decisions, failures} {
			for r := range e.details.rows(k) {
				if r.floor >= since.UnixMilli() {
					return true
				}
			}
		}
	}
	return false
}

// Anticipate begins to load what [Index.Around] needs, for a caller who has other work to do first.
func (x *Index) Anticipate() {
	for _, f := range x.folders {
		if !x.isSmall() && slices.ContainsFunc(f.entries, (*entry).lacksDetails) {
			go f.detailsFile()
		}
	}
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
	// inThreads gives an entry's port in threads, if it has one.
	inThreads map[*entry]*timeline.Port
	// view is the port in view, or nil, and lineage that port and then its ancestors.
	view    *timeline.Port
	lineage []*viewedPort
	// ports are all the ports, the one that ended last first.
	ports []*viewedPort
	// revised holds the hashes of the UIDs of the marks and checks that another event revises.
	revised map[uint32]bool
	// namedByTask holds the hashes of the command lines that a task has ever named.
	namedByTask map[uint32]bool
	onSubject   map[string]bool
}

// viewedPort is a port as the view sees it.
type viewedPort struct {
	*entry
	// inherited and seen are the numbers of the last such events, or zero.
	inherited, seen uint32

	whole bool
	// Of a port that is not read whole, picked are the events that have been read, and wanted the rows still to read, by event number.
	picked []looseEvent
	wanted map[uint32]row
}

// part is the events of a port that stand in one relation to the view.
type part int

const (
	visible part = iota
	inherited
	notInherited
	entire
)

// bounds returns the numbers of the events in that part of the port: those after one, up to another.
func (p *viewedPort) bounds(of part) (after, through uint32) {
	seen := min(p.seen, uint32(p.last))
	switch of {
	case inherited:
		return 0, p.inherited
	case notInherited:
		return p.inherited, seen
	case entire:
		return 0, uint32(p.last)
	}
	return 0, seen
}

// rows yields the port's rows of one kind in that part of it, newest first.
func (p *viewedPort) rows(k kind, of part) iter.Seq[row] {
	return func(yield func(row) bool) {
		after, through := p.bounds(of)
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

func (p *viewedPort) want(r row) {
	if p.wanted == nil {
		p.wanted = map[uint32]row{}
	}
	p.wanted[r.number] = r
}

func (p *viewedPort) has(r row) bool {
	_, wanted := p.wanted[r.number]
	return wanted || p.whole
}

func (x *Index) newSelection(scope Scope, threads *timeline.History) *selection {
	s := &selection{Scope: scope, index: x, threads: threads, view: threads.Port(scope.Port), revised: map[uint32]bool{}, namedByTask: map[uint32]bool{}}
	ports, known := make([]viewedPort, len(x.ordered)), make([]bool, len(x.ordered))
	s.inThreads = map[*entry]*timeline.Port{}
	for _, p := range threads.Ports() {
		s.inThreads[x.find(p.ID)] = p
	}
	for _, id := range scope.Whole {
		ports[x.find(id).place].whole = true
	}
	// The fold decides where the lineage ends. The ports that the History left out of it are inherited whole.
	if lineage := threads.Fold(timeline.View{Port: s.view, Own: scope.Own}).Lineage; lineage != nil {
		var child *entry
		for e := x.find(scope.Port); e != nil && !known[e.place]; child, e = e, e.parent {
			p := &ports[e.place]
			p.entry, p.inherited, p.seen, known[e.place] = e, uint32(e.last), math.MaxInt32, true
			if child != nil {
				p.inherited = uint32(min(child.fork, e.last))
			}
			if child != nil && !child.Automatic { // someone chose where to go on from
				p.seen = uint32(child.fork)
			}
			s.lineage = append(s.lineage, p)
			if e.ID == lineage[0].ID && lineage[0].Parent != nil {
				break
			}
		}
	}
	// Any other port is seen if the event that it continues from is.
	var seen func(e *entry) uint32
	seen = func(e *entry) uint32 {
		if p := &ports[e.place]; !known[e.place] {
			known[e.place] = true
			if e.parent == nil || seen(e.parent) >= uint32(min(e.fork, e.parent.last)) {
				p.seen = math.MaxInt32
			}
		}
		return ports[e.place].seen
	}
	keepsFailures := s.view != nil && s.view.Parent != nil && s.view.Parent.KeepFailures
	s.ports = make([]*viewedPort, len(ports))
	for i, e := range x.ordered {
		p := &ports[i]
		p.entry, p.whole, s.ports[i] = e, seen(e) < uint32(e.last) && keepsFailures || p.whole, p
	}
	return s
}

// takeNextStep returns the floor of the step that it asks for, or the end of time.
func (s *selection) takeNextStep() int64 {
	for _, p := range s.portsWithNotes() {
		for r := range p.rows(nextSteps, inherited) {
			p.want(r)
			return r.floor
		}
	}
	return math.MaxInt64
}

// takeCode asks for the lineage's last snapshot.
func (s *selection) takeCode() {
	for _, p := range s.lineage {
		for range p.rows(code, inherited) {
			if p.wanted == nil {
				p.wanted = map[uint32]row{} // readWanted adds the code
			}
			return
		}
	}
}

// read returns the History of all that was selected.
func (s *selection) read() (*timeline.History, error) {
	var whole []*entry
	var partial []*viewedPort
	for _, p := range s.ports {
		if p.whole {
			whole = append(whole, p.entry)
		} else if p.wanted != nil || p.picked != nil {
			partial = append(partial, p)
		}
	}
	errs := make([]error, len(partial))
	parallel.Each(len(partial), func(i int) { errs[i] = partial[i].readWanted() })
	picked := make(map[*entry][]looseEvent, len(partial))
	for _, p := range partial {
		picked[p.entry] = p.picked
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return s.index.historyWith(whole, picked)
}

// readWanted also reads the code that the port ended on, by which its marks are judged.
func (p *viewedPort) readWanted() error {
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
	if len(p.wanted) == 0 {
		return nil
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
