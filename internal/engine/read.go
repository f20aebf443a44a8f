package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// ErrNoPort is the cause of a failure to find the latest port in a store that has none.
var ErrNoPort error = fault.New(fault.NoPort, "there is no port yet")

// History reads every port, and warns of each that it has to pass over. Its cost
// grows with the store, so a hook asks the questions in narrow.go instead.
func (e *Engine) History() (*timeline.History, error) {
	if !e.store.Exists() {
		return nil, ErrNoStore
	}
	e.index, e.indexKept = nil, false // so that a large port is not in memory twice
	history, problems := e.store.Read()
	e.warnOfSkipped(problems)
	return history, nil
}

// Port returns the port with that id or prefix. No name means Options.Port, and
// failing that "latest".
func (e *Engine) Port(history *timeline.History, name string) (*timeline.Port, error) {
	p, _, err := e.port(history, name)
	return p, err
}

// port also reports whether the port is the caller's own thread.
func (e *Engine) port(history *timeline.History, name string) (p *timeline.Port, own bool, err error) {
	if name = cmp.Or(name, e.opts.Port); !isLatest(name) {
		p, err = history.FindPort(name)
	} else if p, own = e.conversations.Current(history); p == nil {
		err = ErrNoPort
	}
	return p, own, err
}

func isLatest(name string) bool { return name == "" || strings.EqualFold(name, "latest") }

// ActivePort returns the active port that the caller writes to, or nil.
func (e *Engine) ActivePort(history *timeline.History) *timeline.Port {
	return e.conversations.Active(history)
}

// Event returns the event with that short id, or with that event id in the current port.
func (e *Engine) Event(history *timeline.History, name string) (*timeline.Event, error) {
	p, err := e.Port(history, "")
	if err != nil && !errors.Is(err, ErrNoPort) {
		return nil, err
	}
	return history.FindEvent(name, p)
}

// Place names a view as a user does. Every part may be empty.
type Place struct {
	Port, From, Since string
	KeepFailures      bool
}

// State folds the history at a place. In a store that holds records and no port,
// the state has no port.
func (e *Engine) State(history *timeline.History, at Place) (*timeline.State, error) {
	p, own, err := e.port(history, at.Port)
	if errors.Is(err, ErrNoPort) && len(history.Ports()) > 0 {
		err = nil
	}
	if err != nil {
		return nil, err
	}
	view := e.view(p, own)
	view.KeepFailures = at.KeepFailures
	if at.Since != "" {
		if view.Since, err = history.FindEvent(at.Since, p); err != nil {
			return nil, err
		}
	}
	if at.From != "" {
		if view.From, err = history.FindEvent(at.From, p); err != nil {
			return nil, err
		}
		view.Port = portAt(history, view.From, p)
	}
	return history.Fold(view), nil
}

// view returns the view from a port, which may be nil. own says that it is the caller's own thread.
func (e *Engine) view(p *timeline.Port, own bool) timeline.View {
	branches := e.branches()
	view := timeline.View{Port: p, Apart: branches.NotMergedHere, Own: own}
	if !own { // a conversation keeps its own words, even about work that is merged
		view.Merged = branches.Merged
	}
	return view
}

// Standing reads the store and folds it at a place. A store with nothing in it has an empty state.
func (e *Engine) Standing(at Place) (*timeline.History, *timeline.State, error) {
	history, err := e.History()
	if err != nil {
		return nil, nil, err
	}
	state, err := e.State(history, at)
	if errors.Is(err, ErrNoPort) {
		return history, history.Fold(timeline.View{}), nil
	}
	return history, state, err
}

// StandingWithProblems is Standing at the caller's port, but returns the ports
// that it had to pass over instead of warning of them.
func (e *Engine) StandingWithProblems() (*timeline.History, *timeline.State, []*port.Problem, error) {
	history, problems := e.store.Read()
	state, err := e.State(history, Place{})
	if errors.Is(err, ErrNoPort) {
		state, err = history.Fold(timeline.View{}), nil
	}
	return history, state, problems, err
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

// Paths turns paths as the user gives them into paths from the project's root.
func (e *Engine) Paths(paths []string) ([]string, error) {
	if len(paths) > MaxFiles {
		return nil, fmt.Errorf("%d paths are over the limit of %d; name their folder", len(paths), MaxFiles)
	}
	var relative []string
	for _, given := range paths {
		path := given
		if !filepath.IsAbs(path) {
			path = filepath.Join(e.opts.Dir, path)
		} else if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		path, err := filepath.Rel(e.store.Root(), path)
		if given == "" || err != nil || !filepath.IsLocal(path) {
			return nil, fmt.Errorf("%q is not a path inside the project %s", given, e.store.Root())
		}
		if !utf8.ValidString(path) {
			return nil, fmt.Errorf("the name %q is not UTF-8, which a port cannot hold; name its folder", given)
		}
		if path = filepath.ToSlash(path); !slices.Contains(relative, path) {
			relative = append(relative, path)
		}
	}
	return relative, nil
}

// WarnOfMissing catches a mistyped path. It is no error, since a task may be about a file that it will make.
func (e *Engine) WarnOfMissing(paths []string) {
	missing := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Lstat(filepath.Join(e.store.Root(), path))
		return err == nil
	})
	if len(missing) > 0 {
		e.Warn("there is no such file yet: %s", prose.List(missing, 5))
	}
}
