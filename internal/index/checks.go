package index

import (
	"iter"
	"slices"

	"github.com/stateport/stateport/timeline"
)

// describeCheck fills in what a row says of a run or a claim.
func (r *row) describeCheck(e *timeline.Event) {
	r.key, r.ran = hash(e.Text), e.CreatedAt.UnixMilli()
	if c := e.Command; c != nil {
		r.key, r.variant = hash(c.Line), uint16(hash(c.Dir))|1
		r.outcome = map[timeline.Outcome]outcome{timeline.OutcomePassed: passed, timeline.OutcomeFailed: failed}[c.Outcome]
	}
}

// check is what makes runs the same check.
type check struct {
	key     uint32
	variant uint16
	shared  bool
}

// run is a row of a check, in its port.
type run struct {
	from *source
	row
}

func (r run) check() check { return check{r.key, r.variant, r.from.head.Shared} }

func (r run) after(other run) bool {
	return other.from == nil || r.floor > other.floor || r.floor == other.floor && r.from == other.from && r.number > other.number
}

// takeChecks asks for the runs that decide the fold's checks. It finds the command
// lines that can matter, and then takes enough of each one's runs that the fold
// comes to the same verdict as it would with all.
func (s *selection) takeChecks() {
	lines := s.namedByTask
	var lastOther run
	for _, p := range s.sources {
		failuresMatter := !p.head.Automatic || s.view == nil || p.whole || p.head.SameSubject(s.view)
		for r := range s.runsIn(p) {
			if p.has(r) || r.outcome == failed && failuresMatter {
				lines[r.key] = true
			}
			if next := (run{p, r}); p.head != s.view && next.after(lastOther) {
				lastOther = next
			}
		}
	}
	if lastOther.from != nil {
		for r := range s.runsIn(lastOther.from) {
			lines[r.key] = true
			lastOther.from.want(r)
		}
	}

	runs := map[check]*latest{}
	for _, p := range s.sources {
		for r := range s.runsIn(p) {
			if next := (run{p, r}); lines[r.key] {
				if runs[next.check()] == nil {
					runs[next.check()] = &latest{}
				}
				runs[next.check()].take(next)
			}
		}
	}
	for _, latest := range runs {
		latest.want()
	}
}

// runsIn yields the runs that the fold takes from a port. It passes over those on another branch's code.
func (s *selection) runsIn(p *source) iter.Seq[row] {
	if s.view == nil || p.head.Shared || p.head.Branch == s.view.Branch {
		return p.rows(checks, inSight)
	}
	return p.rows(checks, inherited)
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

func (l *latest) want() {
	for _, r := range slices.Concat(l.recorded[:], l.ran[:]) {
		if r.from != nil {
			r.from.want(r.row)
		}
	}
}
