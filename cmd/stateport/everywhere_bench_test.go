package main

import (
	"fmt"
	"testing"
)

// BenchmarkEverywhere has 50 projects of 100 conversations, each of 100 events and all in the last week.
func BenchmarkEverywhere(b *testing.B) {
	m := recordingEverywhere(b)
	for n := range 50 {
		w := m.repository(fmt.Sprint("project", n))
		w.fillAsHooks(100, 100)
		w.stateport("status") // which lists it
	}
	search := commandLine("search --everywhere duplicate refund")
	w := m.repository("left-out") // the yardstick needs a repository
	w.measureOnce(b, "search-without-cache", search)
	w.measure(b, "search", search)
	w.measure(b, "status", commandLine("status --everywhere"))
}

func BenchmarkLeftOut(b *testing.B) {
	w := recordingEverywhere(b).repository("shop")
	c := w.chat("claude")
	c.open("Fix the double charge")
	w.measure(b, "idle-hook-recorded", c.idleHook)
	w.stateport("setup", "--off")
	w.measure(b, "idle-hook", c.idleHook)
	w.measure(b, "prompt-hook", c.promptHook)
}
