package engine

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// These are the narrow questions, whose cost hardly grows with the store. Each
// History that they return has its own ports and events, so compare those by id.
// A port that is Partial has only its header and some of its events.

// Index returns the index of the store as it is now, and warns of each port that it has to pass over.
func (e *Engine) Index() (*index.Index, error) {
	x, err := e.openIndex(index.Open)
	if err != nil {
		return nil, err
	}
	e.index = x.Checked()
	e.warnOfSkipped(e.index.Problems)
	return e.index, nil
}

// IndexToWrite is Index for a caller who quotes no old port. See [index.OpenToWrite].
func (e *Engine) IndexToWrite() (*index.Index, error) {
	x, err := e.openIndex(index.OpenToWrite)
	if err == nil {
		e.warnOfSkipped(x.Problems)
	}
	return x, err
}

func (e *Engine) openIndex(open func(*port.Store, func() bool) *index.Index) (*index.Index, error) {
	switch {
	case !e.store.Exists():
		return nil, ErrNoStore
	case e.indexKept:
	case e.index == nil:
		began := time.Now()
		e.index = open(e.store, func() bool { return e.opts.IndexTime > 0 && time.Since(began) > e.opts.IndexTime })
	default:
		e.index = e.index.Reopen()
	}
	e.indexKept = e.opts.KeepIndex
	return e.index, nil
}

func (e *Engine) warnOfSkipped(problems []*port.Problem) {
	for _, problem := range problems {
		e.Warn("%v; it is skipped and left untouched", problem)
	}
}

// Ongoing returns what is needed to find the port that the caller writes to: the active
// ports, the caller's own, and those that are named by id or prefix, with their heirs.
func (e *Engine) Ongoing(names ...string) (*timeline.History, error) {
	return e.ongoing(func(x *index.Index) []string { return e.namedPorts(x, names) })
}

// OngoingWith is Ongoing, with at least the header of each port that holds a conversation.
func (e *Engine) OngoingWith(sessionID string) (*timeline.History, error) {
	return e.ongoing(func(x *index.Index) []string {
		x.Pin(x.Where(func(h *index.Head) bool { return h.Holds(sessionID) })...)
		return e.namedPorts(x, nil)
	})
}

func (e *Engine) ongoing(others func(*index.Index) []string) (*timeline.History, error) {
	readFrom := func(x *index.Index, err error) (*timeline.History, error) {
		if err != nil {
			return nil, err
		}
		return x.Whole(x.WithHeirs(append(others(x), e.conversations.OngoingPorts(x)...)...)...)
	}
	history, err := readFrom(e.IndexToWrite())
	if _, damaged := errors.AsType[*port.Problem](err); damaged { // an old port, which a checked index passes over
		return readFrom(e.Index())
	}
	return history, err
}

// Recent is Ongoing, with the threads that may still be open, among which "latest" is chosen.
func (e *Engine) Recent(names ...string) (*timeline.History, error) {
	x, err := e.Index()
	if err != nil {
		return nil, err
	}
	return e.recentIn(x, names...)
}

func (e *Engine) recentIn(x *index.Index, names ...string) (*timeline.History, error) {
	ids := slices.Concat(e.namedPorts(x, names), e.conversations.OngoingPorts(x), e.conversations.RecentPorts(x))
	return x.Whole(append(x.WithHeirs(ids...), x.Threads(ids...)...)...)
}

// namedPorts returns the ports that those names and Options.Port stand for. It
// pins those that an ambiguous name may stand for, so that the error can list them.
func (e *Engine) namedPorts(x *index.Index, names []string) (ids []string) {
	for _, name := range append(slices.Clip(names), e.opts.Port) {
		if isLatest(name) {
			continue
		}
		name = strings.ToLower(name)
		matches := x.Where(func(h *index.Head) bool { return strings.HasPrefix(h.ID, name) })
		if matches == nil { // as in History.FindPort
			matches = x.Where(func(h *index.Head) bool { return strings.HasSuffix(h.ID, "-"+name) })
		}
		x.Pin(matches...)
		if len(matches) == 1 {
			name = matches[0]
		}
		ids = append(ids, name)
	}
	return ids
}

// Glimpse is the state at the caller's port, with only some of the marks and ended tasks.
type Glimpse struct {
	History *timeline.History
	State   *timeline.State
	Unread  index.Unread
	// Recent is what [Engine.Recent] returns.
	Recent *timeline.History
}

// Glance is Standing without reading the whole store. Of the scope it takes all but the port.
func (e *Engine) Glance(scope index.Scope) (Glimpse, error) {
	found, err := e.locate("", nil)
	if err != nil {
		return Glimpse{}, err
	}
	return found.fold(scope)
}

// located is a port that has been chosen among the recent ones, and not yet folded.
type located struct {
	engine *Engine
	index  *index.Index
	recent *timeline.History
	// extended holds, by id, the ports of recent that have more events than their files.
	extended map[string]*timeline.Port
	// portID is "" if there is no port, and own is as in [timeline.View].
	portID string
	own    bool
}

// locate finds the port with that name. extend, if set, first adds events that are yet to be recorded.
func (e *Engine) locate(name string, extend func(*timeline.History) *timeline.History) (*located, error) {
	x, err := e.Index()
	if err != nil {
		return nil, err
	}
	x.Anticipate()
	stored, err := e.recentIn(x, name)
	if err != nil {
		return nil, err
	}
	found := &located{engine: e, index: x, recent: stored, extended: map[string]*timeline.Port{}}
	if extend != nil {
		found.recent = extend(stored)
	}
	for _, p := range found.recent.Ports() {
		if p != stored.Port(p.ID) {
			found.extended[p.ID] = p
			x.Discard()
		}
	}
	p, own, err := e.port(found.recent, name)
	if errors.Is(err, ErrNoPort) {
		return found, nil
	} else if err != nil {
		return nil, err
	}
	found.portID, found.own = p.ID, own
	return found, nil
}

// fold reads what the scope asks for around the port.
func (l *located) fold(scope index.Scope) (Glimpse, error) {
	scope.Port, scope.Own, scope.Whole = l.portID, l.own, slices.Collect(maps.Keys(l.extended))
	history, unread, err := l.index.Around(scope)
	if err != nil {
		return Glimpse{}, err
	}
	if len(l.extended) > 0 {
		ports := slices.Clone(history.Ports())
		for i, p := range ports {
			if longer := l.extended[p.ID]; longer != nil {
				ports[i] = withEventsOf(p, longer)
			}
		}
		history = timeline.NewHistory(ports)
		l.index.Discard()
	}
	return Glimpse{History: history, State: history.Fold(l.engine.view(history.Port(l.portID), l.own)), Unread: unread, Recent: l.recent}, nil
}

// withEventsOf returns a copy of a port, with copies of the events that a longer version of it has at its end.
func withEventsOf(p, longer *timeline.Port) *timeline.Port {
	both := *p
	both.Events, both.Sessions = slices.Clip(p.Events), longer.Sessions
	for _, event := range longer.Events {
		if timeline.EventNumber(event.EventID) > timeline.EventNumber(p.Last().EventID) {
			both.Events = append(both.Events, new(*event))
		}
	}
	return &both
}
