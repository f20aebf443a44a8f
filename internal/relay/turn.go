package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/sys/process"
	"github.com/stateport/stateport/timeline"
)

// watchEvery is how often a running agent's transcript is looked at.
const watchEvery = 250 * time.Millisecond

// Abandon ends the agent of a relay that has died, with all that it started.
func Abandon(key string) error { return process.EndMarked(agent.RelayEnv + "=" + key) }

// takeTurn runs a member until it ends or meets its limit. The turn is nil if it could not be started.
func (r *Relay) takeTurn(ctx context.Context, m *member) (*Turn, error) {
	e, err := r.open(nil)
	if err != nil {
		return nil, err
	}
	cmd, done, err := r.command(ctx, e, m)
	if err != nil {
		return nil, err
	}
	defer done()
	printer, prints := m.Host.(agent.LimitPrinter)
	var printed process.Tail
	if prints = prints && r.Prompt != ""; prints {
		cmd.Stderr = io.MultiWriter(cmd.Stderr, &printed)
	}
	w := &watch{
		host: m.Host, reports: reports(e.Store), key: m.Host.Name() + "-" + rand.Text(),
		since: time.Now().Truncate(time.Millisecond), edited: map[string]bool{},
	}
	defer w.reports.Remove(w.key)
	w.reports.Expire(w.since.AddDate(0, -1, 0)) // those of relays that were killed

	turn := &Turn{Agent: m.Host.Name(), Started: r.now()}
	tree, err := r.start(cmd, w.key)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", m.Host.Title(), err)
	}
	limit, status, err := r.supervise(tree, w, m)
	if err != nil {
		return nil, fmt.Errorf("%s may still be at work, so no other agent is started: %w", m.Host.Title(), err)
	}
	var unrecorded *agent.Limit
	if prints && limit == nil && status != 0 && !process.Interrupted(status) {
		unrecorded = printer.PrintedLimit(printed.String(), time.Now())
		if limit = unrecorded; limit != nil {
			err = tree.End()
		}
	}
	w.update(true)
	turn.Ended, turn.Status, turn.Commands = r.now(), status, w.commands
	if limit != nil {
		turn.Limited, turn.ResetsAt = true, limit.Resets
		m.noteLimit(limit, w.worked)
		r.announceLimit(m)
	}
	return turn, cmp.Or(err, r.findWork(ctx, m, w, turn, unrecorded))
}

// command starts the first agent as the user would have. A later one is launched on the work,
// and one that has had a turn resumes its conversation. Call done once it has ended.
func (r *Relay) command(ctx context.Context, e *engine.Engine, m *member) (cmd *exec.Cmd, done func(), err error) {
	launch := agent.Launch{Prompt: r.Prompt, Headless: r.Prompt != "", Flags: m.Flags}
	if host, ok := m.Host.(agent.Forgetful); ok && host.Forgets(launch) {
		m.conversation, m.home, m.lastSeen = "", "", ""
	}
	launch.Conversation = m.conversation
	done = func() {}
	if r.portID != "" {
		next, err := e.Continue(ctx, engine.Request{
			Place: engine.Place{Port: r.portID, Since: m.lastSeen}, Options: capsule.Options{Target: m.Host.Name()},
		}, engine.Way{Launch: true})
		if err != nil {
			return nil, nil, err
		}
		if m.conversation == "" && !strings.Contains(next.Text, strings.TrimSpace(r.Prompt)) {
			next.Text += "\nThe user's request, in full:\n\n" + r.Prompt + "\n"
		}
		if launch.Prompt, done, err = LaunchPrompt(e.Store, next); err != nil {
			return nil, nil, err
		}
		r.portID, r.dir = cmp.Or(next.Port, next.State.Port).ID, next.Dir
		r.sayf("%s carries on.", m.Host.Title())
	}
	m.home = cmp.Or(m.home, r.dir)
	cmd = exec.Command(m.Program, m.Host.(agent.Launcher).LaunchArgs(launch)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = m.home, r.Streams.Out, r.Streams.Err
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool { return variable == agent.LaunchedEnv+"=1" })
	if r.portID != "" {
		cmd.Env = append(cmd.Env, agent.LaunchedEnv+"=1")
	}
	if !launch.Headless {
		cmd.Stdin = r.Streams.In
	}
	return cmd, done, nil
}

// running is a started agent. terminal is nil unless it has the user's.
type running struct {
	*process.Tree
	terminal *terminal
	signals  chan os.Signal
}

func (r *Relay) start(cmd *exec.Cmd, key string) (_ *running, err error) {
	run := &running{terminal: saveTerminal(cmd.Stdin, cmd.Stderr), signals: make(chan os.Signal, 8)}
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(run.signals, s)
		}
	}
	if run.Tree, err = process.StartTree(cmd, agent.RelayEnv+"="+key, append(slices.Clip(r.OnDeath), key)); err != nil {
		signal.Stop(run.signals)
		return nil, err
	}
	debug.FreeOSMemory() // reading the store took far more than watching does
	return run, nil
}

