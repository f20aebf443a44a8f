package timeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// checkKey makes runs of one command in one folder the same check. A shared run never
// stands in for one on this machine, nor a claim for a run, nor an inexact run for an exact one.
type checkKey struct {
	line, dir, variant       string
	claimed, shared, inexact bool
}

func keyOf(e *Event) checkKey {
	c := e.Command
	if c == nil {
		return checkKey{line: e.Text, claimed: true, shared: e.Shared}
	}
	return checkKey{line: c.Line, dir: c.Dir, variant: c.Variant, shared: e.Shared, inexact: c.Inexact}
}

func isFailing(e *Event) bool { return e.Command != nil && e.Command.Failing() }
func isPass(e *Event) bool    { return e.Command != nil && e.Command.Outcome == OutcomePassed }

func (s *State) takeCheck(e *Event) {
	if s.Port != nil && !s.Inherits(e) && !e.Shared && s.PortOf(e).Branch != s.Port.Branch {
		// It is about another branch's code, and counts only once that code is here.
		s.retireFailures(e, func(failure *Event) bool { return s.fixArrived(failure, e) })
		return
	}
	if e.PortID != s.portID() {
		s.lastChecked = e.PortID
	}
	s.retireFailures(e, func(failure *Event) bool { return keyOf(failure) != keyOf(e) })
	key := keyOf(e)
	if latest := s.checks[key]; latest != nil && !s.replaces(e, latest) {
		return
	}
	s.checks[key] = e
	if isFailing(e) && !e.Shared {
		s.failing = append(s.failing, e)
	}
	if !e.Shared {
		key.shared = true
		delete(s.checks, key)
	}
}

// replaces reports whether a run takes the place of the one before it.
func (s *State) replaces(run, latest *Event) bool {
	// A run read from a transcript can be recorded after a newer one that a hook saw.
	if run.Type == Ran && latest.Later(run) {
		return false
	}
	if !isFailing(latest) || isPass(run) || s.droppedBetween(latest, run) {
		return true
	}
	// A failure stands until a run has something else to say. Shells report a signal as 128 and its number.
	c := run.Command
	killed := c.ExitCode != nil && slices.Contains([]int{128 + 2, 128 + 9, 128 + 15}, *c.ExitCode) && c.Failures == nil
	return c.Failing() && !killed
}

// droppedBetween reports whether someone retired a check between two runs of it.
// The fold applies updates only at its end, so they are looked up here.
func (s *State) droppedBetween(earlier, later *Event) bool {
	return slices.ContainsFunc(s.history.events[earlier.rank:later.rank], func(e *Event) bool {
		if e.Update == nil || e.Forgotten || !s.visibility.sees(e) || !Status(e.Fields.Value("status")).Ended() {
			return false
		}
		target := s.history.byUID[e.Update.Target]
		return target != nil && target.IsCheck() && keyOf(target) == keyOf(earlier)
	})
}

// retireFailures drops, if run is a pass, the earlier failures that it makes good and that are chosen.
func (s *State) retireFailures(run *Event, chosen func(failure *Event) bool) {
	if !isPass(run) || run.Shared || run.Command.Inexact {
		return
	}
	s.failing = slices.DeleteFunc(s.failing, func(failure *Event) bool {
		key := keyOf(failure)
		if s.checks[key] != failure {
			return true
		}
		passed, failed := run.Command, failure.Command
		same := passed.Line == failed.Line && passed.Variant == failed.Variant && (passed.Dir == failed.Dir || failed.Inexact)
		if !same && !passed.Covers(failed) || failure.Later(run) || !chosen(failure) {
			return false
		}
		s.retired[failure.UID] = run
		delete(s.checks, key)
		return true
	})
}

// fixArrived reports whether a pass on another branch speaks for the code in view: that
// branch has been merged, and the failure is its own, or from the work that it went on from.
func (s *State) fixArrived(failure, pass *Event) bool {
	p, failedIn := s.PortOf(pass), s.PortOf(failure)
	if s.Apart == nil || p.Branch == failedIn.Branch {
		return s.Apart != nil && !s.Apart(p)
	}
	ancestor := p
	for range len(s.history.ports) { // parents may form a ring
		if ancestor = s.history.parent(ancestor); ancestor == nil || ancestor == failedIn {
			break
		}
	}
	return ancestor == failedIn && s.Merged != nil && s.Merged(p) && !s.Apart(p)
}

