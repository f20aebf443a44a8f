package main

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// BenchmarkCarry pushes and pulls one more turn when 100,000 events have been
// carried. The yardstick P is `git push` of a one-line commit to the same remote.
func BenchmarkCarry(b *testing.B) {
	for _, ports := range []int{100, 5000} {
		for _, way := range []string{"path", "daemon"} {
			b.Run(fmt.Sprintf("ports=%d/%s", ports, way), func(b *testing.B) {
				laptop, origin := newLaptop(b)
				if way == "daemon" {
					laptop.git("remote", "set-url", "origin", serveDaemon(laptop, origin))
				}
				laptop.fill(ports, 100_000/ports)
				c := laptop.chat("claude")
				c.open("Fix the double charge")
				desktop, yardstick := laptop.otherMachine(), laptop.clone()
				var push, pull, p []time.Duration
				round := func() {
					c.ask("Go on with the retry loop")
					c.edit("pay/retry.go")
					c.shell("go test ./pay", "")
					c.reply("The key is now kept across attempts.")
					push, pull = append(push, laptop.timed("push")), append(pull, desktop.timed("pull"))
					yardstick.write("line", time.Now().String())
					yardstick.commit("One line")
					started := time.Now()
					yardstick.git("push", "-q", "origin", "HEAD:yardstick")
					p = append(p, time.Since(started))
				}
				round()
				first := [2]time.Duration{push[0], pull[0]}
				time.Sleep(3 * time.Second) // a port that was written a moment ago is always read again
				round()
				push, pull, p = nil, nil, nil
				for b.Loop() {
					round()
				}
				desktop.wantCode(laptop.code())
				median := func(times []time.Duration) float64 {
					return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(p), "P-ms")
				b.ReportMetric(median(push)/median(p), "push-P")
				b.ReportMetric(median(pull)/median(p), "pull-P")
				b.ReportMetric(first[0].Seconds(), "first-push-s")
				b.ReportMetric(first[1].Seconds(), "first-pull-s")
			})
		}
	}
}
