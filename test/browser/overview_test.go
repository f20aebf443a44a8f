//go:build browser

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stateport/stateport/timeline"
)

func (p *project) commit(subject string) {
	p.t.Helper()
	p.run("git", "add", "pay")
	p.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-qm", subject)
}

// severalThreads has one that was cut off and one that waits for an answer, under six newer ones.
func severalThreads(t *testing.T) *project {
	t.Helper()
	p, cutOff := hookedProject(t)
	cutOff.ask("Round the invoice totals to whole cents")
	cutOff.shell("go test ./pay", "--- FAIL: TestTotal (0.00s)\nFAIL")
	cutOff.edit("pay/total.go", "package pay\n")
	cutOff.hook("StopFailure", object{"error": "rate_limit"})
	asking := p.chat("claude", true)
	asking.ask("Add a dark theme to the settings page")
	asking.edit("ui/theme.css", "body {}\n")
	asking.reply("The palette is in. Shall the toggle follow the system?")
	for language := range strings.FieldsSeq("Danish Welsh Greek Czech Tamil Korean") {
		c := p.chat("claude", true)
		c.ask("Translate the checkout page into " + language)
		c.edit("lang/"+language+".po", language+"\n")
		c.reply("It is translated.")
	}
	p.run(program, "add", "map", "flowchart LR\n subgraph s [The payment service and its queue]\n Orders\n end\n Cart --> Orders -->|retry| Orders --> Bank")
	p.run(program, "add", "map", "flowchart TD\n subgraph s [The payment service and its queue]\n Orders{Orders}\n end\n Cart --> Orders -->|retry| Orders\n Cart --> Stock")
	return p
}

func TestSeveralThreads(t *testing.T) {
	p := severalThreads(t)
	page := p.dashboardPage()

	t.Run("the counts are in a row", func(t *testing.T) {
		atEachWidth(t, func(b *tab, _ int64) {
			b.open(page).expect(".figures div", `\Aopen threads 8`)
			b.holds(`[...document.querySelectorAll(".figures dt")].every((e, _, all) => e.offsetHeight < 24 && e.offsetTop == all[0].offsetTop)`)
		})
	})
	t.Run("those that wait come first", func(t *testing.T) {
		atEachWidth(t, func(b *tab, _ int64) {
			b.open(page).expect("#threads li", `\ARound the invoice.* cut off by a usage limit.*\nAdd a dark.* waiting for an answer .*It asks: Shall the toggle follow the system\?.*\nTranslate.*Korean`)
		})
	})
	t.Run("a link to itself is a loop, and titles are whole", func(t *testing.T) {
		atEachWidth(t, func(b *tab, _ int64) {
			b.open(page).expect(".subgraph", `\A(The payment service and its queue\n?){2}\z`)
			b.holds(`[...document.querySelectorAll(".subgraph")].every(g => g.querySelector("text").getBBox().width < g.querySelector("path").getBBox().width)`)
			b.holds(`[...document.querySelectorAll(".drawing svg")].every(svg => {
				const box = [...svg.querySelectorAll(".node")].find(n => n.textContent == "Orders").getBBox();
				const touches = (p) => p.x >= box.x - 1 && p.x <= box.x + box.width + 1 && p.y >= box.y - 1 && p.y <= box.y + box.height + 1;
				return [...svg.querySelectorAll(".link")].filter(l => [0, 0.5, 1].map(at => touches(l.getPointAtLength(at * l.getTotalLength()))).join() == "true,false,true").length == 1;
			})`)
		})
	})
	t.Run("the hint gives the card its step", func(t *testing.T) {
		hint := newTab(t, desktop, "light").open(page).seen("#next code")
		p.run(program, strings.Fields(strings.Replace(hint, `"…"`, "Proofread", 1))[1:]...)
		p.dashboardPage()
		atEachWidth(t, func(b *tab, _ int64) { b.open(page).expect("#next .lead", `\AProofread\z`) })
	})
	t.Run("a thread's command starts its agent on it", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("the stand-in for the agent is a shell script")
		}
		bin := t.TempDir()
		must(t, os.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\necho \"started: $*\"\n"), 0o755))
		p.env = append(p.env, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
		var command []string
		atEachWidth(t, func(b *tab, _ int64) {
			b.open(page).expect("#threads > ul > :first-child code", `\Astateport continue \S+ --launch\z`)
			command = strings.Fields(b.seen("#threads > ul > :first-child code"))
		})
		if t.Failed() {
			return
		}
		if output := p.run(program, command[1:]...); !strings.Contains(output, "started: ") || !strings.Contains(output, "Round the invoice") {
			t.Errorf("%q prints\n%s", command, output)
		}
	})
}

