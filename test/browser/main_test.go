//go:build browser

// Package browser opens the pages that the built program writes in a real
// Chromium, from disk. It needs chromium or google-chrome on PATH, and cmark-gfm:
//
//	go test -tags browser ./test/browser [-screenshots FOLDER]
package browser

import (
	"context"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/chromedp/chromedp"
)

var (
	screenshots = flag.String("screenshots", "", "save each page, at each width and in both themes, in this `folder`")

	program string
	chrome  context.Context
)

func TestMain(m *testing.M) {
	status, err := run(m)
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

func run(m *testing.M) (status int, err error) {
	dir, err := os.MkdirTemp("", "stateport-browser-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program = filepath.Join(dir, "stateport")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	build := exec.Command("go", "build", "-o", program, "../../cmd/stateport")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return 0, err
	}

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true))
	if os.Geteuid() == 0 { // Chromium does not start as root with its sandbox
		options = append(options, chromedp.NoSandbox)
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	defer release()
	var quit func()
	chrome, quit = chromedp.NewContext(allocator)
	defer quit()
	if err := chromedp.Do(chrome); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
