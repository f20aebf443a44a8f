package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/capsule"
)

func TestDoctorFindsSize(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.fill(1, 50_000)
	w.write(".stateport/cache/ballast", "")
	must(t, os.Truncate(filepath.Join(w.dir, ".stateport/cache/ballast"), 501<<20))
	findings := w.stateport("doctor")
	says(t, findings, "warning port-large")
	says(t, findings, "warning store-large")
}

func TestDoctorPrunesOnlyExpiredSnapshots(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("draft.txt", "old\n")
	w.stateport("start", "old")
	w.stateport("end", "--next", "Write the draft")
	ports, _ := filepath.Glob(filepath.Join(w.dir, ".stateport/ports/*.json")) // the pattern is sound
	content, err := os.ReadFile(ports[0])
	must(t, err)
	must(t, os.WriteFile(ports[0], regexp.MustCompile(`"created_at":"\d{4}`).ReplaceAll(content, []byte(`"created_at":"2020`)), 0o600))
	old := strings.TrimSpace(w.git("hash-object", "draft.txt"))
	w.write("draft.txt", "new\n")
	recent := strings.TrimSpace(w.git("hash-object", "draft.txt"))
	w.stateport("start", "new")

	objects, yesterday := filepath.Join(w.dir, ".stateport/objects"), time.Now().Add(-24*time.Hour)
	must(t, filepath.WalkDir(objects, func(path string, _ fs.DirEntry, _ error) error { return os.Chtimes(path, yesterday, yesterday) }))
	expect := func(when string, wantOld bool) {
		t.Helper()
		_, oldErr := os.Stat(filepath.Join(objects, old[:2], old[2:]))
		_, recentErr := os.Stat(filepath.Join(objects, recent[:2], recent[2:]))
		if recentErr != nil || (oldErr == nil) != wantOld {
			t.Errorf("%s, the old file: %v; the recent one: %v", when, oldErr, recentErr)
		}
	}
	w.stateport("doctor")
	expect("without --fix", true)
	w.write(".stateport/ports/damaged.json", "{")
	if w.command(program, "doctor", "--fix").Run() == nil {
		t.Error("a damaged port was no error")
	}
	expect("with a damaged port", true)
	must(t, os.Remove(filepath.Join(w.dir, ".stateport/ports/damaged.json")))
	says(t, w.stateport("doctor", "--fix"), "fixed Pruned")
	expect("after --fix", false)
	says(t, w.stateport("search", "draft"), "Write the draft")
}

// TestEveryFindingIsTestedAndDocumented keeps the codes, which are a promise, in step with their page.
func TestEveryFindingIsTestedAndDocumented(t *testing.T) {
	read := func(patterns ...string) string {
		var all strings.Builder
		for _, pattern := range patterns {
			paths, _ := filepath.Glob(pattern) // the patterns are sound
			for _, path := range paths {
				content, err := os.ReadFile(path)
				must(t, err)
				all.Write(content)
			}
		}
		return all.String()
	}
	source, page, tests := read("../../internal/doctor/*.go"), read("../../docs/doctor.md"), read("*_test.go", "testdata/script/*.txtar")
	for _, found := range regexp.MustCompile(`x\.find\(\w+, "([^"]+)"`).FindAllStringSubmatch(source, -1) {
		says(t, page, "| `"+found[1]+"` |")
		if !regexp.MustCompile(`(?m)^(stdout|json|\tsays).*` + found[1]).MatchString(tests) {
			t.Errorf("no test raises %s", found[1])
		}
	}
	for _, listed := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|").FindAllStringSubmatch(page, -1) {
		says(t, source, `"`+listed[1]+`"`)
	}
}

func TestStatusIsSmall(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	example, err := filepath.Abs(exampleStore)
	must(t, err)
	if text := w.stateport("--store", example, "status"); capsule.Tokens(text) > 150 {
		t.Errorf("the example's status has %d tokens:\n%s", capsule.Tokens(text), text)
	}

	long := strings.Repeat("many words\n", 1000)
	w.stateport("start", long[:200])
	for range 4 {
		w.stateport("add", "goal", long)
		w.stateport("add", "task", long, "--status", "blocked", "--reason", long)
		w.stateport("add", "task", long, "--status", "in_progress", "--next", long)
		w.git("commit", "--allow-empty", "-qm", strings.ReplaceAll(long, "\n", " "))
	}
	if text := w.stateport("status"); len(text) > 1500 {
		t.Errorf("the status has %d bytes:\n%s", len(text), text)
	}
}
