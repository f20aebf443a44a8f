package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/internal/sys/process"
	"github.com/stateport/stateport/port"
)

// maxPromptArgument keeps a prompt, once escaped, under Linux's 128 KiB for one argument.
const maxPromptArgument = 60 << 10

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
	program, err := exec.LookPath(host.Program())
	if err != nil {
		return nil, fmt.Errorf("%s is not on PATH; install it, or paste the output of: stateport capsule --for %s", host.Program(), host.Name())
	}
	return &launcher{host, launchable.LaunchArgs, program}, nil
}

// run gives the terminal to the agent, in the worktree's root, and ends as it does.
func (l *launcher) run(s *session, store *port.Store, next *engine.Continuation) error {
	lead := agent.LaunchPrompt(cmp.Or(next.Port, next.State.Port).ID)
	prompt := lead + "\n\n" + next.Text
	// On Windows an agent is a batch file, whose arguments cannot hold a line break.
	if len(prompt) > maxPromptArgument || runtime.GOOS == "windows" {
		file, err := saveCapsule(store, next.Text)
		if err != nil {
			return fmt.Errorf("cannot save the capsule for %s: %w", l.host.Name(), err)
		}
		defer func() { _ = os.Remove(file) }() // what is left in the cache does no harm
		prompt = lead + " First read all of " + file
	}
	args := l.args(agent.Launch{Prompt: prompt})
	if sandboxed, ok := l.host.(agent.Sandboxed); ok && !strings.HasPrefix(store.Dir(), next.Dir+string(filepath.Separator)) {
		args = append(sandboxed.WritableArgs(store.Dir()), args...)
	}
	cmd := exec.Command(l.program, args...)
	cmd.Dir = next.Dir
	cmd.Env = append(cmd.Environ(), agent.LaunchedEnv+"=1")
	return s.exitAs(process.Attach(cmd, process.Streams{In: s.Stdin, Out: s.Stdout, Err: s.Stderr}))
}

func saveCapsule(store *port.Store, text string) (path string, err error) {
	folder, err := store.Folder(port.Cache, "launch")
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, fmt.Sprintf("capsule-%d.md", os.Getpid()))
	return path, atomicfile.Write(path, 0o600, []byte(text))
}
