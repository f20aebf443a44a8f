//go:build browser

package browser

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

const (
	desktop = 1280
	phone   = 375
)

var widths = []int64{phone, 390, 430, desktop}

// atEachWidth runs a test at a desktop's width and at those of three phones.
func atEachWidth(t *testing.T, test func(b *tab, width int64)) {
	t.Helper()
	b := newTab(t, desktop, "light")
	defer func() { b.t = t }()
	for _, width := range widths {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			b.t = t
			b.do(chromedp.Navigate("about:blank"), chromedp.EmulateViewport(width, 860))
			test(b, width)
			b.holds(fitsWidth)
		})
	}
}

// tab is one page. Anything on its console, such as an exception or a breach of
// the content security policy, fails the test unless complaints has taken it.
type tab struct {
	t   testing.TB
	ctx context.Context

	mu      sync.Mutex
	console []string
}

func newTab(t testing.TB, width int64, theme string) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(chrome)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	b := &tab{t: t, ctx: ctx}
	t.Cleanup(func() {
		if said := b.complaints(); said != nil {
			t.Errorf("the console says: %q", said)
		}
		closeTab()
		cancel()
	})
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			b.mu.Lock()
			b.console = append(b.console, message.Text)
			b.mu.Unlock()
		}
	}()
	b.do(chromedp.EmulateViewport(width, 860))
	_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
	must(t, err)
	return b
}

func (b *tab) complaints() (said []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	said, b.console = b.console, nil
	return said
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// open loads a file, whose path may end in a fragment.
func (b *tab) open(path string) *tab {
	b.t.Helper()
	path, fragment, _ := strings.Cut(path, "#")
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), Fragment: fragment}
	b.do(chromedp.Navigate(address.String()))
	return b
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// follow clicks a link to another page.
func (b *tab) follow(selector string) {
	b.t.Helper()
	b.expect(selector, `.`) // a click would wait for ever for what is not there
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector)))
	must(b.t, err)
}

// tap touches the middle of an element with a finger.
func (b *tab) tap(selector string) {
	b.t.Helper()
	x, y := b.centre(selector)
	_, err := chromedp.Call(b.ctx, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	must(b.t, err)
	_, err = chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}})
	must(b.t, err)
	_, err = chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}})
	must(b.t, err)
}

func (b *tab) centre(selector string) (x, y float64) {
	b.t.Helper()
	box := fmt.Sprintf(`document.querySelector(%q).getBoundingClientRect()`, selector)
	return b.number(box + ".x + " + box + ".width / 2"), b.number(box + ".y + " + box + ".height / 2")
}

// inView checks that the middle of an element is in the window, with nothing over it.
func (b *tab) inView(selector string) {
	b.t.Helper()
	x, y := b.centre(selector)
	b.holds(fmt.Sprintf(`document.querySelector(%q).contains(document.elementFromPoint(%f, %f))`, selector, x, y))
}

func (b *tab) number(expression string) float64 {
	b.t.Helper()
	n, err := strconv.ParseFloat(b.eval(expression), 64)
	must(b.t, err)
	return n
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// search presses the key that leads to the search box, and types there. KeyEvent
// would type that key as well, since it sends a key and its character apart.
func (b *tab) search(keys string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	must(b.t, err)
	b.press(keys)
}

// eval returns the value of a JavaScript expression, as text.
func (b *tab) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[any](expression, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return fmt.Sprint(value)
}

// seen returns the text of each visible element that a selector matches, one on each line.
func (b *tab) seen(selector string) string {
	b.t.Helper()
	return b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => (e.innerText ?? e.textContent).replace(/\s+/g, " ").trim()).join("\n")`, selector))
}

// expect waits until what is seen of a selector matches a pattern.
func (b *tab) expect(selector, pattern string) {
	b.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(10 * time.Second); !wanted.MatchString(b.seen(selector)); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s does not match %#q:\n%s", selector, pattern, b.seen(selector))
		}
	}
}

func (b *tab) holds(expression string) {
	b.t.Helper()
	if got := b.eval(expression); got != "true" {
		b.t.Errorf("%s\nis %s", expression, got)
	}
}
