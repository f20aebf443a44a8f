package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/agent/heartbeat"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// docs/performance.md gives the command that runs these. Each line of their output is a row of its tables.

func BenchmarkSmallStore(b *testing.B) {
	w := newWorkspace(b)
	w.commitFiles(50)
	w.stateport("start", "small")
	w.measure(b, "mark", commandLine("mark a note"))
	w.measure(b, "mark-after-edit", (*workspace).markCommand)

	w = newWorkspace(b)
	w.commitFiles(50)
	w.fillAsHooks(1, 100)
	w.stateport("add", "rule", "Keep amounts in cents") // so that the code has a snapshot, as hooks leave it
	w.measure(b, "capsule", commandLine("capsule"))
	w.write("README.md", "An uncommitted edit, which makes the checks stale.\n")
	w.measure(b, "capsule-after-edit", commandLine("capsule"))
	c := w.chat("claude")
	c.open("Fix the double charge")
	w.measure(b, "idle-hook", c.idleHook)
	w.measure(b, "prompt-hook", c.promptHook)
}

// BenchmarkLargeStore has ports of 100 events, as hooks write them and as marks made by hand.
func BenchmarkLargeStore(b *testing.B) {
	for _, store := range []struct {
		shape string
		fill  func(w *workspace, ports, eventsEach int)
		ports int
	}{
		{"hooks", (*workspace).fillAsHooks, 1000},
		{"hooks", (*workspace).fillAsHooks, 5000},
		{"marks", (*workspace).fill, 1000},
	} {
		b.Run(fmt.Sprintf("%s/events=%d", store.shape, 100*store.ports), func(b *testing.B) {
			w := newWorkspace(b)
			store.fill(w, store.ports, 100)
			w.measureLargeStore(b)
		})
	}
}

func (w *workspace) measureLargeStore(b *testing.B) {
	w.write("README.md", "An uncommitted edit, which makes the checks stale.\n")
	startHook := func(*workspace) *exec.Cmd { return w.chat("claude").hookCommand("SessionStart", nil) }
	search := commandLine("search duplicate refund")
	w.measureOnce(b, "start-hook-without-cache", startHook)
	w.measureOnce(b, "search-without-cache", search)
	w.measure(b, "start-hook", startHook)
	w.measure(b, "capsule", commandLine("capsule"))
	w.measure(b, "status", commandLine("status"))
	w.measure(b, "search", search)
	task := w.add("task", "Cap the retries")
	w.measure(b, "set", func(w *workspace) *exec.Cmd { return w.command(program, "set", task, "--next", time.Now().String()) })
	w.measureOnce(b, "list-ports", commandLine("list ports"))
	c := w.chat("claude")
	c.open("Fix the double charge")
	w.measure(b, "idle-hook", c.idleHook)
	w.measure(b, "prompt-hook", c.promptHook)
	w.measure(b, "edit-hook", func(*workspace) *exec.Cmd {
		return c.hookCommand("PostToolUse", object{"tool_name": "Write", "tool_input": object{"file_path": "README.md"}})
	})
	w.measure(b, "mark-after-edit", (*workspace).markCommand)
	w.measureOnce(b, "end", commandLine("end --next on"))
	w.measureOnce(b, "doctor", commandLine("doctor"))
}

// BenchmarkHistory is on the transcripts in the folder STATEPORT_BENCH_TRANSCRIPTS, or else on made-up work.
func BenchmarkHistory(b *testing.B) {
	w := hookedWorkspace(b)
	if folder := os.Getenv("STATEPORT_BENCH_TRANSCRIPTS"); folder != "" {
		w.stateport("import", folder)
	} else {
		w.fillAsHooks(786, 50)
	}
	w.finish(symptom, "day.go", cause)
	for _, line := range []string{"capsule", "status", "search test", "list ports", "context README.md", "search --file README.md test", "timeline --dialogue"} {
		w.measure(b, line, commandLine(line))
	}
	w.measure(b, "start-hook", func(*workspace) *exec.Cmd { return w.chat("claude").hookCommand("SessionStart", nil) })
	var c *chat
	w.measure(b, "first-prompt", func(*workspace) *exec.Cmd {
		if c != nil {
			c.inShell().stateport("end", "--done")
		}
		c = w.chat("claude")
		c.start("startup")
		return c.hookCommand("UserPromptSubmit", object{"prompt": again})
	})
	w.measure(b, "later-prompt", c.promptHook)
}

// BenchmarkVersion1Store has 1,000 ports with 10 marks each, and one word in every mark.
func BenchmarkVersion1Store(b *testing.B) {
	w := newWorkspace(b)
	git := object{"git_root": w.dir, "branch": "main", "head": strings.TrimSpace(w.git("rev-parse", "HEAD"))}
	at := time.Now().UTC().AddDate(0, -1, 0)
	for n := range 1000 {
		id, title := fmt.Sprintf("%s-work-%d", at.Format(time.DateOnly), n), fmt.Sprint("Work ", n)
		var events []object
		for i, kind := range strings.Fields("intent mark decision mark failed mark decision mark verified mark next") {
			at = at.Add(time.Minute)
			events = append(events, object{
				"event_id": timeline.EventID(i + 1), "type": kind, "text": fmt.Sprintf("The refund of order %d, step %d", n, i),
				"claim": "user-authored", "created_at": at, "cwd": w.dir, "git": git,
			})
		}
		w.write(".stateport/ports/"+id+".json", string(marshal(object{
			"schema_version": 1, "port_id": id, "title": title, "status": "paused", "created_at": events[0]["created_at"], "git_root": w.dir, "git": git, "timeline": events,
		})))
	}
	w.measure(b, "capsule-before-any-write", commandLine("capsule"))
	w.stateport("add", "rule", "Keep amounts in cents")
	w.measure(b, "capsule", commandLine("capsule"))
	w.measure(b, "search", commandLine("search refund"))
}

