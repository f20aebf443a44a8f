package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxDepth bounds sh -c within sh -c.
const maxDepth = 4

// call follows one simple command.
func (w *walker) call(stmt *syntax.Stmt, call *syntax.CallExpr, s *scope, p proof) {
	if len(call.Args) == 0 {
		w.substitutions(call, s)
		w.assign(call.Assigns, s, false)
		return
	}
	words := readWords(call.Args)
	repeatable := !slices.ContainsFunc(call.Args, func(arg *syntax.Word) bool { return !w.isRepeatable(arg) })
	w.substitutions(call, s)
	if IsOneOf(words[0].value, scopeBuiltins) {
		w.builtin(words, s)
		return
	}

	own := s.child()
	own.unknown = own.unknown || !repeatable
	for _, assign := range call.Assigns { // these last for this command only
		w.export(assign, own)
	}
	if words[0].value == "exec" {
		s.mayExit, s.mayExitZero = true, true
	}
	for len(words) > 1 && IsOneOf(program(words[0].value), "exec command time") && !strings.HasPrefix(words[1].value, "-") {
		words = words[1:]
	}
	w.command(stmt, words, own, p.only(!own.mayExitZero && !p.readsInput, !own.mayExit && !p.readsInput))
}

// command follows a program and its arguments, in a scope of its own.
func (w *walker) command(stmt *syntax.Stmt, words []word, s *scope, p proof) {
	args := values(words)
	inner := words[len(words)-len(unwrap(args, launchers)):]
	innerArgs := values(inner)
	name := program(innerArgs[0])
	launched := unwrap(innerArgs, opaqueLaunchers)
	w.line.EndsWithSearch = IsOneOf(name, "grep egrep fgrep rg findstr")
	// An inner shell or stateport would not show what env gives it.
	hidesEnv := slices.ContainsFunc(args[:len(args)-len(inner)], func(arg string) bool { return program(arg) == "env" })

	switch {
	case name == "stateport":
		s.unknown = s.unknown || hidesEnv
		w.stateport(inner[1:], s, p)
	case isCheck(args, w.patterns):
		w.check(stmt, words, s, p)
	case scriptIndex(innerArgs) > 0:
		s.unknown = s.unknown || hidesEnv
		s.timeLimited = s.timeLimited || isTimeLimited(args)
		w.shell(inner, s, p)
	case len(launched) < len(inner):
		s.unknown = true
		w.command(stmt, inner[len(inner)-len(launched):], s, p)
	case name == "git" && gitCommand(innerArgs) == "commit":
		w.line.Commits = w.line.Commits || !hasFlag(innerArgs, "--dry-run --help -h")
		w.line.MayEdit = true // its hooks may reformat what later checks see
		w.noteOtherOutput()
	default:
		w.notePrinting(stmt, innerArgs, p)
		w.noteWrites(stmt, inner, s)
		if !onlyReads(innerArgs) {
			w.noteEdit()
		}
	}
}

// check follows a command that is a check.
func (w *walker) check(stmt *syntax.Stmt, words []word, s *scope, p proof) {
	args := values(words)
	launch, tool := splitLaunch(args)
	env := slices.Clone(s.exports)
	for i, arg := range launch {
		if folder, moves := flagValue(launch, i, launcherFolderFlags); moves {
			env = append(env, "PWD="+folder)
		} else if name, _, assigns := strings.Cut(arg, "="); assigns && syntax.ValidName(name) {
			env = append(env, arg)
		}
	}
	if isDryRun(tool, env) {
		return
	}
	ignoresErrors := ignoresErrors(tool, env)
	if ignoresErrors {
		p.pass, p.tail = false, 0
	}
	if script := interpreted(tool); len(script) > 0 && !isTool(tool) {
		tool = script
	}
	check := Check{Command: s.preamble() + join(words), Tool: tool, Env: env, TimeLimited: s.timeLimited || isTimeLimited(args), launch: launch}
	if !w.add(check, s, p) || ignoresErrors {
		return
	}
	index := len(w.line.Checks) - 1
	w.checkOf[stmt] = index
	if log := logFile(stmt); log != "" {
		w.logs[log] = index
	}
}

func isTimeLimited(args []string) bool {
	launch, _ := splitLaunch(args)
	return slices.ContainsFunc(launch, func(arg string) bool { return IsOneOf(program(arg), "timeout gtimeout") })
}

// add reports whether the check was added to the line.
func (w *walker) add(check Check, s *scope, p proof) bool {
	w.noteOtherOutput()
	if s.noExec || s.unknown && check.ViaRun || len(w.line.Checks) == maxChecks {
		return false
	}
	check.Dir, check.Inexact, check.EditsBefore = s.dir, s.unknown, w.line.MayEdit
	check.ProvesPass, check.ProvesFailure, check.ProvesRun = p.pass, p.failure, p.run
	if !p.readsInput {
		check.Tail, check.PrintsLast = p.tail, true
	}
	w.line.Checks = append(w.line.Checks, check)
	return true
}

// stateport follows our own program. Only run matters: the rest edit no code.
func (w *walker) stateport(words []word, s *scope, p proof) {
	words, before := stateportFlags(words, s)
	if len(words) == 0 || words[0].value != "run" {
		w.noteOtherOutput()
		return
	}
	words, after := stateportFlags(words[1:], s)
	if len(words) == 0 {
		return
	}
	args := values(words)
	p.pass = p.pass && !HidesStatus(args)
	launch, tool := splitLaunch(args)
	w.add(Check{Command: join(words), Tool: tool, ViaRun: true, Files: append(before, after...), launch: launch}, s, p)
	if !isCheck(args, w.patterns) && !onlyReads(args) {
		w.line.MayEdit = true
	}
}

// stateportFlags follows the flags at the start of words, and returns the rest
// with the values of --file.
func stateportFlags(words []word, s *scope) (rest []word, files []string) {
	for ; len(words) > 0 && strings.HasPrefix(words[0].value, "-"); words = words[1:] {
		flag, value, hasValue := strings.Cut(words[0].value, "=")
		if !hasValue && len(words) > 1 && IsOneOf(flag, "-C --store --port --file") {
			words = words[1:]
			value = words[0].value
		}
		switch flag {
		case "--":
			return words[1:], files
		case "-C":
			s.changeDir([]word{{value, words[0].isLiteral}})
		case "--file":
			files = append(files, value)
		}
	}
	return words, files
}
