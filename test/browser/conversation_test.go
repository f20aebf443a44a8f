//go:build browser

package browser

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// recordedStory is a conversation that hooks record: Claude Code is corrected, and Codex finishes.
func recordedStory(t testing.TB) (p *project, portID string) {
	t.Helper()
	p = newProject(t)
	portID = p.field("port_id", "start", "Fix double charge on retry")
	claude := p.chat("claude", true)
	claude.ask("Some customers are charged twice when the gateway is slow. Find out why.")
	claude.say("I will reproduce it first.")
	claude.shell("go vet ./...", "")
	claude.shell("go test ./pay", strings.Repeat("ok  \tshop/cart\t0.01s\n", 14)+"--- FAIL: TestRetry (0.02s)\n    retry_test.go:41: charged 2 times, want 1\nFAIL")
	claude.reply("`Charge` makes a **new key on every attempt**, so a retry looks like a second charge. I can:\n\n1. raise the timeout, or\n2. reuse one key for each order.")
	claude.ask("The second. Leave the timeout alone: checkout is slow enough.")
	claude.edit("pay/retry.go", retry("order.IdempotencyKey()", "delay"))
	claude.shell("go test ./pay", "")
	claude.reply("Every attempt now sends the order's own key, and `TestRetry` passes.")

	codex := p.chat("codex", true)
	codex.ask("Add jitter to the back-off.")
	p.write("pay/retry.go", retry("order.IdempotencyKey()", "jitter(delay)"))
	codex.reply("The pause between attempts now has jitter. I have not run the tests.")
	return p, portID
}

func TestRecordedConversation(t *testing.T) {
	p, port := recordedStory(t)
	page := p.replayPage(port)

	t.Run("reads as turns", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		b.expect(".turn", `\AUser .*Find out why.\nUser .*slow enough.\nUser .*back-off.\z`)
		b.expect(".prose strong, .prose li", `\Anew key on every attempt\nraise the timeout, or\nreuse one`)
		b.expect(".steps > summary", `\A2 commands, 1 remark 1 failed\n1 command, 1 edit\z`)
		b.expect(".steps .event", `\A\z`)
		b.expect(".handover", `\AClaude Code hands over to Codex\z`)
		b.click(".outcome > summary")
		b.expect(".outcome pre ins", `\A\+ key := order.IdempotencyKey\(\)\z`)
	})

	t.Run("shows the capsule", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page + "#evt-0002")
		b.expect("#capsule", `\A\z`)
		b.click("a[href='#capsule']")
		b.expect("#capsule pre", `\A# Continue: Fix double charge.*Add jitter`)
		b.inView("#capsule h3")
	})

	t.Run("opens a failed run at its failing lines", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		b.click(".steps > summary")
		b.click(".failed > a")
		b.expect("#chosen pre", `\A--- FAIL: TestRetry .* charged 2 times, want 1 FAIL\z`)
		b.click("#chosen summary")
		b.expect("#chosen pre", `shop/cart`)
	})

	t.Run("keeps the arrows under the pointer and the diff in view", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		last := b.number(`document.querySelectorAll(".event").length`)
		x, y := b.centre("#earlier")
		for step := 1; step <= 4; step++ {
			b.do(chromedp.MouseClickXY(x, y))
			b.expect(heading, fmt.Sprintf(`(?i)evt-%04d`, int(last)-step))
		}
		b.expect("#chosen", `Edited pay/retry.go`)
		b.expect("#diff pre ins", `IdempotencyKey`)
		b.inView("#diff pre ins")
	})

	t.Run("follows a short id, and says when there is no such event", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page + "#" + strings.ToUpper(p.field("id", "show", "evt-0004")))
		b.expect(heading, `(?i)evt-0004`)
		b.inView("#evt-0004")
		for _, name := range []string{"evt-0999", "zzzzzz"} {
			b.eval(fmt.Sprintf(`location.hash = %q`, name))
			b.expect("#notice", "no event “"+name)
			b.inView("#notice")
		}
	})

	t.Run("shows the event when the strip is tapped", func(t *testing.T) {
		b := newTab(t, phone, "light").open(page)
		b.tap(".moments circle:nth-of-type(2)")
		b.expect("#chosen", `Leave the timeout alone`)
		b.inView("#chosen")
		b.inView("[aria-current] > a")
	})
}

func TestAnEditEndsFreshness(t *testing.T) {
	p := newProject(t)
	p.run(program, "setup", "claude")
	c := p.chat("claude", true)
	c.ask("Make the retry loop reuse its key")
	c.shell("go test ./...", "")
	c.edit("pay/retry.go", retry("order.IdempotencyKey()", "delay"))

	b := newTab(t, desktop, "light").open(p.replayPage("latest"))
	b.holds(`[...document.querySelectorAll("svg.check rect")].map(r => r.dataset.tone).join() == "fresh,stale"`)
	b.expect(checks, `\Astale go test ./... .*pay/retry.go\z`)
	b.expect("#capsule pre", `(?i)stale .go test`)
	b.click(".steps > summary")
	b.click(".event[data-tone=edit] > a")
	b.press("k")
	b.expect(checks, `\Afresh go test`)
}

