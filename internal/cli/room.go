package cli

import (
	"fmt"
	"path/filepath"

	"github.com/stateport/stateport/internal/page/replay"
	"github.com/stateport/stateport/internal/page/rooms"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/room"
)

type roomCommand struct {
	Port  string `arg:"" optional:"" help:"A port id, a prefix of one, or latest."`
	Force bool   `help:"Replace files that were edited, keeping each as a backup beside it."`
	Open  bool   `help:"Open replay.html in the browser."`
}

func (c *roomCommand) Run(s *session) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	e.Conversations.CatchUp(s.ctx) // a turn that was cut off is only in its transcript
	rendered, err := rooms.Write(s.ctx, e, c.Port, c.Force)
	if err != nil {
		return err
	}
	err = s.reportRoom(rendered, func() { s.printf("%s", shown(rendered.Dir)) })
	if c.Open {
		s.browse(filepath.Join(rendered.Dir, replay.FileName))
	}
	return err
}

func (s *session) reportRoom(rendered *rooms.Room, show func()) error {
	result := struct {
		PortID string   `json:"port_id"`
		Room   string   `json:"room"`
		Edited []string `json:"edited"`
	}{rendered.PortID, rendered.Dir, refusedPaths(rendered.Edits)}
	if err := s.result(result, show); err != nil {
		return err
	}
	return s.reportEdits(rendered.Edits, "stateport room "+rendered.PortID+" --force")
}

// reportEdits tells what became of edited files, and is a refusal if any was left as it is.
func (s *session) reportEdits(edits []room.Edit, forceCommand string) error {
	for _, edit := range edits {
		if edit.Backup != "" {
			s.sayf("Kept your %s as %s", shown(edit.Path), shown(edit.Backup))
			continue
		}
		s.sayf("stateport: %s was edited by hand, so it was not overwritten", shown(edit.Path))
		fmt.Fprint(s.Stderr, term.Block(edit.Diff))
	}
	if len(refusedPaths(edits)) == 0 {
		return nil
	}
	s.sayf("Everything else is done. To replace what was edited, keeping a backup: %s", forceCommand)
	return errEditsKept
}

func refusedPaths(edits []room.Edit) []string {
	paths := []string{}
	for _, edit := range edits {
		if edit.Backup == "" {
			paths = append(paths, edit.Path)
		}
	}
	return paths
}
