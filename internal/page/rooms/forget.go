package rooms

import (
	"context"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/room"
	"github.com/stateport/stateport/timeline"
)

// Forget renders again every room that could show the erased event with that UID, and
// removes the generated pages of the whole project, which the next request makes anew.
// The files that it returns were edited by hand, and may still hold the text.
func Forget(ctx context.Context, e *engine.Engine, uid string) (edits []room.Edit, err error) {
	history, err := e.Read(engine.Everything)
	if err != nil {
		return nil, err
	}
	var affected []*timeline.Port
	entries, _ := os.ReadDir(e.Store.Path(port.Rooms)) // there may be none
	for _, entry := range entries {
		dir, p := e.Store.Path(port.Rooms, entry.Name()), history.Port(entry.Name())
		switch {
		case !entry.IsDir():
		case p == nil:
			edits = append(edits, removeGenerated(dir)...)
		case !history.Event(uid).After(p.Last()) || len(history.Children(p)) > 0: // a room names the ports that continue its own
			affected = append(affected, p)
			backups, _ := filepath.Glob(filepath.Join(dir, "*.bak")) // the pattern is sound
			for _, backup := range backups {
				e.Warn("%s is your backup of an edited file, and may hold the text", backup)
			}
		}
	}
	r := newRenderer(ctx, e, history)
	r.pagesOnly = true
	kept, err := r.renderEach(ctx, affected)
	return append(edits, kept...), err
}

func removeGenerated(dir string) (edits []room.Edit) {
	entries, _ := os.ReadDir(dir) // it was just listed
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); room.Edited(path) || os.Remove(path) != nil {
			edits = append(edits, room.Edit{Path: path})
		}
	}
	return edits
}
