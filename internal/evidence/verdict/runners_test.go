package verdict_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/evidence/verdict"
	"github.com/stateport/stateport/timeline"
)

// A recording is one real run. Its kind is pass, fail, none (no test ran) or ignored (tests failed, status 0).
type recording struct {
	name, kind, command string
	status              int
	lines               []string
}

func recordings(t testing.TB) (all []recording) {
	t.Helper()
	paths, _ := filepath.Glob("../../../testdata/runners/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			lines := strings.Split(strings.TrimRight(string(file.Data), "\n"), "\n")
			r := recording{name: strings.TrimSuffix(filepath.Base(path), ".txtar") + "/" + file.Name, command: lines[0][2:], lines: lines[2:]}
			r.kind, _, _ = strings.Cut(file.Name, "/")
			if r.status, err = strconv.Atoi(strings.TrimPrefix(lines[1], "status ")); err != nil || (r.status != 0) != (r.kind == "fail") {
				t.Fatalf("%s has %s", r.name, lines[1])
			}
			all = append(all, r)
		}
	}
	if len(all) < 100 {
		t.Fatalf("only %d recordings were found", len(all))
	}
	return all
}

func newRun(line string, exit *int, output string) verdict.Run {
	return verdict.Run{
		Line: shell.Recognise(line, nil), Exit: exit, Output: output,
		Folder: func(check shell.Check) (string, bool) { return check.Dir, true },
		Redact: func(text string) string {
			return strings.ReplaceAll(strings.ReplaceAll(text, "s3cret", "***"), "0ther", "***")
		},
	}
}

// behind judges the recorded command as if those lines had come through a filter.
func (r recording) behind(filter string, lines []string) timeline.Command {
	return verdict.Judge(newRun(r.command+" 2>&1 | "+filter, new(0), strings.Join(lines, "\n")))[0].Command
}

func (r recording) bare() timeline.Command {
	return verdict.Judge(newRun(r.command, &r.status, strings.Join(r.lines, "\n")))[0].Command
}

func (r recording) last(n int) []string { return r.lines[max(0, len(r.lines)-n):] }

func TestRealRunsWithTheirStatus(t *testing.T) {
	want := map[string]timeline.Outcome{"pass": "passed", "fail": "failed", "none": "unknown", "ignored": "unknown"}
	for _, r := range recordings(t) {
		if got := r.bare(); got.Outcome != want[r.kind] || got.NoTests != (r.kind == "none") || got.FromOutput {
			t.Errorf("%s: got %+v", r.name, got)
		}
	}
}

func TestRealRunsBehindTail(t *testing.T) {
	want := map[string]timeline.Outcome{"pass": "passed", "fail": "failed", "none": "unknown", "ignored": "failed"}
	noVerdict := map[string]bool{
		"go/pass/json":                  true, // its end does not repeat an earlier package's failure
		"python/fail/pytest-deselected": true, // no test ran
		"wrappers/fail/npm-check":       true, // npm says nothing, and neither does a runner
	}
	for _, r := range recordings(t) {
		expected := want[r.kind]
		if noVerdict[r.name] {
			expected = timeline.OutcomeUnknown
		}
		for _, lineEnd := range []string{"", "\r"} {
			lines := strings.Split(strings.Join(r.last(30), lineEnd+"\n"), "\n")
			if got := r.behind("tail -30", lines); got.Outcome != expected || got.FromOutput != (expected != timeline.OutcomeUnknown) {
				t.Errorf("%s: got %+v, want %s", r.name, got, expected)
			}
		}
	}
}

func TestNoPartOfAFailingRunReadsAsAPass(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 1))
	for _, r := range recordings(t) {
		wrong := timeline.OutcomePassed
		if r.kind == "pass" {
			wrong = timeline.OutcomeFailed // nor the other way round
		}
		try := func(filter string, lines []string) {
			if r.behind(filter, lines).Outcome == wrong {
				t.Errorf("%s reads as %s behind %s:\n%s", r.name, wrong, filter, strings.Join(lines, "\n"))
			}
		}
		for n := 1; n <= len(r.lines); n++ {
			try(fmt.Sprint("head -", n), r.lines[:n])
			try(fmt.Sprint("head -", n, " | tail -5"), r.lines[max(0, n-5):n])
			if r.kind != "ignored" {
				try(fmt.Sprint("tail -", n), r.last(n))
			}
		}
		for range 20 {
			var kept []string
			share := random.Float64()
			for _, line := range r.lines {
				if random.Float64() < share {
					kept = append(kept, line)
				}
			}
			try([]string{"grep -v x", "grep x | tail -30", "tail -30 | sed /x/d"}[random.IntN(3)], kept)
		}
	}
}

