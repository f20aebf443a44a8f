package qwen

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	if agent.IsLaunchPrompt(l.Prompt) { // Qwen Code would attach the file that "@path" names, even inside a word
		l.Prompt = strings.ReplaceAll(l.Prompt, "@", `\@`)
	}
	return slices.Concat(l.Flags, l.IfResumed("--resume", l.Conversation), l.PromptFlag("--prompt-interactive", "--prompt"))
}
