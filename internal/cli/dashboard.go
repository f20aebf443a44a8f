package cli

import (
	"path/filepath"

	"github.com/stateport/stateport/internal/page/dashboard"
	"github.com/stateport/stateport/internal/page/rooms"
)

type dashboardCommand struct {
	Open  bool `help:"Open the page in the browser."`
	Force bool `help:"Replace files that were edited, keeping each as a backup beside it."`
}

func (c *dashboardCommand) Run(s *session) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	written, err := dashboard.Write(s.ctx, e, s.machine(), c.Force, func(count int) {
		const worthTelling = 50
		if count >= worthTelling {
			s.sayf("Rendering %d rooms. Next time, only those that have changed are rendered.", count)
		}
	})
	if err != nil {
		return err
	}
	result := struct {
		Page     string   `json:"page"`
		Markdown string   `json:"markdown"`
		Edited   []string `json:"edited"`
	}{filepath.Join(written.Dir, rooms.DashboardPage), filepath.Join(written.Dir, dashboard.MarkdownName), refusedPaths(written.Edits)}
	if err := s.result(result, func() { s.printf("%s\n%s", shown(result.Page), shown(result.Markdown)) }); err != nil {
		return err
	}
	if c.Open {
		s.browse(result.Page)
	}
	return s.reportEdits(written.Edits, "stateport dashboard --force")
}
