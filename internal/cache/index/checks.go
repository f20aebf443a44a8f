package index

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/stateport/stateport/timeline"
)

// describeCheck fills in what a row says of a run or a claim.
func (r *row) describeCheck(e *timeline.Event) {
	r.key, r.ran = hash(e.Text), e.CreatedAt.UnixMilli()
	c := e.Command
	if c == nil {
		return
	}
	r.key, r.variant = hash(c.Line), uint16(hash(fmt.Sprintln(c.Dir, c.Variant, c.Inexact)))|1
	if c.Failing() {
		r.outcome = failed
	} else if c.Outcome == timeline.OutcomePassed {
		r.outcome = passed
	}
}

// check is what makes runs the same check.
type check struct {
	line    uint32
	variant uint16
	shared  bool
}

// run is a row of a check, in its port. The zero run comes before every other.
type run struct {
	from *viewedPort
	row
}

func (r run) check() check { return check{r.key, r.variant, r.from.Shared} }

func (r run) after(other run) bool {
	return other.from == nil || r.floor > other.floor || r.floor == other.floor && r.from == other.from && r.number > other.number
}

// outdoes reports whether a run was both recorded and run after another.
func (r run) outdoes(other run) bool { return r.from != nil && r.after(other) && r.ran >= other.ran }

func (r run) want() {
	if r.from != nil {
		r.from.want(r.row)
	}
}

// latest holds the last run of a check with each outcome: both the last to be
// recorded and the last to have run, since a transcript is read after the fact.
type latest struct{ recorded, ran [failed + 1]run }

func (l *latest) take(r run) {
	if r.after(l.recorded[r.outcome]) {
		l.recorded[r.outcome] = r
	}
	if other := l.ran[r.outcome]; other.from == nil || r.ran > other.ran {
		l.ran[r.outcome] = r
	}
}

// failures returns the failures that no pass of the same check has followed.
func (l *latest) failures() []run {
	return slices.DeleteFunc([]run{l.recorded[failed], l.ran[failed]}, func(failure run) bool {
		return failure.from == nil || l.recorded[passed].outdoes(failure)
	})
}

// takeChecks asks for the runs that decide the fold's checks. It finds the command
// lines that can matter, and takes enough of each one's runs, and of the passes
// that may retire them, for the fold to come to the same verdict as with all.
func (s *selection) takeChecks() {
	needed := s.linesNeeded()
	runs := s.latestRuns(needed)
	// What may speak against a pass comes after it, or while it ran.
	const longestRun = time.Hour
	since := int64(math.MaxInt64)
	for _, latest := range runs {
		if pass := latest.recorded[passed]; pass.from != nil {
			since = min(since, pass.ran-longestRun.Milliseconds())
		}
	}
	wantNewest(s.ports, s.index.mostAgainstAPass, since, edits, func(*viewedPort) part { return entire }, func(row) bool { return true })
	wantNewest(s.ports, s.index.mostAgainstAPass, since, checks, s.checkedPart, func(r row) bool { return r.outcome == failed })
	maps.Copy(runs, s.latestRuns(s.linesThatFailed(needed, since)))

	var failures []run
	for _, latest := range runs {
		failures = append(failures, latest.failures()...)
	}
	passes := s.passesSince(failures)
	for _, failure := range failures {
		if !passes.retire(failure) {
			needed[failure.key] = true
		}
	}
	for _, failure := range failures {
		if needed[failure.key] {
			passes.wantThoseBearingOn(failure)
		}
	}
	for check, latest := range runs {
		if needed[check.line] {
			for _, r := range slices.Concat(latest.recorded[:], latest.ran[:]) {
				r.want()
			}
		}
	}
}

// linesNeeded returns the hashes of the command lines whose latest run matters however it
// ended: those of the port in view, of the last other port with a check, and of tasks.
func (s *selection) linesNeeded() map[uint32]bool {
	needed := s.namedByTask
	for _, line := range s.Checks {
		needed[hash(line)] = true
	}
	var lastOther run
	for _, p := range s.ports {
		inView := len(s.lineage) > 0 && p == s.lineage[0]
		if !inView && p.wanted == nil && p.ended < lastOther.floor {
			continue
		}
		for r := range p.rows(checks, s.checkedPart(p)) {
			if _, revised := p.wanted[r.number]; revised || inView {
				needed[r.key] = true
			}
			if next := (run{p, r}); !inView && next.after(lastOther) {
				lastOther = next
			}
		}
	}
	if lastOther.from != nil {
		for r := range lastOther.from.rows(checks, s.checkedPart(lastOther.from)) {
			needed[r.key] = true
			lastOther.from.want(r)
		}
	}
	return needed
}

// linesThatFailed returns the other lines that matter if they still fail. Those
// whose failure is read in any case become needed, so that what retires it is read too.
func (s *selection) linesThatFailed(needed map[uint32]bool, since int64) map[uint32]bool {
	lines, known := map[uint32]bool{}, maps.Clone(needed)
	for _, p := range s.ports {
		matters := !p.Automatic || s.view == nil || s.isOnSubject(p)
		if !matters && p.ended < since {
			continue
		}
		for r := range p.rows(checks, s.checkedPart(p)) {
			if read := p.has(r); r.outcome == failed && (matters || read) && !known[r.key] {
				lines[r.key], needed[r.key] = true, needed[r.key] || read
			}
		}
	}
	return lines
}

func (s *selection) isOnSubject(p *viewedPort) bool {
	if head := s.inThreads[p.entry]; head != nil {
		return s.subject()[p.file.ID] || head.SameSubject(s.view)
	}
	return p.Title == s.view.Title || p.Title == s.lineage[0].Title
}

// subject returns the ids of the ports whose work the port in view may continue.
func (s *selection) subject() map[string]bool {
	if s.onSubject == nil {
		s.onSubject = map[string]bool{}
		for _, p := range s.lineage {
			s.onSubject[p.file.ID] = true
			if !s.continues(p) {
				break
			}
		}
	}
	return s.onSubject
}

// latestRuns looks through all runs of those lines.
func (s *selection) latestRuns(lines map[uint32]bool) map[check]*latest {
	runs := map[check]*latest{}
	if len(lines) == 0 {
		return runs
	}
	// Most other lines are told from these by the low bits of their hashes, without the map.
	var lowBits [1 << 12]bool
	for line := range lines {
		lowBits[line%uint32(len(lowBits))] = true
	}
	for _, p := range s.ports {
		_, through := p.bounds(s.checkedPart(p))
		for text := p.details.section(checks); text != "" && through > 0; text = text[longestRow:] {
			if line := wordAt(text, keyOffset); !lowBits[line%uint32(len(lowBits))] || !lines[line] {
				continue
			}
			if next := (run{p, parseRow(text[:longestRow])}); next.number <= through {
				of := runs[next.check()]
				if of == nil {
					of = &latest{}
					runs[next.check()] = of
				}
				of.take(next)
			}
		}
	}
	return runs
}

// checkedPart returns the part of a port whose checks the fold takes. It passes over those on another branch's code.
func (s *selection) checkedPart(p *viewedPort) part {
	if s.view == nil || p.Shared || p.Branch == s.view.Branch {
		return visible
	}
	return inherited
}
