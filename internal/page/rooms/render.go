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
	"github.com/stateport/stateport/internal/page/replay"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/room"
	"github.com/stateport/stateport/timeline"
)

// renderer renders rooms from one reading of the store.
type renderer struct {
	*engine.Engine
	history *timeline.History
	merged  func(*timeline.Port) bool
	// force moves edited files aside.
	force bool
	// pagesOnly gives a room that has only a page, or nothing, no more than its page.
	// Most rooms that a dashboard links to are never opened.
	pagesOnly bool
}

func newRenderer(ctx context.Context, e *engine.Engine, history *timeline.History) renderer {
	var mutex sync.Mutex // rooms are rendered several at a time
	branches := e.Code.Branches(ctx)
	return renderer{Engine: e, history: history, merged: func(p *timeline.Port) bool {
		mutex.Lock()
		defer mutex.Unlock()
		return branches.Merged(p)
	}}
}

func (r renderer) subject(p *timeline.Port) replay.Subject {
	hasRoom := func(id string) bool { return exists(r.Engine, id) }
	return replay.Subject{History: r.history, Port: p, Merged: r.merged(p), HasRoom: hasRoom, Dashboard: dashboardAddress(r.Engine)}
}

// outdated returns the ports whose page is missing or no longer current.
func (r renderer) outdated(ports []*timeline.Port) []*timeline.Port {
	return slices.DeleteFunc(slices.Clone(ports), func(p *timeline.Port) bool {
		return r.subject(p).IsCurrent(r.Store.Path(port.Rooms, p.ID, replay.FileName))
	})
}

func (r renderer) render(ctx context.Context, p *timeline.Port) (*Room, error) {
	dir, err := r.RoomFolder(p.ID)
	if err != nil {
		return nil, err
	}
	rendered := &Room{PortID: p.ID, Dir: dir}
	state := r.history.Fold(timeline.View{Port: p, From: p.Last()})
	in := room.Input{
		State: state, Budget: r.Config().Budget,
		Present: r.Code.At(cmp.Or(state.Code, p.Last()).Snapshot).Present(ctx, state, p.Last().CreatedAt),
		Redact:  memoized(r.Redact), // most texts are in several files, and redaction is the slowest step
	}
	// The other files are written first, so that their memory is free for the page.
	var capsuleText string
	if capsuleText, rendered.Edits, err = r.writeOtherFiles(in, dir); err != nil {
		return rendered, err
	}
	page, err := replay.Render(ctx, replay.Input{
		Subject: r.subject(p), State: state, Capsule: capsuleText, Code: r.Code, Zone: r.Now().Location(), Redact: in.Redact,
	})
	if err != nil {
		return rendered, err
	}
	edits, err := room.Write(dir, []room.File{{Name: replay.FileName, Content: page}}, r.force)
	rendered.Edits = append(rendered.Edits, edits...)
	return rendered, err
}

// writeOtherFiles writes those beside the page, if the room is to have them, and returns the capsule for the page to show.
func (r renderer) writeOtherFiles(in room.Input, dir string) (capsuleText string, edits []room.Edit, err error) {
	entries, _ := os.ReadDir(dir) // writing there reports any failure
	hasOthers := slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() != replay.FileName })
	if r.pagesOnly && !hasOthers {
		rendered, err := capsule.Render(in.State, in.Present, capsule.Options{Budget: in.Budget})
		return in.Redact(rendered.Text), nil, err
	}
	files, err := room.Render(in)
	if err != nil {
		return "", nil, err
	}
	generic := slices.IndexFunc(files, func(f room.File) bool { return f.Name == room.CapsuleName(capsule.Targets()[0]) })
	edits, err = room.Write(dir, files, r.force)
	return files[generic].Content, edits, err
}

// renderEach renders rooms several at a time. It returns the files that were edited by hand, which stay as they are.
func (r renderer) renderEach(ctx context.Context, ports []*timeline.Port) ([]room.Edit, error) {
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
			rendered, err := r.render(ctx, p)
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

// memoized returns a function that asks f only once for each text. It is safe for concurrent use.
func memoized(f func(string) string) func(string) string {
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
