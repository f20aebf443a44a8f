package verdict_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/evidence/verdict"
	"github.com/stateport/stateport/timeline"
)

const (
	goPass    = "ok  \tshop\t0.1s"
	goFail    = "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop\t0.1s\nFAIL"
	goCompile = "# shop\n./a.go:3:1: undefined: x"
	mochaPass = "\n  2 passing (5ms)\n"
	mochaFail = "\n  1 passing (5ms)\n  1 failing\n"
	// unfinished stands for a line that was not seen to end.
	unfinished = -1
)

var project = fstest.MapFS{
	"package.json": {Data: []byte(`{"scripts": {"test": "mocha", "lint": "eslint .", "ci": "npm run lint && npm test", "check": "mocha && ./smoke",
		"test:all": "npm test --workspaces", "test:other": "react-scripts test"}}`)},
	"tools/go.mod": {},
}

func summary(c timeline.Command) string {
	text := string(c.Outcome)
	for _, fact := range []struct {
		holds bool
		text  string
	}{{c.FromOutput, "read"}, {c.LineFailed, "line"}, {c.NoTests, "idle"}, {c.Inexact, "inexact"}} {
		if fact.holds {
			text += "+" + fact.text
		}
	}
	return text
}

func TestJudge(t *testing.T) {
	longPass := strings.Repeat("x\n", 30) + mochaPass
	for _, tt := range []struct {
		line         string
		exit         int
		output, want string
	}{
		// A missing status is never success.
		{"go test", unfinished, goPass, "unknown"},
		{"go vet | tail", unfinished, "", "unknown"},
		{"go test", unfinished, goFail, "failed+read"},

		// What may follow a verdict.
		{"go test || true", 0, goPass, "passed+read"},
		{`go test | tail; echo "exit: $?"; echo done`, 0, goPass + "\nexit: 0\ndone", "passed+read"},
		{"go test | tail || echo FAIL", 0, goPass + "\nFAIL", "failed+read"},
		{"go test >/tmp/t 2>&1; tail -5 /tmp/t", 0, goPass, "passed+read"},
		{"go test | tail", 0, goPass + "\nsignal: killed", "unknown"},
		{"go test | tail; cat old.log", 0, goPass, "unknown"},
		{"go test ./a | tail; go test ./b | tail", 0, goPass + "\n" + goPass, "unknown, passed+read"},
		{"go test | tail", 0, "2 passed in 0.1s", "unknown"},
		{"go test | tail", 0, "error: something failed", "unknown"},
		{"sh test.sh | tail", 0, goPass, "unknown"},
		{"sh test.sh | tail", 0, goFail, "failed+read"},

		// Silence.
		{"go build | tail && go vet | tail", 0, "", "passed+read, passed+read"},
		{"go vet 2>/dev/null | tail", 0, "", "unknown"},
		{"true || go vet | tail", 0, "", "unknown"},
		{"timeout 5 tsc | tail", 0, "", "unknown"},
		{"go test | tail", 0, "", "unknown"},
		{"make lint | tail", 0, "", "unknown"},
		{"pnpm tsc --noEmit | tail", 0, "", "passed+read"},

		// A status that the line prints.
		{`sh test.sh >/dev/null; echo "status $?"`, 0, "status 3", "failed"},
		{`cd a && sh test.sh | head; echo EXIT=${PIPESTATUS[0]}`, 0, "EXIT=0", "passed"},
		{`sh test.sh | head; echo "status $?"`, 0, "status 0", "unknown"},
		{`! sh test.sh; echo $?`, 0, "0", "unknown"},
		{`sh test.sh; echo $?`, 0, "0\n1", "unknown"},

		// Chains.
		{"go vet && go test && pytest", 1, goFail, "passed+read, failed"},
		{"go vet && go test", 1, goCompile + "\nFAIL\tshop [build failed]", "passed+read, failed"},
		{"go build && go test", 1, goCompile, "unknown+line, unknown+line"},
		{"go vet && pytest", 1, goCompile, "failed"},
		{"go test ./a && go test ./b", 1, goFail, "unknown+line, unknown+line"},
		{"./gen && go test", 127, "./gen: not found", "unknown+line"},
		{"go test | grep FAIL", 1, "", "unknown"},
		{"go vet && go test | grep FAIL", 1, "", "unknown, unknown"},
		{"./gen && make build && go test | tail", 2, "oops", "unknown+line"},
		{"go test | tail; pytest | tail", 0, goFail + "\n1 failed in 0.1s", "failed+read, failed+read"},
		{"make lint && make test", 2, goFail + "\nmake: *** [Makefile:2: test] Error 1", "passed+read, failed"},
		{"make lint && make test", 2, goFail + "\nmake: *** [Makefile:2: deps] Error 1", "unknown+line, unknown+line"},
		{"mise run lint && mise run test", 1, "[lint:go] ERROR task failed", "failed"},
		{"npm run lint && npm test", 1, "> shop@1 lint\n> eslint .\n> shop@1 test\n> mocha" + mochaFail, "passed+read, failed"},
		{"npm test && npx mocha a", 1, mochaFail, "unknown+line, unknown+line"},
		{"./lint.sh && go test", 1, goFail, "unknown+line, unknown+line"},
		{"go test && git push", 128, goPass + "\nfatal: No configured push destination.", "passed+read"},
		{"go vet && npm test && git push", 1, mochaPass + "\nTo origin\nerror: failed to push some refs", "passed+read, passed+read"},
		{"go test && git commit -am x", 1, goPass + "\nOn branch main\nnothing to commit, working tree clean", "passed+read"},
		{"go test && git push", 1, goFail + "\nfatal: not a git repository", "failed"},
		{"go test && git push", 137, goPass, "unknown+line"},
		{"git pull && go vet && git push", 128, "fatal: no remote", "unknown+line"},
		{"npm run check && git push", 128, mochaPass + "\nfatal: not a git repository", "unknown+line"},

		// A failure counts however the check was invoked.
		{"source .env && sh test.sh", 1, "", "unknown+line+inexact"},
		{`cd "$(git rev-parse --show-toplevel)" && go test`, 1, "", "failed+inexact"},
		{"for p in a b; do go test $p; done", 0, goFail, "failed+read+inexact"},
		{"for p in a b; do go test $p; done", 0, goPass, ""},

		{"go list ./... | xargs go test", 123, goFail, "failed+read+inexact"},
		{"sudo -E go test", 1, "", "failed+inexact"},
		{"direnv exec . make test", 2, "", "failed+inexact"},
		{"cmd /c npm test", 1, "", "failed+inexact"},
		{`pwsh -NoProfile -Command 'Set-Location pay; go test'`, 1, "", "failed"},

		// A check whose cd failed ran elsewhere, or not at all.
		{"cd pay && go test", 1, "bash: line 1: cd: pay: No such file or directory", ""},
		{"cd a/pay/ && go vet && go test", 1, "(eval):cd:1: no such file or directory: a/pay/", ""},
		{"cd pay && go vet | tail", 2, "sh: 1: cd: can't cd to pay", ""},
		{`cd .\pay; go test`, 0, `Set-Location: Cannot find path 'C:\shop\pay' because it does not exist.` + "\n" + goPass, ""},
		{"cd pay; go test", 1, "/bin/bash: cd: pay: No such file or directory\n" + goFail, "failed+read+inexact"},
		{"cd pay && sh test.sh", 1, "test.sh: line 3: cd: fixtures: No such file or directory", "failed"},

		// npm does not report a failure, so its script must end with the runner.
		{"npm test | tail", 0, mochaPass, "passed+read"},
		{"npm run ci | tail", 0, mochaPass, "passed+read"},
		{"npm run test:other | tail", 0, mochaPass, "passed+read"},
		{"npm run check | tail", 0, mochaPass, "unknown"},
		{"pnpm check | tail", 0, mochaPass, "passed+read"},
		{"pnpm -s check | tail", 0, mochaPass, "unknown"},
		{"npm run test:all | tail -30", 0, longPass, "unknown"},
		{"npm test -ws | tail -30", 0, longPass, "unknown"},
		{"npm test -ws | tail -30", 0, mochaPass, "passed+read"},
		{"bun --filter '*' test | tail -30", 0, longPass + "web test: Exited with code 0", "unknown"},
		{"bun run test:all | tail -30", 0, longPass + "web test: Exited with code 0", "passed+read"},

		// Nothing ran.
		{"make test", 0, "make: Nothing to be done for 'test'.", "unknown+idle"},
		{"make test", 0, "make: 'test' is up to date.", "unknown+idle"},
		{"make build", 0, "make: Nothing to be done for 'build'.", "passed"},
		{"make -ik test", 0, "make: [Makefile:2: test] Error 1 (ignored)", "unknown"},
		{"mvn package -DskipTests", 0, "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS", "passed"},

		// These are written by hand, since testdata/runners has no run of them.
		{"dotnet test | tail -30", 0, "Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2, Duration: 5 ms - Shop.dll (net8.0)", "passed+read"},
		{"dotnet test | tail -1", 0, "Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2, Duration: 5 ms - Shop.dll (net8.0)", "unknown"},
		{"dotnet test | tail -30", 0, "Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 5 ms - Shop.dll (net8.0)", "failed+read"},
	} {
		run := newRun(tt.line, &tt.exit, tt.output)
		run.Project = project
		if tt.exit == unfinished {
			run.Exit = nil
		}
		var got []string
		for _, result := range verdict.Judge(run) {
			got = append(got, summary(result.Command))
		}
		if strings.Join(got, ", ") != tt.want {
			t.Errorf("%s, with status %d and %q\n got %s\nwant %s", tt.line, tt.exit, tt.output, strings.Join(got, ", "), tt.want)
		}
	}
}

