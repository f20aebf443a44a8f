package gemini

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	if agent.IsLaunchPrompt(l.Prompt) { // Gemini CLI would attach the file that "@path" names, even inside a word
		l.Prompt = strings.ReplaceAll(l.Prompt, "@", `\@`)
	}
	return slices.Concat(l.Flags, l.IfResumed("--resume", l.Conversation), l.PromptFlag("--prompt-interactive", "--prompt"))
}

// HidesLimit implements agent.LimitHider. Its terminal interface opens a dialog, and records nothing until that is answered.
func (Host) HidesLimit(headless bool) bool { return !headless }

// Forgets implements agent.Forgetful. Its terminal interface sends a first prompt before it has loaded the conversation.
func (Host) Forgets(l agent.Launch) bool { return !l.Headless }
