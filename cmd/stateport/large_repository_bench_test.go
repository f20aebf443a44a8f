package main

import (
	"fmt"
	"os/exec"
	"testing"
	"time"
)

// BenchmarkHooksInAHugeRepository gives the time of each hook that reads the working copy,
// as a multiple of git status, in a repository of 200,000 files. Run it with -benchtime 5x.
func BenchmarkHooksInAHugeRepository(b *testing.B) {
	w := hookedWorkspace(b)
	for i := range 200_000 {
		w.write(fmt.Sprintf("src/part%d/unit%d/file%d.go", i/2000, i/25%80, i%25), fmt.Sprintln("package p //", i%100))
	}
	w.git("add", ".")
	w.git("-c", "gc.auto=0", "commit", "-qm", "Fill")
	c := w.chat("claude")
	c.open("Speed up the report")
	_ = w.command(program, "doctor", "--fix").Run() // it packs the first snapshot's trees, whatever else it finds
	check := object{"tool_name": "Bash", "tool_input": object{"command": "go test ./..."}, "tool_response": object{"stdout": ""}}
	steps := []struct {
		name    string
		command func() *exec.Cmd
	}{
		{"status", func() *exec.Cmd { return w.command("git", "status") }},
		{"prompt", func() *exec.Cmd { return c.promptHook(w) }},
		{"before-check", func() *exec.Cmd { return c.hookCommand("PreToolUse", check) }},
		{"after-check", func() *exec.Cmd { return c.hookCommand("PostToolUse", check) }},
		{"compaction", func() *exec.Cmd { return c.hookCommand("SessionStart", object{"source": "compact"}) }},
		{"turn-end", func() *exec.Cmd { return c.turnEndHook(w) }},
	}
	wall, processor := make([]time.Duration, len(steps)), make([]time.Duration, len(steps))
	for round := 0; b.Loop(); round++ {
		w.write("src/part0/unit0/file0.go", fmt.Sprintln("package p // round", round))
		for i, step := range steps {
			command, began := step.command(), time.Now()
			must(b, command.Run())
			wall[i] += time.Since(began)
			processor[i] += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		}
	}
	b.ReportMetric(wall[0].Seconds()*1000/float64(b.N), "status-ms")
	for i := 1; i < len(steps); i++ {
		b.ReportMetric(float64(wall[i])/float64(wall[0]), steps[i].name+"/status")
		b.ReportMetric(float64(processor[i])/float64(processor[0]), steps[i].name+"-cpu/status")
	}
	w.wantNoHookErrors(b, time.Time{})
}
