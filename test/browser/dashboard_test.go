//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

func TestDashboard(t *testing.T) {
	p, _ := story(t)
	p.plan()
	p.run(program, "add", "task", "Cover the retry", "--check", "go vet ./...")
	b := newTab(t, desktop, "light").open(p.dashboardPage())
	b.expect("#goal", `Never charge a customer twice 1 of 5 tasks done`)
	b.expect("#next .lead", `Add jitter`)
	b.expect("#tasks > section", `(?i)\Ain progress 1 Add jitter.*\nblocked 1 Refund.*approval from finance.*\nto do 3 Alert.*\ndone 1 Reuse`)
	b.expect("#todo", `After: Add jitter to the back-off.*Check: go vet ./... stale`)
	b.expect("#checks", `stale go vet ./... .*docs/payments.md.* fresh go test ./pay`)
	b.expect(".card", `(?is)risks The gateway forgets.*questions Do refunds.*doctor.*recent history`)
	b.expect(".continuations", `active`)
	b.click("#todo a")
	b.expect("#in_progress dl", `Goal: Never charge`)
}

func TestOpenThreadsLead(t *testing.T) {
	p := newProject(t)
	p.run(program, "setup", "claude")
	c := p.chat("claude", true)
	c.ask("Make the retry loop reuse its key")
	c.edit("pay/retry.go", retry("order.IdempotencyKey()", "delay"))

	b := newTab(t, desktop, "light").open(p.dashboardPage())
	b.expect("main > :first-child li", `\AMake the retry loop reuse its key cut off in mid-turn Claude Code`)
	b.follow("#threads h3 a")
	b.expect(".turn", `\AUser[^\n]*\z`)

	c.ask("Now add jitter")
	b.open(p.dashboardPage()).follow("#threads h3 a")
	b.expect(".turn", `Now add jitter`)
}

func TestThreadsAreThoseOfStatus(t *testing.T) {
	p := newProject(t)
	p.run(program, "setup", "claude")
	b := newTab(t, desktop, "light")
	agree := func(want ...string) {
		t.Helper()
		var status struct{ Threads []struct{ Title string } }
		must(t, json.Unmarshal([]byte(p.run(program, "status", "--json")), &status))
		var titles []string
		for _, thread := range status.Threads {
			titles = append(titles, thread.Title)
		}
		shown := b.open(p.dashboardPage()).seen("#threads ul:not(#latest) h3")
		if !slices.Equal(slices.Sorted(slices.Values(titles)), slices.Sorted(slices.Values(want))) || shown != strings.Join(want, "\n") {
			t.Fatalf("want %q; status has %q, and the page %q", want, titles, shown)
		}
	}
	const totals, theme = "Round the invoice totals to whole cents", "Add a dark theme to the settings page"
	first := p.chat("claude", true)
	first.ask(totals)
	first.shell("go test ./pay", "--- FAIL: TestTotal (0.00s)\n    total_test.go:9: got 101, want 100\nFAIL")
	first.edit("pay/total.go", "package pay\n")
	first.hook("StopFailure", object{"error": "rate_limit"})
	firstPort := p.field("port_id", "status")

	linked := *p
	linked.dir = filepath.Join(t.TempDir(), "theme")
	p.run("git", "worktree", "add", "-qb", "theme", linked.dir)
	second := linked.chat("claude", true)
	second.branch = "theme"
	second.ask(theme)
	second.edit("ui/theme.css", "body {}\n")
	second.reply("The palette is in. Shall I wire the toggle?")

	question := p.chat("claude", true)
	question.ask("What licence does this repository have?")
	question.reply("It has none.")
	questionPort := strings.Fields(p.run(program, "list", "ports"))[0]

	second.ask("Yes, wire it")
	second.reply("The toggle is wired.")

	agree(totals, theme)
	b.expect("#threads li", `cut off.* Claude Code.*\n.*Claude Code .* on theme · in another worktree · began with an orientation Last asked: Yes, wire it`)
	b.expect("#checks", `failing go test ./pay TestTotal: total_test.go:9: got 101`)
	command := strings.Fields(strings.TrimSuffix(b.seen("#threads li:last-child code"), "--launch"))
	if capsule := p.run(program, command[1:]...); !strings.Contains(capsule, "# Continue: "+theme) {
		t.Errorf("%q gives\n%s", command, capsule)
	}

	// The question's port is no continuation of the thread that it was briefed on.
	b.expect(".continuations", `\A\z`)
	b.open(p.replayPage(questionPort))
	b.expect("nav, .handover, svg.check", `\A\z`)
	b.open(p.replayPage(firstPort))
	b.expect(".about .tag", `\Acut off`)
	b.expect("nav", `\A\z`)

	p.run(program, "set", firstPort, "--status", "done")
	agree(theme)
}

