// Package relay runs one agent at a time, and starts the next when a plan's limit stops it.
//
// Start with [Relay.Run]. The running agent's hooks [Report] which conversation it is in, a
// watch reads that conversation's transcript for a limit, and the team says whose turn is next.
// The relay keeps nothing of its own: the hooks record the work, as they do without it.
package relay

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/sys/process"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

const (
	// maxStarts bounds how often one relay starts an agent, and longestWait how long it waits for one.
	maxStarts   = 20
	longestWait = 24 * time.Hour
	// waitMargin is waited beyond a reset, for the difference between the vendor's clock and this one.
	waitMargin = 2 * time.Second
)

// Agent is a client that a relay can start.
type Agent struct {
	// Host is also an agent.Launcher.
	Host agent.Host
	// Program is its path, and Flags are what the user gave it.
	Program string
	Flags   []string
}

// Relay is one run over some agents, in the order given.
type Relay struct {
	Agents []Agent
	// Prompt, if set, is the request, and the agents then run headless.
	Prompt string
	// Wait says to wait for the first agent that is back, once all are spent.
	Wait bool
	// Options open the project, as the user.
	Options engine.Options
	// Streams go to the agents. What the relay has to say goes to Streams.Err.
	Streams process.Streams
	Getenv  func(string) string
	// OnDeath is the command that calls [Abandon] with one more word, for a relay that is killed.
	OnDeath []string

	team team
	// portID is where the work stands, once an agent has done any, and dir the worktree that it is in.
	portID, dir string
}

// Outcome is what came of a relay.
type Outcome struct {
	Turns []Turn `json:"turns"`
	// PortID is where the work stands, and empty if none was recorded.
	PortID string          `json:"port_id,omitempty"`
	Checks []capsule.Check `json:"checks"`
}

// Turn is one start of an agent.
type Turn struct {
	Agent   string    `json:"agent"`
	Started time.Time `json:"started_at"`
	Ended   time.Time `json:"ended_at"`
	// Edited lists files from the project's root.
	Edited   []string `json:"edited,omitempty"`
	Commands int      `json:"commands"`
	// Limited says that its limit stopped it. Otherwise it ended with Status.
	Limited  bool      `json:"limited,omitempty"`
	ResetsAt time.Time `json:"resets_at,omitzero"`
	Status   int       `json:"status"`
}

// Run returns once an agent has ended for another reason than its limit, or with an
// error if none can carry on. Either way the outcome holds the turns that were taken.
func (r *Relay) Run(ctx context.Context) (outcome Outcome, err error) {
	e, err := capture.Open(r.Options)
	if err != nil {
		return outcome, err
	}
	unlock, err := lockWorktree(e)
	if err != nil {
		return outcome, err
	}
	defer unlock()
	r.dir = r.Options.Dir
	for _, a := range r.Agents {
		r.team = append(r.team, newMember(ctx, a))
	}
	outcome.Turns, err = r.takeTurns(ctx)
	if r.portID != "" && r.Prompt != "" {
		err = errors.Join(err, r.sumUp(ctx, &outcome))
	}
	return outcome, err
}

// lockWorktree keeps a second relay out. The lock ends with the process that holds it.
func lockWorktree(e *engine.Engine) (unlock func(), err error) {
	var folder string
	if e.Repo != nil {
		folder = e.Repo.GitDir // where `git clean -x` cannot delete it
	} else if folder, err = e.Store.Folder(port.Cache, "relay-locks"); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, "stateport-relay.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another relay is running in this worktree")
	}
	return func() { _ = lock.Unlock() }, nil
}

// readHistory learns what has happened outside the relay: which agents have met a limit, and whether another has carried the work on.
func (r *Relay) readHistory(ctx context.Context) error {
	e, err := r.open(nil)
	if err != nil {
		return err
	}
	e.Conversations.CatchUp(ctx)
	history, err := e.Read(engine.Scope{})
	if err != nil {
		return err
	}
	for _, m := range r.team {
		if back := history.BackAt(m.Host.Name()); back != nil && back.After(r.now()) && m.isFree(r.now()) {
			m.back = *back
			r.sayf("%s is spent, and %s.", m.Host.Title(), r.backAt(m.back))
		}
	}
	left := history.Port(r.portID)
	if left == nil || len(history.Children(left)) == 0 {
		return nil
	}
	for _, t := range e.Threads(history) {
		if t.Aside || t.Port == left || t.Port.Worktree != left.Worktree || !slices.Contains(history.Lineage(t.Port), left) {
			continue
		}
		// A turn that is under way seems cut off if its client cannot be seen.
		if r.portID = t.Port.ID; t.State == timeline.Running || t.State == timeline.CutOff && (t.ClientRuns || t.MayRun) {
			return errors.New("an agent outside the relay is at this work now, so no other is started")
		}
		break
	}
	return nil
}

