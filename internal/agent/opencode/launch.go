package opencode

import (
	"bytes"
	"context"
	"os/exec"
	"slices"

	"github.com/stateport/stateport/internal/agent"
)

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	prompt := l.PromptFlag("--prompt", "")
	if l.Headless {
		prompt = l.LastPrompt()
	}
	return slices.Concat(l.IfHeadless("run"), l.Flags, l.IfResumed("--session", l.Conversation), prompt)
}

// StandaloneFlag implements agent.Served. Only version 2 has a background service, and version 1 refuses the flag.
func (Host) StandaloneFlag(ctx context.Context, program string) string {
	const flag = "--standalone"
	if help, _ := exec.CommandContext(ctx, program, "--help").CombinedOutput(); bytes.Contains(help, []byte(flag)) {
		return flag
	}
	return ""
}