// FailureAgainst returns a check that has failed since a pass, and that the pass
// should have run too, however the two were invoked. It returns nil if there is none.
func (s *State) FailureAgainst(pass *Event) *Event {
	for _, failure := range slices.Backward(s.failing) {
		if s.checks[keyOf(failure)] != failure || !failure.After(pass) || pass.Later(failure) {
			continue
		}
		if tree, other := treeOf(pass), treeOf(failure); other != "" && other != tree && other != pass.Command.TreeAfter {
			continue // it failed on other code
		}
		if mayInclude(pass.Command, failure.Command) {
			return failure
		}
	}
	return nil
}

// mayInclude reports whether one run may have included another, if their settings made no difference.
func mayInclude(c, other *Command) bool {
	a, b := c.Coverage, other.Coverage
	switch {
	case other.Inexact && other.Line == c.Line:
		return true
	case a != nil && b != nil && a.Runner == b.Runner:
		return a.includes(b) && (a.Root == b.Root || other.Inexact)
	}
	return (c.Dir == other.Dir || other.Inexact) && (holdsWords(c.Line, other.Line) || holdsWords(other.Line, c.Line))
}

// holdsWords reports whether a command line has another in it, as sh -c 'a && b' has b.
func holdsWords(line, part string) bool {
	spaced := strings.NewReplacer("'", " ", ";", " ")
	return strings.Contains(" "+spaced.Replace(line)+" ", " "+spaced.Replace(part)+" ")
}

func treeOf(e *Event) string {
	if e.Snapshot == nil {
		return ""
	}
	return e.Snapshot.Tree
}

// Later reports whether e happened after other, whichever was recorded first. It goes
// by the times in their UIDs, which unlike CreatedAt do not step back with the clock.
func (e *Event) Later(other *Event) bool {
	const timeLength = 10
	return e.UID[:min(timeLength, len(e.UID))] > other.UID[:min(timeLength, len(other.UID))]
}

// ActionsSince returns the edits, commands and checks of the worktree since a run
// began, newest first. It includes those that the view does not see, since they
// have changed the files all the same.
func (s *State) ActionsSince(run *Event) (actions []*Event) {
	began := cmp.Or(run.Command.Started, run.CreatedAt)
	for _, e := range slices.Backward(s.history.events) {
		if !e.After(run) && e.CreatedAt.Before(began) {
			break
		}
		meanwhile := e.CreatedAt.After(began) && !e.CreatedAt.After(run.CreatedAt) || e.CreatedAt.Equal(began) && e.After(run)
		if e.Type != Edit && e.Command == nil || e.Shared || e == run || !meanwhile && (!e.After(run) || run.Later(e)) {
			continue
		}
		if worktree := s.PortOf(e).Worktree; worktree == s.PortOf(run).Worktree || s.Port != nil && worktree == s.Port.Worktree {
			actions = append(actions, e)
		}
	}
	return actions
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
		return !s.isRelevant(e, func(line string) bool { return named[line] })
	})
}

// isRelevant reports whether the latest run of a check belongs in Checks.
func (s *State) isRelevant(e *Event, namedByTask func(line string) bool) bool {
	if e.PortID == s.portID() || e.PortID == s.lastChecked {
		return true
	}
	return e.Command != nil && (e.Command.Failing() && !s.leftBehind(e) || namedByTask(e.Command.Line))
}

// leftBehind reports whether a run belongs to an automatic port on another
// subject. Agents try many a narrow test that nobody will ever run again.
func (s *State) leftBehind(run *Event) bool {
	p := s.PortOf(run)
	return p.Automatic && s.Port != nil && !s.onSubject[p.ID]
}

func (s *State) portID() string {
	if s.Port == nil {
		return ""
	}
	return s.Port.ID
}
