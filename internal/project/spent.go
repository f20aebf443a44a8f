package project

import (
	"time"

	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
)

// Spent is an agent whose usage limit has yet to reset.
type Spent struct {
	Agent    string    `json:"agent"`
	ResetsAt time.Time `json:"resets_at"`
}

// spentAgents also says when each is back, on a line of its own.
func (p *project) spentAgents() (spent []Spent, lines string) {
	for _, host := range hosts.All() {
		if back := p.history.BackAt(host.Name()); back != nil && back.After(p.now) {
			spent = append(spent, Spent{host.Name(), *back})
			lines = layout.Join("\n", lines, host.Title()+" is "+prose.Back(back, p.now)+layout.Aside("at "+back.Local().Format("15:04")))
		}
	}
	return spent, lines
}
