package qwen

import (
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/gemini"
)

// LaunchArgs implements agent.Launcher. Qwen Code is a fork of Gemini CLI, and has kept its command line.
func (Host) LaunchArgs(l agent.Launch) []string { return gemini.Host{}.LaunchArgs(l) }
