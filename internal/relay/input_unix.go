//go:build unix

package relay

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// hasInput waits for a terminal to have something to read. A read that was left waiting would take the next agent's keys.
func hasInput(terminal *os.File, within time.Duration) bool {
	var readable unix.FdSet
	readable.Set(int(terminal.Fd()))
	timeout := unix.NsecToTimeval(within.Nanoseconds())
	n, err := unix.Select(int(terminal.Fd())+1, &readable, nil, nil, &timeout)
	return err == nil && n > 0
}