func TestAnOldDecisionIsFoundByItsReason(t *testing.T) {
	p := newProject(t)
	p.run(program, "start", "Plan")
	old := p.field("id", "mark", "-t", "decision", "Store money as floats", "--why", "they are at hand")
	p.run(program, "mark", "-t", "decision", "Store money as whole cents", "--why", "floats drift", "--supersedes", old)
	p.addRecords(timeline.Decision, 40, timeline.Fields{})
	page := p.dashboardPage()
	atEachWidth(t, func(b *tab, _ int64) {
		b.open(page).search("floats")
		b.expect(".item", `\Adecision Store money as whole cents Why: floats drift .*\nretired Store money as floats Why: they are at hand`)
	})
}

func TestABranchHasTheWorkThatItWasMadeFor(t *testing.T) {
	p, earlier := hookedProject(t)
	earlier.ask("Think about the invoices")
	p.run(program, "mark", "-t", "decision", "Unrelated to the fix")
	earlier.reply("I have thought.")
	c := p.chat("claude", true)
	c.ask("Make the retry loop reuse its key")
	c.edit("pay/retry.go", retry("order.IdempotencyKey()", "delay"))
	p.run(program, "mark", "-t", "decision", "One key for each order")
	c.shell("cd pay && go test", "")
	c.reply("It is fixed.")
	p.run(program, "add", "map", "pie title Charges\n\"Once\": 99")
	p.run(program, "set", p.field("id", "add", "task", "Tell finance"), "--status", "done", "--no-evidence", "said on the phone")
	p.run("git", "switch", "-qc", "fix")
	p.commit("Reuse the key")

	comment := p.pullRequest()
	comment.expect("h2 + ul li", `\Afresh go test in pay\nOne key for each order\nTell finance \(no evidence: said on the phone; \w+\)\z`)
	comment.expect("code.language-mermaid", `\Apie title`)

	c.ask("Add jitter too")
	c.edit("pay/retry.go", retry("order.IdempotencyKey()", "jitter(delay)"))
	p.commit("Add jitter")
	c.reply("It has jitter.")
	p.run("git", "switch", "-q", "main")
	p.run("git", "merge", "-q", "fix")
	page := p.dashboardPage()
	atEachWidth(t, func(b *tab, _ int64) {
		b.open(page).expect("#done li", `\Ano evidence Tell finance Why no evidence: said on the phone`)
		b.expect(".continuations .tag", `\Amerged\z`)
		b.follow(".continuations a")
		b.expect(".about .tag", `\Amerged\z`)
	})
}

func TestUndoneTurnsAreMarked(t *testing.T) {
	p, c := hookedProject(t)
	for n := range 2 {
		c.ask(fmt.Sprint("Write part ", n, " of the notes"))
		c.edit(fmt.Sprint(n, ".txt"), "text\n")
		c.reply("Written.")
	}
	p.run(program, "undo")
	page := p.dashboardPage()
	atEachWidth(t, func(b *tab, _ int64) {
		b.open(page).expect("#threads li", `1 turn undone`)
		b.follow("#threads h3 a")
		b.expect(outcomes, `\AThis turn's diff 1 file \+1 −0\nThis turn's diff 1 file \+1 −0 undone\z`)
		b.expect("#capsule pre", `## Undone - .*The request was "Write part 1`)
	})
}

func TestAContinuationGoesByItsThreadsTitle(t *testing.T) {
	p, c := hookedProject(t)
	c.ask("Round the invoice totals")
	c.edit("pay/total.go", "package pay\n")
	c.hook("StopFailure", object{"error": "rate_limit"})
	parent := p.field("port_id", "status")
	p.chat("claude", true).ask("continue")
	b := newTab(t, desktop, "light").open(p.dashboardPage())
	b.expect(".continuations a", `\ARound the invoice totals\z`)
	b.open(p.replayPage(parent)).expect("nav a", `\ARound the invoice totals\z`)

	p.run(program, "set", parent, "--text", "Whole cents")
	timeline, err := os.ReadFile(filepath.Join(p.field("room", "room", "latest"), "replay.md"))
	must(t, err)
	if !strings.Contains(string(timeline), "# Replay: Whole cents\n") {
		t.Errorf("replay.md is\n%s", timeline)
	}
}

func TestADecisionOfAnotherBranchNamesIt(t *testing.T) {
	p := newProject(t)
	p.run("git", "switch", "-qc", "cache")
	p.run(program, "start", "Try a cache")
	p.run(program, "mark", "-t", "decision", "Cache the rates")
	p.run("git", "switch", "-q", "main")
	newTab(t, desktop, "light").open(p.dashboardPage()).expect("#decisions li", `Cache the rates .* · on cache`)
}
