// Package hosts lists the coding agents that Stateport works with.
package hosts

import (
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/claude"
	"github.com/stateport/stateport/internal/agent/codex"
	"github.com/stateport/stateport/internal/agent/copilot"
	"github.com/stateport/stateport/internal/agent/gemini"
	"github.com/stateport/stateport/internal/agent/opencode"
	"github.com/stateport/stateport/internal/agent/pi"
	"github.com/stateport/stateport/internal/agent/qwen"
)

//go:generate go run ../generate ../../..

// All returns every supported host. Run "go generate ./..." after a change to it.
func All() []agent.Host {
	return []agent.Host{
		claude.New(),
		codex.New(),
		gemini.New(),
		copilot.New(),
		opencode.New(),
		pi.New(),
		qwen.New(),
	}
}

// WithAbility is a host with the ability T, one of the interfaces of package agent.
type WithAbility[T any] struct {
	agent.Host
	Ability T
}

// With returns the hosts that have an ability.
func With[T any]() []WithAbility[T] {
	var able []WithAbility[T]
	for _, host := range All() {
		if ability, ok := host.(T); ok {
			able = append(able, WithAbility[T]{host, ability})
		}
	}
	return able
}

// Names returns the names of the hosts that have an ability.
func Names[T any]() []string {
	var names []string
	for _, host := range With[T]() {
		names = append(names, host.Name())
	}
	return names
}

// Sender returns the host that ran the hook of another with this input, or else that other.
func Sender(hooked agent.Host, input []byte) agent.Host {
	payload := agent.Payload(input)
	for _, host := range With[agent.HookSharer]() {
		if host.Ability.Sent(hooked.Name(), payload) {
			return host.Host
		}
	}
	return hooked
}

// Named returns the host with that name, in any letter case.
func Named(name string) (agent.Host, bool) {
	for _, host := range All() {
		if strings.EqualFold(host.Name(), name) {
			return host, true
		}
	}
	return nil, false
}

// Running returns the name of the host whose shell has this environment, or "".
func Running(getenv func(string) string) string {
	for _, host := range All() {
		if host.RunsShell(getenv) {
			return host.Name()
		}
	}
	return ""
}
