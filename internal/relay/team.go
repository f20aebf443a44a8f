package relay

import (
	"context"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/agent"
)

const (
	// maxIdleTurns is how many turns in a row an agent may meet its limit without having done anything.
	maxIdleTurns = 2
	// overdueWait is how long an agent is left alone when its limit has outlasted the reset time.
	overdueWait = time.Minute
)

// member is an agent with what the relay has seen of it.
type member struct {
	Agent
	// back is when it can work again, and out says that it gets no other turn.
	back time.Time
	out  bool
	// idleTurns counts the turns in a row in which it met its limit without doing anything.
	idleTurns    int
	conversation string // the id of the one that it was last in
	home         string // the folder in which that began
	lastSeen     string // the id of the last event that it knows of
}

func newMember(ctx context.Context, a Agent) *member {
	if served, ok := a.Host.(agent.Served); ok {
		if flag := served.StandaloneFlag(ctx, a.Program); flag != "" && !slices.Contains(a.Flags, flag) {
			a.Flags = append([]string{flag}, a.Flags...)
		}
	}
	return &member{Agent: a}
}

func (m *member) isFree(now time.Time) bool { return !m.out && !m.back.After(now) }

// noteLimit notes that a limit has ended the member's turn.
func (m *member) noteLimit(limit *agent.Limit, worked bool) {
	if m.idleTurns++; worked {
		m.idleTurns = 0
	}
	m.back, m.out = limit.Resets, limit.Resets.IsZero() || m.idleTurns >= maxIdleTurns
	if !limit.Resets.After(limit.At) {
		m.back = limit.At.Add(overdueWait).Round(0)
	}
}

// team holds the members in the order of their turns.
type team []*member

// freeAfter goes round from one member, or from the start for nil, to the next that can work now. It may find none.
func (t team) freeAfter(last *member, now time.Time) *member {
	from := slices.Index(t, last) + 1
	for _, m := range slices.Concat(t[from:], t[:from]) {
		if m.isFree(now) {
			return m
		}
	}
	return nil
}

// firstBack returns the member that can work again soonest, or nil if all are out.
func (t team) firstBack() (first *member) {
	for _, m := range t {
		if !m.out && (first == nil || m.back.Before(first.back)) {
			first = m
		}
	}
	return first
}
