package cli

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/relay"
	"github.com/stateport/stateport/internal/sys/process"
	"github.com/stateport/stateport/port"
)

// launcher starts an agent.
type launcher struct {
	host    agent.Host
	args    func(agent.Launch) []string
	program string
}

// findLauncher is called before anything is written, so that a missing agent costs nothing.
func findLauncher(name string) (*launcher, error) {
	host, _ := hosts.Named(name)
	launchable, ok := host.(agent.Launcher)
	if !ok {
		return nil, usagef("--launch needs an agent to start; add --for with one of %s", strings.Join(hosts.Names[agent.Launcher](), ", "))
	}
	program, err := exec.LookPath(host.Name())
	if err != nil {
		return nil, fmt.Errorf("%s is not on PATH; install it, or paste the output of: stateport capsule --for %s", host.Name(), host.Name())
	}
	return &launcher{host, launchable.LaunchArgs, program}, nil
}

// run gives the terminal to the agent, in the worktree's root, and ends as it does.
func (l *launcher) run(s *session, store *port.Store, next *engine.Continuation) error {
	prompt, done, err := relay.LaunchPrompt(store, next)
	if err != nil {
		return err
	}
	defer done()
	args := l.args(agent.Launch{Prompt: prompt})
	if sandboxed, ok := l.host.(agent.Sandboxed); ok && !strings.HasPrefix(store.Dir(), next.Dir+string(filepath.Separator)) {
		args = append(sandboxed.WritableArgs(store.Dir()), args...)
	}
	cmd := exec.Command(l.program, args...)
	cmd.Dir = next.Dir
	cmd.Env = append(cmd.Environ(), agent.LaunchedEnv+"=1")
	return s.exitAs(process.Attach(cmd, process.Streams{In: s.Stdin, Out: s.Stdout, Err: s.Stderr}))
}
