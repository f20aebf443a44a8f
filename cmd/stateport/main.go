// Stateport records work done with coding agents, and hands the next agent a
// capsule to continue from. Run it with --help for its commands.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/stateport/stateport/internal/cli"
	"github.com/stateport/stateport/internal/hook"
	"github.com/stateport/stateport/internal/mcp"
)

func main() {
	// Most runs are over before the heap reaches 40 MB, and collect no garbage. One that gets there must be sparing from then on.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(1000)
		runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, 30)
	}
	ctx, args := context.Background(), os.Args[1:]
	now, err := clock(os.Getenv("STATEPORT_NOW"))
	// A hook runs inside every turn of an agent, so it does not pay for the grammar, and it never fails.
	if len(args) > 0 && args[0] == "hook" {
		hook.Main(ctx, args[1:], hook.System{Stdin: os.Stdin, Stdout: os.Stdout, Getenv: os.Getenv, Now: now})
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "stateport:", err)
		os.Exit(2)
	}
	os.Exit(cli.Main(ctx, args, cli.System{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Getenv: os.Getenv, Now: now, ServeMCP: mcp.Serve,
	}))
}

// clock returns a clock that starts at the given time and runs on from there.
// With no time, or together with an error, it returns the system's clock.
func clock(start string) (func() time.Time, error) {
	if start == "" {
		return time.Now, nil
	}
	at, err := time.Parse(time.RFC3339, start)
	if err != nil {
		return time.Now, fmt.Errorf("STATEPORT_NOW is %q, which is not a time such as 2026-05-04T09:30:00Z", start)
	}
	began := time.Now()
	return func() time.Time { return at.Local().Add(time.Since(began)) }, nil
}
