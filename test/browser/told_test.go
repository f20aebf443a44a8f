//go:build browser

package browser

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stateport/stateport/internal/agent"
)

func TestWhatAnAgentWasToldIsShown(t *testing.T) {
	p, earlier := hookedProject(t)
	p.run(program, "add", "rule", "Amounts are in cents")
	earlier.ask("Why does reconcileLedger drop the last refund?")
	earlier.edit("pay/ledger.go", "package pay\n")
	p.commit("Mend the ledger")
	earlier.reply("reconcileLedger compared settlement dates in local time, and so dropped refunds near midnight.")
	later := p.chat("claude", true)
	later.hook("SessionStart", object{"source": "startup"})
	later.ask("Write a benchmark for reconcileLedger with settlement dates near midnight")
	later.edit("pay/ledger_test.go", "package pay\n")
	later.reply("It is written.")
	page := p.dashboardPage()

	atEachWidth(t, func(b *tab, _ int64) {
		b.open(page).expect("#ports li", `\AWrite a benchmark[^\n]*began with an orientation, \d recalled message`)
		b.follow("#ports a")
		b.click(".turn + .told > summary")
		b.expect(".told li", `(?s)\AThe project's rules.*From Why does reconcileLedger.*in local time`)
		b.follow(".told li:last-child a")
		b.expect("#chosen", `in local time`)
	})
}

func TestARelayIsShown(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for the agent is a shell script")
	}
	p, spent := hookedProject(t)
	spent.ask("Round the invoice totals to whole cents")
	spent.edit("pay/total.go", "package pay\n")
	spent.hook("StopFailure", object{"error": "rate_limit"})
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "codex"), []byte("#!/bin/sh\nfor last; do :; done\nprintf %s \"$last\"\n"), 0o755))
	p.env = append(p.env, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	prompt := p.run(program, "continue", "--for", "codex", "--launch")

	relayed := *p
	relayed.env = append(slices.Clip(p.env), agent.LaunchedEnv+"=1", agent.RelayEnv+"=1")
	next := relayed.chat("codex", true)
	next.ask(prompt)
	p.write("pay/total.go", "package pay // in cents\n")
	next.reply("They are rounded.")
	page := p.dashboardPage()

	atEachWidth(t, func(b *tab, _ int64) {
		b.open(page).expect(".continuations", `Codex .*relayed from Claude Code`)
		b.follow("#ports a")
		b.expect("nav p", `\A→ Relayed to Codex on `)
		b.follow("nav a")
		b.expect("nav p", `in a relay\z`)
		b.expect(".handover", `\AClaude Code hands over to Codex\z`)
		b.adds("+package pay // in cents")
	})
}