func TestJudgeWhole(t *testing.T) {
	for _, tt := range [][3]string{
		{"./anything", "", "passed"},
		{"go,test", goPass + " [no tests to run]", "unknown+idle"},
		{"sh,-c,go test | tail", goPass, "passed+read"},
		{"bash,-e,-c,go test | tail", goFail, "failed+read"},
		{"bash,-e,-c,./anything | tail", goPass, "unknown"},
		{"sh,-c,go test | head", goPass, "unknown"},
		{"make,-n,test", "", "unknown"},
	} {
		command := timeline.Command{Args: strings.Split(tt[0], ",")}
		command.Line = shell.Quote(command.Args)
		if verdict.JudgeWhole(newRun(command.Line, new(0), tt[1]), &command); summary(command) != tt[2] {
			t.Errorf("%s: got %s, want %s", command.Line, summary(command), tt[2])
		}
	}
}

func TestSecretsStayOutOfResults(t *testing.T) {
	judge := func(secret string) timeline.Command {
		return verdict.Judge(newRun("./gen "+secret+" && KEY="+secret+" go test", new(1), "--- FAIL: Test"+secret+" (0s)"))[0].Command
	}
	one, other := judge("s3cret"), judge("0ther")
	if one.Line != other.Line || one.Variant == other.Variant || one.Variant != judge("s3cret").Variant {
		t.Errorf("got %+v and %+v", one, other)
	}
	if text := fmt.Sprintf("%+v %+v", one, one.Coverage); strings.Contains(text, "s3cret") || len(one.Failures) != 1 {
		t.Errorf("got %s", text)
	}
}

