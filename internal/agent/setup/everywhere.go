package setup

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
	"github.com/stateport/stateport/internal/config/projects"
)

// Recording everywhere is the user scope, and a switch that lets hooks make stores. The switch is
// a file that names each connected host, and says whether undoing should leave it in the user scope.

type connection struct {
	HadUserScope bool `json:"had_user_scope"`
}

// User returns the user whose machine it is.
func (m Machine) User() projects.User { return projects.User{Home: m.Home, Getenv: m.Getenv} }

// connection returns what the switch says of a host.
func (m Machine) connection(host string) (c connection, connected bool) {
	var byHost map[string]connection
	content, _ := os.ReadFile(m.User().SwitchPath()) // planning a change to it says what is wrong
	_ = json.Unmarshal(content, &byHost)
	c, connected = byHost[host]
	return c, connected
}

// IsEverywhere reports whether a target is connected for every repository.
func (m Machine) IsEverywhere(target Target) bool {
	_, connected := m.connection(target.Name())
	return connected && isWhole(target, m.place(agent.UserScope, m.Home))
}

// planEverywhere plans a request that turns recording everywhere on or off. Removing the user scope turns it off too.
func (m Machine) planEverywhere(r Request) (changes []Change) {
	at := m.place(agent.UserScope, m.Home)
	var entries settings.JSON
	for _, target := range r.Targets {
		known, connected := m.connection(target.Name())
		if staysForUser := r.Remove && r.Everywhere && (known.HadUserScope || !connected); !staysForUser {
			own := planAt(target, at, r)
			changes = append(changes, own...)
			if r.Remove && slices.ContainsFunc(own, func(c Change) bool { return c.Action() == Skip }) {
				continue // it stays in the switch, so that the same command can finish the removal
			}
		}
		entries = append(entries, agent.Member(target.Name(), connection{HadUserScope: filesWithTraces(target, at) > 0}))
	}
	file := agent.SettingsFile{Path: m.User().SwitchPath(), Holds: "lets hooks record in every repository", Part: entries}
	change := plan(agent.Program, file, r.Remove)
	change.dir = m.Home
	return append(changes, change)
}
