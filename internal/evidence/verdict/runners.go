package verdict

// A runner is a program whose verdict can be read. Its patterns see one line at
// a time, without colours; only passed sees several.
type runner struct {
	// commands lists the programs, each with its subcommand if it has one, parted by commas.
	commands string

	// failed matches words that only this runner prints, and only when it fails.
	failed *pattern
	// diagnostic matches an error message that other runners print in the same form.
	diagnostic *pattern
	// passed matches the end of the output of a pass. It must hold all the lines
	// that could speak of a failure, so that no tail of a failing run matches.
	passed *pattern
	// ran matches a sign that a test ran, and noTests a sign that some part had none.
	ran, noTests *pattern

	// ranNoTests, if set, finds the runs without tests that one line does not give away.
	ranNoTests func(lines []string) bool

	// test matches the line that names a failed test. Its groups are the name and,
	// if the line has it, the reason. Otherwise reason finds that in the lines below.
	// An alternative without groups excludes a line.
	test, reason *pattern
	// failures, if set, takes the place of test and reason.
	failures func(lines []string) []failure

	// silent is set if a pass prints nothing.
	silent bool
	// perPackage is set if it gives a verdict for each package, so that a run which
	// was killed half way looks like a pass.
	perPackage bool
	// omitsEarlierFailures is set if its end does not repeat the failure of an earlier part.
	omitsEarlierFailures bool
	// complainsAboveVerdict is set if it reports too little coverage before its closing lines.
	complainsAboveVerdict bool
	// mayExitZero is set if it can be configured to exit 0 after failed tests.
	mayExitZero bool
}

const (
	some = `[1-9]\d*` // a count other than 0

	goError     = `(?:vet: )?(\S+\.go:\d+:\d+): (.+)`
	tscError    = `(\S.*?[(:]\d+[,:]\d+\)?)(?::| -) error (TS\d+: .*)`
	dotnetError = `\S*?([^/\\\s]+\(\d+,\d+\)): error ([A-Z]+\d+: .*?)(?: \[[^\]]*\])?$`

	pytestCounts = `(?:\d+ [a-z ]+, )*`
	pytestEnd    = `(?:, \d+ [a-z ]+)* in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`
)

