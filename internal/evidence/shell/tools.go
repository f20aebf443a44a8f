package shell

import (
	"path"
	"slices"
	"strings"
)

// launchers run the rest of their arguments as a command. Each is listed with
// its flags that take a value.
var launchers = map[string]string{
	"env": "-u -C --chdir", "time": "-f -o", "nice": "-n", "timeout": "-s -k --signal --kill-after", "gtimeout": "-s -k", "stdbuf": "", "nohup": "",
}

// opaqueLaunchers run a command with arguments, settings or rights that the line does not show.
var opaqueLaunchers = map[string]string{
	"sudo": "-u -g", "doas": "-u", "xargs": "-n -P -L -I -d", "cmd /c": "", "cmd /C": "", "cmd //c": "", "caffeinate": "-t", "rtk": "",
	"dotenv": "-e -v", "dotenvx run": "-f", "doppler run": "-p -c", "op run": "--env-file", "direnv exec": "", "nix develop": "", "devbox run": "",
}

// environments are launchers that also choose where the command comes from.
var environments = map[string]string{
	"npx": "-p --package", "bunx": "", "pnpx": "", "npm exec": "", "pnpm exec": "", "pnpm dlx": "", "yarn exec": "", "yarn dlx": "",
	"uv run": "--with --python -p --extra --group --project --directory --package", "uvx": "--from --with", "pipx run": "",
	"poetry run": "", "pipenv run": "", "pdm run": "", "hatch run": "", "rye run": "", "pixi run": "-e", "conda run": "-n -p",
	"python -m": "", "py -m": "", "coverage run": "", "bundle exec": "", "go tool": "", "mise exec": "", "cross-env": "", "xvfb-run": "",
}

// checkers check code whatever their arguments.
const checkers = `pytest py.test unittest nosetests tox nox mypy pyright basedpyright pylint flake8 pyflakes py_compile compileall
	jest vitest mocha ava tap tsc vue-tsc svelte-check eslint oxlint stylelint markdownlint
	staticcheck govulncheck gotestsum ginkgo revive rspec rubocop phpunit pest phpstan psalm phpcs
	ctest clang-tidy cppcheck shellcheck bats hadolint actionlint yamllint tflint swiftlint ktlint busted luacheck prove`

// subcommands lists, for other programs, those of their subcommands that check code.
var subcommands = map[string]string{
	"go": "test build vet", "golangci-lint": "run", "cargo": "test t build b check c clippy nextest",
	"deno": "test check lint", "biome": "check lint ci", "playwright": "test", "cypress": "run",
	"next": "build lint", "vite": "build", "ng": "test build lint", "astro": "build check",
	"ruff": "check", "ty": "check", "hatch": "test", "manage.py": "test check", "django-admin": "test check",
	"rails": "test", "artisan": "test", "dotnet": "test build", "swift": "test build", "zig": "test build",
	"mix": "test compile credo dialyzer", "rebar3": "eunit ct compile", "dart": "test analyze", "flutter": "test analyze build",
	"stack": "test build", "cabal": "test build", "dune": "test runtest build", "lein": "test", "sbt": "test compile",
	"bazel": "test build", "bazelisk": "test build", "meson": "test compile", "terraform": "validate", "helm": "lint", "buf": "lint build",
}

// checkFlags lists programs that check code only when given one of these flags.
var checkFlags = map[string]string{
	"prettier": "--check -c", "black": "--check", "isort": "--check --check-only", "ruff": "--check", "cargo": "--check",
	"rustfmt": "--check", "node": "--test --check", "tsx": "--test", "cmake": "--build", "php": "-l",
}

// notChecking are flags with which a checker rewrites files, never ends, or
// succeeds without checking.
const notChecking = `--fix --fix-only --write --apply --autocorrect --auto-correct --update -update --updateSnapshot --update-snapshots
	--snapshot-update --bless --watch --watchAll --ui --help -help -h --version --init --list -list --listTests --collect-only --co
	--dry-run --exit-zero --showConfig`

