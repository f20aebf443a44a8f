package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkUndo takes back a turn that edited ten files.
func BenchmarkUndo(b *testing.B) {
	w := hookedWorkspace(b)
	w.commitFiles(50)
	c := w.chat("claude")
	c.start("startup")
	turn := func() {
		c.ask("Rename the field everywhere")
		for i := range 10 {
			c.edit(fmt.Sprintf("pay/file%d.go", i))
		}
		c.reply("Renamed.")
	}
	turn()
	w.commit("The ten files")
	w.measure(b, "undo", func(w *workspace) *exec.Cmd {
		turn()
		return w.command(program, "undo")
	})
}

// BenchmarkLargePush sends 255 MB of uncommitted files that do not compress. Its figure is the memory.
func BenchmarkLargePush(b *testing.B) {
	laptop, _ := newLaptop(b)
	laptop.stateport("start", "Add the recordings")
	for i := range 3 {
		laptop.write(fmt.Sprintf("recording%d.bin", i), noise(byte(i), 85e6))
	}
	laptop.measureOnce(b, "remote", commandLine("push"))
	laptop.measureOnce(b, "file", commandLine("push "+filepath.Join(b.TempDir(), "work.stateport")))
}

// BenchmarkCarry pushes and pulls one more turn when 100,000 events have been
// carried. The yardstick P is `git push` of a one-line commit to the same remote.
func BenchmarkCarry(b *testing.B) {
	for _, way := range []string{"path", "daemon"} {
		b.Run(way, func(b *testing.B) {
			laptop, origin := newLaptop(b)
			if way == "daemon" {
				laptop.git("remote", "set-url", "origin", serveDaemon(laptop, origin))
			}
			laptop.fillAsHooks(1000, 100)
			c := laptop.chat("claude")
			c.open("Fix the double charge")
			desktop, yardstick := laptop.otherMachine(), laptop.clone()
			var push, pull, p []cost
			round := func() {
				c.ask("Go on with the retry loop")
				c.edit("pay/retry.go")
				c.shell("go test ./pay", "")
				c.reply("The key is now kept across attempts.")
				push = append(push, run(b, laptop.command(program, "push")))
				pull = append(pull, run(b, desktop.command(program, "pull")))
				yardstick.write("line", time.Now().String())
				yardstick.commit("One line")
				p = append(p, run(b, yardstick.command("git", "push", "-q", "origin", "HEAD:yardstick")))
			}
			round()
			firstPush, firstPull := push[0], pull[0]
			time.Sleep(3 * time.Second) // a port that was written a moment ago is always read again
			round()
			push, pull, p = nil, nil, nil
			for b.Loop() {
				round()
			}
			desktop.wantCode(laptop.code())
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(p, wallTime), "P-ms")
			for name, costs := range map[string][]cost{"push": push, "pull": pull} {
				b.ReportMetric(median(costs, wallTime)/median(p, wallTime), name+"-P")
				b.ReportMetric(median(costs, processorTime)/median(p, processorTime), name+"-P-of-CPU")
			}
			b.ReportMetric(firstPush.wall.Seconds(), "first-push-s")
			b.ReportMetric(firstPull.wall.Seconds(), "first-pull-s")
		})
	}
}
