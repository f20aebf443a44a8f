// Package rooms keeps the generated files in a store's rooms folder up to date.
// Start with [Write], which renders one port's Replay Room.
package rooms

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/replay"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/room"
	"github.com/stateport/stateport/timeline"
)

// Room is a Replay Room that was just rendered.
type Room struct {
	PortID, Dir string
	// Edits are the files that someone had changed. Those without a Backup were left as they are.
	Edits []room.Edit
}

// Write renders a port's Replay Room as of its last event. With force, edited files are moved aside.
func Write(ctx context.Context, e *engine.Engine, portName string, force bool) (*Room, error) {
	history, err := e.History()
	if err != nil {
		return nil, err
	}
	p, err := e.Port(history, portName)
	if err != nil {
		return nil, err
	}
	return renderLinked(ctx, e, history, p, force)
}

// WriteEnded is Write for a port that has just ended, which no failure here undoes. It always returns a Room.
func WriteEnded(ctx context.Context, e *engine.Engine, portID string) (*Room, error) {
	rendered, err := Write(ctx, e, portID, false)
	if err != nil {
		return &Room{PortID: portID}, fmt.Errorf("port %s has ended, but its room is not complete: %w", portID, err)
	}
	return rendered, nil
}

// renderLinked renders a port's room, and sees to it that its page and those of
// its relatives link to each other. The parent gets a room if it has none.
func renderLinked(ctx context.Context, e *engine.Engine, history *timeline.History, p *timeline.Port, force bool) (*Room, error) {
	var relatives []*timeline.Port
	for _, other := range history.Ports() {
		switch {
		case p.Parent != nil && p.Parent.PortID == other.ID:
			_, _ = e.RoomFolder(other.ID) // rendering it reports any failure
			relatives = append(relatives, other)
		case other.Parent != nil && other.Parent.PortID == p.ID && Exists(e, other.ID):
			relatives = append(relatives, other)
		}
	}
	rendered, err := render(ctx, e, history, p, force)
	if err != nil {
		return rendered, err
	}
	for _, other := range relatives {
		if replay.Links(e.Store().Path(port.Rooms, other.ID, replay.FileName), p.ID) {
			continue
		}
		// What was edited there stays as it is, and is no failure of this room.
		if _, err := render(ctx, e, history, other, false); err != nil {
			e.Warn("the room of %s does not link to this one: %v", other.ID, err)
		}
	}
	return rendered, nil
}

func render(ctx context.Context, e *engine.Engine, history *timeline.History, p *timeline.Port, force bool) (*Room, error) {
	if _, err := e.RoomFolder(p.ID); err != nil {
		return nil, err
	}
	state := history.Fold(timeline.View{Port: p, From: p.Last()})
	look := e.Code().LookBack(cmp.Or(state.Code, p.Last()).Snapshot)
	redact := remembering(e.Redact) // most texts are in several files, and redaction is the dearest step
	files, err := room.Render(room.Input{
		History: history, State: state, Present: look.Present(ctx, state, p.Last().CreatedAt),
		Budget: e.Config().Budget, Redact: redact,
	})
	if err != nil {
		return nil, err
	}
	generic := files[slices.IndexFunc(files, func(f room.File) bool { return f.Name == room.CapsuleName(capsule.Targets()[0]) })].Content
	// These are written first, so that their memory is free for the page.
	rendered, err := WriteFolder(e, p.ID, files, force)
	if err != nil {
		return rendered, err
	}
	rendered.PortID = p.ID
	page, err := replay.Render(ctx, replay.Input{
		History: history, State: state, Capsule: generic,
		Code: e.Code(), HasRoom: func(id string) bool { return Exists(e, id) }, Zone: e.Now().Location(), Redact: redact,
	})
	if err != nil {
		return rendered, err
	}
	edits, err := room.Write(rendered.Dir, []room.File{{Name: replay.FileName, Content: page}}, force)
	rendered.Edits = append(rendered.Edits, edits...)
	return rendered, err
}

// remembering returns a function that asks f only once for each text. It is safe for concurrent use.
func remembering(f func(string) string) func(string) string {
	var mutex sync.Mutex
	answers := map[string]string{}
	return func(text string) string {
		mutex.Lock()
		defer mutex.Unlock()
		answer, known := answers[text]
		if !known {
			answer = f(text)
			answers[text] = answer
		}
		return answer
	}
}

// WriteFolder puts generated files in a folder among the rooms, under the guard against overwriting an edit.
func WriteFolder(e *engine.Engine, folder string, files []room.File, force bool) (*Room, error) {
	dir, err := e.RoomFolder(folder)
	if err != nil {
		return nil, err
	}
	edits, err := room.Write(dir, files, force)
	return &Room{Dir: dir, Edits: edits}, err
}

// Exists reports whether a port's Replay Room has a folder, so that pages can link to it.
func Exists(e *engine.Engine, portID string) bool {
	info, err := os.Lstat(e.Store().Path(port.Rooms, portID))
	return err == nil && info.IsDir()
}

// Edited returns the paths of the generated files in a port's room that were edited by hand.
func Edited(e *engine.Engine, portID string) (paths []string) {
	if !Exists(e, portID) {
		return nil
	}
	for _, name := range append(room.Names(), replay.FileName) {
		if path := e.Store().Path(port.Rooms, portID, name); room.Edited(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
