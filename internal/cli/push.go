package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/stateport/stateport/internal/carry"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
)

type pushCommand struct {
	To string `arg:"" optional:"" name:"remote|file" help:"A git remote, or a file to write; by default the branch's remote, else origin."`
}

func (c *pushCommand) Run(s *session) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	if !e.Store.Exists() {
		return engine.ErrNoStore // before a key is made, on what may be the machine that should pull
	}
	key, err := s.ensureKey()
	if err != nil {
		return err
	}
	pushed, err := carry.Push(s.ctx, e, key, cmp.Or(s.Dir, "."), c.To)
	if errors.Is(err, carry.ErrTransport) || errors.Is(err, carry.ErrNoRemote) {
		return fmt.Errorf("%w\nA file serves in place of a remote: stateport push ../work.stateport", err)
	} else if err != nil {
		return err
	}
	err = s.result(pushed, func() { s.printPushed(pushed) })
	s.sayLeftBehind(pushed.Code)
	if pushed.First {
		s.sayf("Only your key can read it. Once, run `stateport key` here and give what it prints to `stateport key --set` on your other machine.")
		s.sayf("Then run `%s` there.", strings.TrimSpace("stateport pull "+c.asTyped(pushed)))
	}
	for _, ref := range pushed.Unforgotten {
		s.sayf("%s is another machine's, and may hold forgotten text until that machine pulls and pushes. To remove it: git push %s --delete %[1]s", term.Line(ref), term.Line(pushed.To))
	}
	return err
}

// asTyped returns the argument that pull needs.
func (c *pushCommand) asTyped(pushed *carry.Pushed) string {
	switch {
	case c.To == "":
		return ""
	case pushed.Ref == "":
		return "FILE"
	}
	return term.Line(pushed.To)
}

func (s *session) printPushed(pushed *carry.Pushed) {
	where := shown(pushed.To)
	if pushed.Ref != "" {
		where = term.Line(pushed.To) + " (" + pushed.Ref + ")"
	}
	if pushed.Bytes == 0 {
		s.printf("Nothing new to push to %s", where)
		return
	}
	s.printf("Pushed %d KiB, encrypted, to %s", (pushed.Bytes+1023)/1024, where)
	s.printf("  Record: %s", describeRecord(pushed.Events, pushed.Ports))
	if pushed.Code != nil {
		s.printf("  Code:   %s", describeCode(pushed.Code))
	}
}

func describeRecord(events, ports int) string {
	if events == 0 {
		return "no new events"
	}
	return prose.Count(events, "new event") + " in " + prose.Count(ports, "port")
}

func describeCode(code *carry.CodeSummary) string {
	return fmt.Sprintf("%s, with %s and %s", term.Line(cmp.Or(code.Branch, fmt.Sprintf("commit %.7s", code.Head))),
		prose.Count(code.Commits, "unpushed commit"), prose.Count(code.Files, "uncommitted file"))
}

// sayLeftBehind names what did not travel with the code, which may be nil.
func (s *session) sayLeftBehind(code *carry.CodeSummary) {
	const most = 20
	if code == nil {
		return
	}
	if len(code.TooLarge) > 0 {
		s.sayf("Too large or too many to travel: %s", prose.List(code.TooLarge, most))
	}
	if len(code.Nested) > 0 {
		s.sayf("Changes inside another repository do not travel: %s", prose.List(code.Nested, most))
	}
	if code.Operation != "" {
		s.sayf("A %s was under way. Its files travel as they are, but git can finish it only where it began.", term.Line(code.Operation))
	}
}
