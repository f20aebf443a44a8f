//go:build browser

package browser

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestReadingALongConversation(t *testing.T) {
	const code = `src/*.go and test/*.go, C:\Users\dev\.config or handlers[name](event)`
	p := newProject(t)
	c := p.chat("claude", false)
	for n := range 30 {
		c.ask(fmt.Sprintf("Look at part %d of the checkout", n))
		if n == 15 {
			c.shell("git push --bogus", "error: unknown option `bogus'\n"+strings.Repeat("    --some-flag   does a thing\n", 20))
		}
		c.reply(fmt.Sprintf("Part %d is in %s", n, code))
	}
	p.run(program, "import", c.transcript)
	page := p.replayPage("latest")
	const first = "#evt-0002"

	t.Run("a click on a message's text chooses it", func(t *testing.T) {
		atEachWidth(t, func(b *tab, _ int64) {
			b.open(page).click(first + " .words")
			b.holds(`location.hash == "` + first + `"`)
			b.inView("#chosen")
			b.do(chromedp.Reload())
			b.expect("#chosen", `Look at part 0 `)
		})
	})
	t.Run("what was found stays in view", func(t *testing.T) {
		atEachWidth(t, func(b *tab, _ int64) {
			for _, choose := range []bool{false, true} {
				b.open(page).search("bogus")
				b.expect("#matches", `\A1 of`)
				if choose {
					b.click(".failed > a")
				}
				b.eval(`query.value = "", query.dispatchEvent(new Event("input", {bubbles: true}))`)
				b.expect(".failed", `bogus`)
				b.inView(".failed > a")
				b.do(chromedp.Navigate("about:blank"))
			}
			b.open(page).click("#only-failed")
			b.click("#only-failed")
			b.inView(".failed > a")
			b.do(chromedp.Navigate("about:blank"))
			b.open(page).search("bogus" + strings.Repeat(kb.Backspace, 5))
			b.inView(".failed > a")
		})
	})
	t.Run("a reply keeps its characters", func(t *testing.T) {
		atEachWidth(t, func(b *tab, _ int64) {
			b.open(page).expect("#evt-0003 .prose", `\APart 0 is in `+regexp.QuoteMeta(code)+`\z`)
		})
	})
	t.Run("the keys lead on from the top", func(t *testing.T) {
		atEachWidth(t, func(b *tab, _ int64) {
			for _, key := range []string{"j", "n"} {
				b.do(chromedp.Navigate("about:blank"))
				b.open(page).press(key)
				b.expect(heading, `(?i)evt-0002`)
			}
		})
	})
	t.Run("a failed command shows its error", func(t *testing.T) {
		atEachWidth(t, func(b *tab, _ int64) {
			b.open(page).click("#only-failed")
			b.expect(".failed .error", "\\Aerror: unknown option `bogus'\\z")
			b.click(".failed > a")
			b.expect("#chosen pre", `\Aerror: unknown option`)
		})
	})
}

func TestTheTopAndTheEndSayHowWorkStands(t *testing.T) {
	p, port := story(t)
	paused := p.replayPage(port)
	finished := p.field("port_id", "start", "Tidy up")
	p.run(program, "end", "--done")
	atEachWidth(t, func(b *tab, _ int64) {
		b.open(paused).expect("#ahead", `\ANext: Add jitter to the back-off\z`)
		b.inView("#ahead")
		b.open(p.replayPage(finished)).expect(".event:last-child", `done The work is finished.`)
		b.expect("#ahead", `\A\z`)
	})
}

func TestWorkThatWasCutOffAfterABareAnswer(t *testing.T) {
	p, c := hookedProject(t)
	c.ask("Fix the double charge")
	c.edit("pay.go", "package pay\n")
	c.reply("The key is now reused for each order. Shall I add jitter too?")
	c.ask("yes")
	c.edit("jitter.go", "package pay\n")
	c.hook("StopFailure", object{"error": "rate_limit"})

	b := newTab(t, desktop, "light")
	b.open(p.replayPage("latest")).expect("#ahead", `\ALeft unfinished: “yes”, in answer to “Shall I add jitter too\?”`)
	b.open(p.dashboardPage()).expect(".port .tag", `\Astopped\z`)
}
