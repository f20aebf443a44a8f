package capture

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// place is a conversation as seen from one worktree, with the paths that lie there.
type place struct {
	*Conversation
	paths []string
}

// places sorts absolute paths by the worktree of this repository that they lie
// in. Those in none count as being in the conversation's own.
func (c *Conversation) places(paths []string) (places []place) {
	for _, path := range paths {
		root := c.Store.Root()
		if repo := c.siblingAt(path); repo != nil {
			root = repo.Root
		}
		if i := slices.IndexFunc(places, func(p place) bool { return p.Store.Root() == root }); i >= 0 {
			places[i].paths = append(places[i].paths, path)
		} else if there := c.in(root); there != nil {
			places = append(places, place{there, []string{path}})
		}
	}
	return places
}

// siblingAt returns the other worktree of this repository that a path lies in, or nil.
func (c *Conversation) siblingAt(path string) *git.Repo {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	own, repo := c.Repo, git.Discover(path)
	if own != nil && repo != nil && repo.CommonDir == own.CommonDir && repo.Root != own.Root {
		return repo
	}
	return nil
}

// in returns the conversation as seen from the worktree with that root, or nil if that cannot be opened.
func (c *Conversation) in(root string) *Conversation {
	if root == c.Store.Root() {
		return c
	}
	e, err := c.In(root)
	if err != nil {
		c.Warn("what was done in another worktree is passed over: %v", err)
		return nil
	}
	there := NewConversation(e, c.host, c.event, c.getenv)
	there.visiting, there.convert = true, there.converter(c.host, root)
	return there
}

// recordVisit writes what a hook saw in a worktree that the conversation has not moved into.
func (c *Conversation) recordVisit(ctx context.Context, history *timeline.History, held holder, witnessed []*timeline.Event) error {
	deeds := slices.DeleteFunc(slices.Clone(witnessed), isTalk)
	if len(deeds) == 0 {
		return nil
	}
	p, err := c.visitingPort(ctx, history, held)
	if err != nil {
		return err
	}
	return c.Write(ctx, deeds, func(w *port.Writer) error { return w.Append(p.ID, port.Addition{Events: deeds}) })
}

// isTalk reports whether an event is about what was said, and not what was run or edited.
func isTalk(event *timeline.Event) bool { return event.Command == nil && event.Type != timeline.Edit }