func TestARunThatTimeoutCutShortIsNoPass(t *testing.T) {
	// These print a whole verdict of a pass, and fail only afterwards.
	failsLater := "javascript/fail/mocha javascript/fail/mocha-hook javascript/fail/playwright-teardown javascript/fail/eslint-warning tools/fail/biome "
	for _, r := range recordings(t) {
		if r.kind != "fail" || strings.Contains(failsLater, r.name+" ") || strings.HasPrefix(r.command, "cd ") {
			continue
		}
		r.command = "timeout 60 " + r.command
		for n := range r.lines {
			if r.behind("cat", r.lines[:n]).Outcome == timeline.OutcomePassed {
				t.Errorf("%s reads as a pass after %d lines", r.name, n)
			}
		}
	}
}

func TestFailuresAreNamed(t *testing.T) {
	const total, strict = "TestTotal/two_items: cart_test.go:3: got -1, want 5", "Expected values to be strictly equal:"
	want := map[string]string{
		"go/fail": total, "go/fail/verbose": total, "wrappers/fail/make-test": total, "wrappers/fail/mise-test": total,
		"go/fail/json":                "TestTotal/two_items; TestTotal",
		"go/fail/panic":               "TestTotal/two_items: panic: no prices [recovered, repanicked]",
		"go/fail/compile":             "cart/cart.go:2:35: undefined: sum",
		"cargo/fail":                  "adds: assertion `left == right` failed",
		"cargo/fail/compile":          "error[E0425]: cannot find value `sum` in this scope",
		"dotnet/fail/build":           "Cart.cs(1,29): CS0103: The name 'sum' does not exist in the current context",
		"java/fail/maven":             "CartTest.adds: expected:<5> but was:<-1>",
		"java/fail/maven-compile":     "CartTest.java:[2,73]: cannot find symbol",
		"java/fail/gradle":            "CartTest > adds: java.lang.AssertionError at CartTest.java:2",
		"javascript/fail/jest":        "cart › adds prices: assert.strictEqual(received, expected)",
		"javascript/fail/vitest":      "vitest/cart.test.mjs > adds prices: AssertionError: " + strict,
		"javascript/fail/bun":         "adds prices: AssertionError: " + strict,
		"javascript/fail/node":        "adds prices: " + strict,
		"javascript/fail/node-spec":   "adds prices: AssertionError [ERR_ASSERTION]: " + strict,
		"javascript/fail/mocha":       "cart adds prices: AssertionError [ERR_ASSERTION]: " + strict,
		"wrappers/fail/npm-test":      "cart adds prices: AssertionError [ERR_ASSERTION]: " + strict,
		"javascript/fail/playwright":  "e2e/cart.spec.js:2:1 › adds prices: AssertionError: " + strict,
		"javascript/fail/tsc":         "total.ts(1,14): TS2322: Type 'string' is not assignable to type 'number'.",
		"javascript/fail/eslint":      "lint.js:1: 'b' is not defined no-undef",
		"python/fail/pytest":          "test_cart.py::CartTest::test_total: AssertionError: -1 != 5",
		"python/fail/pytest-teardown": "test_db.py::test_db: OSError: still open",
		"python/fail/unittest":        "test_total (test_cart.CartTest.test_total): AssertionError: -1 != 5",
		"rspec/fail":                  "cart adds prices: it('adds prices') { expect(2 - 3).to eq(5) }",
	}
	for _, r := range recordings(t) {
		got := strings.Join(r.bare().Failures, "; ")
		if expected, listed := want[r.name]; listed && got != expected {
			t.Errorf("%s:\n got %s\nwant %s", r.name, got, expected)
		}
		delete(want, r.name)
	}
	if len(want) > 0 {
		t.Errorf("no recordings for %v", want)
	}
}
