// Stateport records work done with coding agents, and hands the next agent a
// capsule to continue from. Run it with --help for its commands.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/stateport/stateport/internal/cli"
	"github.com/stateport/stateport/internal/hook"
	"github.com/stateport/stateport/internal/mcp"
)

func main() {
	paceCollections()
	ctx, args := context.Background(), os.Args[1:]
	// A hook runs inside every turn of an agent, so it does not pay for the grammar.
	if len(args) > 0 && args[0] == "hook" {
		hook.Main(ctx, args[1:], hook.System{Stdin: os.Stdin, Stdout: os.Stdout, Getenv: os.Getenv, Now: time.Now})
		return
	}
	os.Exit(cli.Main(ctx, args, cli.System{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Getenv: os.Getenv, Now: time.Now, ServeMCP: mcp.Serve,
	}))
}

// paceCollections lets the heap reach about 40 MB, as few commands do, before garbage is first collected.
// From then on it may grow by 24 MB or by two fifths, whichever is more, so that a long port still fits in memory.
func paceCollections() {
	const atFirst, least, room = 1000, 40, 24 << 20
	var afterCollection func(struct{})
	awaitCollection := func() { runtime.AddCleanup(new([32]byte), afterCollection, struct{}{}) }
	afterCollection = func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(max(least, int(100*room/max(live[0].Value.Uint64(), 4<<20))))
		awaitCollection()
	}
	debug.SetGCPercent(atFirst)
	awaitCollection()
}
