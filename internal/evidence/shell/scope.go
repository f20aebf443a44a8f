package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// scopeBuiltins change the shell itself, and so the commands that follow.
const scopeBuiltins = "cd pushd popd set source . eval alias unset trap exit return"

// Past these bounds a scope is unknown, so that a long line stays cheap to follow.
const (
	maxPath    = 4096
	maxExports = 64
)

// A scope is the state of one shell. A subshell works on a copy.
type scope struct {
	dir      string
	exports  []string // as NAME=value, in canonical text
	activate string   // the script that entered a virtual environment, relative to dir
	unknown  bool     // the folder, the environment or the meaning of names cannot be told

	noExec      bool // commands are read but not run
	timeLimited bool // the shell runs under timeout

	errexit, pipefail bool
	mayExit           bool // the shell may have ended, or will choose its own status
	mayExitZero       bool // and that status may be 0
}

func (s *scope) child() *scope {
	child := *s
	child.exports = slices.Clip(s.exports)
	return &child
}

// markUnknownIfChanged is called after commands that may not have run. If they
// changed the scope, nobody can tell what it now is.
func (s *scope) markUnknownIfChanged(before scope) {
	if s.dir != before.dir || s.activate != before.activate || len(s.exports) != len(before.exports) ||
		s.errexit != before.errexit || s.pipefail != before.pipefail {
		s.unknown = true
	}
}

// preamble returns what a command needs before it to run as it would here.
func (s *scope) preamble() string {
	var text strings.Builder
	if s.activate != "" {
		text.WriteString(Quote([]string{".", s.activate}) + " && ")
	}
	for _, export := range s.exports {
		text.WriteString(export + " ")
	}
	return text.String()
}

// builtin follows one of the scopeBuiltins.
func (w *walker) builtin(words []word, s *scope) {
	switch args := values(words); {
	case args[0] == "cd" || args[0] == "pushd":
		s.changeDir(words[len(words)-len(skipFlags(args[1:], "")):])
	case args[0] == "set":
		s.setOptions(args[1:])
	case activates(args) && words[1].isLiteral:
		s.activate = args[1]
	case IsOneOf(args[0], "exit return trap"):
		s.mayExit, s.mayExitZero = true, s.mayExitZero || !exitsNonZero(args)
	default:
		s.unknown = true
		w.noteEdit()
	}
}

func activates(args []string) bool {
	return len(args) == 2 && IsOneOf(args[0], "source .") && strings.HasSuffix(args[1], "/activate")
}

func (s *scope) changeDir(operands []word) {
	if len(operands) != 1 {
		s.unknown = true
		return
	}
	dir := operands[0].value
	inHome := !operands[0].isLiteral && (dir == "~" || strings.HasPrefix(dir, "~/")) && !strings.ContainsFunc(dir[1:], needsQuotes)
	switch {
	case inHome:
		s.dir = dir
	case !operands[0].isLiteral || strings.HasPrefix(dir, "~"):
		s.unknown = true
	case len(s.dir)+len(dir) > maxPath:
		s.unknown = true
	case isAbs(dir):
		s.dir = path.Clean(dir)
	case strings.HasPrefix(s.dir, "~"):
		s.dir += "/" + dir // cleaning could take the "~" for a folder
	default:
		s.dir = path.Join(s.dir, dir)
		if s.dir == "." {
			s.dir = ""
		}
	}
	if s.activate != "" && !isAbs(s.activate) && !s.unknown {
		dir = path.Clean(dir)
		s.unknown = s.unknown || inHome || isAbs(dir) || strings.HasPrefix(dir, ".")
		s.activate = strings.Repeat("../", strings.Count(dir, "/")+1) + s.activate
	}
}

// setOptions follows the options of set, or of a shell as it starts.
func (s *scope) setOptions(args []string) {
	on := false
	for _, arg := range args {
		switch {
		case arg == "pipefail":
			s.pipefail = on
		case arg == "errexit":
			s.errexit = on
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+"):
			on = arg[0] == '-'
			if strings.Contains(arg, "e") {
				s.errexit = on
			}
			s.noExec = s.noExec || strings.Contains(arg, "n")
		}
	}
}

// assign follows NAME=value. Exported values become part of later commands.
func (w *walker) assign(assigns []*syntax.Assign, s *scope, export bool) {
	for _, a := range assigns {
		if a.Name == nil {
			continue
		}
		// The paths are exported already, whether the line says so or not.
		if export || strings.HasSuffix(a.Name.Value, "PATH") {
			w.export(a, s)
		}
		w.assigned[a.Name.Value] = true
	}
}

func (w *walker) export(a *syntax.Assign, s *scope) {
	if a.Name == nil || len(s.exports) == maxExports {
		s.unknown = true
		return
	}
	s.unknown = s.unknown || a.Naked || a.Append || a.Array != nil || !w.isRepeatable(a.Value)
	s.exports = append(s.exports, a.Name.Value+"="+readWord(a.Value).String())
}
