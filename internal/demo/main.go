// Demo shows a hand-off and a recall with nothing to set up. In a temporary repository
// it plays three short conversations to Stateport's hook as Claude Code would, and prints
// what the next agent is told. The agent's words are scripted. Its edits and tests, and
// all that Stateport does, are real.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/stateport/stateport/internal/cli"
	"github.com/stateport/stateport/port"
)

const retryTest = `package pay

import "testing"

func TestRetry(t *testing.T) {
	if Key(7, 1) != Key(7, 2) {
		t.Error("charged twice")
	}
}
`

func retry(key string) string {
	return "package pay\n\nfunc Key(order, attempt int) int { return " + key + " }\n"
}

func main() {
	if err := demo(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo(ctx context.Context, out io.Writer) (err error) {
	scratch, err := os.MkdirTemp("", "stateport-demo")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	a := &agent{ctx: ctx, scratch: scratch, dir: filepath.Join(scratch, "shop")}
	if err := a.makeProject(); err != nil {
		return err
	}

	a.open()
	a.hear("Why do webhooks fail with invalid_signature in staging?")
	a.reply("The staging proxy re-encodes the JSON body, so invalid_signature goes away only if the raw bytes are verified before parsing.")

	a.open()
	const request = "The new refund webhook is rejected with invalid_signature in staging"
	recalled := a.hear(request)
	a.reply("It verifies the parsed body, as the others did.")

	a.open()
	a.hear("Customers are charged twice when a payment is retried. Fix it, then add a back-off.")
	a.run("go test ./pay 2>&1 | tail -20", "go", "test", "./pay")
	a.reply("Each attempt gets a new idempotency key. I could drop the attempt parameter from Key.")
	a.hear("No, don't change the signature of Key. Other services call it.")
	a.edit("pay/retry.go", retry("order"))
	a.run("go test ./pay 2>&1 | tail -20", "go", "test", "./pay")
	a.reply("Fixed, with the signature as it was. Which back-off do you want?\n1. A fixed delay\n2. Exponential, with jitter")
	a.hear("2")
	a.edit("pay/backoff.go", "package pay\n\nfunc delay(attempt int) int { return 1 << attempt }\n")
	a.say("The delay now doubles. Jitter is still missing, and nothing calls it yet.")
	a.hitLimit()
	if a.err != nil {
		return a.err
	}

	fmt.Fprint(out, "A usage limit has cut off a conversation. The next agent is told:\n\n")
	system := cli.System{Stdout: out, Stderr: os.Stderr, Getenv: noEnvironment, Now: time.Now}
	if cli.Main(ctx, []string{"-C", a.dir, "capsule"}, system) != 0 {
		return errors.New("there is no capsule")
	}
	fmt.Fprintf(out, "\nA user asks, %q. From an earlier conversation, the agent is told:\n\n%s\n", request, recalled)
	return nil
}

// makeProject commits a package with a failing test, and makes the store that setup would.
func (a *agent) makeProject() error {
	a.write("go.mod", "module shop\n\ngo 1.22\n")
	a.write("pay/retry_test.go", retryTest)
	a.write("pay/retry.go", retry("order + attempt"))
	for _, args := range [][]string{
		{"init", "-q"}, {"add", "."},
		{"-c", "user.name=demo", "-c", "user.email=demo@example.com", "commit", "-qm", "Retry failed charges"},
	} {
		if output, err := a.command("git", args...).CombinedOutput(); err != nil {
			return errors.Join(a.err, fmt.Errorf("git: %w: %s", err, output))
		}
	}
	store, err := port.Find(a.dir)
	if err != nil {
		return err
	}
	return store.Claim()
}

// noEnvironment keeps the demo the same when it is run from an agent's shell.
func noEnvironment(string) string { return "" }
