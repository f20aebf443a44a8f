//go:build agents

package agents

import (
	"cmp"
	"slices"
	"strings"
)

// client is a real coding agent, and what it takes to aim it at a scripted model.
type client struct {
	name string
	// label tells it from another version of the same agent, if there is one.
	label        string
	npm, version string
	// launcher is a script inside the npm package. A client without one has a program, below node_modules.
	launcher, program string
	vendor            vendor
	// These words go before a prompt: to run without the terminal interface, to go
	// on with the latest conversation without it, and to run with it.
	headless, resume, interactive string
	// flags answer the questions that a user would answer in the terminal.
	flags string
	// configure writes the user's own settings, and returns the environment.
	configure func(w *world, modelURL string) []string
}

var (
	// clients are those that every test runs. Each has a plugin package.
	clients = []*client{claude, codex, gemini}
	// moreClients are left out of some tests, to keep the suite short.
	moreClients = []*client{copilot, opencode1, pi, opencode2, qwen}
	allClients  = slices.Concat(clients, moreClients)
)

const dummyKey = "not-a-real-key"

func (c *client) String() string { return cmp.Or(c.label, c.name) }

// flagsEnv carries flags to the client's wrapper, whoever starts it, and versionEnv says which version it runs.
func (c *client) flagsEnv() string   { return "TEST_FLAGS_" + strings.ToUpper(c.name) }
func (c *client) versionEnv() string { return "TEST_VERSION_" + strings.ToUpper(c.name) }