var runners = []*runner{
	{
		commands: "go test",
		failed: starts(`--- FAIL: \S+ \(`, `FAIL$`, `FAIL\s+\S+\s+(?:[\d.]+s$|\[(?:build|setup) failed\])`,
			`\{"Time":"[^"]*","Action":"fail"`),
		diagnostic: starts(goError),
		passed:     ends(`ok\s+\S+\s+(?:[\d.]+s|\(cached\)).*`, `\?\s+\S+\s+\[no test files\]`, `\s+\S+\s+coverage: .*`),
		ran:        starts(`ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?:\s+coverage: [^\[]*|\s+coverage: \[no statements\])?$`, `\s*--- PASS: `, `Benchmark\S+\s+\d`),
		noTests:    starts(`ok\s.*\[no tests to run\]$`, `\?\s+\S+\s+\[no test files\]`, `no packages to test`),
		ranNoTests: goRanNothing,
		failures:   goFailures,
		perPackage: true,
	},
	{
		commands:   "gotestsum",
		failed:     starts(`DONE \d+ tests?, .*\b(?:failures?|errors?) in `, `=== FAIL: `),
		diagnostic: starts(goError),
		passed:     ends(`DONE ` + some + ` tests?(?:, \d+ skipped)? in \S+`),
		ran:        starts(`DONE ` + some + ` test`),
		noTests:    starts(`DONE 0 tests in `),
		test:       starts(`=== FAIL: \S+ (\S+) \(`, goError),
		reason:     goReason,
	},
	{
		commands:   "go build, go vet, staticcheck",
		diagnostic: starts(goError),
		test:       starts(goError),
		silent:     true,
	},
	{
		commands:   "golangci-lint run",
		failed:     starts(some+` issues:$`, `level=error msg="Running error`),
		diagnostic: starts(goError),
		passed:     ends(`0 issues\.`),
		test:       starts(goError),
		silent:     true, // before version 2
	},
	{
		commands: "pytest, py.test", complainsAboveVerdict: true,
		failed: starts(`(?:=+ )?`+pytestCounts+some+` (?:failed|errors?)`+pytestEnd, `(?:FAILED|ERROR) \S+\.py(?:::| - |$)`,
			`=+ (?:FAILURES|ERRORS) =+$`, `\S+\.py::\S+ (?:FAILED|ERROR)\b`, `(?:FAIL Required test coverage|ERROR: Coverage failure)`, `!{3,} (?:Interrupted|KeyboardInterrupt|_pytest\.outcomes\.Exit)`, `INTERNALERROR>`),
		passed:  ends(`(?:=+ )?` + some + ` passed` + pytestEnd),
		ran:     starts(`(?:=+ )?` + pytestCounts + some + ` (?:passed|xfailed|xpassed)` + pytestEnd),
		noTests: starts(`(?:=+ )?(?:no tests ran|\d+ (?:skipped|deselected))` + pytestEnd),
		test:    starts(`(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - (.*))?$`, `(\S+\.py::\S+) (?:FAILED|ERROR)\b`),
	},
	{
		commands:   "unittest, manage.py test, django-admin test",
		failed:     starts(`FAILED \((?:failures|errors|unexpected successes)=`, `(?:FAIL|ERROR): \w+ \([\w.]+\)`),
		passed:     ends(`Ran ` + some + ` tests? in .*\n\nOK(?: \(.*\))?(?:\nDestroying test database.*)*`),
		ranNoTests: unittestRanNothing,
		test:       starts(`(?:FAIL|ERROR): (\w+ \([\w.]+\))`),
		reason:     starts(`[\w.]*(?:Error|Exception)\b`),
	},
	{
		commands:   "mypy",
		failed:     starts(`Found ` + some + ` errors? in \d+ files? \(`),
		diagnostic: starts(`\S+\.pyi?:\d+(?::\d+)?: error: `),
		passed:     ends(`Success: no issues found in .*`),
		test:       starts(`(\S+\.pyi?:\d+)(?::\d+)?: error: (.*)`),
	},
	{
		commands:   "ruff",
		failed:     starts(`\[\*\] \d+ fixable with the`, `\d+ files? would be reformatted`),
		diagnostic: starts(`Found ` + some + ` errors?\.$`),
		passed:     ends(`All checks passed!`, `\d+ files? already formatted`),
		test:       starts(`(\S+\.pyi?:\d+):\d+: ([A-Z]+\d+ .*)`, `([A-Z]+\d+) (?:\[\*\] )?(\S.*)`),
	},
	{
		commands: "jest", complainsAboveVerdict: true,
		failed: starts(`(?:Test Suites|Tests):\s+`+some+` failed`, `\s*FAIL\s+(?:\S+ )?\S+\.[cm]?[jt]sx?(?: \(.*\))?$`,
			`Jest: .*threshold`, `No tests found, exiting with code 1`),
		passed:  ends(`Test Suites: (?:\d+ skipped, )?` + some + ` passed.*\nTests: .*\nSnapshots: .*\nTime: .*(?:\nRan all test suites.*)?`),
		ran:     starts(`Tests: .*\b` + some + ` passed`),
		noTests: starts(`Tests: .*total$`, `No tests found`),
		test:    starts(`\s+● Console$`, `\s+● (.+)`),
		reason:  starts(`\s*\S`),
	},
	{
		commands: "vitest",
		failed: starts(`\s*(?:Test Files|Tests)\s+`+some+` failed`, `\s*Errors\s+`+some+` errors?$`, `⎯+ (?:Failed (?:Tests|Suites)|Unhandled Errors)`,
			`\s*FAIL\s+.*\.[cm]?[jt]sx? [>\[]`, `\s*❯ .*\| `+some+` failed`, `ERROR: Coverage for `, `No test files found, exiting with code 1`),
		passed:  ends(`\s*Test Files\s+` + some + ` passed.*\n\s*Tests .*\n(?:Type Errors\s+no errors\n)?\s*Start at .*\n\s*Duration .*`),
		ran:     starts(`\s*Tests  .*\b` + some + ` passed`),
		noTests: starts(`\s*Tests  `, `No test files found`),
		test:    starts(`\s*FAIL\s+(.*\.[cm]?[jt]sx? > .*)`, `\s*FAIL\s+(\S+) \[`, `⎯+ (Unhandled (?:Rejection|Error)) ⎯`),
		reason:  starts(`\w*Error\b`),
	},
	{
		commands: "bun test",
		failed:   starts(`\s*`+some+` fail$`, `\(fail\) `, `# Unhandled error between tests`),
		passed:   ends(`\s*0 fail\n(?:.*(?:expect\(\) calls|snapshots).*\n)*Ran ` + some + ` tests? across .*`),
		ran:      starts(`\s*`+some+` pass$`, `.*\b`+some+` expect\(\) calls$`),
		noTests:  starts(`\s*0 pass$`),
		failures: bunFailures,
	},
	{
		commands: "node, tsx",
		failed:   starts(`[#ℹ] (?:fail|cancelled) `+some+`$`, `✖ failing tests:`, `\s*failureType: '`),
		passed:   ends(`[#ℹ] fail 0\n[#ℹ] cancelled 0\n(?:[#ℹ] (?:skipped|todo) \d+\n)*[#ℹ] duration_ms .*`),
		ran:      starts(`[#ℹ] pass ` + some + `$`),
		noTests:  starts(`[#ℹ] pass 0$`),
		test:     starts(`\s*not ok \d+ - ([^#]+)$`, `\s*✖ (.+) \([\d.]+ms\)$`),
		reason:   starts(`\s+error: '(.+)'$`, `\s+\w*Error\b`, `\s{4,}[A-Z]`),
	},
	{
		commands: "mocha",
		failed:   starts(`\s*` + some + ` failing$`),
		passed:   ends(`\s*` + some + ` passing \(\w+\)(?:\n\s*\d+ pending)?`),
		noTests:  starts(`\s*0 passing \(`),
		ran:      starts(`\s*` + some + ` passing \(`),
		failures: mochaFailures,
	},
	{
		commands: "playwright test",
		failed:   starts(`  `+some+` (?:failed|interrupted)$`, `\s*`+some+` errors? (?:was|were) not a part of any test`),
		// The failures are counted first, so the summary must be seen from its start.
		passed: ends(`\n(?:  \d+ flaky\n(?:    .*\n)+)?(?:  \d+ skipped\n)?  ` + some + ` passed \([\d.]+\w+\)`),
		test:   starts(`\s+\d+\) (.+ › .+?)[ ─]*$`, `    (\S.* › .+?) ─+$`),
		reason: starts(`\s+(?:\w*Error\b|Test timeout)`),
	},
	{
		commands: "tsc, vue-tsc",
		failed:   starts(tscError, `error TS\d+: `, `Found `+some+` errors? in (?:\S+:\d+|\d+ files\.|the same file.*)$`),
		test:     starts(tscError),
		silent:   true,
	},
	{
		commands: "eslint",
		failed:   starts(`✖ \d+ problems? \(`+some+` errors?`, `\s+\d+:\d+\s+error\s\s`, `ESLint found too many warnings`, `Oops! Something went wrong! :\(`),
		passed:   ends(`✖ \d+ problems? \(0 errors, .*(?:\n\s+0 errors and .* fixable .*)?`),
		failures: eslintFailures,
		silent:   true,
	},
	{
		commands:   "biome",
		failed:     starts(`\s*[×✖] Some (?:errors|warnings) were emitted`),
		diagnostic: starts(`Found ` + some + ` errors?\.$`),
		passed:     ends(`Checked ` + some + ` files? in .*(?:\nFound \d+ (?:warning|info)s?\.)*`),
		test:       starts(`(\S+ \S+)(?: +FIXABLE)? +━+$`),
		reason:     starts(`\s+[×✖] (.*)`),
	},
	{
		commands: "prettier",
		failed:   starts(`(?:\[warn\] )?Code style issues found in `),
		passed:   ends(`All matched files use Prettier code style!`),
		test:     starts(`\[warn\] (\S+)$`),
	},
	{
		commands: "vite build",
		failed:   starts(`error during build:`),
		passed:   ends(`✓ built in \S+`),
		test:     starts(`(error during build):`),
		reason:   starts(`\S`),
	},
	{
		commands:   "cargo test, cargo t",
		failed:     starts(`test result: FAILED\.`, `test .* \.\.\. FAILED$`, `error: (?:(?:doc)?test failed|\d+ targets? failed)`),
		diagnostic: starts(`error\[E\d+\]: `, `error: could not compile `),
		passed:     ends(`test result: ok\. .*`),
		ran:        starts(`test result: ok\. ` + some + ` passed`),
		noTests:    starts(`test result: ok\. 0 passed`),
		failures:   cargoFailures,
		perPackage: true,
	},
	{
		commands:   "cargo build, cargo b, cargo check, cargo c, cargo clippy",
		diagnostic: starts(`error\[E\d+\]: `, `error: could not compile `),
		passed:     ends("\\s*Finished `?(?:dev|release)\\b.* target\\(s\\) in .*"),
		test:       starts(`error: could not compile`, `(error(?:\[E\d+\])?): (.*)`),
	},
	{
		commands:    "mvn, mvnw",
		failed:      starts(`\[INFO\] BUILD FAILURE`, `\[ERROR\] (?:Failed to execute goal|COMPILATION ERROR|Tests run: )`, `\[ERROR\] Re-run Maven using`),
		passed:      ends(`\[INFO\] BUILD SUCCESS(?:\n\[(?:INFO|WARNING)\].*)*`),
		ran:         starts(`\[\w+\] Tests run: ` + some),
		noTests:     starts(`\[INFO\] (?:No tests to run|Tests are skipped|Tests run: 0,)`),
		test:        starts(`\[ERROR\]   (?:symbol|location):`, `\[ERROR\]   (\w[\w.]*)\S* (.*)`, `\[ERROR\] \S*?([^/\s]+\.(?:java|kt):\[[\d,]+\]) (.*)`),
		mayExitZero: true,
	},
	{
		commands:    "gradle, gradlew",
		failed:      starts(`BUILD FAILED in `, `FAILURE: Build (?:failed|completed) with `, `> Task :\S+ FAILED$`, `\d+ tests? completed, `+some+` failed`),
		passed:      ends(`BUILD SUCCESSFUL in .*(?:\n(?:\d+ actionable tasks?:|Configuration cache|Consider enabling).*)*`),
		ran:         starts(`> Task \S*:\w*[tT]est(?: UP-TO-DATE| FROM-CACHE)?$`),
		noTests:     starts(`> Task \S*:test (?:NO-SOURCE|SKIPPED)$`),
		test:        starts(`(\w.* > .+) FAILED$`, `\S*?([^/\s]+\.java:\d+): error: (.*)`),
		reason:      starts(`\s+\S`),
		mayExitZero: true,
	},
	{
		commands:             "dotnet test",
		failed:               starts(`Failed!\s+- Failed:`, `Test Run (?:Failed|Aborted)\.`, `Test summary: total: \d+[,;] failed: `+some, `\s+Failed \S.* \[[<\d].*s\]$`, `Test run summary: Failed!`),
		diagnostic:           starts(dotnetError),
		passed:               ends(`Passed!\s+- Failed:\s+0, .*`, `Test summary: total: \d+[,;] failed: 0[,;] .*\nBuild succeeded.*`),
		ran:                  starts(`Passed!\s+- Failed:\s+0, Passed:\s+`+some, `Test summary: .*succeeded: `+some),
		noTests:              starts(`No test (?:is available|matches the given)`, `Skipped!\s+- Failed:`),
		test:                 starts(`\s+Failed (\S.*) \[[<\d].*s\]$`, dotnetError),
		reason:               starts(`\s{3,}\S`),
		perPackage:           true,
		omitsEarlierFailures: true,
	},
	{
		commands:   "dotnet build",
		failed:     starts(`Build FAILED\.`),
		diagnostic: starts(dotnetError),
		passed:     ends(`\s*0 Error\(s\)\n\nTime Elapsed .*`, `Build succeeded (?:with \d+ warning\(s\) )?in .*`),
		test:       starts(dotnetError),
	},
	{
		commands: "rspec",
		failed:   starts(`\d+ examples?, (?:`+some+` failures?|.* occurred outside of examples)`, `rspec '?\./\S+ # `, `An error occurred (?:while loading|in an? .* hook)`),
		passed:   ends(some + ` examples?, 0 failures(?:, \d+ pending)?(?:\n+Randomized with seed \d+)?`),
		noTests:  starts(`0 examples, 0 failures$`),
		ran:      starts(some + ` examples?, `),
		test:     starts(`  \d+\) (.+)`, `rspec \S+ # (.+)`, `An error occurred (while loading .*|in an? .* hook)\.`),
		reason:   starts(`\s*Failure/Error: (.*)`),
	},
	{
		// What turbo ends with. It is read among all the others, since its tasks may use any of them.
		failed: starts(`Failed:\s+\S+#`, `\s*ERROR\s+run failed`),
		passed: ends(`\s*Tasks:\s+` + some + ` successful, .*\nCached: .*\n\s*Time: .*`),
	},
	{
		// What bun adds to each package's script when it runs one in several.
		failed:     starts(`Exited with code ` + some + `$`),
		passed:     ends(`Exited with code 0`),
		perPackage: true,
	},
}
