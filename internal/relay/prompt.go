package relay

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/port"
)

// maxPromptArgument keeps a prompt, once escaped, under Linux's 128 KiB for one argument.
const maxPromptArgument = 60 << 10

// LaunchPrompt returns the first prompt for an agent that goes on with some work: a line that
// names the port, and the capsule. A capsule that does not fit in an argument waits in a file until done is called.
func LaunchPrompt(store *port.Store, next *engine.Continuation) (prompt string, done func(), err error) {
	lead := agent.LaunchPrompt(cmp.Or(next.Port, next.State.Port).ID)
	// On Windows an agent is a batch file, whose arguments cannot hold a line break.
	if prompt = lead + "\n\n" + next.Text; len(prompt) <= maxPromptArgument && runtime.GOOS != "windows" {
		return prompt, func() {}, nil
	}
	folder, err := store.Folder(port.Cache, "launch")
	file := filepath.Join(folder, fmt.Sprintf("capsule-%d.md", os.Getpid()))
	if err == nil {
		err = atomicfile.Write(file, 0o600, []byte(next.Text))
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot save the capsule: %w", err)
	}
	return lead + " First read all of " + file, func() { _ = os.Remove(file) }, nil // what is left in the cache does no harm
}
