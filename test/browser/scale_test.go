//go:build browser

package browser

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// longPort writes a port in which a tenth of the events are decisions that all
// stay live, a tenth are runs of five checks, and the code changes at every fortieth.
func longPort(t testing.TB, events int) (*project, string) {
	t.Helper()
	p := newProject(t)
	p.run(program, "start", "A port to hold the store")
	p.run(program, "end", "--next", "Go on")
	e := p.as("")
	long := &timeline.Port{Title: "A long port", Status: timeline.Active, CreatedAt: p.now, Branch: "main"}
	var snapshot *timeline.Snapshot
	for n := range events {
		if n%40 == 0 {
			p.write("pay/retry.go", retry(fmt.Sprintf("key(%d)", n), "delay"))
			snapshot = e.Snapshot(t.Context())
		}
		event := &timeline.Event{
			Type: timeline.Mark, Text: fmt.Sprintf("Note %d, of an ordinary length, about how the retry loop treats a gateway that times out", n),
			Claim: timeline.AgentAuthored, Author: []string{"claude", "codex"}[n/700%2], CreatedAt: p.now.Add(time.Duration(n) * time.Second), Snapshot: snapshot,
		}
		switch n % 10 {
		case 3:
			event.Type, event.Why = timeline.Decision, "the gateway de-duplicates on it"
		case 5:
			event.Type = timeline.Next
		case 7:
			event.Type, event.Claim, event.Text = timeline.Verified, timeline.Confirmed, fmt.Sprint("go test ./part", n/10%5)
			event.Command = &timeline.Command{Line: event.Text, Outcome: timeline.OutcomePassed, ExitCode: new(0)}
		}
		long.Events = append(long.Events, event)
	}
	long.Events[0].Type = timeline.Intent
	must(t, e.Store().Write(t.Context(), func(w *port.Writer) error { return w.Create(long) }))
	return p, long.ID
}

func size(t testing.TB, path string) int64 {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info.Size()
}

func TestTenThousandEvents(t *testing.T) {
	small, smallPort := longPort(t, 1000)
	large, largePort := longPort(t, 10_000)
	page := large.replayPage(largePort)
	if one, ten := size(t, small.replayPage(smallPort)), size(t, page); ten > 10*one {
		t.Errorf("1,000 events take %d bytes, and 10,000 take %d", one, ten)
	}
	b := newTab(t, desktop, "light").open(page + "#evt-5004")
	b.expect(decisions, `Note 5003,[^\n]*\z`)
	b.expect(nextStep, `\ANote 4995,[^\n]*\z`)
	b.eval(`new Promise(done => setTimeout(done, 500))`) // for the rows around it to be laid out
	b.holds(`(({top, bottom}) => top >= 0 && bottom <= innerHeight)(document.getElementById("evt-5004").getBoundingClientRect())`)
	b.search("9871,")
	b.expect("#matches", `\A1 of 10000`)
}

// BenchmarkReplay reports medians: the whole of `stateport room`, and the time
// from the start of navigation until the page has run its script and drawn a frame.
func BenchmarkReplay(b *testing.B) {
	for _, events := range []int{1000, 10_000} {
		b.Run(fmt.Sprint("events=", events), func(b *testing.B) {
			p, id := longPort(b, events)
			page := p.replayPage(id)
			tab := newTab(b, desktop, "light")
			var rendering, opening []float64
			for b.Loop() {
				must(b, os.Remove(page))
				started := time.Now()
				p.replayPage(id)
				rendering = append(rendering, float64(time.Since(started).Milliseconds()))
				ms, err := strconv.ParseFloat(tab.open(page).eval(`new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`), 64)
				must(b, err)
				opening = append(opening, ms)
				tab.do(chromedp.Navigate("about:blank"))
			}
			slices.Sort(rendering)
			slices.Sort(opening)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(size(b, page))/1e6, "MB")
			b.ReportMetric(rendering[len(rendering)/2], "ms/room")
			b.ReportMetric(opening[len(opening)/2], "ms/open")
		})
	}
}
