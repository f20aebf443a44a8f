package opencode

import (
	"bytes"
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

const standalone = "--standalone"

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
	if help, _ := exec.CommandContext(ctx, program, "--help").CombinedOutput(); bytes.Contains(help, []byte(standalone)) {
		return standalone
	}
	return ""
}

// Forgets implements agent.Forgetful. The terminal interface of version 1 drops the prompt when it opens a session.
func (Host) Forgets(l agent.Launch) bool { return !l.Headless && !slices.Contains(l.Flags, standalone) }
