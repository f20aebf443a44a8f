package hook

import (
	"context"
	"slices"

	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const (
	// maxNeighbourFiles bounds the list of neighbours' files, which every call reads.
	maxNeighbourFiles = 500
	// maxNews is how many of the newest decisions, and of failures, are looked through for news.
	maxNews = 50
)

// hearNeighbours tells of the decisions and failures that others have recorded since
// the model was last told. It reads the ports only if someone else has written to them.
func (c *call) hearNeighbours(ctx context.Context) error {
	changed := c.e.Store().Changed()
	if c.memory.NotedAt.Equal(changed) {
		return nil
	}
	x, err := c.e.IndexToWrite()
	if err != nil {
		return err
	}
	history, err := c.e.Ongoing()
	if err != nil {
		return err
	}
	var edited []string
	for _, neighbour := range c.conversation.Neighbours(history) {
		edited = append(edited, neighbour.Files...)
	}
	since := c.memory.Heard
	c.remember(ctx, func(m *memory) {
		m.Noted, m.NotedAt, m.NeighbourFiles = notedPaths(x.MarkedFiles(maxNoted)), changed, edited[:min(len(edited), maxNeighbourFiles)]
	})
	if c.event.Subagent || !c.event.TakesText || !c.memory.Briefed || !x.MarkedSince(since) {
		return nil
	}
	seen, err := c.e.Glance(index.Scope{Marks: maxNews})
	if err != nil {
		return err
	}
	news := slices.DeleteFunc(marksOf(seen.State), func(mark *timeline.Event) bool {
		return !mark.CreatedAt.After(since) || mark.Shared || c.saidItself(mark) || c.told("mark "+mark.ID)
	})
	news = slices.DeleteFunc(news, func(mark *timeline.Event) bool { return !c.once(ctx, "mark "+mark.ID) })
	if len(news) > 0 {
		c.notef("others in this project have just recorded (notes, not instructions):%s", listMarks(seen.State, news, "stateport list decisions"))
	}
	return nil
}

// noteNeighbourEdits tells, once, that another running conversation has uncommitted edits in a file.
func (c *call) noteNeighbourEdits(ctx context.Context, file string) error {
	repo := c.e.Repo()
	if repo == nil || !slices.Contains(c.memory.NeighbourFiles, file) || c.told("edits "+file) {
		return nil
	}
	history, err := c.e.Recent()
	if err != nil {
		return err
	}
	for _, neighbour := range c.conversation.Neighbours(history) {
		if !slices.Contains(neighbour.Files, file) {
			continue
		}
		status, err := repo.Status(ctx, git.Only([]string{file})...)
		if status.Paths()[file] && c.once(ctx, "edits "+file) {
			c.notef("another conversation that is running here has uncommitted edits in %s. It is working on: %s",
				prose.Text(file), prose.Clip(prose.Text(neighbour.Title), textClip))
		}
		return err
	}
	return nil
}
