// Package dashboard shows a whole project on one page, and the same as Markdown.
//
// Both are drawn from the answers of package project. Nothing here writes.
package dashboard

import (
	"context"
	"embed"

	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/internal/rooms"
	"github.com/stateport/stateport/room"
)

// The dashboard's folder among the rooms, and its files.
const (
	Folder       = "dashboard"
	PageName     = "dashboard.html"
	MarkdownName = "dashboard.md"
)

//go:embed dashboard.html dashboard.css dashboard.md
var files embed.FS

var design = page.New(files, "dashboard")

// Files returns the page and the Markdown, for a folder beside the rooms.
func Files(ctx context.Context, e *engine.Engine, machine setup.Machine) ([]room.File, error) {
	v, err := read(ctx, e, machine, func(id string) bool { return rooms.Exists(e, id) })
	if err != nil {
		return nil, err
	}
	html, err := design.Render(v, 0)
	if err != nil {
		return nil, err
	}
	text, err := markdown(v)
	return []room.File{{Name: PageName, Content: html}, {Name: MarkdownName, Content: text}}, err
}

// Page returns the page for reading anywhere, so without links to the rooms.
func Page(ctx context.Context, e *engine.Engine, machine setup.Machine) (string, error) {
	v, err := read(ctx, e, machine, func(string) bool { return false })
	if err != nil {
		return "", err
	}
	return design.Render(v, 0)
}