// supervise returns when the agent has ended by itself, or has been ended at its limit or by a signal to the relay.
func (r *Relay) supervise(run *running, w *watch, m *member) (limit *agent.Limit, status int, err error) {
	defer signal.Stop(run.signals)
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	for exited := false; !exited; {
		select {
		case s := <-run.signals:
			if run.terminal == nil || s != syscall.SIGINT && s != syscall.SIGQUIT { // a key is the agent's to act on
				return nil, process.StatusOf(s.(syscall.Signal)), run.end()
			}
		case <-run.Exited():
			exited = true
		case <-tick.C:
		}
		if limit = w.limit(exited && !process.Signalled(run.Status())); limit == nil {
			continue
		}
		if run.terminal != nil {
			run.Pause()
			if run.terminal.declines(m.Host.Title()+" met its limit.", r.whatFollows(m)) {
				w.declined = limit.At
				run.Resume()
				continue
			}
		}
		return limit, 0, run.end()
	}
	run.Release()
	return nil, run.Status(), nil
}

func (run *running) end() error {
	defer run.terminal.restore()
	return run.End()
}

func (r *Relay) whatFollows(m *member) string {
	switch next := r.team.freeAfter(m, r.now()); {
	case next != nil && next != m:
		return next.Host.Title() + " carries on"
	case r.Wait:
		return "Closing it to wait"
	}
	return "No other is free. Closing it"
}

func (r *Relay) announceLimit(m *member) {
	switch title := m.Host.Title(); {
	case m.idleTurns >= maxIdleTurns:
		r.sayf("%s met its limit again without doing anything, and gets no other turn.", title)
	case m.out:
		r.sayf("%s met its limit, and did not say when it is back.", title)
	default:
		r.sayf("%s met its limit, and is %s.", title, r.backAt(m.back))
	}
}

// findWork finds where a turn has left the work. It first records a limit that no hook or transcript tells of, if there is one.
func (r *Relay) findWork(ctx context.Context, m *member, w *watch, turn *Turn, unrecorded *agent.Limit) error {
	if w.report.Conversation == "" {
		if r.Prompt != "" || r.portID != "" { // or else it may never have been asked anything
			r.sayf("warning: %s ran no hook of Stateport's, so its work was not recorded. Start it once by itself, and let it trust the hooks.", m.Host.Title())
		}
		return nil
	}
	m.conversation = w.report.Conversation
	e, err := r.open(m)
	if err != nil {
		return err
	}
	event := agent.Event{Moment: agent.TurnEnded, Session: m.conversation, Transcript: w.report.Transcript, Dir: m.home, Ending: agent.UsageLimit, Limit: unrecorded}
	conversation := capture.NewConversation(e, m.Host, event, r.Getenv)
	if unrecorded != nil {
		if err := conversation.EndTurn(ctx); err != nil {
			return err
		}
	}
	for file := range w.edited {
		if path, inside := conversation.Path(file); inside {
			turn.Edited = append(turn.Edited, path)
		}
	}
	if !turn.Limited && r.Prompt == "" {
		return nil
	}
	return r.findPort(ctx, e, m, turn)
}

// findPort catches up on the member's conversation, and notes its port and the
// files that its commands changed. own is an engine for that conversation.
func (r *Relay) findPort(ctx context.Context, own *engine.Engine, m *member, turn *Turn) error {
	e, err := r.open(nil)
	if err != nil {
		return err
	}
	e.Conversations.CatchUp(ctx) // as the user: a conversation's own engine would leave its last turn open
	history, err := own.Read(engine.Scope{Ports: []string{""}})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(history.Ports(), func(p *timeline.Port) bool {
		return p.Events[0].Conversation == m.conversation || slices.ContainsFunc(p.Sessions, func(s timeline.Session) bool { return s.ID == m.conversation })
	}) {
		return nil // it recorded nothing, and the latest port may be other work
	}
	p, err := own.Port(history, "")
	if err != nil {
		return err
	}
	r.portID, m.lastSeen = p.ID, p.Last().ID
	for _, event := range p.Events {
		if event.Type == timeline.Edit && event.Author == turn.Agent && !event.CreatedAt.Before(turn.Started) {
			turn.Edited = append(turn.Edited, event.Files...)
		}
	}
	turn.Edited = slices.Compact(slices.Sorted(slices.Values(turn.Edited)))
	if p.Worktree != own.Worktree { // the agent has moved
		r.dir = cmp.Or(own.Code.WorktreeDir(p), r.dir)
	}
	return nil
}
