package capture

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/client"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// callerWroteWithin is how lately an agent that calls Stateport must have written
// to a transcript for that to be taken for its own, when nothing better says so.
const callerWroteWithin = 2 * time.Minute

// InShell returns the options with the author and the conversation that an
// environment shows, if it is that of an agent's shell tool.
func InShell(opts engine.Options, getenv func(string) string) engine.Options {
	shells := slices.DeleteFunc(hosts.All(), func(host agent.Host) bool { return !host.RunsShell(getenv) })
	if len(shells) == 0 {
		return opts
	}
	host := shells[0]
	if len(shells) > 1 {
		host = innermost(opts, shells, getenv)
	}
	opts.Author, opts.Conversation = host.Name(), host.ConversationID(getenv)
	return opts
}

// innermost chooses among hosts that have all left their variables in the
// environment, as when one agent was started from another's shell.
func innermost(opts engine.Options, shells []agent.Host, getenv func(string) string) agent.Host {
	for _, ancestor := range client.Ancestors() {
		if i := slices.IndexFunc(shells, func(host agent.Host) bool { return ancestor.Is(host.Name()) }); i >= 0 {
			return shells[i]
		}
	}
	// A sandbox hides the processes. The inner conversation has no hooks, or began later.
	slices.Reverse(shells)
	e, err := engine.Open(opts)
	if err != nil {
		return shells[0]
	}
	var inner agent.Host
	var latest time.Time
	for _, host := range shells {
		seen, known := (&recorder{Engine: e}).presence(host.Name(), host.ConversationID(getenv))
		if !known {
			return host
		}
		if !seen.Since.Before(latest) {
			inner, latest = host, seen.Since
		}
	}
	return inner
}

// OpenInServer is [Open] for a server that the author's client started. A server
// keeps the folder and the environment that it began with, while the client may
// clear its conversation or move into a worktree. The engine follows it there.
func OpenInServer(opts engine.Options, getenv func(string) string) (*engine.Engine, error) {
	host, known := hosts.Named(opts.Author)
	e, err := Open(opts)
	if err != nil || !known || !e.Store.Exists() {
		return e, err
	}
	r := &recorder{Engine: e}
	history, err := r.history()
	if err == nil && opts.Conversation == "" {
		opts.Conversation = cmp.Or(r.ofCallingClient(history), host.ConversationID(getenv))
	}
	if err != nil {
		return nil, err
	}
	if p := holderOf(history, opts.Author, opts.Conversation).port; p != nil && p.Worktree != r.Worktree {
		opts.Dir = cmp.Or(r.Code.WorktreeDir(p), opts.Dir)
	}
	return Open(opts)
}

// enclosing returns the engine of a project around this one that knows the
// request's conversation, or nil. An agent may enter a nested repository.
func enclosing(e *engine.Engine, opts engine.Options) *engine.Engine {
	for root := e.Store.Root(); root != filepath.Dir(root); root = e.Store.Root() {
		var err error
		opts.Project = filepath.Dir(root)
		if e, err = engine.Open(opts); err != nil || e.Repo == nil && !e.Store.Exists() {
			return nil
		}
		if _, known := (&recorder{Engine: e}).presence(opts.Author, opts.Conversation); known {
			return e
		}
	}
	return nil
}

// caller returns the id of the conversation that makes the request, or "". The
// id that its host gives comes before any guess.
func (r *recorder) caller(history *timeline.History) string {
	if r.Conversation != "" || r.Author == "" {
		return r.Conversation
	}
	if id := r.ofCallingClient(history); id != "" {
		return id
	}
	return r.lastWritten(history, func(session timeline.Session) bool {
		return r.Now().Sub(written(session)) < callerWroteWithin
	})
}

// ofCallingClient returns the latest conversation of a client that this process descends from, or "".
func (r *recorder) ofCallingClient(history *timeline.History) string {
	ancestors := client.Ancestors()
	return r.lastWritten(history, func(session timeline.Session) bool {
		seen, _ := r.presence(session.Host, session.ID)
		return slices.Contains(ancestors, seen.Client)
	})
}

// lastWritten returns the id of the author's conversation that last wrote to its transcript, of those that are wanted.
func (r *recorder) lastWritten(history *timeline.History, wanted func(timeline.Session) bool) (id string) {
	var latest time.Time
	for _, held := range r.followed(history) {
		if session := held.session; session.Host == r.Author && wanted(session) && !written(session).Before(latest) {
			id, latest = session.ID, written(session)
		}
	}
	return id
}

// startedBy returns the conversation whose agent started this one's client in the middle of a turn, if one did.
func (c *Conversation) startedBy(history *timeline.History) holder {
	own, ancestors := client.Calling(c.host.Name()), client.Ancestors()
	for _, held := range c.followed(history) {
		session := held.session
		host, known := hosts.Named(session.Host)
		if !known || held.port.Status != timeline.Active {
			continue
		}
		outer, _ := c.presence(session.Host, session.ID)
		if host.ConversationID(c.getenv) != session.ID && (outer.Client == own || !slices.Contains(ancestors, outer.Client)) {
			continue
		}
		if a := held.port.Activity; a.InTurn || a.Stopped != nil && a.Stopped.Text == timeline.StoppedMidTurn {
			return held
		}
	}
	return holder{}
}
