package process

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/stateport/stateport/internal/text/term"
)

// Attach runs cmd with the streams as its own, so that it can take over the
// terminal, and returns its exit code. The error is for one that could not start.
func Attach(cmd *exec.Cmd, streams Streams) (int, error) {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.In, streams.Out, streams.Err
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return cannotRun, err
	}
	go forward(signals, cmd.Process, term.IsTerminal(streams.In))

	_ = cmd.Wait() // the status says all there is to say
	return shellStatus(cmd.ProcessState.Sys().(syscall.WaitStatus)), nil
}
