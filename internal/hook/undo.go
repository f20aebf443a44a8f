package hook

import (
	"context"
	"slices"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// noteUndos tells of what was undone here since the conversation's last prompt, since its
// model still believes the files to be as it left them. It comes before the new prompt is recorded.
func (c *call) noteUndos(ctx context.Context, history *timeline.History) (err error) {
	if !c.memory.NotedAt.Equal(c.e.Store.Changed()) { // someone else has written, perhaps in another port
		if history, err = c.e.Read(engine.Scope{Ports: []string{""}}); err != nil {
			return err
		}
	}
	var undos []*timeline.Event
	for _, event := range slices.Backward(history.Events()) {
		if event.Type == timeline.Undo && c.happenedHere(history, event) {
			undos = append(undos, event)
		}
		if event.Type != timeline.Prompt || event.Conversation != c.event.Session {
			continue
		}
		for _, undo := range slices.Backward(undos) {
			if c.once(ctx, "undo "+undo.ID) {
				c.notef("%s%s Read those files again before you rely on them.", prose.Text(undo.Text), undoneRequest(history, undo))
			}
		}
		break
	}
	return nil
}

func (c *call) happenedHere(history *timeline.History, undo *timeline.Event) bool {
	if undo.Shared || undo.Forgotten || undo.Machine != "" {
		return false
	}
	p := history.Port(undo.PortID)
	if p.Notes { // it belongs to no worktree
		return undo.Snapshot != nil && undo.Snapshot.Branch == c.e.Branch()
	}
	return p.Worktree == c.e.Worktree
}

// undoneRequest returns a sentence that names the first turn which was undone, or "".
func undoneRequest(history *timeline.History, undo *timeline.Event) string {
	for _, uid := range undo.Undoes {
		if event := history.Event(uid); event != nil && event.Type == timeline.Prompt && !event.Forgotten {
			return ` The code is back to before the request "` + prose.Clip(prose.Text(event.Text), textClip) + `".`
		}
	}
	return ""
}
