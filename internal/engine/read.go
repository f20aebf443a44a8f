package engine

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// There are two ways to read a store: Read gives its events, and Fold what they
// come to at one place. Two readings may have different Histories, so compare their ports and events by id.

// ErrNoPort is the cause of a failure to find the latest port in a store that has none.
var ErrNoPort error = fault.New(fault.NoPort, "there is no port yet")

// Scope says what a reading must hold. Any reading has every port with its head
// (see [timeline.Parts]), and the active ports whole. It may have more than was
// asked for, as it does when the cache is not used, so an answer must not depend on that.
type Scope struct {
	// Parts are read of every port.
	Parts timeline.Parts
	// Each, if set, names more parts of some ports.
	Each func(*timeline.Port) timeline.Parts
	// Ports are read whole, with their ancestors. They are named as a user does, so "" is the caller's.
	Ports []string
	// Events are ids, sources or the texts of prompts. The ports that hold them are read whole.
	Events []string
	// Unrecorded adds what the transcripts have gained since they were last read. Those events are not to be revised.
	Unrecorded bool

	// A fold has that many of the newest decisions and failures of other threads, and
	// those on any of the Files. Without the part Checks it has only recent checks.
	Marks int
	Files func(*timeline.State) []string

	// Skipped, if set, is given the ports that cannot be read, in place of a warning for each.
	Skipped func([]*port.Problem)
}

// Everything costs time and memory in step with the size of the store.
var Everything = Scope{Parts: timeline.Whole}

// Read returns the store's ports, and warns of each that it has to pass over.
func (e *Engine) Read(scope Scope) (*timeline.History, error) {
	r, err := e.begin(scope)
	if err != nil {
		return nil, err
	}
	return r.history, nil
}

// Place names a view as a user does. Every part may be empty.
type Place struct {
	Port, From, Since string
	KeepFailures      bool
}

// Fold returns how things stand at a place. In a store without any port of work, the state has no port.
func (e *Engine) Fold(at Place, scope Scope) (*timeline.State, error) {
	if at.From != "" || at.Since != "" {
		scope.Ports, scope.Events = append(slices.Clip(scope.Ports), at.Port), append(slices.Clip(scope.Events), at.From, at.Since)
	}
	r, err := e.begin(scope)
	if err != nil {
		return nil, err
	}
	p, own, err := e.findPort(r.history, at.Port)
	if err != nil && !errors.Is(err, ErrNoPort) {
		return nil, err
	}
	return r.fold(p, own, at)
}

// reading is a History that grows until it has all that is wanted.
type reading struct {
	engine  *Engine
	scope   Scope
	history *timeline.History
}

func (e *Engine) begin(scope Scope) (*reading, error) {
	if !e.Store.Exists() {
		return nil, ErrNoStore
	}
	r := &reading{engine: e, scope: scope}
	var problems []*port.Problem
	if scope.Parts == timeline.Whole {
		r.history, problems = e.Store.Read()
	} else {
		r.history, problems = e.heads()
	}
	if scope.Skipped != nil {
		scope.Skipped(problems)
	} else {
		WarnOfSkipped(e, problems)
	}
	if scope.Unrecorded {
		r.addUnrecorded(e.Conversations.Unrecorded(r.history))
	}
	r.add(r.inScope())
	return r, nil
}

// heads returns the least that any reading holds.
func (e *Engine) heads() (*timeline.History, []*port.Problem) {
	if e.kept == nil || !e.opts.KeepReading {
		e.kept = nil // so that a long port that has changed is not in memory twice
		e.kept, e.problems = e.ports.Read()
	}
	return e.kept, e.problems
}

// inScope returns the parts that the scope asks for, by port id. A name that finds nothing is left for the caller to report.
func (r *reading) inScope() map[string]timeline.Parts {
	parts := map[string]timeline.Parts{}
	for _, p := range r.history.Ports() {
		if more := r.scope.Parts; r.scope.Each != nil {
			parts[p.ID] = more | r.scope.Each(p)
		} else if more != 0 {
			parts[p.ID] = more
		}
	}
	for _, name := range r.scope.Ports {
		if p, _, err := r.engine.findPort(r.history, name); err == nil {
			for _, link := range r.history.Lineage(p) {
				parts[link.ID] = timeline.Whole
			}
		}
	}
	var keys []string
	for _, name := range r.scope.Events {
		if name != "" && timeline.EventNumber(name) == 0 && r.history.Event(name) == nil {
			keys = append(keys, name, timeline.ShortID(name))
		}
	}
	if r.scope.Parts != timeline.Whole {
		for _, id := range r.engine.ports.Holding(keys) {
			parts[id] = timeline.Whole
		}
	}
	return parts
}

