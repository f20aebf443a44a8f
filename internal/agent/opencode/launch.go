package opencode

import (
	"bytes"
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	flags := slices.Concat(l.Flags, l.IfResumed("--session", l.Conversation))
	if !l.Headless {
		return append(flags, l.PromptFlag("--prompt", "")...)
	}
	if strings.HasPrefix(l.Prompt, "-") { // version 2 takes what follows "--" twice
		l.Prompt = " " + l.Prompt
	}
	return append([]string{"run", l.Prompt}, flags...)
}

// StandaloneFlag implements agent.Served. Only version 2 has a background service, and version 1 refuses the flag.
func (Host) StandaloneFlag(ctx context.Context, program string) string {
	const flag = "--standalone"
	if help, _ := exec.CommandContext(ctx, program, "--help").CombinedOutput(); bytes.Contains(help, []byte(flag)) {
		return flag
	}
	return ""
}
