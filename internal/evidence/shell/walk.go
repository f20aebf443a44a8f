package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A proof is what the status of the whole line says about one part of it.
type proof struct {
	pass        bool // 0 means that the part ran and succeeded
	failure     bool // anything else means that the part ran and failed
	run         bool // 0 means that the part ran
	tail        int  // as in [Check.Tail]
	isCondition bool // the part is a condition, where set -e does not apply
	readsInput  bool // its input comes from the line, so it would not run the same alone
}

// only returns the proof for a smaller part, given whether a pass and a failure still carry over to it.
func (p proof) only(pass, failure bool) proof {
	p.pass, p.failure, p.run = p.pass && pass, p.failure && failure, p.run && pass
	return p
}

// A walker follows a line in the order that it would run.
type walker struct {
	patterns []string
	line     Line
	assigned map[string]bool // variables that the line sets
	depth    int             // of sh -c within sh -c

	cannotFailCache map[*syntax.Stmt]bool // the answers of cannotFail, which a long chain asks for again and again
	checkOf         map[*syntax.Stmt]int  // the statements that are a check, with its index
	logs            map[string]int        // the files that hold all of a check's output, with its index
}

func (w *walker) script(source string, s *scope, p proof) {
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(source, "\r\n", "\n")), "")
	if err != nil {
		w.noteEdit()
		return
	}
	w.list(file.Stmts, s, p)
}

// noteEdit notes a command that may change files.
func (w *walker) noteEdit() {
	w.line.MayEdit = true
	for i := range w.line.Checks {
		w.line.Checks[i].EditsAfter = true
	}
}

// list follows statements parted by ";" or newlines. The status is that of the
// last, unless set -e makes them a chain.
func (w *walker) list(stmts []*syntax.Stmt, s *scope, p proof) {
	lastThatCanFail := -1
	for i, stmt := range stmts {
		if !w.cannotFail(stmt) {
			lastThatCanFail = i
		}
	}
	for i, stmt := range stmts {
		if i == len(stmts)-1 {
			w.stmt(stmt, s, p)
			return
		}
		_, isBlock := stmt.Cmd.(*syntax.Block)
		fatal := s.errexit && !p.isCondition && !isBlock && !isAndOr(stmt)
		before := *s
		w.stmt(stmt, s, p.only(fatal, fatal && i == lastThatCanFail))
		w.noteStatusEcho(stmt, stmts[i+1])
		if isAndOr(stmt) && !w.scopeChangesAlwaysRun(stmt) {
			s.markUnknownIfChanged(before)
		}
		p = p.only(true, !before.errexit && !s.errexit || w.cannotFail(stmt))
	}
}

func (w *walker) stmt(stmt *syntax.Stmt, s *scope, p proof) {
	if stmt.Negated {
		p = proof{isCondition: true, readsInput: p.readsInput}
	}
	if stmt.Background || stmt.Coprocess {
		p, s = p.only(false, false), s.child()
		p.tail = 0
	}
	if slices.ContainsFunc(stmt.Redirs, divertsOutput) {
		p.tail = 0
	}
	p.readsInput = p.readsInput || slices.ContainsFunc(stmt.Redirs, feedsInput)
	checks := len(w.line.Checks)

	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		w.call(stmt, cmd, s, p)
	case *syntax.DeclClause:
		w.substitutions(cmd, s)
		w.assign(cmd.Args, s, cmd.Variant.Value == "export")
	case *syntax.BinaryCmd:
		w.binary(cmd, s, p)
	case *syntax.Block:
		w.list(cmd.Stmts, s, p)
	case *syntax.Subshell:
		w.list(cmd.Stmts, s.child(), p)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			w.stmt(cmd.Stmt, s, p)
		}
	case *syntax.FuncDecl:
		s.unknown = true // any later name may be the function's
	default:
		w.compound(cmd, s)
	}

	isCheck := isSimple(stmt) && len(w.line.Checks) > checks // its own log is no edit
	for _, redirect := range stmt.Redirs {
		w.substitutions(redirect, s)
		if writesFile(redirect) && !isCheck {
			w.noteEdit()
		}
	}
}

func (w *walker) binary(cmd *syntax.BinaryCmd, s *scope, p proof) {
	condition := p
	condition.isCondition = true
	switch cmd.Op {
	case syntax.AndStmt:
		w.stmt(cmd.X, s, condition.only(true, p.failure && w.cannotFail(cmd.Y)))
		w.stmt(cmd.Y, s, p.only(true, p.failure && w.cannotFail(cmd.X)))
	case syntax.OrStmt:
		w.stmt(cmd.X, s, condition.only(w.mustFail(cmd.Y), !w.cannotFail(cmd.Y)))
		before := *s
		w.stmt(cmd.Y, s, p.only(false, true))
		s.markUnknownIfChanged(before)
	default: // a pipe
		source := p.only(s.pipefail, s.pipefail && w.cannotFail(cmd.Y))
		source.run, source.tail = p.run && (isSimple(cmd.X) || isPipe(cmd.X)), min(p.tail, linesKept(cmd.Y))
		w.stmt(cmd.X, s.child(), source)
		p.readsInput = true
		w.stmt(cmd.Y, s.child(), p)
	}
}

// compound follows a loop, an if or the like, whose commands may run any number
// of times.
func (w *walker) compound(cmd syntax.Node, s *scope) {
	before := *s
	syntax.Walk(cmd, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.WordIter:
			w.assigned[node.Name.Value] = true
		case *syntax.Stmt:
			w.stmt(node, s, proof{})
			return false
		}
		return true
	})
	s.markUnknownIfChanged(before)
}

// substitutions follows the commands in each $(...) under node.
func (w *walker) substitutions(node syntax.Node, s *scope) {
	w.compound(node, s.child())
}
