package codex

import (
	"slices"

	"github.com/stateport/stateport/internal/agent"
)

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	mode := []string{"exec"}
	if !l.Headless {
		// A session in the shared daemon would outlive this process, and its hooks would not see the environment.
		mode = []string{"--no-daemon"}
		l.Flags = slices.DeleteFunc(slices.Clone(l.Flags), func(flag string) bool { return flag == mode[0] })
	}
	return slices.Concat(mode, l.Flags, l.IfResumed("resume", l.Conversation), l.LastPrompt())
}
