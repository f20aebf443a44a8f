package copilot

import (
	"slices"

	"github.com/stateport/stateport/internal/agent"
)

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	return slices.Concat(l.Flags, l.IfResumed("--resume="+l.Conversation), l.PromptFlag("--interactive", "--prompt"))
}