// Snapshots show neither of these.
func TestWhatElseEndsFreshness(t *testing.T) {
	for name, speakAgainst := range map[string]func(*chat){
		"an ignored file":   func(c *chat) { c.edit("local.conf", "retries = 9\n") },
		"a related failure": func(c *chat) { c.shell("go test ./pay", "--- FAIL: TestRetry\nFAIL") },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(".gitignore", "local.conf\n")
			p.run(program, "start", "Fix the retry loop")
			c := p.chat("claude", true)
			c.ask("Run the tests")
			c.shell("go test ./...", "")
			speakAgainst(c)
			c.reply("Done.")
			b := newTab(t, desktop, "light").open(p.replayPage("latest"))
			b.holds(`[...document.querySelectorAll("svg.check[aria-label^='go test ./...'] rect")].map(r => r.dataset.tone).join() == "fresh,stale"`)
		})
	}
}

func TestAFailingCheckComesFirst(t *testing.T) {
	p := newProject(t)
	port := p.field("port_id", "start", "Run everything")
	p.check("claude", "go test ./pay", "FAIL")
	for n := range 8 {
		p.write("notes.txt", fmt.Sprint(n))
		p.check("claude", fmt.Sprint("go test ./part", n), "")
	}
	b := newTab(t, desktop, "light").open(p.replayPage(port))
	b.expect(".names code", `\Ago test ./pay\n`)
	b.holds(`document.querySelector("svg.check rect").dataset.tone == "failing"`)
	b.expect(checks, `\Afailing go test ./pay`)
}

func TestImportedConversation(t *testing.T) {
	p := newProject(t)
	c := p.chat("claude", false)
	c.folder, c.branch = "/srv/checkout/shop", "fix/retry"
	c.ask(strings.Repeat("Retries must be safe.\n", 184) + "Mind the ledger’s totals.")
	c.shell("cat missing.txt", "cat: missing.txt: No such file")
	c.shell("go vet ./...", "")
	c.edit("pay/retry.go", "package pay\n")
	c.reply("Done.")
	fork := c.tip
	c.ask("Delete the ledger")
	c.reply("Are you sure?")
	c.tip = fork
	c.ask("Back up the database")
	c.reply("It is backed up.")
	p.run(program, "import", c.transcript)
	page := p.replayPage("latest")

	t.Run("credits the user, on the branch that it ran on", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		b.expect("#branch", `\Afix/retry\z`)
		b.expect(".withdrawn", `\AUser withdrawn .*Delete the ledger`)
		b.do(chromedp.SendKeys(chromedp.CSS("#author"), "User"))
		b.expect(".speech", `\AUser .*Retries.*\nUser .*Delete.*\nUser .*Back up the database\z`)
	})

	t.Run("picks out failed commands", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		b.click("#only-failed")
		b.expect(".event", `\A\S+ failed cat missing.txt [^\n]*\z`)
		b.click("#only-failed")
		b.expect(".steps .event", `go vet`)
		b.search("failed")
		b.expect(".event", `\A\S+ failed cat missing.txt [^\n]*\z`)
	})

	t.Run("says that an edit changed the code", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		b.click(".steps > summary")
		b.click(".event[data-tone=edit] > a")
		b.expect("#diff", `The code was edited here`)
		b.expect(checks, `\Astale go vet`)
		b.press("k")
		b.expect(checks, `\Apassed go vet`)
	})

	t.Run("finds the end of a long prompt", func(t *testing.T) {
		b := newTab(t, desktop, "light").open(page)
		b.search("TOTALS.")
		b.expect("#events mark", `\Atotals.\z`)
		b.inView("#events mark")
	})
}

func TestRenamesAndChildren(t *testing.T) {
	p := newProject(t)
	port := p.field("port_id", "start", "Tidy up")
	p.run("git", "mv", "pay/retry.go", "pay/chargé.go")
	p.write("pay/chargé.go", retry("newKey()", "pause"))
	p.run(program, "mark", "Renamed it")
	for _, way := range []string{"Try a queue", "Try a lock"} {
		p.run(program, "continue", port, "--from", "evt-0002", "--start")
		p.run(program, "mark", way)
	}
	b := newTab(t, desktop, "light").open(p.replayPage(port) + "#evt-0002")
	b.expect("#diff summary", `\Apay/retry.go → pay/chargé.go \+1 −1\z`)
	b.expect("nav p", `Try a queue.*\n.*Try a lock`)
}

func TestEndPrintsThePage(t *testing.T) {
	p := newProject(t)
	p.run(program, "start", "Tidy up")
	end := exec.Command(program, "end", "--next", "Go on")
	end.Dir, end.Env = p.dir, p.env
	output, err := end.CombinedOutput()
	must(t, err)
	printed := strings.Fields(string(output))
	page := slices.IndexFunc(printed, func(word string) bool { return strings.HasSuffix(word, ".html") })
	if page < 0 {
		t.Fatalf("end prints %q", printed)
	}
	newTab(t, desktop, "light").open(filepath.Join(p.dir, printed[page])).expect("h1", `\ATidy up\z`)
}
