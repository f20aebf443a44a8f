package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func isSimple(stmt *syntax.Stmt) bool {
	_, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok
}

func isPipe(stmt *syntax.Stmt) bool {
	_, ok := stmt.Cmd.(*syntax.BinaryCmd)
	return ok && !isAndOr(stmt)
}

func isAndOr(stmt *syntax.Stmt) bool {
	cmd, ok := stmt.Cmd.(*syntax.BinaryCmd)
	return ok && (cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt)
}

// scopeChangesAlwaysRun reports whether every cd and export in an && or || list runs,
// because they all come first.
func (w *walker) scopeChangesAlwaysRun(stmt *syntax.Stmt) bool {
	cmd, ok := stmt.Cmd.(*syntax.BinaryCmd)
	if !ok {
		return true
	}
	return w.scopeChangesAlwaysRun(cmd.X) && (!changesScope(cmd.Y) || cmd.Op == syntax.AndStmt && w.cannotFail(cmd.X))
}

func changesScope(stmt *syntax.Stmt) bool {
	switch stmt.Cmd.(type) {
	case *syntax.CallExpr:
		args := arguments(stmt)
		return len(args) == 0 || IsOneOf(args[0], scopeBuiltins)
	case *syntax.DeclClause, *syntax.Block:
		return true
	}
	return false
}

// cannotFail reports whether a statement is too plain to be the reason why a
// line failed. It remembers the answers of isTooPlainToFail.
func (w *walker) cannotFail(stmt *syntax.Stmt) bool {
	answer, known := w.cannotFailCache[stmt]
	if !known {
		answer = w.isTooPlainToFail(stmt)
		w.cannotFailCache[stmt] = answer
	}
	return answer
}

func (w *walker) isTooPlainToFail(stmt *syntax.Stmt) bool {
	if stmt.Negated || slices.ContainsFunc(stmt.Redirs, writesFile) {
		return false
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.DeclClause:
		return true
	case *syntax.BinaryCmd:
		return w.cannotFail(cmd.Y) && (cmd.Op == syntax.OrStmt || w.cannotFail(cmd.X))
	case *syntax.CallExpr:
		args := arguments(stmt)
		if len(args) == 0 {
			return !slices.ContainsFunc(cmd.Assigns, func(a *syntax.Assign) bool { return !readWord(a.Value).isLiteral })
		}
		// Filters that read to the end; head does not, and so can kill a writer.
		isFilter := IsOneOf(args[0], "tail cat") && len(skipFlags(args[1:], "-n -c")) == 0 || args[0] == "tee"
		return isFilter || IsOneOf(args[0], "cd pushd set echo printf pwd true :") || activates(args)
	}
	return false
}

// mustFail reports whether a statement ends in "false" or "exit 1".
func (w *walker) mustFail(stmt *syntax.Stmt) bool {
	if stmt.Negated || stmt.Background {
		return false
	}
	if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		last := len(block.Stmts) - 1
		return w.mustFail(block.Stmts[last]) && !slices.ContainsFunc(block.Stmts[:last], func(s *syntax.Stmt) bool { return !w.cannotFail(s) })
	}
	args := arguments(stmt)
	return slices.Equal(args, []string{"false"}) || exitsNonZero(args)
}

func exitsNonZero(args []string) bool {
	if len(args) != 2 || args[0] != "exit" {
		return false
	}
	status, err := strconv.ParseUint(args[1], 10, 8)
	return err == nil && status != 0
}

// arguments returns the words of a simple command, or nil for any other.
func arguments(stmt *syntax.Stmt) []string {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		return values(readWords(call.Args))
	}
	return nil
}

func feedsInput(r *syntax.Redirect) bool {
	switch r.Op {
	case syntax.RdrIn, syntax.RdrInOut, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return readWord(r.Word).value != "/dev/null"
	}
	return false
}

// writesFile reports whether a redirection may write one of the project's files.
func writesFile(r *syntax.Redirect) bool {
	target := readWord(r.Word).value
	switch r.Op {
	case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return false
	case syntax.DplOut:
		return strings.Trim(target, "0123456789-") != "" && !isScratch(target)
	}
	return !isScratch(target)
}
