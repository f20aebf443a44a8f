package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func (c *chat) hookCommand(event string, fields object) *exec.Cmd {
	cmd := c.command(program, "hook", c.host)
	cmd.Stdin = bytes.NewReader(c.payload(event, fields))
	return cmd
}

func (c *chat) idleHook(*workspace) *exec.Cmd {
	return c.hookCommand("PostToolUse", object{"tool_name": "Bash", "tool_input": object{"command": "cat README.md"}})
}

// promptHook begins a turn, after one that has ended.
func (c *chat) promptHook(*workspace) *exec.Cmd {
	const prompt = "Now cap the retries at three"
	c.reply("The key is now made once for each order.")
	c.log("user", prompt)
	return c.hookCommand("UserPromptSubmit", object{"prompt": prompt})
}

func BenchmarkImport(b *testing.B) {
	const turnsInAMegabyte = 10
	for _, size := range []struct{ conversations, megabytesEach int }{{30, 2}, {300, 2}, {1, 200}} {
		b.Run(fmt.Sprintf("conversations=%d", size.conversations), func(b *testing.B) {
			w, folder := newWorkspace(b), b.TempDir()
			var c *chat
			var bytes int64
			for range size.conversations {
				c = w.chat("claude")
				c.transcript = filepath.Join(folder, c.id+".jsonl")
				for range size.megabytesEach * turnsInAMegabyte {
					c.logTurn()
				}
				info, err := os.Stat(c.transcript)
				must(b, err)
				bytes += info.Size()
			}
			w.measureOnce(b, "import", commandLine("import "+folder), float64(bytes)/1e6)
			if size.conversations == 1 {
				w.measure(b, "catch-up", c.turnEndHook)
			}
		})
	}
}

// BenchmarkLongDay is the end of a turn with 5,000 marks in the port, and 50 MB of transcript.
func BenchmarkLongDay(b *testing.B) {
	w := newWorkspace(b)
	w.fill(1, 5000)
	c := w.chat("claude")
	c.open("Fix the double charge")
	for range 500 {
		c.logTurn()
	}
	c.reply("Caught up.")
	w.measure(b, "turn-end-hook", c.turnEndHook)
}

func (c *chat) turnEndHook(*workspace) *exec.Cmd {
	c.logTurn()
	return c.hookCommand("Stop", nil)
}

// logTurn writes a turn of 100 KB, most of it what tools printed.
func (c *chat) logTurn() {
	printed := strings.Repeat("\tif err := charge(order, \"key\"); err != nil {\n", 340)
	c.log("user", "Find out why the retry charges twice, and mend it.")
	for _, line := range []string{"git diff", "grep -rn charge .", "cat pay/retry.go", "ls -R", "go vet ./..."} {
		c.logResult(c.logCall("Bash", object{"command": line}), printed)
	}
	c.logResult(c.logCall("Write", object{"file_path": filepath.Join(c.cwd, "pay", "retry.go")}), "written")
	c.logResult(c.logCall("Bash", object{"command": "go test ./pay"}), "Exit code 1\n"+printed)
	c.log("assistant", "The key was made anew for each attempt. One test still fails.")
}
