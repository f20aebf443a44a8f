package agent

import "strings"

// Launcher is a host that can be started with a prompt.
type Launcher interface {
	// LaunchArgs are the arguments that open the host's terminal interface with a first prompt.
	LaunchArgs(prompt string) []string
}

// Sandboxed is a Launcher whose agent may not write outside the folder that it starts in.
type Sandboxed interface {
	// WritableArgs go before the LaunchArgs, and let it write in another folder.
	WritableArgs(folder string) []string
}

// LaunchedEnv is set to 1 for a host that was started with the capsule as its
// first prompt. Its hooks do not deliver another at that start.
const LaunchedEnv = "STATEPORT_LAUNCHED"

// LaunchLead opens the first prompt of a host that Stateport starts.
const LaunchLead = "Carry on with the work that Stateport recorded."

// IsLaunchPrompt reports whether a prompt is Stateport's and not the user's.
func IsLaunchPrompt(prompt string) bool {
	return strings.HasPrefix(strings.TrimSpace(prompt), LaunchLead)
}

// launchedOn follows LaunchLead, before the id of the port that the host was started on.
const launchedOn = " It is in port "

// LaunchPrompt returns the first line for a host that is started on a port.
func LaunchPrompt(portID string) string { return LaunchLead + launchedOn + portID + "." }

// LaunchedPort returns the id of the port that a launch prompt names, or "".
func LaunchedPort(prompt string) string {
	rest, launched := strings.CutPrefix(strings.TrimSpace(prompt), LaunchLead+launchedOn)
	if !launched {
		return ""
	}
	id, _, _ := strings.Cut(rest, ".")
	return id
}