func (r *Relay) takeTurns(ctx context.Context) (turns []Turn, err error) {
	var last *member
	for range maxStarts {
		if last, err = r.awaitNext(ctx, last); err != nil {
			return turns, err
		}
		turn, err := r.takeTurn(ctx, last)
		if turn != nil {
			turns = append(turns, *turn)
		}
		if err != nil || !turn.Limited {
			return turns, err
		}
	}
	return turns, fmt.Errorf("agents were started %d times, which is the most for one relay", maxStarts)
}

// awaitNext returns the member whose turn comes after another's, which is nil at first.
func (r *Relay) awaitNext(ctx context.Context, last *member) (*member, error) {
	if err := r.readHistory(ctx); err != nil {
		return nil, err
	}
	if next := r.team.freeAfter(last, r.now()); next != nil {
		return next, nil
	}
	next := r.team.firstBack()
	if next == nil {
		return nil, errors.New("every agent is spent, and none is known to be back")
	}
	spent := fmt.Sprintf("every agent is spent; %s is %s", next.Host.Title(), r.backAt(next.back))
	switch {
	case next.back.Sub(r.now()) > longestWait:
		return nil, fmt.Errorf("%s, and a relay waits for %.0f hours at most", spent, longestWait.Hours())
	case !r.Wait:
		return nil, fault.New(fault.Plain, "%s, and %s waits for it", spent, fault.Arg("wait"))
	}
	r.sayf("Waiting for %s, which is %s.", next.Host.Title(), r.backAt(next.back))
	r.countDown(next.back.Add(waitMargin))
	return r.awaitNext(ctx, last) // hours may have passed
}

// countDown looks at the wall clock each second, since a timer stands still while a laptop sleeps.
func (r *Relay) countDown(until time.Time) {
	show := func(string) {}
	if term.IsTerminal(r.Streams.Err) {
		show = func(line string) { fmt.Fprint(r.Streams.Err, "\r\x1b[K", line) }
	}
	defer show("")
	for left := until.Sub(r.now()); left > 0; left = until.Sub(r.now()) {
		show(fmt.Sprintf("%s to go. Ctrl-C gives up.", left.Round(time.Second)))
		time.Sleep(min(left, time.Second))
	}
}

func (r *Relay) sumUp(ctx context.Context, outcome *Outcome) error {
	e, err := r.open(nil)
	if err != nil {
		return err
	}
	briefing, err := e.Capsule(ctx, engine.Request{Place: engine.Place{Port: r.portID}})
	if err == nil {
		outcome.PortID, outcome.Checks = r.portID, briefing.Present.Checks
	}
	return err
}

// open opens the project where the work is, for a member's conversation or else for the user.
func (r *Relay) open(as *member) (*engine.Engine, error) {
	opts := r.Options
	opts.Dir, opts.Author, opts.Conversation = r.dir, "", ""
	if as != nil {
		opts.Author, opts.Conversation = as.Host.Name(), as.conversation
	}
	return capture.Open(opts)
}

// now has no monotonic reading, so that differences follow the wall clock.
func (r *Relay) now() time.Time { return r.Options.Now().Round(0) }

func (r *Relay) backAt(back time.Time) string {
	layout, now := "15:04", r.now()
	if back = back.Local(); back.Format(time.DateOnly) != now.Format(time.DateOnly) {
		layout = "15:04 on Mon 2 Jan"
	}
	return fmt.Sprintf("back at %s (in %s)", back.Format(layout), prose.Span(max(back.Sub(now), 0)))
}

func (r *Relay) sayf(format string, args ...any) {
	fmt.Fprintln(r.Streams.Err, "stateport:", term.Line(fmt.Sprintf(format, args...)))
}
