// Package rooms keeps the generated files in a store's rooms folder up to date.
// Start with [Write], which renders one port's Replay Room.
package rooms

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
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

// renderLinked renders a port's room, and brings those of its relatives up to
// date, so that they link to each other. The parent gets a room if it has none.
func renderLinked(ctx context.Context, e *engine.Engine, history *timeline.History, p *timeline.Port, force bool) (*Room, error) {
	if p.Parent != nil && history.Port(p.Parent.PortID) != nil {
		_, _ = e.RoomFolder(p.Parent.PortID) // rendering the child meets the same failure
	}
	rendered, err := render(ctx, e, history, p, force)
	if err != nil {
		return rendered, err
	}
	relatives := slices.DeleteFunc(subject(e, history, p).Relatives(), func(other *timeline.Port) bool { return !exists(e, other.ID) })
	renew(ctx, e, history, outdated(e, history, relatives))
	return rendered, nil
}

// WriteAll gives every port a room that is up to date. It renders only those that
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
	ports = outdated(e, history, ports)
	announce(len(ports))
	renew(ctx, e, history, ports)
	return ctx.Err()
}

func outdated(e *engine.Engine, history *timeline.History, ports []*timeline.Port) []*timeline.Port {
	return slices.DeleteFunc(ports, func(p *timeline.Port) bool {
		return subject(e, history, p).IsCurrent(e.Store().Path(port.Rooms, p.ID, replay.FileName))
	})
}

// renew renders rooms that nobody asked for by name, so a failure is only a warning.
func renew(ctx context.Context, e *engine.Engine, history *timeline.History, ports []*timeline.Port) {
	if _, err := renderEach(ctx, e, history, ports); err != nil && ctx.Err() == nil {
		e.Warn("%v", err)
	}
}

// renderEach renders rooms several at a time. It returns the files that were edited by hand, which stay as they are.
func renderEach(ctx context.Context, e *engine.Engine, history *timeline.History, ports []*timeline.Port) ([]room.Edit, error) {
	edits, failures := make([][]room.Edit, len(ports)), make([]error, len(ports))
	var rendering sync.WaitGroup
	slots := make(chan struct{}, 2*runtime.GOMAXPROCS(0)) // much of the time goes in waiting for git and the disk
	for i, p := range ports {
		if ctx.Err() != nil {
			break
		}
		slots <- struct{}{}
		rendering.Go(func() {
			defer func() { <-slots }()
			rendered, err := render(ctx, e, history, p, false)
			if err != nil {
				failures[i] = fmt.Errorf("the room of %s is not up to date: %w", p.ID, err)
				return
			}
			edits[i] = rendered.Edits
		})
	}
	rendering.Wait()
	return slices.Concat(edits...), cmp.Or(append(failures, ctx.Err())...)
}

func subject(e *engine.Engine, history *timeline.History, p *timeline.Port) replay.Subject {
	return replay.Subject{History: history, Port: p, HasRoom: func(id string) bool { return exists(e, id) }, Dashboard: dashboardAddress(e)}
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
		Subject: subject(e, history, p), State: state, Capsule: generic, Code: e.Code(), Zone: e.Now().Location(), Redact: redact,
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

// exists reports whether there is such a folder among the rooms, so that pages can link to it.
func exists(e *engine.Engine, folder string) bool {
	info, err := os.Lstat(e.Store().Path(port.Rooms, folder))
	return err == nil && info.IsDir()
}

// Edited returns the paths of the generated files in a port's room that were edited by hand.
func Edited(e *engine.Engine, portID string) (paths []string) {
	if !exists(e, portID) {
		return nil
	}
	for _, name := range append(room.Names(), replay.FileName) {
		if path := e.Store().Path(port.Rooms, portID, name); room.Edited(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
