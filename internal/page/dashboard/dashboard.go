// Package dashboard shows a whole project on one page, and the work on one branch
// as Markdown for a pull request. Both are drawn from the answers of package project.
package dashboard

import (
	"context"
	"embed"
	"sync"

	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/doctor"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/internal/page/rooms"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/room"
	"github.com/stateport/stateport/timeline"
)

// MarkdownName is the name of the Markdown in a dashboard's folder.
const MarkdownName = "dashboard.md"

//go:embed dashboard.html dashboard.css dashboard.js
var files embed.FS

var design = sync.OnceValue(func() *page.Design { return page.Load(files, "dashboard") })

// Write renders this worktree's page and Markdown, and then the rooms that the page
// links to, as [rooms.WriteAll] does. With force, an edited page or Markdown is moved aside.
func Write(ctx context.Context, e *engine.Engine, machine setup.Machine, force bool, announce func(rooms int)) (*rooms.Room, error) {
	e.Conversations.CatchUp(ctx) // a turn that was cut off is only in its transcript
	r, err := read(ctx, e, machine)
	if err != nil {
		return nil, err
	}
	r.folder = rooms.DashboardFolder(e)
	html, err := design().Render(r.view(), 0)
	if err != nil {
		return nil, err
	}
	generated := []room.File{{Name: rooms.DashboardPage, Content: html}, {Name: MarkdownName, Content: r.markdown(ctx, machine.Home)}}
	written, err := rooms.WriteFolder(e, r.folder, generated, force)
	if err != nil {
		return nil, err
	}
	return written, rooms.WriteAll(ctx, e, r.History, announce)
}

// Page returns the page for reading anywhere, so without links to the rooms. It writes nothing.
func Page(ctx context.Context, e *engine.Engine, machine setup.Machine) (string, error) {
	r, err := read(ctx, e, machine)
	if err != nil {
		return "", err
	}
	return design().Render(r.view(), 0)
}

// reader turns the project's answers into what the page and the Markdown show.
type reader struct {
	*project.Dashboard
	diagnosed []doctor.Finding
	engine    *engine.Engine
	redact    page.Redactor
	branch    string
	threads   []timeline.Thread
	branches  *evidence.Branches
	byID      map[string]*project.Item
	// folder is the page's own among the rooms, and empty for a page without links.
	folder string
}

func read(ctx context.Context, e *engine.Engine, machine setup.Machine) (*reader, error) {
	shown, err := project.ReadDashboard(ctx, e)
	if err != nil {
		return nil, err
	}
	diagnosis, err := doctor.ExamineDashboard(ctx, e, machine, shown)
	if err != nil {
		return nil, err
	}
	r := &reader{Dashboard: shown, diagnosed: diagnosis.Findings, engine: e, redact: e.Redact, branch: e.Branch(), byID: map[string]*project.Item{}}
	r.threads, r.branches = e.Threads(shown.History), e.Code.Branches(ctx)
	for _, item := range shown.Records {
		r.byID[item.ID] = item
	}
	return r, nil
}
