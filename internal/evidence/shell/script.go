package shell

import (
	"slices"
	"strings"
)

const (
	shells      = "sh bash zsh dash ksh"
	powerShells = "pwsh powershell"
)

// Script returns the script in a command such as bash -lc SCRIPT. It reports false
// for any other command, and where the script alone would not mean the same, as after bash -e.
func Script(args []string) (script string, ok bool) {
	i := scriptIndex(args)
	if i == 0 || i != len(args)-1 {
		return "", false
	}
	var s scope
	s.startShell(args[:i])
	return args[i], !s.errexit && !s.pipefail && !s.noExec
}

// scriptIndex finds the script of sh -c SCRIPT or pwsh -Command SCRIPT among args, or returns 0.
func scriptIndex(args []string) int {
	if len(args) == 0 {
		return 0
	}
	if isPowerShell(args[0]) {
		flag := slices.IndexFunc(args, func(arg string) bool { return IsOneOf(strings.ToLower(arg), "-command -c") })
		if flag < 0 || flag != len(args)-2 {
			return 0
		}
		return flag + 1
	}
	if !IsOneOf(program(args[0]), shells) {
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

func isPowerShell(command string) bool {
	return IsOneOf(program(strings.ToLower(command)), powerShells)
}

// startShell sets the options of a new shell, given its command up to the script.
func (s *scope) startShell(args []string) {
	s.errexit, s.pipefail = false, false
	if !isPowerShell(args[0]) {
		s.setOptions(args[1:])
	}
}

// shell follows a command that gives a script to another shell.
func (w *walker) shell(words []word, s *scope, p proof) {
	args := values(words)
	i := scriptIndex(args)
	if !words[i].isLiteral || w.depth == maxDepth {
		w.noteOtherOutput()
		w.noteEdit()
		return
	}
	script := args[i]
	if isPowerShell(args[0]) {
		script = fromPowerShell(script)
	}
	s.startShell(args[:i])
	p.isCondition = false
	w.depth++
	w.script(script, s, p)
	w.depth--
}
