//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

const (
	heading   = "#panel-heading"
	rows      = ".event > a"
	nextStep  = "#next li"
	checks    = "#checks li"
	decisions = "#decisions li"
	failures  = "#failures li"
)

func TestReplay(t *testing.T) {
	p, port := story(t)
	p.run(program, "continue", "--from", "evt-0007", "--start")
	child := p.field("port_id", "end", "--next", "Try another way")
	page := p.replayPage(port)

	t.Run("opens at the end", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		b.expect(heading, `(?i)at evt-0014$`)
		b.expect(rows, `\A\d\d:\d\d intent Fix double charge on retry Claude Code · agent-authored · evt-0001`)
		b.expect(".sizes", `\d+ tokens`)
		b.expect(".agent text", `\AClaude Code\nCodex\z`)
		b.expect(".divider", `\AClaude Code hands over to Codex\nContinued on .* in Try another way\z`)
		b.holds(`[...document.querySelector("svg.check").querySelectorAll("rect")].map(r => r.dataset.tone).join() == "failing,fresh"`)
	})

	t.Run("shows how things stood", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page + "#evt-0004")
		b.expect(decisions, `\ARaise the gateway timeout to 30 s evt-0004\z`)
		b.expect(checks, `\Afailing go test ./pay evt-0003\nfresh go vet ./... evt-0002\z`)
		b.expect(nextStep+","+failures, `\A\z`)

		b.click("#evt-0007 > a")
		b.expect(decisions, `\AReuse one idempotency key per order evt-0007 the gateway de-duplicates on it\z`)
		b.expect(checks, `stale go vet ./... evt-0002 Changed since it passed: pay/retry.go`)
		b.expect(nextStep, `\AFind out how`)
		b.expect("#diff pre del, #diff pre ins", `\A- key := newKey\(\)\n\+ key := order.IdempotencyKey\(\)\z`)
		b.holds(`location.hash == "#evt-0007"`)

		// A check that names its files is not made stale by others.
		b.eval(`location.hash = "#EVT-11"`)
		b.expect(checks, `\Astale go vet ./... evt-0009 .*docs/payments.md\nfresh go test ./pay evt-0008\z`)
		b.click(decisions + " a[href='#evt-0010']")
		b.expect("#diff", `It last changed at evt-0007`)
	})

	t.Run("agrees with the capsule at every event", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		for n := 1; n <= 14; n++ {
			b.click("#" + timeline.EventID(n) + " > a")
			var capsule struct {
				Text   string
				Checks []struct{ Command string }
			}
			must(t, json.Unmarshal([]byte(p.run(program, "capsule", port, "--json", "--from", timeline.EventID(n))), &capsule))
			shown := b.seen(".standing .text:not(.note)")
			for _, text := range []string{"Raise the gateway", "A longer timeout", "Find out how", "Reuse one", "Cap retries", "Add jitter", "go vet", "go test"} {
				if strings.Contains(shown, text) != strings.Contains(capsule.Text, text) {
					t.Errorf("at event %d they disagree on %q. The page has\n%s\nand the capsule\n%s", n, text, shown, capsule.Text)
				}
			}
		}
	})

	t.Run("is driven by keys and by the strip", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page + "#evt-0002")
		b.press("jjk")
		b.expect(heading, `(?i)evt-0003`)
		b.search(strings.Repeat(kb.Tab, 4) + kb.ArrowDown)
		b.holds(`document.activeElement.matches("#evt-0004[aria-current] > a")`)
		b.press(kb.Home + kb.ArrowUp)
		b.expect(heading, `(?i)evt-0001`)
		b.press(kb.End)
		b.expect(heading, `(?i)evt-0014`)

		b.eval(`scrollTo(0, 0)`)
		b.do(chromedp.MouseClickXY(b.centre("rect[data-tone=failing]")))
		b.expect(heading, `(?i)evt-0005`)
		b.press(kb.ArrowRight)
		b.expect(heading, `(?i)evt-0006`)
	})

	t.Run("filters and searches", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		b.search("ORDER.idempotencykey")
		b.expect(rows, `\A.*evt-0007.*\z`)
		b.expect("#matches", `1 of 14 events`)
		b.press(kb.Enter)
		b.expect(heading, `(?i)evt-0007`)

		b.open(page)
		b.do(chromedp.SendKeys(chromedp.CSS("#type"), "decision"))
		b.expect("#matches", `3 of 14`)
		b.do(chromedp.SendKeys(chromedp.CSS("#author"), "User"))
		b.expect(rows, `\A.*Cap retries at 3.*\z`)
		// Going to an event that a filter hides lifts the filter.
		b.click(checks + " a[href='#evt-0008']")
		b.expect("#evt-0008[aria-current]", `go test`)
	})

	t.Run("copies a command that works", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page + "#evt-0005")
		_, err := chromedp.Call(b.ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
		must(t, err)
		b.click("#copy")
		b.expect("#copy", `Copied`)
		b.click("#query")
		b.do(chromedp.KeyEvent("v", chromedp.KeyModifiers(kb.ModifierCtrl)))
		pasted := strings.Fields(b.eval(`document.getElementById("query").value`))
		if !slices.Equal(pasted, []string{"stateport", "continue", port, "--from", "evt-0005"}) {
			t.Fatalf("the clipboard holds %q", pasted)
		}
		if capsule := p.run(program, pasted[1:]...); !strings.Contains(capsule, "Raise the gateway timeout") {
			t.Errorf("it gives\n%s", capsule)
		}
	})

	t.Run("links parent and child", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		b.follow("nav a")
		b.expect("#port", child)
		b.expect(decisions, `\AReuse one [^\n]*\z`)
		b.follow("nav a")
		b.expect(heading, `(?i)evt-0007`)
	})

	t.Run("raises the panel on a phone", func(t *testing.T) {
		b := newTab(t, phone, "light").open(page)
		b.click("#evt-0007 > a")
		b.holds(`document.querySelector("#evt-0007 > a").getBoundingClientRect().bottom <= document.getElementById("panel").getBoundingClientRect().top`)
		b.click("#later")
		b.expect(heading, `(?i)evt-0008`)
		b.click("#close")
		b.holds(`getComputedStyle(document.getElementById("panel")).position == "static"`)
	})

	t.Run("reads without a script", func(t *testing.T) {
		b := newTab(t, desktop, "light")
		_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		must(t, err)
		b.open(page)
		b.expect("button, input, select", `\A\z`)
		b.expect("#evt-0003", `charged 2 times`)
		b.expect(nextStep, `\AAdd jitter[^\n]*\z`)
		b.expect("#evt-0007 pre ins", `IdempotencyKey`)
	})
}

func TestLongListsAndDiffsAreCapped(t *testing.T) {
	p := newProject(t)
	port := p.field("port_id", "start", "Generate")
	for n := range 11 {
		p.mark("", engine.Note{Type: timeline.Decision, Text: fmt.Sprint("Decision ", n)})
	}
	p.write("a.txt", strings.Repeat("line\n", 5000))
	p.write("b.png", "\x00\x01")
	p.write("c.db", strings.Repeat("too large to store", 1<<20))
	p.write("d.txt", "after the others\n")
	p.run(program, "mark", "Generated")

	b := newTab(t, desktop, "light").open(p.replayPage(port))
	b.expect("#diff details", `\Aa.txt \+5000 .* 4701 more lines left out.\nb.png .*binary.*\nc.db .*too large.*\nd.txt .*after the others\z`)
	b.expect("footer", `Diffs are capped`)
	b.expect(decisions, `Decision 3 \S+\z`)
	b.click("#decisions button")
	b.expect(decisions, `Decision 0 \S+\z`)
}