// notCheckingFor adds such flags of single programs.
var notCheckingFor = map[string]string{
	"jest": "-u", "vitest": "-u -w watch", "tsc": "-w -v", "mocha": "-w", "rubocop": "-a -A", "make": "-v", "go": "-n", "just": "-l -n",
	"bun": "-e --eval -p --print", "npm": "-u --if-present", "yarn": "-u", "pnpm": "-u --if-present", "gradle": "-m -v", "gradlew": "-m -v", "ctest": "-N",
}

// isCheck reports whether a command tests, builds or lints.
func isCheck(args, patterns []string) bool {
	bare := unwrap(args, launchers)
	tool := unwrap(bare, launchers, environments)
	for _, pattern := range patterns {
		if words := strings.Fields(pattern); matches(words, args) || matches(words, bare) || matches(words, tool) {
			return true
		}
	}
	if hasFlag(tool[1:], notChecking) {
		return false
	}
	if script := interpreted(tool); len(script) > 0 && (isTool(script) || isCheckScript(script)) {
		return true
	}
	return isTool(tool) || strings.Contains(tool[0], "/") && isCheckScript(tool)
}

func isTool(args []string) bool {
	name, rest := program(args[0]), args[1:]
	if hasFlag(rest, notCheckingFor[name]) {
		return false
	}
	if operands := skipFlags(rest, "-C --manifest-path"); len(operands) > 0 && IsOneOf(operands[0], subcommands[name]) {
		return true
	}
	return IsOneOf(name, checkers) || hasFlag(rest, checkFlags[name]) || runsCheckTask(name, rest)
}

// splitLaunch divides a command into what launches its program, such as "timeout 60 npx", and the rest.
func splitLaunch(args []string) (launch, tool []string) {
	tool = unwrap(args, launchers, environments)
	return args[:len(args)-len(tool)], tool
}

// unwrap returns the command that wrappers at the start of args run.
func unwrap(args []string, tables ...map[string]string) []string {
	for _, table := range tables {
		name, words := program(args[0]), 1
		if _, ok := table[name]; !ok && len(args) > 1 {
			name, words = name+" "+args[1], 2
		}
		valued, ok := table[name]
		if !ok {
			continue
		}
		rest := skipFlags(args[words:], valued)
		for len(rest) > 0 && isLauncherOperand(name, rest[0]) {
			rest = rest[1:]
		}
		if len(rest) > 0 {
			return unwrap(rest, tables...)
		}
	}
	return args
}

// isLauncherOperand reports whether an argument is the launcher's own, and not the start of the command.
func isLauncherOperand(launcher, arg string) bool {
	isDuration := arg != "sh" && strings.Trim(arg, "0123456789.smh") == ""
	return strings.Contains(arg, "=") || isDuration && strings.HasSuffix(launcher, "timeout") || arg == "." && launcher == "direnv exec"
}

// interpreted returns the script and its arguments in "python script.py ...".
func interpreted(args []string) []string {
	if !IsOneOf(program(args[0]), shells+" python py node tsx ruby php perl") {
		return nil
	}
	script := skipFlags(args[1:], "")
	flags := args[1 : len(args)-len(script)]
	harmless := "-u -B -x -Itest -Ilib"
	if IsOneOf(program(args[0]), shells) {
		harmless = "-e -u -x -eu -ex -eux"
	}
	if slices.ContainsFunc(flags, func(flag string) bool { return !IsOneOf(flag, harmless) }) {
		return nil // it may be -c or -e, and the "script" code
	}
	return script
}

// matches reports whether a command starts with the words of a user's pattern.
func matches(pattern, args []string) bool {
	if len(pattern) == 0 || len(pattern) > len(args) {
		return false
	}
	for i, want := range pattern {
		got := args[i]
		if i == 0 {
			want, got = strings.TrimPrefix(want, "./"), strings.TrimPrefix(got, "./")
		}
		if !matchesGlob(want, got) && (i > 0 || !matchesGlob(want, program(got))) {
			return false
		}
	}
	return true
}

// matchesGlob is path.Match with * as the only special character, and no
// regard for slashes.
func matchesGlob(glob, text string) bool {
	plain := strings.NewReplacer("/", "\x00", `\`, `\\`, "[", `\[`, "?", `\?`)
	ok, err := path.Match(plain.Replace(glob), strings.ReplaceAll(text, "/", "\x00"))
	return ok && err == nil
}
