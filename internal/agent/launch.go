package agent

import (
	"context"
	"strings"
)

// Launcher is a host that Stateport can start.
type Launcher interface {
	// LaunchArgs returns the arguments that start it so. They grant no permission.
	LaunchArgs(launch Launch) []string
}

// Launch says how to start a host.
type Launch struct {
	// Prompt is its first prompt, if it has one.
	Prompt string
	// Conversation is the id of the one to resume, or empty for a new one.
	Conversation string
	// Headless asks for a run that answers the prompt and exits, in place of the terminal interface.
	Headless bool
	// Flags are the user's own.
	Flags []string
}

// IfHeadless returns the arguments for a headless launch, and otherwise none.
func (l Launch) IfHeadless(args ...string) []string {
	if !l.Headless {
		return nil
	}
	return args
}

// IfResumed returns the arguments for a launch that resumes a conversation, and otherwise none.
func (l Launch) IfResumed(args ...string) []string {
	if l.Conversation == "" {
		return nil
	}
	return args
}

// LastPrompt returns the prompt as the last argument. Where it could be taken
// for a flag, or for the value of the user's last one, "--" goes before it.
func (l Launch) LastPrompt() []string {
	switch {
	case l.Prompt == "":
		return nil
	case len(l.Flags) > 0 || !IsLaunchPrompt(l.Prompt):
		return []string{"--", l.Prompt}
	}
	return []string{l.Prompt}
}

// PromptFlag returns the prompt as the value of the host's flag for this kind of launch.
func (l Launch) PromptFlag(terminal, headless string) []string {
	switch {
	case l.Prompt == "":
		return nil
	case l.Headless:
		return []string{headless + "=" + l.Prompt} // the user's own may begin with a dash
	}
	return []string{terminal, l.Prompt}
}

// LimitHider is a Launcher whose limit cannot always be seen.
type LimitHider interface {
	// HidesLimit reports whether a limit leaves no trace in that kind of launch.
	HidesLimit(headless bool) bool
}

// Forgetful is a Launcher that cannot always be resumed with a prompt.
type Forgetful interface {
	// Forgets reports whether a launch would lose either its prompt or the conversation that it resumes.
	Forgets(launch Launch) bool
}

// Served is a Launcher whose agent may work in a shared service, where it would outlive its client.
type Served interface {
	// StandaloneFlag returns the flag that keeps the agent in the program's own processes, or "" if none is needed.
	StandaloneFlag(ctx context.Context, program string) string
}

// Sandboxed is a Launcher whose agent may not write outside the folder that it starts in.
type Sandboxed interface {
	// WritableArgs go before the LaunchArgs, and let it write in another folder.
	WritableArgs(folder string) []string
}

// LaunchedEnv is set to 1 for a host that was started with the capsule as its
// first prompt. Its hooks do not deliver another at that start or resume.
const LaunchedEnv = "STATEPORT_LAUNCHED"

// RelayEnv is set for a host that a relay started, to a name for that one start.
const RelayEnv = "STATEPORT_RELAY"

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
