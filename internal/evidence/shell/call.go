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
	if isOneOf(words[0].value, scopeBuiltins) {
		w.builtin(words, s)
		return
	}

	own := s.child()
	own.lost = own.lost || !repeatable
	for _, assign := range call.Assigns { // these last for this command only
		w.export(assign, own)
	}
	if words[0].value == "exec" {
		s.mayExit, s.mayExitWell = true, true
	}
	for len(words) > 1 && isOneOf(program(words[0].value), "exec command time") && !strings.HasPrefix(words[1].value, "-") {
		words = words[1:]
	}
	w.command(stmt, words, own, p.only(!own.mayExitWell && !p.fed, !own.mayExit && !p.fed))
}

// command follows a program and its arguments, in a scope of its own.
func (w *walker) command(stmt *syntax.Stmt, words []word, s *scope, p proof) {
	args := values(words)
	inner := words[len(words)-len(unwrap(args, launchers)):]
	innerArgs := values(inner)
	name := program(innerArgs[0])
	w.line.EndsWithSearch = isOneOf(name, "grep egrep fgrep rg findstr")
	// An inner shell or stateport would not show what env gives it.
	hidesEnv := slices.ContainsFunc(args[:len(args)-len(inner)], func(arg string) bool { return program(arg) == "env" })

	switch {
	case name == "stateport":
		s.lost = s.lost || hidesEnv
		w.stateport(inner[1:], s, p)
	case isCheck(args, w.patterns):
		w.check(stmt, words, s, p)
	case scriptIndex(innerArgs) > 0:
		s.lost = s.lost || hidesEnv
		s.timeLimited = s.timeLimited || isTimeLimited(args)
		w.shell(inner, s, p)
	case name == "git" && gitCommand(innerArgs) == "commit":
		w.line.Commits = w.line.Commits || !hasFlag(innerArgs, "--dry-run --help -h")
		w.edited = true // its hooks may reformat what later checks see
		w.printsMore()
	default:
		w.notePrinting(stmt, innerArgs, p)
		if !onlyReads(innerArgs) {
			w.mayEdit()
		}
	}
}

// check follows a command that is a check.
func (w *walker) check(stmt *syntax.Stmt, words []word, s *scope, p proof) {
	args := values(words)
	tool := unwrap(args, launchers, environments)
	env := slices.Clone(s.exports)
	for _, arg := range args[:len(args)-len(tool)] {
		if name, _, assigns := strings.Cut(arg, "="); assigns && syntax.ValidName(name) {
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
	check := Check{Command: s.preamble() + join(words), Tool: tool, Env: env, TimeLimited: s.timeLimited || isTimeLimited(args)}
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
	launch := args[:len(args)-len(unwrap(args, launchers, environments))]
	return slices.ContainsFunc(launch, func(arg string) bool { return isOneOf(program(arg), "timeout gtimeout") })
}

// add reports whether the check was added to the line.
func (w *walker) add(check Check, s *scope, p proof) bool {
	w.printsMore()
	if s.noExec || s.lost && check.ViaRun || len(w.line.Checks) == maxChecks {
		return false
	}
	check.Dir, check.Inexact, check.EditsBefore = s.dir, s.lost, w.edited
	check.ProvesPass, check.ProvesFailure, check.ProvesRun = p.pass, p.failure, p.run
	if !p.fed {
		check.Tail, check.PrintsLast = p.tail, true
	}
	w.line.Checks = append(w.line.Checks, check)
	return true
}

// scriptIndex finds the script of sh -c SCRIPT among args, or returns 0.
func scriptIndex(args []string) int {
	if len(args) == 0 || !isOneOf(program(args[0]), shells) {
		return 0
	}
	hasScript := false
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+"):
			hasScript = hasScript || strings.Contains(arg, "c")
			if strings.ContainsAny(arg, "oO") { // takes the name of an option
				i++
			}
		case hasScript:
			return i
		default:
			return 0
		}
	}
	return 0
}

func (w *walker) shell(words []word, s *scope, p proof) {
	args := values(words)
	i := scriptIndex(args)
	if !words[i].isLiteral || w.depth == maxDepth {
		w.printsMore()
		w.mayEdit()
		return
	}
	s.errexit, s.pipefail, p.tested = false, false, false
	s.setOptions(args[1:i])
	w.depth++
	w.script(args[i], s, p)
	w.depth--
}

// stateport follows our own program. Only run matters: the rest edit no code.
func (w *walker) stateport(words []word, s *scope, p proof) {
	words, before := stateportFlags(words, s)
	if len(words) == 0 || words[0].value != "run" {
		w.printsMore()
		return
	}
	words, after := stateportFlags(words[1:], s)
	if len(words) == 0 {
		return
	}
	args := values(words)
	p.pass = p.pass && !HidesStatus(args)
	tool := unwrap(args, launchers, environments)
	w.add(Check{Command: join(words), Tool: tool, ViaRun: true, Files: append(before, after...)}, s, p)
	if !isCheck(args, w.patterns) && !onlyReads(args) {
		w.edited = true
	}
}

// stateportFlags follows the flags at the start of words, and returns the rest
// with the values of --file.
func stateportFlags(words []word, s *scope) (rest []word, files []string) {
	for ; len(words) > 0 && strings.HasPrefix(words[0].value, "-"); words = words[1:] {
		flag, value, hasValue := strings.Cut(words[0].value, "=")
		if !hasValue && len(words) > 1 && isOneOf(flag, "-C --store --port --file") {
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