func BenchmarkMark(b *testing.B) {
	b.Run("files=20000", func(b *testing.B) {
		w := newWorkspace(b)
		w.commitFiles(20_000)
		w.stateport("start", "large")
		w.measure(b, "mark-after-edit", (*workspace).markCommand)
	})
	b.Run("events=9900", func(b *testing.B) {
		w := newWorkspace(b)
		w.fill(1, 9_900)
		w.measure(b, "mark-after-edit", (*workspace).markCommand)
	})
}

func commandLine(line string) func(*workspace) *exec.Cmd {
	return func(w *workspace) *exec.Cmd { return w.command(program, strings.Fields(line)...) }
}

func (w *workspace) markCommand() *exec.Cmd {
	w.write("README.md", time.Now().String()) // so that every snapshot has something new to store
	return w.command(program, "mark", "a note of ordinary length about the retry loop")
}

// commitFiles commits that many small files, a hundred to a folder.
func (w *workspace) commitFiles(count int) {
	for n := range count {
		w.write(fmt.Sprintf("src/%d/%d/file%d.go", n/2000, n/100, n), fmt.Sprintln("package p //", n))
	}
	time.Sleep(time.Second) // git reads a file again and again if it is as new as the index
	w.git("add", ".")
	w.git("-c", "gc.auto=0", "commit", "-qm", "Add files")
}

// cost is what one process took, with those that it waited for.
type cost struct{ wall, processor time.Duration }

func wallTime(c cost) time.Duration      { return c.wall }
func processorTime(c cost) time.Duration { return c.processor }

func run(b *testing.B, cmd *exec.Cmd) cost {
	var stderr strings.Builder
	cmd.Stdout, cmd.Stderr = io.Discard, &stderr
	started := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return cost{wall: time.Since(started), processor: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

func median(costs []cost, of func(cost) time.Duration) float64 {
	sorted := slices.SortedFunc(slices.Values(costs), func(a, b cost) int { return int(of(a) - of(b)) })
	return of(sorted[len(sorted)/2]).Seconds() * 1000
}

// measure runs whole processes in turn with the yardstick, and reports medians.
// Preparing the command is not timed.
func (w *workspace) measure(b *testing.B, name string, prepare func(*workspace) *exec.Cmd) {
	b.Run(name, func(b *testing.B) {
		for range 2 { // to warm the caches
			run(b, prepare(w))
			time.Sleep(50 * time.Millisecond)
		}
		began := time.Now()
		var own, yardstick []cost
		for b.Loop() {
			yardstick = append(yardstick, run(b, w.command("git", "rev-parse", "HEAD")))
			own = append(own, run(b, prepare(w)))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(own, wallTime), "ms")
		b.ReportMetric(median(own, wallTime)/median(yardstick, wallTime), "G")
		b.ReportMetric(median(own, processorTime)/median(yardstick, processorTime), "G-of-CPU")
		_, megabytes := runUnderTime(b, prepare(w))
		b.ReportMetric(megabytes, "MB")
		w.wantNoHookErrors(b, began)
	})
}

// measureOnce is for what takes seconds, or is done only the first time. A hook may run out of time for the cache.
func (w *workspace) measureOnce(b *testing.B, name string, prepare func(*workspace) *exec.Cmd, inputMegabytes ...float64) {
	b.Run(name, func(b *testing.B) {
		took, megabytes := runUnderTime(b, prepare(w))
		for b.Loop() { // so that the one run is not repeated
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(took.wall.Seconds()*1000, "ms")
		b.ReportMetric(took.processor.Seconds()*1000, "ms-of-CPU")
		b.ReportMetric(megabytes, "MB")
		for _, input := range inputMegabytes {
			b.ReportMetric(input/took.wall.Seconds(), "MB/s")
		}
	})
}

// wantNoHookErrors keeps a hook that gave up from passing for a quick one.
func (w *workspace) wantNoHookErrors(b *testing.B, since time.Time) {
	store, err := port.Find(w.dir)
	must(b, err)
	if _, beat := heartbeat.Last(store, "claude"); beat.Error != "" && beat.At.After(since) {
		b.Fatal("the hook failed: ", beat.Error)
	}
}

// runUnderTime also gives the peak memory, from GNU time. The kernel's own
// figure for a child of this process would include this process.
func runUnderTime(b *testing.B, cmd *exec.Cmd) (took cost, megabytes float64) {
	const gnuTime = "/usr/bin/time"
	report := filepath.Join(b.TempDir(), "peak")
	if exec.Command(gnuTime, "--version").Run() != nil {
		b.Log("memory is not measured without GNU time")
		return run(b, cmd), 0
	}
	cmd.Path, cmd.Args = gnuTime, append([]string{"time", "-o", report, "-f", "%M"}, cmd.Args...)
	took = run(b, cmd)
	peak, err := os.ReadFile(report)
	must(b, err)
	var kilobytes float64
	_, err = fmt.Sscan(string(peak), &kilobytes)
	must(b, err)
	return took, kilobytes / 1024
}
