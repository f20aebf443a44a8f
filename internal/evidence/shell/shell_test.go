package shell_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stateport/stateport/internal/evidence/shell"
)

// describe gives each check as "command [what is known about it]".
func describe(line shell.Line) string {
	var checks []string
	for _, c := range line.Checks {
		var facts []string
		for _, fact := range []struct {
			holds bool
			text  string
		}{
			{c.ProvesPass, "pass"}, {c.ProvesFailure, "failure"}, {c.EditsBefore || c.EditsAfter, "edits"}, {c.Inexact, "inexact"},
			{c.ViaRun, "run"}, {c.Dir != "", "in " + c.Dir}, {c.Files != nil, fmt.Sprint(c.Files)},
		} {
			if fact.holds {
				facts = append(facts, fact.text)
			}
		}
		checks = append(checks, fmt.Sprint(c.Command, " ", facts))
	}
	return strings.Join(checks, "; ")
}

var lines = [][2]string{
	// What the status proves.
	{`go test ./pay`, `go test ./pay [pass failure]`},
	{`go  test "./pay" -run 'Retry' 2>&1 >out.txt # again`, `go test ./pay -run Retry [pass failure]`},
	{`go test ./pay 2>&1 | tail -20`, `go test ./pay []`},
	{`set -o pipefail; go test | tail -n 20`, `go test [pass failure]`},
	{`set -o pipefail; go test | head`, `go test [pass]`},
	{`go test || true`, `go test []`},
	{`go test || { echo no; exit 1; }`, `go test [pass failure]`},
	{`go test; echo "exit $?"`, `go test []`},
	{`go test &`, `go test []`},
	{`! go test`, `go test []`},
	{`go test && echo ok`, `go test [pass failure]`},
	{`go vet && go test`, `go vet [pass]; go test [pass]`},
	{`go vet; go test`, `go vet []; go test [pass failure]`},
	{"set -eu\r\ngo vet\r\ngo test\r\n", `go vet [pass]; go test [pass]`},
	{`test -f go.mod || exit 0; go test`, `go test []`},
	{`trap 'exit 0' EXIT; go test`, `go test []`},
	{`if go test; then echo ok; fi`, `go test []`},
	{`out=$(go test); echo "$out"`, `go test []`},
	{`echo 1 | ./test.sh`, `./test.sh []`},

	// Whether the code is known.
	{`sed -i s/a/b/ x.go && go test`, `go test [pass edits]`},
	{`go test && git checkout .`, `go test [pass edits]`},
	{"cat > x.go <<'EOF'\ngo vet\nEOF\ngo test", `go test [pass failure edits]`},
	{`eslint --fix . ; npm test`, `npm test [pass failure edits]`},
	{`git status --short; sed -n 1p x.go; go test`, `go test [pass failure]`},
	{`go test && git add -A && git commit -m done`, `go test [pass]`},
	{`go test | tee x.go`, `go test [edits]`},

	// Where and how it ran.
	{`cd pay && go test`, `go test [pass failure in pay]`},
	{`cd "/my shop"; cd a/../b && go test`, `go test [pass failure in /my shop/b]`},
	{`cd ~/shop && go test`, `go test [pass failure in ~/shop]`},
	{`(cd web && npm test) && go test`, `npm test [pass in web]; go test [pass]`},
	{`cd pay && go vet; go test`, `go vet [in pay]; go test [pass failure in pay]`},
	{`CI=1 time timeout 60 go test`, `CI=1 timeout 60 go test [pass failure]`},
	{`rtk go test ./pay`, `go test ./pay [pass failure inexact]`},
	{`export TZ="a b" && go test`, `TZ='a b' go test [pass failure]`},
	{`source .venv/bin/activate && cd api && pytest`, `. ../.venv/bin/activate && pytest [pass failure in api]`},
	{`PYTHONPATH=$PWD pytest tests/*.py`, `PYTHONPATH=$PWD pytest tests/*.py [pass failure]`},
	{`go test $(go list ./... | grep -v e2e)`, `go test $(go list ./... | grep -v e2e) [pass failure]`},
	{`/bin/bash -lc 'cd pay && go test -run "A|B"'`, `go test -run 'A|B' [pass failure in pay]`},
	{`bash -o pipefail -c 'go test | cat'`, `go test [pass failure]`},
	{`stateport run -- go test ./pay`, `go test ./pay [pass failure run]`},
	{`stateport -C pay run --file a.go --file=b.go -- sh -c 'a | b' | tail`, `sh -c 'a | b' [run in pay [a.go b.go]]`},

	// What could not be run again.
	{`cd "$DIR" && go test`, `go test [pass failure inexact]`},
	{`test -d pay && cd pay; go test`, `go test [pass failure inexact in pay]`},
	{`for P in a b; do go test ./$P; done`, `go test ./$P [inexact]`},
	{`go test ./{a,b}`, `go test ./{a,b} [pass failure inexact]`},
	{`go test $(rm x)`, `go test $(rm x) [pass failure edits inexact]`},
	{`source env.sh && go test`, `go test [pass edits inexact]`},
	{`go() { true; }; go test`, `go test [pass failure inexact]`},

	// What does not run, or passes regardless.
	{`bash -nc 'go test'`, ``},
	{`go test "`, ``},
	{`make -sn test; make --just-print test; make --dry test; MAKEFLAGS=n make test`, ``},
	{`make -ik test`, `make -ik test [failure]`},
	{`MAKEFLAGS=--ignore-errors make test`, `MAKEFLAGS=--ignore-errors make test [failure]`},
	{`make -Cintegration -j4 test`, `make -Cintegration -j4 test [pass failure]`},

	// Other shells.
	{`bash -e -c 'go test'`, `go test [pass failure]`},
	{`bash --norc -euxo pipefail -c 'go test | tail'`, `go test [pass failure]`},
	{`bash -e test.sh`, `bash -e test.sh [pass failure]`},
	{`Set-Location C:\dev\shop; go test .\pay\... -run a\.b`, `go test ./pay/... -run a.b [pass failure in C:/dev/shop]`},
	{`$env:CI = '1'; npm test 2>$null`, `CI=1 npm test [pass failure]`},
	{`& .\gradlew.bat test | Select-Object -Last 5`, `./gradlew.bat test []`},
}