// add reads those parts, by port id, and reports whether the History lacked any.
func (r *reading) add(parts map[string]timeline.Parts) (lacked bool) {
	lacked, problems := r.engine.ports.Add(r.history, parts)
	WarnOfSkipped(r.engine, problems)
	return lacked
}

// addUnrecorded goes on with a copy of the History, so that no other reading gets those additions.
func (r *reading) addUnrecorded(additions map[string]port.Addition) {
	if len(additions) == 0 {
		return
	}
	whole := map[string]timeline.Parts{}
	for id := range additions {
		whole[id] = timeline.Whole
	}
	r.add(whole)
	var ports []*timeline.Port
	for _, p := range r.history.Ports() {
		p = p.Clone()
		if more, has := additions[p.ID]; has {
			p.Sessions, p.Events = more.Sessions, append(p.Events, more.Events...)
		}
		ports = append(ports, p)
	}
	r.history = timeline.NewHistory(ports)
}

// WarnOfSkipped tells the caller of ports that cannot be read.
func WarnOfSkipped(e *Engine, problems []*port.Problem) {
	for _, problem := range problems {
		e.Warn("%v; it is skipped and left untouched", problem)
	}
}

// fold reads on until the fold at a port, which may be nil, lacks nothing. own says that it is the caller's own thread.
func (r *reading) fold(p *timeline.Port, own bool, at Place) (*timeline.State, error) {
	for {
		view, err := r.view(p, at)
		if err != nil {
			return nil, err
		}
		branches := r.engine.branches()
		view.Apart = branches.NotMergedHere
		if !own { // a conversation keeps its own words, even about work that is merged
			view.Merged = branches.Merged
		}
		state := r.history.Fold(view)
		if !r.add(state.Missing(r.scope.Marks, r.scope.Files)) {
			return state, nil
		}
	}
}

func (r *reading) view(p *timeline.Port, at Place) (view timeline.View, err error) {
	if p != nil {
		view.Port = r.history.Port(p.ID)
	}
	view.KeepFailures, view.AllChecks = at.KeepFailures, r.scope.Parts&timeline.Checks != 0
	if at.Since != "" {
		if view.Since, err = r.history.FindEvent(at.Since, view.Port); err != nil {
			return view, err
		}
	}
	if at.From != "" {
		if view.From, err = r.history.FindEvent(at.From, view.Port); err != nil {
			return view, err
		}
		view.Port = portAt(r.history, view.From, view.Port)
	}
	return view, nil
}

// portAt returns the port to rewind: the event's own, unless the event is a
// record made between ports, when it is the work that had begun by then.
func portAt(history *timeline.History, event *timeline.Event, asked *timeline.Port) *timeline.Port {
	own := history.Port(event.PortID)
	if !own.Notes {
		return own
	}
	for _, p := range slices.Concat([]*timeline.Port{asked}, history.Ports()) {
		if p != nil && !p.Notes && event.After(p.Events[0]) {
			return p
		}
	}
	return own
}

// Port returns the port with that id or prefix. No name means Options.Port, and failing that "latest".
func (e *Engine) Port(history *timeline.History, name string) (*timeline.Port, error) {
	p, _, err := e.findPort(history, name)
	return p, err
}

// findPort also reports whether the port is the caller's own thread.
func (e *Engine) findPort(history *timeline.History, name string) (p *timeline.Port, own bool, err error) {
	if name = cmp.Or(name, e.opts.Port); !isLatest(name) {
		p, err = history.FindPort(name)
	} else if p, own = e.Conversations.Current(history); p == nil {
		err = ErrNoPort
	}
	return p, own, err
}

func isLatest(name string) bool { return name == "" || strings.EqualFold(name, "latest") }

// Event returns the event with that short id, or with that event id in the current port.
func (e *Engine) Event(history *timeline.History, name string) (*timeline.Event, error) {
	p, err := e.Port(history, "")
	if err != nil && !errors.Is(err, ErrNoPort) {
		return nil, err
	}
	return history.FindEvent(name, p)
}
