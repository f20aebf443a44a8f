package verdict

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/evidence/shell"
)

// A wrapper runs named tasks, which may use any runner.
type wrapper struct {
	programs string
	// failed matches its own report of a failed task. Its group is the task.
	failed *pattern
	// started matches the line with which it begins a task. Its group is the task.
	started *pattern
	// reports is set if it reports every failure at the end, unless it is given one of the quiet flags.
	reports bool
	quiet   string
	// scripts is set if its tasks are the scripts of package.json.
	scripts bool
}

var wrappers = []*wrapper{
	{
		programs: "make gmake", reports: true,
		failed: starts(`g?make(?:\[\d+\])?: \*\*\* (?:\[(?:[^\]]*: )?([^\]]+)\])?`, `g?make(?:\[\d+\])?: Target .(.+). not remade`),
	},
	{
		programs: "just", reports: true, quiet: "-q --quiet",
		failed: starts("error: (?:[Rr]ecipe `(.+)` (?:failed|was terminated|could not)|[Jj]ustfile does not contain)"),
	},
	{
		programs: "mise", reports: true, quiet: "-q --quiet -S --silent",
		failed: starts(`\[([^\]]+)\] ERROR `, `mise ERROR `),
	},
	{
		programs: "bun", reports: true, quiet: "--silent --filter -F", scripts: true,
		failed: starts(`error: (?:script )?"(.+)" (?:exited with code|was terminated)`, `error: Script not found`),
	},
	{
		programs: "pnpm", reports: true, quiet: "-s --silent", scripts: true, started: npmStarted,
		failed: starts(`[\s\x{2009}\[]*ELIFECYCLE\b`, `(?:Error:)?[\s\x{2009}\[]*ERR_PNPM_`),
	},
	{
		programs: "npm", scripts: true, started: npmStarted,
		failed: starts("npm (?:error|ERR!) (?:Lifecycle script `(.+)` failed|Missing script|code |Test failed)"),
	},
	{
		programs: "turbo", reports: true,
		failed: starts(`Failed:\s+\S+#([^\s,]+)`),
	},
	{
		programs: "yarn", scripts: true,
		failed: starts(`error Command (?:failed with|".*" not found)`),
	},
}

const makeFolder = `g?make(?:\[\d+\])?: (?:Entering|Leaving) directory`

var (
	npmStarted = starts(`> \S+@\S+ (\S+)(?: /.*)?$`, `> ((?:test|lint|build|check|typecheck)[\w:-]*)$`)
	// shownCommand is how a wrapper shows the command that it is about to run.
	shownCommand = starts(`[$>] (.+)`)
	// makeIgnored and makeSkipped are make's words for a failure that it passed over, and for a target that it skipped.
	makeIgnored = starts(`g?make(?:\[\d+\])?: .* \(ignored\)$`)
	makeSkipped = starts(`g?make: (?:Nothing to be done for .|.)(\S+?)'(?:\.| is up to date\.)$`)
	// manyPackages matches a command that runs a task in several packages, or several tasks at once.
	manyPackages = &pattern{source: `\s(?:-ws|--workspaces|workspaces)\b|\b(?:concurrently|run-p|npm-run-all|turbo|lerna|nx)\b|` +
		`\s(?:--filter|-F)[ =]\S*\*|(?:\s(?:-w|--workspace|--filter|-F)[ =].*){2}`}
)

// A program is what is known of the command behind a check. With neither a runner
// nor a wrapper it is a script or an unknown tool, which may use any runner.
type program struct {
	runner  *runner
	wrapper *wrapper
	// name is the program with its subcommand or script, and args are the other arguments.
	name string
	args []string
}

func identify(check shell.Check) program {
	name, args := check.Program(), check.Tool[1:]
	first := slices.IndexFunc(args, isOperand)
	if name == "go" && len(args) > 2 && args[0] == "-C" {
		first = 2
	}
	for _, r := range runners {
		for command := range strings.SplitSeq(r.commands, ", ") {
			if command == name {
				return program{runner: r, name: name, args: args}
			}
			if first >= 0 && command == name+" "+args[first] {
				return program{runner: r, name: command, args: slices.Delete(slices.Clone(args), first, first+1)}
			}
		}
	}
	at := slices.IndexFunc(wrappers, func(w *wrapper) bool { return shell.IsOneOf(name, w.programs) })
	if at < 0 {
		return program{name: strings.TrimPrefix(check.Tool[0], "./"), args: args}
	}
	if wrappers[at].scripts && first == 0 { // "pnpm vitest" runs the program itself
		if inner := identify(shell.Check{Tool: args}); inner.runner != nil {
			return inner
		}
	}
	return program{wrapper: wrappers[at], name: name, args: args}
}

func isOperand(arg string) bool { return !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+") }

// runners returns those whose words may be in the program's output.
func (p program) runners() []*runner {
	if p.runner != nil {
		return []*runner{p.runner}
	}
	return runners
}

// reports reports whether a failure of the program always ends with a line that says so.
func (p program) reports() bool {
	return p.wrapper != nil && p.wrapper.reports && !slices.ContainsFunc(p.args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return shell.IsOneOf(flag, p.wrapper.quiet)
	})
}

// runsTask reports whether a wrapper was asked for that task, or for the group that it belongs to, as "lint:go" does to "lint".
func (p program) runsTask(task string) bool {
	group, _, _ := strings.Cut(task, ":")
	return slices.Contains(p.args, task) || slices.Contains(p.args, group)
}

// task returns the script that a wrapper of package.json is plainly asked for, and the arguments for it.
func (p program) task() (name string, args []string) {
	args = p.args
	for len(args) > 0 && shell.IsOneOf(args[0], "run run-script -s --silent") {
		args = args[1:]
	}
	if p.wrapper == nil || !p.wrapper.scripts || len(args) == 0 || !isOperand(args[0]) {
		return "", nil
	}
	if args[0] == "t" {
		return "test", args[1:]
	}
	return args[0], args[1:]
}

// script returns the command of a script in the folder's package.json, or "".
func script(project fs.FS, dir, name string) string {
	if project == nil || name == "" {
		return ""
	}
	text := readSettings(project, path.Join(dir, "package.json"))
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &manifest) // one that cannot be parsed has no scripts
	return manifest.Scripts[name]
}

// lastCheck returns the check that a command ends with.
func lastCheck(command string) (shell.Check, bool) {
	checks := shell.Recognise(command, nil).Checks
	if len(checks) == 0 {
		return shell.Check{}, false
	}
	last := checks[len(checks)-1]
	return last, last.PrintsLast && !last.EditsAfter
}
