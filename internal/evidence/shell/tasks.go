package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Scripts and the targets of task runners are known only by their names.
const (
	checkWords = `test tests runtests unittest spec specs check checks lint vet build compile typecheck tsc verify validate
		ci e2e coverage assemble package clippy`
	// A name with one of these does more than check, as in "lint:fix".
	otherWords = `fix watch dev serve server start deploy publish release push upload install update write
		gen generate setup seed reset create make add new delete remove clean migrate`
)

// targetRunners take any number of targets. Each is listed with its flags that
// take a value.
var targetRunners = map[string]string{
	"make": "-C -f", "gmake": "-C -f", "ninja": "-C -f", "just": "-f -d", "task": "-d -t", "mage": "-d", "rake": "-f",
	"mvn": "-pl -f -P -T -s", "mvnw": "-pl -f -P -T -s", "gradle": "-p -x --tests", "gradlew": "-p -x --tests",
	"xcodebuild": "-scheme -project -workspace -destination -configuration -sdk",
}

// scriptRunners take one script, and pass the rest on to it.
var scriptRunners = map[string]string{
	"npm": "--prefix -w --workspace", "pnpm": "-C --dir --filter -F", "yarn": "--cwd workspace", "bun": "--cwd --filter",
	"composer": "-d", "turbo": "--filter", "nx": "", "deno": "", "mise": "",
}

func runsCheckTask(runner string, args []string) bool {
	if valued, ok := targetRunners[runner]; ok {
		return areCheckTargets(runner, args, valued)
	}
	valued, ok := scriptRunners[runner]
	if !ok {
		return false
	}
	args = skipFlags(args, valued)
	if len(args) > 2 && IsOneOf(args[0], valued) {
		args = args[2:]
	}
	if len(args) > 0 && IsOneOf(args[0], "run run-script task") {
		args = skipFlags(args[1:], valued)
	} else if len(args) > 0 && args[0] == "ci" { // installs packages
		return false
	}
	return len(args) > 0 && (args[0] == "t" || isCheckName(args[0]) || isTool(args))
}

// areCheckTargets reports whether all the targets check, so that running them
// again does nothing else.
func areCheckTargets(runner string, args []string, valued string) bool {
	named, cleans := false, false
	for args = skipFlags(args, valued); len(args) > 0; args = skipFlags(args[1:], valued) {
		switch target := args[0]; {
		case target == "clean":
			cleans = true
		case target == "all" || isCheckName(target):
			named = true
		case !strings.Contains(target, "=") && strings.Trim(target, "0123456789") != "": // not CC=clang, or the 8 of -j 8
			return false
		}
	}
	return named || !cleans && IsOneOf(runner, "make gmake ninja")
}

// isCheckScript reports whether a script is named like "test.sh",
// "scripts/check" or ".ci/run".
func isCheckScript(args []string) bool {
	dir, name := path.Split(args[0])
	if IsOneOf(dir, "/bin/ /usr/bin/") { // test(1)
		return false
	}
	name = strings.TrimSuffix(name, path.Ext(name))
	if IsOneOf(name, "run all") {
		name = path.Base(dir)
	}
	return isCheckName(name) && !slices.ContainsFunc(args[1:], func(arg string) bool { return IsOneOf(strings.TrimLeft(arg, "-"), otherWords) })
}

// isCheckName reports whether a name such as "test:unit", "run_tests" or
// "testDebugUnitTest" speaks of checking and of nothing more.
func isCheckName(name string) bool {
	var spaced strings.Builder
	for _, r := range name {
		if !unicode.IsLower(r) && !unicode.IsDigit(r) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	words := strings.Fields(spaced.String())
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return IsOneOf(word, list) })
	}
	return has(checkWords) && !has(otherWords)
}
