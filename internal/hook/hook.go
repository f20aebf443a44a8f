// Package hook is the front end that an agent's client calls. It never gets in
// the agent's way: it has no way to fail, and prints nothing but text for the model and a line for the person.
//
// Most calls have nothing to record. They start no process and read no port,
// only the conversation's [memory].
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/heartbeat"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/cache"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/relay"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
)

const (
	maxPayload = 64 << 20
	// maxAnswer is below the size at which any host cuts what a hook adds.
	maxAnswer = 8900
	maxLine   = 240
	lockWait  = 700 * time.Millisecond
	// deadline is short of the timeout that setup gives the hosts.
	deadline = 25 * time.Second
)

// throughPlugin is a heartbeat's Through for the hooks of a plugin package.
const throughPlugin = "its plugin"

// System is what a hook is given by its surroundings.
type System struct {
	Stdin  io.Reader
	Stdout io.Writer
	Getenv func(string) string
	Now    func() time.Time
}

// call is one run of the hook.
type call struct {
	System
	host         agent.Host
	event        agent.Event
	e            *engine.Engine
	conversation *capture.Conversation
	memory       memory
	// previous is when the conversation was last heard of.
	previous time.Time
	// through is as in a heartbeat.Beat.
	through string
	// answer is what the model will be told, a paragraph each.
	answer []string
	// shown is what the person will be shown.
	shown string

	mu       sync.Mutex
	problems []error
}

// Main handles one call, whose arguments follow the word "hook".
func Main(ctx context.Context, args []string, system System) {
	defer func() { _ = recover() }() // a panic exits 2, which hosts take for an order to block the agent
	run(ctx, args, system)
}

// run is Main, but lets a panic through.
func run(ctx context.Context, args []string, system System) {
	if len(args) == 0 || system.Getenv("STATEPORT_OFF") == "1" {
		return
	}
	host, known := hosts.Named(args[0])
	if !known {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()

	c := &call{System: system, host: host}
	unreadable := c.read()
	if slices.Contains(args, agent.PluginFlag) {
		c.through = throughPlugin
	} else if c.host != host {
		c.through = "the hooks of " + host.Name()
	}
	if errors.Is(unreadable, agent.ErrOtherClient) || !c.open() {
		return
	}
	if !c.hasOwnStore(ctx) {
		c.explainSilence()
		c.reply()
		return
	}
	defer c.report()
	c.fail(unreadable)
	if unreadable == nil {
		c.fail(c.handle(ctx))
		c.fail(relay.Report(ctx, c.e.Store, c.host, c.event, c.Getenv))
		c.reply()
	}
}

func (c *call) reply() {
	message := agent.Message{Text: prose.Clip(strings.Join(c.answer, "\n\n"), maxAnswer), Line: c.shown}
	_, err := c.Stdout.Write(agent.Answer(c.host, c.event, message))
	c.fail(err)
}

// read decodes the payload, for the host that sent it.
func (c *call) read() error {
	payload, err := io.ReadAll(io.LimitReader(c.Stdin, maxPayload+1))
	if len(payload) > maxPayload {
		return fmt.Errorf("its payload is over the limit of %d MiB", maxPayload>>20)
	} else if err != nil {
		return err
	}
	c.host = hosts.Sender(c.host, payload)
	c.event, err = agent.Decode(c.host, payload)
	if locator, ok := c.host.(agent.Locator); ok && c.event.Transcript == "" {
		home, _ := os.UserHomeDir() // without one, only a variable can name the host's folder
		c.event.Transcript = locator.Locate(agent.User{Home: home, Getenv: c.Getenv}, c.event.Session)
	}
	return err
}

// open reports whether the project could be opened. One that is left out cannot.
func (c *call) open() bool {
	var err error
	c.e, err = capture.Open(engine.Options{
		Dir: cmp.Or(c.event.Dir, "."), Author: c.host.Name(), Conversation: c.event.Session,
		Now: c.Now, Cache: cache.Mode(c.Getenv("STATEPORT_CACHE")), LockWait: lockWait, KeepReading: true,
		Warn:   func(message string) { c.fail(errors.New(message)) },
		Notify: c.tell, Wording: wording(),
	})
	return err == nil
}

// hasOwnStore reports whether there is a store of the user's own. Asking git would double
// the cost of an idle call, so a memory of the conversation stands for an earlier yes.
func (c *call) hasOwnStore(ctx context.Context) bool {
	if c.beginStore(ctx); !c.e.Store.Exists() {
		return false
	}
	c.e.Code.ReadOnce()
	c.conversation = capture.NewConversation(c.e, c.host, c.event, c.Getenv)
	return c.loadMemory() || c.e.Store.Trusts(port.Cache)
}

func (c *call) handle(ctx context.Context) error {
	if c.memory.Since.IsZero() {
		c.remember(ctx, func(*memory) {}) // a first memory, which spares the next call from asking git
		projects.Of(c.Getenv).Note(c.e.Store)
	}
	switch moment := c.event.Moment; {
	case moment == agent.BeforeCommand:
		return c.beforeCommand(ctx)
	case moment == agent.AfterCommand, moment == agent.AfterRead, moment == agent.AfterEdit:
		c.noteAllowance(ctx)
		return c.afterTool(ctx)
	case moment == agent.Other, c.event.Subagent, c.isEcho(ctx):
		return nil
	case moment == agent.Prompted:
		return c.prompt(ctx)
	case moment == agent.TurnEnded:
		return c.endTurn(ctx)
	}
	return c.start(ctx)
}

// tell adds a line about Stateport itself to the answer, unless it is there.
func (c *call) tell(line string) {
	if line = "Stateport: " + line; !slices.Contains(c.answer, line) {
		c.answer = append(c.answer, line)
	}
}

// show sets the one line that the person sees, which the model does not. The first that is set stands.
func (c *call) show(format string, args ...any) {
	if c.shown == "" && !c.event.Subagent {
		c.shown = "Stateport: " + layout.Clip(fmt.Sprintf(format, args...), maxLine)
	}
}

// fail notes what went wrong, if anything did.
func (c *call) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.problems = append(c.problems, err)
}

// report leaves word of the run for doctor. It must be deferred, and passes a panic on.
func (c *call) report() {
	if cause := recover(); cause != nil {
		c.fail(fmt.Errorf("a fault in Stateport: %v", cause))
		defer panic(cause)
	}
	beat := heartbeat.Beat{At: c.Now(), Event: prose.Clip(c.event.Name, 100), Through: c.through}
	if err := errors.Join(c.problems...); err != nil {
		beat.Error = prose.Clip(c.e.Redact(wording().Explain(err)), 1000)
	}
	_ = heartbeat.Record(c.e.Store, c.host.Name(), beat) // there is nowhere else to say so
}
