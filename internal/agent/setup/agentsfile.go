package setup

import (
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

// AgentsFile is the target for agents that have no adapter: a block of
// instructions in AGENTS.md.
type AgentsFile struct{}

const instructions = "## Stateport\n" +
	"\n" +
	"Stateport hands work on between agents. If the `stateport` command is missing, skip this section.\n" +
	"\n" +
	"- Before you begin, run `stateport capsule`, unless you were already given a Stateport capsule.\n" +
	"- If no port is active, open one: `stateport continue --start`, or `stateport start \"TITLE\"` for new work.\n" +
	"- Record as you go: `stateport mark -t decision|failed|next \"TEXT\"`.\n" +
	"- Run tests and builds as `stateport run -- COMMAND`, so that the result counts as evidence.\n"

// Name implements [Target].
func (AgentsFile) Name() string { return "agents-md" }

// Registration implements [Target].
func (AgentsFile) Registration(at agent.Place) agent.Registration {
	return agent.Registration{Files: []agent.SettingsFile{{
		Path:  filepath.Join(at.Dir, "AGENTS.md"),
		Holds: "instructions",
		Part:  settings.Block{Begin: "<!-- stateport:begin -->", End: "<!-- stateport:end -->", Body: instructions},
	}}}
}
