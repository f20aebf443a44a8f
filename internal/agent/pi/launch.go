package pi

import (
	"slices"

	"github.com/stateport/stateport/internal/agent"
)

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	return slices.Concat(l.Flags, l.IfHeadless("--print"), l.IfResumed("--session", l.Conversation), l.LastPrompt())
}
