//go:build browser

package browser

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// project is a git repository that Stateport records.
type project struct {
	t         testing.TB
	dir, home string
	env       []string
	// now is the clock of what is recorded through the engine.
	now time.Time
}

func newProject(t testing.TB) *project {
	t.Helper()
	home := t.TempDir()
	p := &project{t: t, home: home, dir: filepath.Join(t.TempDir(), "shop"), now: time.Now().UTC().Truncate(24 * time.Hour).Add(-14 * time.Hour)}
	p.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "USERPROFILE=" + home, "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1"}
	p.write("pay/retry.go", retry("newKey()", "delay"))
	p.run("git", "init", "-q", "-b", "main")
	p.run("git", "add", ".")
	p.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Begin")
	return p
}

func (p *project) run(name string, args ...string) string {
	p.t.Helper()
	cmd := exec.Command(name, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = p.dir, p.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("%s %q: %v\n%s", filepath.Base(name), args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// field runs Stateport, and returns one string from its JSON.
func (p *project) field(key string, args ...string) (value string) {
	p.t.Helper()
	var result map[string]json.RawMessage
	must(p.t, json.Unmarshal([]byte(p.run(program, append([]string{"--json"}, args...)...)), &result))
	must(p.t, json.Unmarshal(result[key], &value))
	return value
}

func (p *project) replayPage(portID string) string {
	return filepath.Join(p.field("room", "room", portID), "replay.html")
}

func (p *project) dashboardPage() string { return p.field("page", "dashboard") }

func (p *project) write(name, content string) {
	p.t.Helper()
	path := filepath.Join(p.dir, name)
	must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(p.t, os.WriteFile(path, []byte(content), 0o644))
}

// as returns an engine for an author, a few minutes later. The program has no way to be told the time.
func (p *project) as(author string) *engine.Engine {
	p.t.Helper()
	p.now = p.now.Add(time.Duration(2+p.now.Minute()%5) * time.Minute)
	e, err := engine.Open(engine.Options{Dir: p.dir, Author: author, Now: func() time.Time { return p.now }})
	must(p.t, err)
	return e
}

func (p *project) mark(author string, note engine.Note) *timeline.Event {
	p.t.Helper()
	event, err := p.as(author).Mark(p.t.Context(), note)
	must(p.t, err)
	return event
}

// check records a run as a hook would. One with output failed.
func (p *project) check(author, line, output string, files ...string) {
	p.t.Helper()
	command := timeline.Command{Line: line, Outcome: timeline.OutcomePassed, ExitCode: new(0), DurationMS: 1400, Output: output}
	if output != "" {
		command.Outcome, command.ExitCode = timeline.OutcomeFailed, new(1)
	}
	e := p.as(author)
	ctx := p.t.Context()
	to, err := e.NoteDestination(ctx)
	must(p.t, err)
	event := e.CheckEvent(ctx, engine.Check{Command: command, Files: files, Before: e.Snapshot(ctx, e.Code, files...)})
	must(p.t, e.RecordOrNote(ctx, to, event, func() error { return nil }))
}

func retry(key, pause string) string {
	return `package pay

// Charge tries again when the gateway times out.
func Charge(order Order) (err error) {
	for attempt := range maxAttempts {
		key := ` + key + `
		if err = gateway.Charge(key, order.Total); !timedOut(err) {
			return err
		}
		time.Sleep(` + pause + ` << attempt)
	}
	return err
}
`
}

// story records a fix that Claude Code begins and Codex finishes, and returns its port.
func story(t testing.TB) (p *project, portID string) {
	t.Helper()
	p = newProject(t)
	const twice = "--- FAIL: TestRetry (0.02s)\n    retry_test.go:41: charged 2 times, want 1"
	port, err := p.as("claude").Start(t.Context(), "Fix double charge on retry", "")
	must(t, err)
	p.check("claude", "go vet ./...", "")
	p.check("claude", "go test ./pay", twice)
	longer := p.mark("claude", engine.Note{Type: timeline.Decision, Text: "Raise the gateway timeout to 30 s"})
	p.mark("claude", engine.Note{Type: timeline.Failed, Text: "A longer timeout only hides the second charge"})
	p.mark("claude", engine.Note{Type: timeline.Next, Text: "Find out how the gateway tells two charges apart"})
	p.write("pay/retry.go", retry("order.IdempotencyKey()", "delay"))
	p.mark("codex", engine.Note{ // evt-0007
		Type: timeline.Decision, Text: "Reuse one idempotency key per order", Why: "the gateway de-duplicates on it",
		Files: []string{"pay/retry.go"}, Supersedes: longer.ID,
	})
	p.check("codex", "go test ./pay", "", "pay")
	p.check("codex", "go vet ./...", "")
	p.mark("", engine.Note{Type: timeline.Decision, Text: "Cap retries at 3"})
	p.write("docs/payments.md", "A charge is tried three times at most.\n")
	p.mark("codex", engine.Note{Type: timeline.Mark, Text: "Described the retry policy in the docs"}) // evt-0011
	_, err = p.as("codex").End(t.Context(), engine.Answers{Next: "Add jitter to the back-off"})
	must(t, err)
	return p, port.ID
}

// plan adds records, and a port that goes on from the story.
func (p *project) plan() {
	p.t.Helper()
	p.run(program, "continue", "--start")
	goal := p.field("id", "add", "goal", "Never charge a customer twice")
	task := func(text string, flags ...string) string {
		return p.field("id", append([]string{"add", "task", text, "--goal", goal}, flags...)...)
	}
	p.run(program, "set", task("Reuse the idempotency key", "--check", "go test ./pay"), "--status", "done")
	jitter := task("Add jitter to the back-off", "--status", "in_progress")
	task("Alert when a charge is retried", "--after", jitter, "--tag", "ops")
	task("Load-test the retry path")
	task("Refund the duplicate charges", "--status", "blocked", "--reason", "needs approval from finance")
	p.run(program, "add", "risk", "The gateway forgets a key after 24 hours", "--mitigation", "stop retrying after one hour")
	p.run(program, "add", "question", "Do refunds need idempotency keys too?")
	p.run(program, "add", "rule", "Amounts are integers, in cents")
	p.run(program, "add", "map", "flowchart LR\n  checkout -->|POST /pay| pay --> gateway\n  pay --> db[(orders)]")
}
