// Package engine is the lifecycle of a port, and the one way in for every write.
// The command line, the hooks and the MCP server all call it.
//
// [Open] an Engine for each request, and read with [Engine.Read] or [Engine.Fold]. Every write does its slow work first, then
// passes through [Engine.Write], which redacts it and holds the store's lock.
package engine

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/cache"
	"github.com/stateport/stateport/internal/config"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/redact"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Options say where a request comes from and who makes it.
type Options struct {
	// Dir is the folder it is made in; relative paths start there.
	Dir string
	// Project, if set, is a folder of the project that is meant, where that is not the one around Dir.
	Project string
	// Store and Port, if set, replace the project's store and the caller's port.
	Store, Port string
	// Author names the agent that makes it; empty is the user.
	Author string
	// Conversation is the id that the agent's host has for the conversation, if it is known.
	Conversation string
	Now          func() time.Time
	// Warn is told, once each, of what goes wrong without failing the request.
	Warn func(message string)
	// Notify, if set, is told in place of Warn that the store was brought back, which is no fault.
	Notify func(message string)
	// Wording is how warnings and answers tell the user what to do.
	Wording fault.Wording
	// LockWait is how long a write waits for the lock; zero is ten seconds.
	LockWait time.Duration
	// Cache says when the cache is used.
	Cache cache.Mode
	// KeepReading reuses what was read of the store and of git until the next write. It suits a request that is over in a moment.
	KeepReading bool
	// Conversations, if set, connects the engine to the agents' conversations.
	Conversations func(*Engine) Conversations
}

// Engine serves one request in one worktree. [Open] sets its exported fields, and nothing changes them.
type Engine struct {
	// Store is for reading, and for its areas. Ports are written only through the Engine.
	Store *port.Store
	// Repo is nil without git. Worktree is git's name for a linked one, and "" for the main one.
	Repo     *git.Repo
	Worktree string
	Code     *evidence.Code
	// Claim is the level of trust of an event that the caller records on purpose.
	Claim timeline.Claim
	// Conversations is what Options.Conversations made.
	Conversations Conversations
	// These are as in Options.
	Author, Conversation string
	Now                  func() time.Time
	Cache                cache.Mode
	Wording              fault.Wording

	opts  Options
	ports *cache.Ports
	// These are what Options.KeepReading keeps.
	kept         *timeline.History
	problems     []*port.Problem
	statuses     map[string]worktreeStatus
	keptBranches *evidence.Branches
	keptBranch   func() string
	// recovered says that this request brought the store back, and has said so.
	recovered bool

	settings func() (settings, error)
	warned   sync.Map
}

type settings struct {
	config.Config
	// redactor is nil if there are no patterns of the user's own, and then applies the built-in rules.
	redactor *redact.Redactor
}

// ErrNoStore is the cause of a failure to read or add to a project that has no store.
var ErrNoStore error = fault.New(fault.NoStore, "nothing has been recorded here yet")

// Open finds the store, and brings it back from its second copy if it has been deleted.
// Otherwise it starts no process, reads no port and creates nothing.
func Open(opts Options) (*Engine, error) {
	var err error
	if opts.Dir, err = filepath.Abs(opts.Dir); err == nil {
		opts.Dir, err = filepath.EvalSymlinks(opts.Dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot work in that folder: %w", err)
	}
	project := cmp.Or(opts.Project, opts.Dir)
	e := &Engine{
		opts: opts, Repo: git.Discover(project), Claim: timeline.UserAuthored,
		Author: opts.Author, Conversation: opts.Conversation, Now: opts.Now, Cache: opts.Cache, Wording: opts.Wording,
	}
	if e.Repo != nil {
		e.Worktree = e.Repo.Worktree()
	}
	if e.Author != "" {
		e.Claim = timeline.AgentAuthored
	}
	if opts.Store != "" {
		e.Store, err = port.At(opts.Store, opts.Dir)
	} else {
		e.Store, err = port.Find(project)
	}
	if err != nil {
		return nil, err
	}
	e.Store.Now = opts.Now
	e.recoverStore()
	e.ports, e.Code = cache.NewPorts(e.Store, opts.Cache), evidence.New(e.Repo, e.Store)
	e.keptBranch = sync.OnceValue(e.Repo.Branch)
	e.settings, e.Conversations = sync.OnceValues(e.loadSettings), noConversations{e}
	if opts.Conversations != nil {
		e.Conversations = opts.Conversations(e)
	}
	return e, nil
}

// In returns an engine like this one, for the same store, in another worktree.
func (e *Engine) In(dir string) (*Engine, error) {
	opts := e.opts
	opts.Dir, opts.Project, opts.Port = dir, "", ""
	if opts.Store != "" {
		opts.Store = e.Store.Dir()
	}
	return Open(opts)
}

func (e *Engine) loadSettings() (settings, error) {
	s := settings{Config: config.Default()}
	path, content, err := e.Store.Config()
	if err == nil && content != nil {
		var unknown []string
		if s.Config, unknown, err = config.Parse(content); unknown != nil {
			e.Warn("%s: there is no setting named %s", path, strings.Join(unknown, " or "))
		}
	}
	if err == nil && s.Redact != nil {
		s.redactor, err = redact.New(s.Redact)
	}
	if err != nil {
		return s, fmt.Errorf("cannot use %s: %w; mend or remove it", path, err)
	}
	return s, nil
}

// Config returns the project's settings, or with a warning the defaults. A write
// fails instead, since it could not know what to redact.
func (e *Engine) Config() config.Config {
	s, err := e.settings()
	if err != nil {
		e.Warn("%v", err)
	}
	return s.Config
}

// Redact removes secrets from a text, the user's own patterns included.
func (e *Engine) Redact(text string) string {
	s, _ := e.settings() // a write reports the error; until then the common formats apply
	return s.redactor.Text(text)
}

// Branch returns the branch that is checked out, and "" on a detached HEAD or without git.
func (e *Engine) Branch() string {
	switch {
	case e.Repo == nil:
		return ""
	case e.opts.KeepReading:
		return e.keptBranch()
	}
	return e.Repo.Branch()
}

// Warn tells the caller, once, of a problem that does not fail the request. An error among the arguments gets its hint.
func (e *Engine) Warn(format string, args ...any) {
	args = slices.Clone(args)
	for i, arg := range args {
		if err, ok := arg.(error); ok {
			args[i] = e.Wording.Explain(err)
		}
	}
	message := fmt.Sprintf(format, args...)
	if _, said := e.warned.LoadOrStore(message, true); !said && e.opts.Warn != nil {
		e.opts.Warn(message)
	}
}