func TestWiderRuns(t *testing.T) {
	coverage := func(line string) *timeline.Command {
		run := newRun(line, new(0), "")
		run.Project = project
		return &verdict.Judge(run)[0].Command
	}
	for pair, want := range map[string]bool{
		"go test ./... > go test -run TestN .":                          true,
		"go test ./... > cd pay && timeout 9 go test -v -count 1":       true,
		"go test -race ./pay/... > go test -race ./pay/card -run=A":     true,
		"pytest > python -m pytest -q tests/test_a.py::TestA::test_b":   true,
		"pytest tests/ > pytest -k total tests/test_a.py --tb short":    true,
		"npm test > npx mocha test/cart.js -g total":                    true,
		"npm run test:other > npm run test:other -- cart":               true,
		"cargo test > cargo test cart::adds -- --nocapture":             true,
		"./gradlew test > ./gradlew test --tests CartTest":              true,
		"mvn test > mvn -q test -Dtest=CartTest":                        true,
		"./test.sh > bash -e -c 'sh test.sh'":                           true,
		"env -C tools go test ./... > go test ./pay":                    false,
		"go test . > go test ./pay":                                     false,
		"go test ./pay > go test ./pay/...":                             false,
		"go test ./pay/... > go test ./payroll":                         false,
		"go test -run A ./... > go test -run B ./pay":                   false,
		"go test -short ./... > go test ./pay":                          false,
		"go test ./... > go test -race ./pay":                           false,
		"go test -tags a ./... > go test -tags b ./pay":                 false,
		"go test ./... > env DB=pg go test ./pay":                       false,
		"go test ./... > cd tools && go test .":                         false,
		"go vet ./... > go test ./pay":                                  false,
		"pytest --ignore slow > pytest slow":                            false,
		"npm test > cd web && npm test":                                 false,
		"make test > make test-e2e":                                     false,
		"./test.sh > ./test.sh slow":                                    false,
		"npm run test:other > npm run test:other -- --project=slow one": false,
	} {
		first, second, _ := strings.Cut(pair, " > ")
		wide, narrow := coverage(first), coverage(second)
		if got := wide.Covers(narrow); got != want {
			t.Errorf("%s: got %v from %+v and %+v", pair, got, wide.Coverage, narrow.Coverage)
		}
	}
}

func TestAWrappersPassCoversTheRunThatItShowed(t *testing.T) {
	narrow := verdict.Judge(newRun("go test -run TestTotal ./cart", new(1), goFail))[0].Command
	for _, tt := range []struct {
		line, shown string
		exit        int
		want        bool
	}{
		{"make test", "go vet ./...\ngo test ./...", 0, true},
		{"mise run test", "[test] $ go test ./...", 0, true},
		{"make test", "go test ./...", 2, false},
		{"make test", "go test -short ./...", 0, false},
		{"make test", "cd tools && go test ./...", 0, false},
		{"make test", "make[1]: Entering directory '/shop/tools'\ngo test ./...", 0, false},
		{"make test", "", 0, false},
	} {
		wide := verdict.Judge(newRun(tt.line, &tt.exit, tt.shown+"\n"+goPass))[0].Command
		if wide.Covers(&narrow) != tt.want {
			t.Errorf("%s, showing %q, has %+v", tt.line, tt.shown, wide.Coverage)
		}
	}
}

func BenchmarkJudgeLongOutput(b *testing.B) {
	run := newRun("make test | cat", new(0), strings.Repeat("=== RUN   TestTotal\n--- PASS: TestTotal (0.00s)\n", 600)+goPass)
	for b.Loop() {
		verdict.Judge(run)
	}
}
