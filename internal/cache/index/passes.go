package index

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/stateport/stateport/timeline"
)

// mostOtherBranches is how many passes on other branches are read for one failure, in case their branch was merged.
const mostOtherBranches = 3

// passes are those that may retire a failure, though they are not runs of the same check on this branch.
type passes struct {
	// covering holds the latest pass with each coverage on each branch, by its filter.
	covering map[string][]pass
	// elsewhere holds the latest pass of each command line on each other branch, by the line's hash.
	elsewhere map[uint32][]pass
}

// pass is the latest of several alike, which are all in runs.
type pass struct {
	run
	runs    []run
	command timeline.Command
	// branch is empty for a pass on the code in view.
	branch string
}

// passesSince gathers the passes from the first of those failures on.
func (s *selection) passesSince(failures []run) passes {
	since, failing := int64(math.MaxInt64), map[uint32]bool{}
	for _, failure := range failures {
		since, failing[failure.key] = min(since, failure.floor), true
	}
	type sort struct {
		coverage, branch string
		line             uint32
	}
	alike := map[sort]*pass{}
	note := func(of sort, r run) {
		p := alike[of]
		if p == nil {
			p = &pass{command: decodeCoverage(of.coverage), branch: of.branch}
			alike[of] = p
		}
		p.runs = append(p.runs, r)
		if r.after(p.run) {
			p.run = r
		}
	}
	for _, p := range s.ports {
		if p.ended < since || p.Shared {
			continue
		}
		for r := range p.rows(checks, visible) {
			if r.outcome != passed {
				continue
			}
			branch := ""
			if s.checkedPart(p) == inherited && r.number > p.inherited {
				branch = "/" + p.Branch
			}
			if r.coverage > 0 {
				note(sort{coverage: p.details.coverage(r), branch: branch}, run{p, r})
			}
			if branch != "" && failing[r.key] {
				note(sort{line: r.key, branch: branch}, run{p, r})
			}
		}
	}
	all := passes{covering: map[string][]pass{}, elsewhere: map[uint32][]pass{}}
	for of, p := range alike {
		if of.coverage == "" {
			all.elsewhere[of.line] = append(all.elsewhere[of.line], *p)
		} else {
			all.covering[p.command.Coverage.Filter] = append(all.covering[p.command.Coverage.Filter], *p)
		}
	}
	for _, some := range all.covering {
		slices.SortFunc(some, newestPassFirst)
	}
	return all
}

func newestPassFirst(a, b pass) int {
	return cmp.Or(cmp.Compare(b.floor, a.floor), cmp.Compare(a.uid, b.uid))
}

// thatCover yields the passes after a failure that tested all that it did.
func (all passes) thatCover(failure run) iter.Seq[pass] {
	return func(yield func(pass) bool) {
		if failure.coverage == 0 || failure.from.Shared {
			return
		}
		failed := decodeCoverage(failure.from.details.coverage(failure.row))
		for _, filter := range slices.Compact([]string{"", failed.Coverage.Filter}) {
			for _, p := range all.covering[filter] {
				if p.floor < failure.floor {
					break
				}
				if p.outdoes(failure) && p.command.Covers(&failed) && !yield(p) {
					return
				}
			}
		}
	}
}

// retire reports whether a pass on the code in view retires the failure.
func (all passes) retire(failure run) bool {
	for p := range all.thatCover(failure) {
		if p.branch == "" {
			return true
		}
	}
	return false
}

// wantThoseBearingOn asks for the first pass that retires the failure, or else for those on other branches that might.
func (all passes) wantThoseBearingOn(failure run) {
	var first run
	for p := range all.thatCover(failure) {
		for _, r := range p.runs {
			if p.branch == "" && r.outdoes(failure) && (first.from == nil || first.after(r)) {
				first = r
			}
		}
	}
	if first.from != nil {
		first.want()
		return
	}
	others := slices.AppendSeq(slices.Clone(all.elsewhere[failure.key]), all.thatCover(failure))
	others = slices.DeleteFunc(others, func(p pass) bool { return !p.outdoes(failure) })
	slices.SortFunc(others, newestPassFirst)
	for _, p := range others[:min(len(others), mostOtherBranches)] {
		p.want()
	}
}

// encodeCoverage returns "" for a run that can neither cover another nor be covered.
func encodeCoverage(c *timeline.Command) string {
	if c == nil || c.Coverage == nil || c.Inexact && !c.Failing() {
		return ""
	}
	var text []byte
	for _, part := range append([]string{c.Coverage.Runner, c.Coverage.Root, c.Coverage.Filter, c.Coverage.Settings}, c.Coverage.Paths...) {
		text = appendText(text, part)
	}
	return string(text)
}

func decodeCoverage(text string) timeline.Command {
	if text == "" {
		return timeline.Command{}
	}
	f := fields(text)
	coverage := &timeline.Coverage{Runner: f.text(), Root: f.text(), Filter: f.text(), Settings: f.text()}
	for f != "" {
		coverage.Paths = append(coverage.Paths, f.text())
	}
	return timeline.Command{Coverage: coverage}
}
