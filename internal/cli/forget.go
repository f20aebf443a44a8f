package cli

import (
	"cmp"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/page/rooms"
	"github.com/stateport/stateport/internal/text/prose"
)

type forgetCommand struct {
	ID string `arg:"" help:"A short id, or an event id of the current port."`
}

func (c *forgetCommand) Run(s *session) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	forgotten, err := e.Forget(s.ctx, c.ID)
	if err != nil {
		return err
	}
	edits, err := rooms.Forget(s.ctx, e, forgotten.Earliest)
	if err != nil {
		return err
	}
	event := forgotten.Event
	result := struct {
		ID      string   `json:"id"`
		PortID  string   `json:"port_id"`
		EventID string   `json:"event_id"`
		Shared  []string `json:"shared"`
		Edited  []string `json:"edited"`
	}{event.ID, event.PortID, event.EventID, orEmpty(forgotten.Shared), refusedPaths(edits)}
	err = s.result(result, func() { s.printf("Forgot %s (%s) of %s", event.EventID, event.ID, event.PortID) })
	if forgotten.Copies > 0 {
		s.sayf("Also erased %s that repeated or revised it.", prose.Count(forgotten.Copies, "other event"))
	}
	return cmp.Or(err, s.sayWhereTextRemains(forgotten, result.Edited))
}

// sayWhereTextRemains names the places that may still hold forgotten text. Edited room files make the command fail, as does a cache that stays.
func (s *session) sayWhereTextRemains(forgotten *engine.Forgotten, edited []string) error {
	for _, file := range forgotten.Shared {
		s.sayf("Rewrote %s. If it was committed, git history still has the text.", shown(file))
	}
	for _, path := range edited {
		s.sayf("stateport: %s was edited by hand, so it was not rewritten and may still hold the text; mend or delete it", shown(path))
	}
	if len(edited) > 0 {
		return errEditsKept
	} else if forgotten.InCache {
		return errReported
	}
	return nil
}
