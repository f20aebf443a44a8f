package timeline

import (
	"cmp"
	"maps"
	"slices"
)

// checkKey makes runs of one command in one folder the same check. A shared run
// never stands in for one on this machine, nor a claim for a run.
type checkKey struct {
	line, dir       string
	claimed, shared bool
}

func keyOf(e *Event) checkKey {
	if e.Command == nil {
		return checkKey{line: e.Text, claimed: true, shared: e.Shared}
	}
	return checkKey{line: e.Command.Line, dir: e.Command.Dir, shared: e.Shared}
}

func (s *State) takeCheck(e *Event) {
	if s.Port != nil && !s.Inherits(e) && !e.Shared && s.PortOf(e).Branch != s.Port.Branch {
		return // it is about another branch's code
	}
	if e.PortID != s.portID() {
		s.lastChecked = e.PortID
	}
	key := keyOf(e)
	// A run read from a transcript can be recorded after a newer one that a hook saw.
	if latest := s.checks[key]; latest != nil && e.Type == Ran && latest.CreatedAt.After(e.CreatedAt) {
		return
	}
	s.checks[key] = e
	if !e.Shared {
		key.shared = true
		delete(s.checks, key)
	}
}

// retireCheck drops the check that run belongs to, unless it has been run since the update.
func (s *State) retireCheck(run, update *Event) {
	key := keyOf(run)
	if latest := s.checks[key]; latest != nil && (latest == run || update.After(latest)) {
		s.retired[latest.UID] = cmp.Or(s.retired[latest.UID], update)
		delete(s.checks, key)
	}
}

func (s *State) chooseChecks() {
	all := slices.SortedFunc(maps.Values(s.checks), func(a, b *Event) int { return a.rank - b.rank })
	named := map[string]bool{}
	for _, task := range s.Open(Task) {
		named[task.Check] = true
	}
	s.Checks = slices.DeleteFunc(all, func(e *Event) bool {
		return !s.matters(e, func(line string) bool { return named[line] })
	})
}

// matters reports whether the latest run of a check belongs in Checks.
func (s *State) matters(e *Event, namedByTask func(line string) bool) bool {
	if e.PortID == s.portID() || e.PortID == s.lastChecked {
		return true
	}
	return e.Command != nil && (e.Command.Outcome == OutcomeFailed && !s.leftBehind(e) || namedByTask(e.Command.Line))
}

// leftBehind reports whether a run belongs to an automatic port on another
// subject. Agents try many a narrow test that nobody will ever run again.
func (s *State) leftBehind(run *Event) bool {
	p := s.PortOf(run)
	return p.Automatic && s.Port != nil && !p.SameSubject(s.Port) && !slices.Contains(s.Subject, p)
}

func (s *State) portID() string {
	if s.Port == nil {
		return ""
	}
	return s.Port.ID
}
