package shell

import (
	"math"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// AllLines is the [Check.Tail] of a check whose output is not filtered.
const AllLines = math.MaxInt

// maxEchoes bounds the echoes that are kept of one line.
const maxEchoes = 64

// An Echo is one line that a shell line prints by itself: the text Before, or
// if HasStatus is set, an exit status between Before and After.
type Echo struct {
	Before, After string
	HasStatus     bool
}

// Match reports whether a line of output is this echo's, and the status in it.
func (e Echo) Match(line string) (status int, ok bool) {
	if !e.HasStatus {
		return 0, strings.TrimSpace(line) == strings.TrimSpace(e.Before)
	}
	rest, hasBefore := strings.CutPrefix(line, e.Before)
	digits, hasAfter := strings.CutSuffix(rest, e.After)
	status, err := strconv.Atoi(digits)
	return status, hasBefore && hasAfter && err == nil
}

// The ways of asking for a status: that of the last command, and that of the start of the last pipeline.
const (
	lastStatus  = "$? ${?}"
	firstStatus = "${PIPESTATUS[0]} $PIPESTATUS"
)

// readEcho reads an echo command, and returns the variable through which it
// prints a status. It reports false if the text is not known beforehand.
func readEcho(stmt *syntax.Stmt) (echo Echo, variable string, ok bool) {
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 || call.Args[0].Lit() != "echo" {
		return Echo{}, "", false
	}
	words := readWords(call.Args[1:])
	text := strings.Join(values(words), " ")
	if allLiteral(words) {
		return Echo{Before: text}, "", true
	}
	text = strings.ReplaceAll(text, `"`, "")
	for variable := range strings.FieldsSeq(lastStatus + " " + firstStatus) {
		if before, after, found := strings.Cut(text, variable); found && !strings.ContainsAny(before+after, "$`'\\") {
			return Echo{Before: before, After: after, HasStatus: true}, variable, true
		}
	}
	return Echo{}, "", false
}

// noteStatusEcho notes that next prints the exit status of the check in stmt, if it does.
func (w *walker) noteStatusEcho(stmt, next *syntax.Stmt) {
	echo, variable, ok := readEcho(next)
	if !ok || !echo.HasStatus || stmt.Background {
		return
	}
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt && w.cannotFail(chain.X) {
		stmt = chain.Y
	}
	for IsOneOf(variable, firstStatus) && isPipe(stmt) && !stmt.Negated {
		stmt = stmt.Cmd.(*syntax.BinaryCmd).X
	}
	if index, isCheck := w.checkOf[stmt]; isCheck && !stmt.Negated {
		w.line.Checks[index].Status = &echo
	}
}

// notePrinting follows what a command that is not a check adds to the line's output.
func (w *walker) notePrinting(stmt *syntax.Stmt, args []string, p proof) {
	if echo, _, ok := readEcho(stmt); ok && len(w.line.Echoes) < maxEchoes {
		w.line.Echoes = append(w.line.Echoes, echo)
		return
	}
	last := len(args) - 1
	if index, isLog := w.logs[args[last]]; isLog && last > 0 && args[0] != "tee" {
		w.noteOtherOutput()
		w.line.Checks[index].Tail, w.line.Checks[index].PrintsLast = min(p.tail, filterKeeps(args[:last])), true
	} else if !p.readsInput && !IsOneOf(args[0], "true : sleep") {
		w.noteOtherOutput()
	}
}

// noteOtherOutput notes that other output follows that of the checks so far.
func (w *walker) noteOtherOutput() {
	for i := range w.line.Checks {
		w.line.Checks[i].PrintsLast = false
	}
}

// linesKept returns how many of the last lines of its input a part of a
// pipeline passes on, in the form of [Check.Tail].
func linesKept(stmt *syntax.Stmt) int {
	if stmt.Redirs != nil {
		return 0
	}
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && isPipe(stmt) {
		return min(linesKept(pipe.X), linesKept(pipe.Y))
	}
	return filterKeeps(arguments(stmt))
}

func filterKeeps(args []string) int {
	if len(args) == 0 {
		return 0
	}
	switch options := strings.Join(args[1:], ""); program(args[0]) {
	case "tee":
		return AllLines
	case "cat", "Out-String", "Out-Host":
		if options == "" {
			return AllLines
		}
	case "tail":
		if options == "" {
			return 10
		}
		for _, flag := range []string{"--lines=", "--lines", "-n", "-"} {
			if count, ok := strings.CutPrefix(options, flag); ok {
				lines, _ := strconv.ParseUint(count, 10, 31) // any other option gives 0
				return int(lines)
			}
		}
	}
	return 0
}

// divertsOutput reports whether a redirection takes output or errors away from the line's own.
func divertsOutput(r *syntax.Redirect) bool {
	switch r.Op {
	case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return false
	case syntax.DplOut:
		return !IsOneOf(r.Word.Lit(), "1 2")
	}
	return true
}

// logFile returns the file that a statement writes all of its output to, or "".
func logFile(stmt *syntax.Stmt) string {
	r := stmt.Redirs
	both := len(r) == 1 && r[0].Op == syntax.RdrAll
	joined := len(r) == 2 && r[0].Op == syntax.RdrOut && r[0].N == nil && r[1].Op == syntax.DplOut && r[1].Word.Lit() == "1"
	if stmt.Background || !both && !joined {
		return ""
	}
	return readWord(r[0].Word).value
}
