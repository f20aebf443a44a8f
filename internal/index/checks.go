package index

import (
	"fmt"
	"iter"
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
	from *source
	row
}

func (r run) check() check { return check{r.key, r.variant, r.from.head.Shared} }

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
	for _, c := range newestRows(s.sources, s.index.mostAgainstAPass, 0, s.failuresIn) {
		c.want()
	}
	needed, everFailed := s.linesThatMatter()
	runs := map[check]*latest{}
	for _, p := range s.sources {
		for r := range s.runsIn(p) {
			if needed[r.key] || everFailed[r.key] {
				next := run{p, r}
				if runs[next.check()] == nil {
					runs[next.check()] = &latest{}
				}
				runs[next.check()].take(next)
			}
		}
	}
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
	firstPass := int64(math.MaxInt64)
	for check, latest := range runs {
		if !needed[check.line] {
			continue
		}
		for _, r := range slices.Concat(latest.recorded[:], latest.ran[:]) {
			r.want()
		}
		if pass := latest.recorded[passed]; pass.from != nil {
			firstPass = min(firstPass, pass.ran)
		}
	}
	const longestRun = time.Hour
	for _, c := range newestRows(s.sources, s.index.mostAgainstAPass, firstPass-longestRun.Milliseconds(), editsIn) {
		c.want()
	}
}

// linesThatMatter returns the hashes of the command lines whose latest run is
// needed however it ended, and of those whose latest is needed if it still fails.
func (s *selection) linesThatMatter() (needed, everFailed map[uint32]bool) {
	needed, everFailed = s.namedByTask, map[uint32]bool{}
	var lastOther run
	for _, p := range s.sources {
		failuresMatter := !p.head.Automatic || s.view == nil || p.head.SameSubject(s.view)
		for r := range s.runsIn(p) {
			if p.has(r) {
				needed[r.key] = true
			} else if r.outcome == failed && failuresMatter {
				everFailed[r.key] = true
			}
			if next := (run{p, r}); p.head != s.view && next.after(lastOther) {
				lastOther = next
			}
		}
	}
	if lastOther.from != nil {
		for r := range s.runsIn(lastOther.from) {
			needed[r.key] = true
			lastOther.from.want(r)
		}
	}
	return needed, everFailed
}

func (s *selection) onThisBranch(p *source) bool {
	return s.view == nil || p.head.Shared || p.head.Branch == s.view.Branch
}

// runsIn yields the runs that the fold takes from a port. It passes over those on another branch's code.
func (s *selection) runsIn(p *source) iter.Seq[row] {
	if s.onThisBranch(p) {
		return p.rows(checks, inSight)
	}
	return p.rows(checks, inherited)
}

func (s *selection) failuresIn(p *source) iter.Seq[row] {
	return only(s.runsIn(p), func(r row) bool { return r.outcome == failed })
}

func editsIn(p *source) iter.Seq[row] { return p.details.rows(edits) }

func only(rows iter.Seq[row], such func(row) bool) iter.Seq[row] {
	return func(yield func(row) bool) {
		for r := range rows {
			if such(r) && !yield(r) {
				return
			}
		}
	}
}
