// Package rooms keeps the generated files in a store's rooms folder up to date.
// Start with [Write], which renders one port's Replay Room.
package rooms

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/internal/page/replay"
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
// So that relatives link to each other, it also renews their rooms, and gives the parent one.
func Write(ctx context.Context, e *engine.Engine, portName string, force bool) (*Room, error) {
	history, err := e.Read(engine.Scope{})
	if err != nil {
		return nil, err
	}
	p, err := e.Port(history, portName)
	if err != nil {
		return nil, err
	}
	if parent := page.Continued(history, p); parent != nil {
		_, _ = e.RoomFolder(parent.ID) // rendering the child meets the same failure
	}
	rendered, err := renderOne(ctx, e, p, force)
	if err != nil {
		return rendered, err
	}
	r := newRenderer(ctx, e, history)
	relatives := slices.DeleteFunc(r.subject(p).Relatives(), func(other *timeline.Port) bool { return !exists(e, other.ID) })
	for _, relative := range r.outdated(relatives) {
		if _, err := renderOne(ctx, e, relative, false); err != nil {
			e.Warn("%v", err)
		}
	}
	return rendered, nil
}

// renderOne reads what one port's room shows: the work as it stood at the port's last event,
// how its children began, what its neighbours edited meanwhile, and what was recalled to it.
func renderOne(ctx context.Context, e *engine.Engine, p *timeline.Port, force bool) (*Room, error) {
	related := func(other *timeline.Port) timeline.Parts {
		isNeighbour := other.Worktree == p.Worktree && !other.CreatedAt.After(p.Last().CreatedAt) && !p.CreatedAt.After(other.Last().CreatedAt)
		return timeline.WholeIf(isNeighbour || other.Parent != nil && other.Parent.PortID == p.ID)
	}
	history, err := e.Read(engine.Scope{Ports: []string{p.ID}})
	if err != nil {
		return nil, err
	}
	var recalled []string
	for _, event := range cmp.Or(history.Port(p.ID), p).Events {
		recalled = append(recalled, page.ToldWith(event).Recalled...)
	}
	state, err := e.Fold(engine.Place{Port: p.ID, From: p.Last().EventID}, engine.Scope{Each: related, Events: recalled})
	if err != nil {
		return nil, err
	}
	r := newRenderer(ctx, e, state.History())
	r.force = force
	return r.render(ctx, state.History().Port(p.ID))
}

// WriteEnded is Write for a port that has just ended, which no failure here undoes. It always returns a Room.
func WriteEnded(ctx context.Context, e *engine.Engine, portID string) (*Room, error) {
	rendered, err := Write(ctx, e, portID, false)
	if err != nil {
		return &Room{PortID: portID}, fmt.Errorf("port %s has ended, but its room is not complete: %w", portID, err)
	}
	return rendered, nil
}

// WriteAll gives every port a page that is up to date. It renders only those that
// are not, and calls announce with their number first. A room that fails is a warning.
func WriteAll(ctx context.Context, e *engine.Engine, history *timeline.History, announce func(rooms int)) error {
	ports := slices.DeleteFunc(slices.Clone(history.Ports()), func(p *timeline.Port) bool { return p.Notes })
	for _, p := range ports {
		if exists(e, p.ID) {
			continue
		}
		if _, err := e.RoomFolder(p.ID); err != nil {
			return err
		}
	}
	r := newRenderer(ctx, e, history)
	r.pagesOnly = true
	ports = r.outdated(ports)
	announce(len(ports))
	if _, err := r.renderEach(ctx, ports); err != nil && ctx.Err() == nil {
		e.Warn("%v", err)
	}
	return ctx.Err()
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

// exists reports whether there is such a folder among the rooms, so that pages can link to it.
func exists(e *engine.Engine, folder string) bool {
	info, err := os.Lstat(e.Store.Path(port.Rooms, folder))
	return err == nil && info.IsDir()
}

// Edited returns the paths of the generated files in a port's room that were edited by hand.
func Edited(e *engine.Engine, portID string) (paths []string) {
	if !exists(e, portID) {
		return nil
	}
	for _, name := range append(room.Names(), replay.FileName) {
		if path := e.Store.Path(port.Rooms, portID, name); room.Edited(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