func TestRecognise(t *testing.T) {
	for _, tt := range lines {
		if got := describe(shell.Recognise(tt[0], nil)); got != tt[1] {
			t.Errorf("%s\n got %s\nwant %s", tt[0], got, tt[1])
		}
	}
}

func TestCommonChecks(t *testing.T) {
	for command := range strings.SplitSeq(`go build ./..., golangci-lint run, cargo +nightly clippy, cargo fmt --check, `+
		`npm test, npm --prefix web run test:unit, pnpm -r lint, yarn workspace web build, yarn jest, bun test, npx -y tsc --noEmit, `+
		`npx jest --watchAll=false, node --test, node_modules/.bin/vitest run, pytest -q, python3.12 -m pytest, uv run --with x mypy ., `+
		`python manage.py test, python tests/test_pay.py, ruff check, env CI=1 bundle exec rspec, make, make -j 8 -C src clean test, `+
		`./gradlew :app:testDebugUnitTest, mvn -q verify, dotnet test, cmake --build out, sh test.sh, ./scripts/check, .ci/run`, ", ") {
		if got, want := describe(shell.Recognise(command, nil)), command+" [pass failure]"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOtherCommands(t *testing.T) {
	for command := range strings.SplitSeq(`ls tests, echo go test, cat test.sh, test -f x, /usr/bin/test x, grep -r pytest ., `+
		`go run ., go help test, go test -update, gofmt -l ., cargo fmt, npm ci, npm install jest, npm run lint:fix, npm run dev, `+
		`npx jest -u, tsc --watch, pytest --version, pip install pytest, python -c test, ruff check --fix, make clean, make test deploy, `+
		`make -n test, mvn install, ./build-and-deploy.sh, ./ci.sh release, git checkout test, stateport mark run tests, ssh host make test`, ", ") {
		if got := describe(shell.Recognise(command, nil)); got != "" {
			t.Errorf("%s: got %s", command, got)
		}
	}
}

func TestUserPatterns(t *testing.T) {
	patterns := []string{"./bin/qa-*", "docker compose run * rspec", ""}
	for command, want := range map[string]int{
		"bin/qa-fast --all": 1, "timeout 5 ./bin/qa-slow": 1, "docker compose run web rspec spec/a": 1,
		"bin/qa": 0, "docker compose run web": 0, "ls": 0,
	} {
		if got := len(shell.Recognise(command, patterns).Checks); got != want {
			t.Errorf("%s: got %d checks, want %d", command, got, want)
		}
	}
}

func TestCommits(t *testing.T) {
	for line, want := range map[string]bool{
		"git add -A && git -C . -c a=b commit -m \"$(cat <<'EOF'\nDone\nEOF\n)\"": true,
		"bash -lc 'git commit -am x'": true,
		"git commit --dry-run":        false,
		"echo git commit":             false,
		"git log --grep commit":       false,
	} {
		if got := shell.Recognise(line, nil).Commits; got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestFolder(t *testing.T) {
	for dir, want := range map[string]string{"": "/shop", "../web": "/web", "/srv": "/srv", "~/api": "/home/me/api"} {
		if got := (shell.Check{Dir: dir}).Folder("/shop", "/home/me"); filepath.ToSlash(got) != want {
			t.Errorf("%q: got %s, want %s", dir, got, want)
		}
	}
}

func TestFolderInGitBash(t *testing.T) {
	for line, want := range map[string]string{"cd /c/dev/shop/pay && go test": "C:/dev/shop/pay", "cd /d && go test": "D:/", "cd /cd/x && go test": "/cd/x"} {
		got := shell.Recognise(line, nil).Checks[0].Folder(`C:\dev\shop`, `C:\Users\me`)
		if filepath.ToSlash(got) != filepath.ToSlash(filepath.Clean(want)) {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestTargets(t *testing.T) {
	for line, want := range map[string]string{
		"make -C ../side test": "[/side] []", "cd web && make -C../a test": "[/shop/a] []", "npm --prefix=/srv test": "[/srv] []",
		"env -C ../side go test": "[/side] []", "uv run --directory=../side pytest a/b.py": "[/side] [/side/a/b.py]",
		"go test ../side/... -run a": "[] [/side]", "/opt/bin/pytest ../side/a.py::b": "[] [/side/a.py]", "sh ../side/test.sh": "[] [/side/test.sh]",
	} {
		if got := filepath.ToSlash(fmt.Sprint(shell.Recognise(line, nil).Checks[0].Targets("/shop", "/home/me"))); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestScript(t *testing.T) {
	for command, want := range map[string]bool{
		"/bin/zsh,-lc,a": true, "bash,-l,-c,a": true, `C:\Windows\PowerShell.exe,-NoProfile,-Command,a`: true, "pwsh,-c,a": true,
		"bash,-ec,a": false, "bash,-o,pipefail,-c,a": false, "sh,-c,a,name": false, "sh,a": false, "ssh,-c,a": false, "wc,-lc,a": false,
	} {
		if script, ok := shell.Script(strings.Split(command, ",")); ok != want || ok && script != "a" {
			t.Errorf("%s: got %q, %v", command, script, ok)
		}
	}
}

func TestWrites(t *testing.T) {
	for line, want := range map[string]string{
		"echo A=1 >> .env": "[{ .env}]", "cd web && cat > a.js <<E\nx\nE": "[{web a.js}]", "cp .env.example .env; mv a b": "[{ .env} { b}]",
		"sed -i.bak s/a/b/ x": "[{ s/a/b/} { x}]", "perl -pi -e 1 x": "[{ 1} { x}]", `bash -c "printf x > y"`: "[{ y}]",
		"sed -n 1p x": "[]", "go test > out.txt": "[]", "git diff > a.patch": "[]", "echo x > /dev/null; echo x > a.log": "[]",
		"cd $D && echo x > y": "[]", "echo x > $F": "[]", "cat x 2>&1": "[]",
	} {
		if got := fmt.Sprint(shell.Recognise(line, nil).Writes); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestHowMuchOutputIsKept(t *testing.T) {
	for line, want := range map[string]int{
		"go test": shell.AllLines, "go test 2>&1 | tee t.log | cat": shell.AllLines, "go test | tail": 10, "go test |& tail -n 30 | tail -5": 5,
		"(cd a && go test) | tail --lines=7": 7, "sh -c 'go test | tail -9' | tail -20": 9, "go test | Select-Object -Last 5": 5,
		"go test >/tmp/t 2>&1; tail -20 /tmp/t": 20, "go test &>t.log; cat t.log": shell.AllLines,

		"go test | head": 0, "go test | grep ok | tail": 0, "go test | tail | sort": 0, "go test | tail -c 80": 0, "go test | tail -3 old.log": 0,
		"go test 2>/dev/null | tail": 0, "go test >t.log; tail t.log": 0, "go test &>t.log; head t.log": 0, "go test | tail >t.log": 0,
		"go test &": 0, "out=$(go test)": 0, "make -i test | tail": 0,
	} {
		if got := shell.Recognise(line, nil).Checks[0].Tail; got != want {
			t.Errorf("%s: got %d, want %d", line, got, want)
		}
	}
}

func TestHidesStatus(t *testing.T) {
	for command, want := range map[string]bool{
		"sh,-c,./x | tail": true, "bash,-e,-c,./x || true": true, "timeout,9,bash,-lc,./x | cat": true, "make,-i": true, "env,MAKEFLAGS=n,make": true,
		"bash,-o,pipefail,-c,./x | tail": false, "sh,-c,./x": false, "ssh,-c,a | tail": false, "make,test": false,
	} {
		if got := shell.HidesStatus(strings.Split(command, ",")); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}

func needBash(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
}

func TestTheShellReadsQuoteBack(t *testing.T) {
	needBash(t)
	args := []string{"", "a b", "it's", `"$HOME"`, "*", "~", "#x", "a\nb", `back\slash`, "größe", "{a,b}", "`id`", "!x"}
	out, err := exec.Command("sh", "-c", shell.Quote(append([]string{"printf", `%s\0`}, args...))).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, args) {
		t.Errorf("got %q, %v", got, err)
	}
}

// TestProofsHoldInBash runs random lines in which check "ok N" passes and "no N"
// fails, and holds each proof to what really happened.
func TestProofsHoldInBash(t *testing.T) {
	needBash(t)
	random := rand.New(rand.NewPCG(3, 4))
	ran := filepath.Join(t.TempDir(), "ran")
	var script strings.Builder
	fmt.Fprintf(&script, "ok() { echo \"<ok $1>\" >>%[1]q; }; no() { echo \"<no $1>\" >>%[1]q; return 1; }\n", ran)
	lines := make([]string, 500)
	for i := range lines {
		lines[i] = randomLine(random, 3)
		fmt.Fprintf(&script, "( %s ) >/dev/null </dev/null; echo \"status $?\" >>%q\n", lines[i], ran)
	}
	bash := exec.Command("bash")
	bash.Stdin = strings.NewReader(script.String())
	if out, err := bash.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	log, err := os.ReadFile(ran)
	if err != nil {
		t.Fatal(err)
	}
	rest, proofs := string(log), 0
	for _, line := range lines {
		var calls, status string
		calls, rest, _ = strings.Cut(rest, "status ")
		status, rest, _ = strings.Cut(rest, "\n")
		for _, c := range shell.Recognise(line, []string{"ok", "no"}).Checks {
			if passed := status == "0"; passed && c.ProvesPass || !passed && c.ProvesFailure {
				proofs++
				if !strings.Contains(calls, "<"+c.Command+">") || strings.HasPrefix(c.Command, "ok") != passed {
					t.Errorf("%s\nexits %s, which proves nothing about %s", line, status, c.Command)
				}
			}
		}
	}
	if proofs < len(lines)/10 {
		t.Errorf("only %d proofs were put to the test", proofs)
	}
}

func randomLine(random *rand.Rand, depth int) string {
	if depth == 0 || random.IntN(5) == 0 {
		if random.IntN(5) < 3 {
			return fmt.Sprint([]string{"ok ", "no "}[random.IntN(2)], random.Uint32())
		}
		return []string{"true", "false", "echo", "exit 0", "exit 1", "set -e", "set +e", "set -o pipefail", "cat"}[random.IntN(9)]
	}
	forms := []string{"@ && @", "@ && @", "@ || @", "@; @", "@; @", "@ | cat", "{ @; }", "( @ )", "{ ! { @; }; }", "if @; then @; fi", "set -e; @"}
	parts := strings.Split(forms[random.IntN(len(forms))], "@")
	line := parts[0]
	for _, part := range parts[1:] {
		line += randomLine(random, depth-1) + part
	}
	return line
}

// FuzzRecognise holds that a canonical command is its own canonical text.
func FuzzRecognise(f *testing.F) {
	for _, tt := range lines {
		f.Add(tt[0])
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, c := range shell.Recognise(line, nil).Checks {
			if c.ViaRun || c.Inexact || strings.ContainsAny(c.Command, "$`\r\\") {
				continue // these depend on the line around them, or print in more than one way
			}
			if again := shell.Recognise(c.Command, nil).Checks; len(again) != 1 || again[0].Command != c.Command {
				t.Errorf("%q gives %q, which gives %v", line, c.Command, again)
			}
		}
	})
}

func BenchmarkRecognise(b *testing.B) {
	for b.Loop() {
		shell.Recognise(`cd /shop && go vet ./... && go test ./pay -run Retry 2>&1 | tail -20`, nil)
	}
}

// BenchmarkLongLine should grow in step with the length.
func BenchmarkLongLine(b *testing.B) {
	for _, link := range []string{"true && ", "make && ", "cd a || ", "A=1 x; ", "cat | "} {
		for _, links := range []int{500, 5000} {
			line := strings.Repeat(link, links) + "go test"
			b.Run(fmt.Sprint(link, links), func(b *testing.B) {
				for b.Loop() {
					shell.Recognise(line, nil)
				}
			})
		}
	}
}