func TestPausedWorkIsShown(t *testing.T) {
	p := newProject(t)
	port := p.field("port_id", "start", "Payments")
	p.run(program, "end", "--next", "Tell finance")
	b := newTab(t, desktop, "light").open(p.dashboardPage())
	b.expect("#threads", `Payments paused .*Next: Tell finance stateport continue `+port+` --start`)
	p.run(program, "set", port, "--status", "done")
	b.open(p.dashboardPage()).expect("#threads li", `\A\z`)
}

// manyPorts writes ports as hooks leave them, each with a few turns.
func manyPorts(t testing.TB, count int) *project {
	t.Helper()
	p := newProject(t)
	p.run(program, "add", "goal", "Keep the shop running")
	e := p.as("claude")
	code := e.Snapshot(t.Context(), e.Code)
	must(t, e.Store.Write(t.Context(), func(w *port.Writer) error {
		for n := range count {
			made := &timeline.Port{Title: fmt.Sprintf("Subject %d.", n), Status: timeline.Paused, Automatic: true, CreatedAt: p.now, Branch: "main"}
			for _, kind := range []timeline.Type{timeline.Intent, timeline.Prompt, timeline.Edit, timeline.Reply, timeline.Prompt, timeline.Decision, timeline.Reply} {
				made.Events = append(made.Events, &timeline.Event{Type: kind, Text: made.Title, Claim: timeline.Inferred, Author: "claude", CreatedAt: p.now, Snapshot: code})
			}
			if err := w.Create(made); err != nil {
				return err
			}
		}
		return nil
	}))
	return p
}

func TestEveryPortIsFoundAndLinksBack(t *testing.T) {
	p := manyPorts(t, 60)
	page := p.dashboardPage()
	b := newTab(t, desktop, "light").open(page)
	b.holds(`new Set([...document.querySelectorAll("#ports a")].map(a => a.href)).size == 60`)
	b.search("subject 0. main")
	b.expect("#ports a", `\A(Subject [1-5]?0\.\n?){6}\z`)
	b.follow("#ports details .item:not([hidden]) a")
	b.expect("h1", `\ASubject [1-5]?0\.\z`)
	room := filepath.Join(page, "..", "..", b.seen("#port"), "replay.html")
	b.follow("#dashboard")
	b.expect("h1", `\Ashop\z`)

	// A page whose port has not changed is not rendered again, which another time zone would show.
	before, err := os.ReadFile(room)
	must(t, err)
	p.env = append(p.env, "TZ=Asia/Tokyo")
	p.dashboardPage()
	after, err := os.ReadFile(room)
	must(t, err)
	if string(before) != string(after) {
		t.Error("the room was rendered again")
	}
}

func TestNextStepAndProgress(t *testing.T) {
	p := newProject(t)
	p.run(program, "start", "Payments")
	p.run(program, "add", "goal", "Ship refunds")
	b := newTab(t, desktop, "light")
	agree := func(want string) {
		t.Helper()
		b.open(p.dashboardPage()).expect("#next .lead", `\A`+want+`\z`)
		if status, next := p.field("next", "status"), p.run(program, "next"); status != want || !strings.Contains(next, want) {
			t.Errorf("for %q, status gives %q and next gives\n%s", want, status, next)
		}
	}
	first, second := p.field("id", "add", "task", "Add jitter"), p.field("id", "add", "task", "Write the docs")
	p.run(program, "set", second, "--status", "in_progress")
	agree("Write the docs")
	p.run(program, "mark", "-t", "next", "Write the docs.")
	p.run(program, "set", second, "--status", "done", "--no-evidence", "prose")
	agree("Add jitter")
	p.run(program, "mark", "-t", "next", "Add jitter")
	p.run(program, "set", first, "--status", "dropped")
	agree("")
	b.expect("#goal", `(?i)\Agoal Ship refunds It has no tasks yet.\z`)

	p.run(program, "end", "--next", "Tell finance")
	p.run("git", "switch", "-qc", "other")
	b.open(p.dashboardPage()).expect("#next", `Tell finance.*on branch main, and not on this one`)
}

