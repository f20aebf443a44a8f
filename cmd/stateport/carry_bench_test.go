package main

import (
	"testing"
	"time"
)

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
