package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/hook"
)

// BenchmarkYear is a heavy user's year of prompts, each after edits to three of 300 files of 20 KB. To set
// the clock it calls the hook in this process. In the last weeks a data file changes too, which fills the store.
func BenchmarkYear(b *testing.B) {
	const days, promptsADay, files, linesEach = 365, 41, 300, 300
	const daysWithData, dataSize = 42, 900_000
	w, random := newWorkspace(b), rand.New(rand.NewPCG(3, 6))
	for _, variable := range w.env {
		name, value, _ := strings.Cut(variable, "=")
		b.Setenv(name, value)
	}
	sources := make([][]string, files)
	edit := func(n, lines int) {
		for range lines {
			sources[n][random.IntN(linesEach)] = fmt.Sprintf("\ttotal%d := charge(order, %x) // in cents\n", random.Uint32(), random.Uint64())
		}
		w.write(fmt.Sprintf("src/%d/%d/file%d.go", n/60, n/12, n), strings.Join(sources[n], ""))
	}
	for n := range sources {
		sources[n] = make([]string, linesEach)
		edit(n, 10*linesEach)
	}
	w.stateport("add", "goal", "Keep the shop open")

	var c *chat
	type usage struct {
		files int
		bytes int64
	}
	most := map[string]usage{}
	now, began := time.Now().AddDate(0, 0, -days), time.Now()
	for prompt := range days * promptsADay {
		phase := "code"
		if prompt/promptsADay >= days-daysWithData {
			phase = "with-data"
		}
		if prompt%promptsADay == 0 {
			c = w.chat("claude")
		}
		if prompt%20 == 0 {
			w.git("add", "src")
			w.git("-c", "gc.auto=0", "commit", "-qm", "Go on")
			count, size := w.usage(".stateport/objects")
			most[phase] = usage{max(most[phase].files, count), max(most[phase].bytes, size)}
		}
		for range 3 {
			edit(random.IntN(files), 10)
		}
		if phase == "with-data" && prompt%3 == 0 {
			w.write("data.bin", randomBytes(prompt, dataSize))
		}
		now = now.Add(24 * time.Hour / promptsADay)
		payload := c.payload("UserPromptSubmit", object{"prompt": fmt.Sprint("Round the totals, step ", prompt)})
		hook.Main(b.Context(), []string{"claude"}, hook.System{Stdin: bytes.NewReader(payload), Stdout: io.Discard, Getenv: os.Getenv, Now: func() time.Time { return now }})
	}
	for b.Loop() { // so that the one run is not repeated
	}
	w.wantNoHookErrors(b, began.AddDate(0, 0, -days))
	b.ReportMetric(0, "ns/op")
	for phase, peak := range most {
		b.ReportMetric(float64(peak.files), phase+"-most-files")
		b.ReportMetric(float64(peak.bytes)/1e6, phase+"-most-MB")
	}
}
