package claude

import (
	"regexp"
	"slices"

	"github.com/stateport/stateport/internal/agent"
)

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	if agent.IsLaunchPrompt(l.Prompt) { // Claude Code would attach the file that a word such as "@path" names
		l.Prompt = regexp.MustCompile(`\B@`).ReplaceAllLiteralString(l.Prompt, `\@`)
	}
	return slices.Concat(l.Flags, l.IfHeadless("-p"), l.IfResumed("--resume", l.Conversation), l.LastPrompt())
}
