package verdict

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/timeline"
)

// options says what a runner's options mean for a run's coverage. An option that
// is not listed counts as a setting, and the operand after it as its value.
type options struct {
	// filters choose among the tests, and take a value.
	filters string
	// display and displayValued do not bear on the result.
	display, displayValued string
	// switches are settings that take no value.
	switches string
	// names is set if its operands are filters, not paths.
	names bool
}

var jestOptions = options{
	filters: "-t --testNamePattern --test-name-pattern --testPathPattern --testPathPatterns -g --grep -f --fgrep",
	display: "--verbose --silent --colors --no-color --run run --test --runInBand -i --bail --no-coverage --noEmit", displayValued: "--reporter --test-reporter",
	switches: "--coverage --ci",
}

var cargoOptions = options{
	filters: "--test --bin", display: "-q --quiet -v --nocapture --no-fail-fast", switches: "--release --workspace --all-features", names: true,
}

var optionsOf = map[string]options{
	"go test": {filters: "-run -skip", display: "-v -json -failfast -cover -count=1", displayValued: "-timeout", switches: "-race -short"},
	"pytest":  {filters: "-k -m --deselect", display: "-q -qq -v -vv -x -s -xvs -xq -sv -vs -xv -ra -rA --no-header --exitfirst", displayValued: "--tb --maxfail --color --durations"},
	"rspec":   {filters: "-e --example", display: "--fail-fast", displayValued: "-f --format"},

	"unittest":    {filters: "-k", display: "-v -q -f discover", names: true},
	"dotnet test": {filters: "--filter", display: "--nologo --no-restore", displayValued: "-v --verbosity --logger"},
	"cargo test":  cargoOptions,
	"mvn":         {filters: "-Dtest", display: "-q -B"},
	"mvnw":        {filters: "-Dtest", display: "-q -B"},
	"gradle":      {filters: "--tests", display: "-q -i --info", displayValued: "--console"},
	"gradlew":     {filters: "--tests", display: "-q -i --info", displayValued: "--console"},
	"jest":        jestOptions, "vitest": jestOptions, "bun test": jestOptions, "node": jestOptions, "mocha": jestOptions, "playwright test": jestOptions,
}

// takesTargets lists the programs whose operands say what to do, and not where.
const takesTargets = "make gmake just mise mvn mvnw gradle gradlew"

// coverage returns what a check tested, or nil if that would hold a secret.
func (j *judgement) coverage(p *part) *timeline.Coverage {
	check := p.Check
	// A wrapper's failure may lie in another step than the runner that it showed, so only a pass takes that runner's coverage.
	if shown, ok := j.shownRunner(p); ok && p.result.Outcome == timeline.OutcomePassed {
		check, check.Env = shown, slices.Concat(p.Env, shown.Env)
	}
	c := coverageOf(check, p.result.Dir, j.Project)
	if text := fmt.Sprint(*c); j.Redact(text) != text {
		return nil
	}
	return c
}

// shownRunner returns the one test run that make, just or mise showed it was starting,
// so that a pass of "make test" can stand for that of "go test ./...".
func (j *judgement) shownRunner(p *part) (shell.Check, bool) {
	if len(j.parts) > 1 || p.wrapper == nil || p.wrapper.scripts || slices.ContainsFunc(p.args, func(arg string) bool { return !isOperand(arg) }) ||
		makeEnters.matchesAny(j.printed) {
		return shell.Check{}, false
	}
	var shown []shell.Check
	for _, line := range j.lines {
		if !testCommand.matches(line) {
			continue
		}
		if check, ok := lastCheck(strings.TrimPrefix(line, "$ ")); ok && check.Dir == "" && !check.Inexact && identify(check).runner != nil {
			shown = append(shown, check)
		}
	}
	if len(shown) != 1 {
		return shell.Check{}, false
	}
	return shown[0], true
}

var (
	makeEnters = starts(makeFolder)
	// testCommand spares most lines of output from being parsed as commands.
	testCommand = starts(`(?:\$ )?(?:\S+ ){0,4}(?:test|pytest|jest|vitest|mocha|rspec)(?: |$)`)
)

// coverageOf works out what a check in the project's folder dir tests.
func coverageOf(check shell.Check, dir string, project fs.FS) *timeline.Coverage {
	p, env := identify(check), check.Env
	known := optionsOf[p.name]
	if task, args := p.task(); task != "" {
		// A script that is one runner is that runner, so that "npm test" covers "npx jest cart".
		inner := shell.Recognise(script(project, dir, task), nil).Checks
		if len(inner) == 1 && inner[0].ProvesPass && inner[0].Dir == "" && identify(inner[0]).runner != nil {
			p, env = identify(inner[0]), slices.Concat(env, inner[0].Env)
			p.args, known = slices.Concat(p.args, args), optionsOf[p.name]
		} else {
			p.name, p.args, known = "script "+task, args, jestOptions
		}
	}
	operands, filters, settings := known.split(p.args)
	c := &timeline.Coverage{Runner: p.name, Root: dir}
	switch {
	case shell.IsOneOf(p.name, takesTargets):
		c.Runner, operands = strings.Join(append([]string{p.name}, operands...), " "), nil
	case known.names:
		filters, operands = append(filters, operands...), nil
	case p.runner == nil && known.filters == "":
		settings, operands = append(settings, operands...), nil
	}
	isGo := strings.HasPrefix(p.name, "go ") || p.name == "golangci-lint run" && operands != nil
	if operands == nil {
		operands = []string{"."}
	}
	for _, operand := range operands {
		operand = path.Join(dir, strings.NewReplacer("::", "/", ":", "/").Replace(operand))
		if !isGo && path.Base(operand) != "..." {
			operand = path.Join(operand, "...")
		}
		c.Paths = append(c.Paths, operand)
	}
	if isGo {
		c.Root = goModule(project, dir)
	}
	settings = append(settings, env...)
	slices.Sort(settings)
	c.Filter, c.Settings = strings.Join(filters, " "), strings.Join(settings, " ")
	return c
}

// split separates arguments into operands, filters and settings. The last two are written "name=value".
func (o options) split(args []string) (operands, filters, settings []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, _, hasValue := strings.Cut(arg, "=")
		switch {
		case arg == "--" || shell.IsOneOf(arg, o.display):
			continue
		case !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
			continue
		case !hasValue && !shell.IsOneOf(name, o.switches) && i+1 < len(args) && isOperand(args[i+1]) && o.filters != "":
			i++
			arg += "=" + args[i]
		}
		if shell.IsOneOf(name, o.filters) {
			filters = append(filters, arg)
		} else if !shell.IsOneOf(name, o.displayValued) && !shell.IsOneOf(arg, o.display) {
			settings = append(settings, arg)
		}
	}
	return operands, filters, settings
}

// goModule returns the nearest folder at or above dir that has a go.mod, or else the root.
func goModule(project fs.FS, dir string) string {
	for ; project != nil && dir != "" && dir != "."; dir = path.Dir(dir) {
		if _, err := fs.Stat(project, path.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return ""
}