func TestFlowchartIsDrawn(t *testing.T) {
	p := newProject(t)
	p.run(program, "add", "map", "sequenceDiagram\n  shop->>gateway: "+strings.Repeat("charge ", 40))
	p.run(program, "add", "map", "The parts:\n```mermaid\nflowchart LR\n  a[<script>x</script> 支付] -->|pay| b{Seen this key before?} --> c[(Orders)]\n```")
	b := newTab(t, desktop, "light").open(p.dashboardPage())
	b.expect("#map svg .node", `\A<script>x</script> 支付\nSeen this key before\?\nOrders\z`)
	b.holds(`[...document.querySelectorAll(".node")].every(n => n.querySelector("text").getBBox().width < n.querySelector("path").getBBox().width)`)
	b.expect("#map pre", `\AsequenceDiagram[^\n]*\z`)
	b.holds(`[...document.querySelectorAll("#map pre, .drawing")].every(e => e.scrollWidth <= e.clientWidth)`)
}

// addRecords appends records at once, where the program would take a process for each.
func (p *project) addRecords(kind timeline.Type, count int, fields timeline.Fields) {
	p.t.Helper()
	portID := p.field("port_id", "status")
	var events []*timeline.Event
	for n := range count {
		events = append(events, &timeline.Event{
			Type: kind, Text: fmt.Sprintf("The %s %d.", kind, n), Why: fmt.Sprintf("Reason-%s-%d.", kind, n),
			Fields: new(fields), Claim: timeline.UserAuthored, CreatedAt: p.now,
		})
	}
	must(p.t, p.as("").Store.Write(p.t.Context(), func(w *port.Writer) error { return w.Append(portID, port.Addition{Events: events}) }))
}

func TestFinishedWorkCanBeReached(t *testing.T) {
	p := newProject(t)
	p.run(program, "start", "Plan")
	p.addRecords(timeline.Goal, 5, timeline.Fields{Status: timeline.Done})
	p.addRecords(timeline.Task, 115, timeline.Fields{Status: timeline.Done})
	p.addRecords(timeline.Question, 1, timeline.Fields{Status: timeline.Done, Answer: "Yes, for a day"})
	p.addRecords(timeline.Task, 1, timeline.Fields{Status: timeline.Blocked, Reason: strings.Repeat("It is a long story. ", 40) + "The end.", WaitsOn: "finance"})

	b := newTab(t, desktop, "light").open(p.dashboardPage())
	b.expect("#goal", `5 goals reached`)
	b.expect("#questions", `Answer: Yes, for a day`)
	b.expect("#blocked", `Waits on: finance`)
	b.click("#blocked summary")
	b.holds(`[...document.querySelectorAll("#blocked .facts > div")].every(e => e.scrollHeight <= e.clientHeight + 1)`)
	b.click("#done > details > summary")
	b.holds(`[...document.querySelectorAll("#done .record, #goals .record")].filter(e => e.checkVisibility()).length == 120`)
	b.search("reason-task-114.")
	b.expect(".record", `\Ano evidence The task 114. Why: Reason-task-114.[^\n]*\z`)
}

func TestAnOverdueTaskIsProminent(t *testing.T) {
	p := newProject(t)
	p.run(program, "start", "Plan")
	p.addRecords(timeline.Task, 35, timeline.Fields{})
	p.run(program, "add", "task", "Renew the certificate", "--due", "2020-01-01")
	b := newTab(t, desktop, "light").open(p.dashboardPage())
	b.expect("#overdue", `Renew the certificate was due on 2020-01-01`)
	b.inView("#overdue")
	b.expect("#todo li", `\Aoverdue Renew`)
	b.expect("#doctor", `more of this kind.*overdue`)
}

func TestAnEmptyStoreSuggestsWhatWorks(t *testing.T) {
	p := newProject(t)
	p.run(program, "setup", "claude")
	b := newTab(t, desktop, "light").open(p.dashboardPage())
	b.expect("main code", `\Astateport setup\nstateport start "[^"]+"\z`)
	p.run(program, "start", "What you are working on")
	b.open(p.dashboardPage()).expect("#threads", `What you are working on`)
}

func TestEachWorktreeHasItsDashboard(t *testing.T) {
	p := newProject(t)
	p.run(program, "start", "On main")
	main := p.dashboardPage()
	linked := *p
	linked.dir = filepath.Join(t.TempDir(), "fix.2")
	p.run("git", "worktree", "add", "-qb", "fix", linked.dir)
	b := newTab(t, desktop, "light").open(linked.dashboardPage())
	b.follow("#ports a")
	b.follow("#dashboard")
	b.expect(".about", `on fix`)
	b.open(main).expect(".about", `on main`)
}
