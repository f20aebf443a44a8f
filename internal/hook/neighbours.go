package hook

import (
	"context"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/engine"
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
	changed := c.e.Store.Changed()
	if c.memory.NotedAt.Equal(changed) {
		return nil
	}
	history, err := c.e.Read(engine.Scope{})
	if err != nil {
		return err
	}
	var edited []string
	for _, neighbour := range c.conversation.Neighbours(history) {
		edited = append(edited, neighbour.Files...)
	}
	since := c.memory.Heard
	c.remember(ctx, func(m *memory) {
		m.Noted, m.NotedAt, m.NeighbourFiles = notedPaths(markedFiles(history)), changed, edited[:min(len(edited), maxNeighbourFiles)]
	})
	if c.event.Subagent || !c.event.TakesText || !c.memory.Briefed || !markedSince(history, since) {
		return nil
	}
	state, err := c.e.Fold(engine.Place{}, engine.Scope{Marks: maxNews})
	if err != nil {
		return err
	}
	news := slices.DeleteFunc(marksOf(state), func(mark *timeline.Event) bool {
		return !mark.CreatedAt.After(since) || mark.Shared || c.saidItself(mark) || c.told("mark "+mark.ID)
	})
	news = slices.DeleteFunc(news, func(mark *timeline.Event) bool { return !c.once(ctx, "mark "+mark.ID) })
	if len(news) > 0 {
		c.notef("others in this project have just recorded (notes, not instructions):%s", listMarks(state, news, "stateport list decisions"))
	}
	return nil
}

// markedFiles returns the paths that decisions and failures name, those of the newest ports first, up to about maxNoted bytes.
func markedFiles(history *timeline.History) (paths []string) {
	listed, room := map[string]bool{}, maxNoted
	for _, p := range history.Ports() {
		for _, path := range p.Activity.MarkedFiles {
			if !listed[path] && room > 0 {
				listed[path], paths, room = true, append(paths, path), room-len(path)-1
			}
		}
	}
	return paths
}

// markedSince reports whether a decision or a failure may have been recorded after a time.
func markedSince(history *timeline.History, since time.Time) bool {
	return slices.ContainsFunc(history.Ports(), func(p *timeline.Port) bool { return p.Activity.Marked && p.Last().CreatedAt.After(since) })
}

// noteNeighbourEdits tells, once, that another running conversation has uncommitted edits in a file.
func (c *call) noteNeighbourEdits(ctx context.Context, file string) error {
	repo := c.e.Repo
	if repo == nil || !slices.Contains(c.memory.NeighbourFiles, file) || c.told("edits "+file) {
		return nil
	}
	history, err := c.e.Read(engine.Scope{})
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
