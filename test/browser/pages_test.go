//go:build browser

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// faint lists the visible texts whose contrast with what is behind them is under 4.5 to 1.
const faint = `(() => {
	const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
	const paint = (colour) => {
		pen.fillStyle = colour;
		pen.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = (e) => (e.parentElement && behind(e.parentElement), paint(getComputedStyle(e).backgroundColor));
	return [...document.body.querySelectorAll("*")]
		.filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType == Node.TEXT_NODE && n.data.trim()))
		.filter((e) => { const ratio = behind(e) / paint(getComputedStyle(e).color); return Math.max(ratio, 1 / ratio) < 4.5; })
		.map((e) => e.textContent).join("\n");
})()`

const fitsWidth = `document.documentElement.scrollWidth <= innerWidth`

func TestEveryWidthInBothThemes(t *testing.T) {
	p, port := story(t)
	replay := p.replayPage(port)
	p.plan()
	recorded, conversation := recordedStory(t)
	turns := recorded.replayPage(conversation)
	for name, page := range map[string]string{"threads": severalThreads(t).dashboardPage(), "marks": replay, "replay": turns, "event": turns + "#evt-0008", "dashboard": p.dashboardPage()} {
		for _, width := range widths {
			for _, theme := range []string{"light", "dark"} {
				t.Run(fmt.Sprintf("%s-%d-%s", name, width, theme), func(t *testing.T) {
					b := newTab(t, width, theme).open(page)
					b.holds(fitsWidth)
					b.holds(`[...document.querySelectorAll(".tag")].every(e => e.scrollWidth <= e.clientWidth)`)
					b.holds(fmt.Sprintf(`(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128) == %t`, theme == "dark"))
					b.holds(`[...document.querySelectorAll("a, button, input, select")].every(e => !e.checkVisibility() || e.ariaLabel || e.innerText)`)
					if texts := b.eval(faint); texts != "" {
						t.Errorf("these are hard to read:\n%s", texts)
					}
					if *screenshots == "" {
						return
					}
					if name == "event" && width == desktop { // the light one is docs/replay.png
						b.do(chromedp.EmulateViewport(width, 1180))
						b.eval(`scrollTo(0, 0)`)
					}
					shoot := chromedp.FullScreenshot(100)
					if name == "event" || name == "replay" && width == desktop {
						shoot = chromedp.CaptureScreenshot()
					}
					image, err := chromedp.Run(b.ctx, shoot)
					must(t, err)
					must(t, os.MkdirAll(*screenshots, 0o755))
					must(t, os.WriteFile(filepath.Join(*screenshots, filepath.Base(t.Name())+".png"), image, 0o644))
				})
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const markup = `</title></script></pre>"'><img src=x onerror=alert(1)><script>alert(1)</script><!-- {{.}} &amp;`
	secret := "ghp_" + strings.Repeat("aB3x", 9)
	text, file := markup+" "+secret+" \u202e"+strings.Repeat("w", 150), `<img src=x onerror="alert(1)">.txt`
	if runtime.GOOS == "windows" {
		file = "&amp;.txt"
	}
	p := newProject(t)
	p.run("git", "switch", "-qc", "<img/src=x>")
	port := p.field("port_id", "start", text)
	for _, kind := range []string{"goal", "task", "risk", "question", "rule", "map"} {
		p.run(program, "add", kind, text)
	}
	p.check(markup, text, text)
	p.check("", "ok "+text, "")
	p.run(program, "mark", "-t", "next", text)
	c := p.chat("claude", true)
	c.ask(text)
	c.reply(text + " ![a](http://example.com/a.png)")
	p.write(file, text+"\r\n\x1b[31m\xff\n")
	p.run(program, "mark", "-t", "decision", text, "--why", text, "--file", file)

	for _, page := range []string{p.replayPage(port), p.dashboardPage()} {
		content, err := os.ReadFile(page)
		must(t, err)
		if strings.Contains(string(content), secret) || strings.ContainsAny(string(content), "\r\x1b\u202e") {
			t.Errorf("%s holds a secret or a control character", page)
		}
		for _, width := range []int64{desktop, phone} {
			b := newTab(t, width, "light").open(page)
			b.expect("main", regexp.QuoteMeta(markup+" [redacted]"))
			b.expect("body", regexp.QuoteMeta(file))
			b.holds(`document.images.length == 0 && document.body.querySelector("script") == null && document.querySelector("footer") != null`)
			b.holds(fitsWidth)
		}

		// Even markup that got in could neither run nor load anything.
		b := newTab(t, desktop, "light").open(page)
		b.eval(`document.body.append(document.createRange().createContextualFragment("<script>window.ran = true</script><img src=replay.md>"))`)
		var said []string
		for deadline := time.Now().Add(10 * time.Second); len(said) < 2 && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			said = append(said, b.complaints()...)
		}
		b.holds(`window.ran === undefined`)
		if strings.Count(strings.Join(said, "\n"), "Content Security Policy") != 2 {
			t.Errorf("the console says %q", said)
		}
	}
}
