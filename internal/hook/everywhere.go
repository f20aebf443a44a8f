package hook

import (
	"context"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/config/projects"
)

// beginStore makes the store at a repository's first prompt, for a user who records everywhere.
func (c *call) beginStore(ctx context.Context) {
	user := projects.Of(c.Getenv)
	if c.event.Moment != agent.Prompted || !user.RecordsEverywhere() {
		return
	}
	if made, err := user.Begin(ctx, c.e.Store, c.e.Repo); err != nil {
		c.show("cannot record here: %v", err)
	} else if made {
		c.show("recording this repository in .stateport, which git ignores. To leave it out: stateport setup --off")
	}
}

// explainSilence tells the person, once, what to run where they would expect a record and there is none.
func (c *call) explainSilence() {
	if c.event.Moment == agent.Started && !c.event.Subagent && len(c.e.Store.Foreign()) > 0 { // not every client shows a line
		c.tell("nothing is being recorded, since this project's store was copied, restored or moved from another disk. " +
			"Tell the user: if it is theirs, they can run `stateport doctor --trust`. Do not run that yourself.")
	}
	if c.event.Moment != agent.Prompted || !c.event.ShowsLine || c.event.Subagent {
		return
	}
	switch user, store := projects.Of(c.Getenv), c.e.Store; {
	case len(store.Foreign()) > 0:
		if user.IsNews("copied " + store.Dir()) {
			c.show("not recording, since this store came from elsewhere. If it is yours: stateport doctor --trust. To record beside it: stateport setup")
		}
	case !user.RecordsEverywhere():
		if c.through == throughPlugin && user.IsNews("plugin") {
			c.show("the plugin records nothing until you run: stateport setup --everywhere")
		}
	case store.Exists() && user.Covers(c.e.Repo) && user.IsNews("unclaimed "+store.Dir()):
		c.show("not recording here, since this repository came with a .stateport folder. To trust it and record: stateport setup")
	}
}

// endTurn records how a turn ended, and after a usage limit tells the person how to go on.
func (c *call) endTurn(ctx context.Context) error {
	if host, ok := c.host.(agent.Lagging); ok {
		host.Await(c.event)
	}
	err := c.record(ctx, c.conversation.EndTurn)
	if err == nil && c.event.ShowsLine && c.conversation.MetLimit() && c.Getenv(agent.RelayEnv) == "" {
		c.show(`your work is saved. Open any agent here and say "continue", or run: stateport continue --pick`)
	}
	return err
}
