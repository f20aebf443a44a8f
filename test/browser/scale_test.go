//go:build browser

package browser

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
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
			snapshot = e.Snapshot(t.Context(), e.Code)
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
	must(t, e.Store.Write(t.Context(), func(w *port.Writer) error { return w.Create(long) }))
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
	b.expect(decisions, `\ANote 5003,`)
	b.expect(nextStep, `\ANote 4995,[^\n]*\z`)
	b.eval(`new Promise(done => setTimeout(done, 500))`) // for the rows around it to be laid out
	b.inView("#evt-5004")
	b.search("9871,")
	b.expect("#matches", `\A1 of 10000`)
}

// longConversation writes a port of turns: a prompt, 18 commands, edits and remarks, and a reply in Markdown.
func longConversation(t testing.TB, events int) (*project, string) {
	t.Helper()
	p := newProject(t)
	p.run(program, "add", "goal", "A record to hold the store")
	long := &timeline.Port{Title: "A long conversation", Status: timeline.Paused, CreatedAt: p.now, Branch: "main"}
	text := strings.Repeat("The retry loop treats a **gateway** that times out as `failed`. ", 3)
	for n := range events {
		event := &timeline.Event{Type: timeline.Progress, Text: fmt.Sprint(text, n), Claim: timeline.Inferred, Author: "claude", CreatedAt: p.now.Add(time.Duration(n) * time.Second)}
		switch {
		case n == 0:
			event.Type = timeline.Intent
		case n%20 == 1:
			event.Type = timeline.Prompt
		case n%20 == 0:
			event.Type, event.Text = timeline.Reply, strings.Repeat("- "+text+"\n", 5)
		case n%4 == 2:
			event.Type, event.Text, event.Files = timeline.Edit, "Edited pay/retry.go", []string{"pay/retry.go"}
		case n%2 == 1:
			event.Type, event.Command = timeline.Ran, &timeline.Command{Line: fmt.Sprint("grep -rn key ./part", n), Outcome: timeline.OutcomePassed, Output: text}
		}
		long.Events = append(long.Events, event)
	}
	must(t, p.as("").Store.Write(t.Context(), func(w *port.Writer) error { return w.Create(long) }))
	return p, long.ID
}

func BenchmarkReplay(b *testing.B) {
	for _, kind := range []struct {
		name  string
		write func(testing.TB, int) (*project, string)
	}{{"marks", longPort}, {"conversation", longConversation}} {
		for _, events := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(kind.name, "/events=", events), func(b *testing.B) {
				p, id := kind.write(b, events)
				measure(b, func() string { return p.replayPage(id) })
			})
		}
	}
}

// BenchmarkDashboard also reports the first run, which renders every room.
func BenchmarkDashboard(b *testing.B) {
	p := manyPorts(b, 1000)
	started := time.Now()
	p.dashboardPage()
	first := time.Since(started)
	measure(b, p.dashboardPage)
	b.ReportMetric(first.Seconds(), "s/first")
}

// measure reports medians: the whole command that renders a page, the time from the start of
// navigation until the page has run its script and drawn a frame, and the processor time that
// the page's thread took for that, which depends little on what else the machine is doing.
func measure(b *testing.B, render func() (page string)) {
	b.Helper()
	page, tab := render(), newTab(b, desktop, "light")
	_, err := chromedp.Call(tab.ctx, performance.Enable, performance.EnableParams{TimeDomain: performance.EnableTimeDomainThreadTicks})
	must(b, err)
	var rendering, opening, working []float64
	for b.Loop() {
		must(b, os.Remove(page))
		started := time.Now()
		render()
		rendering = append(rendering, float64(time.Since(started).Milliseconds()))
		opening = append(opening, tab.open(page).number(`new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`))
		working = append(working, 1000*tab.metric("TaskDuration"))
		tab.do(chromedp.Navigate("about:blank"))
	}
	slices.Sort(rendering)
	slices.Sort(opening)
	slices.Sort(working)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(size(b, page))/1e6, "MB")
	b.ReportMetric(rendering[len(rendering)/2], "ms/render")
	b.ReportMetric(opening[len(opening)/2], "ms/open")
	b.ReportMetric(working[len(working)/2], "cpu-ms/open")
}

// metric returns one of Chromium's counts for the page.
func (b *tab) metric(name string) float64 {
	b.t.Helper()
	result, err := chromedp.Call(b.ctx, performance.GetMetrics, cdp.Empty{})
	must(b.t, err)
	i := slices.IndexFunc(result.Metrics, func(m *performance.Metric) bool { return m.Name == name })
	if i < 0 {
		b.t.Fatalf("Chromium has no metric %s", name)
	}
	return result.Metrics[i].Value
}
