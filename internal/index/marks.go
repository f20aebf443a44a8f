package index

import (
	"cmp"
	"iter"
	"slices"

	"github.com/stateport/stateport/timeline"
)

// takeMarks asks for the scope's decisions, failures and notes, and returns how many it leaves.
func (s *selection) takeMarks() (unread int) {
	s.takeMarksOnFiles()
	if s.Marks == 0 {
		return 0
	}
	related := s.relatedMarks()
	for _, k := range []kind{decisions, failures} {
		s.takeNewest(s.lineage, k, inherited, nil)
		s.takeNewest(s.sources, k, notInherited, nil)
		if len(related) > 0 {
			s.takeNewest(s.sources, k, notInherited, related)
		}
		unread += countUnread(s.sources, k, inSight)
	}
	withNotes := s.portsWithNotes()
	s.takeNewest(withNotes, notes, inherited, nil)
	return unread + countUnread(withNotes, notes, inherited)
}

func (s *selection) takeMarksOnFiles() {
	if len(s.Files) == 0 {
		return
	}
	files := map[uint32]bool{}
	for _, path := range s.Files {
		files[hash(path)] = true
	}
	for _, p := range s.sources {
		for r := range p.rows(markFiles, inSight) {
			if files[r.key] {
				p.want(r)
			}
		}
	}
}

// relatedMarks returns the hashed UIDs of the marks that are not inherited, and name a file which the work has touched or marked.
func (s *selection) relatedMarks() map[uint32]bool {
	files, related := map[uint32]bool{}, map[uint32]bool{}
	for _, p := range s.lineage {
		for r := range p.rows(markFiles, inherited) {
			files[r.key] = true
		}
		for _, e := range p.head.Events {
			for _, path := range e.Files {
				files[hash(path)] = true
			}
		}
	}
	for _, p := range s.sources {
		for r := range p.rows(markFiles, notInherited) {
			if files[r.key] {
				related[r.uid] = true
			}
		}
	}
	return related
}

// portsWithNotes returns the part of the lineage whose notes reach the view: an
// automatic port on a new subject takes over none.
func (s *selection) portsWithNotes() []*source {
	for i, p := range s.lineage {
		if p.head.Automatic && !s.threads.Continues(p.head) {
			return s.lineage[:i+1]
		}
	}
	return s.lineage
}

// takeNewest asks for the scope's number of the newest rows of a kind that nothing
// revises. If among is not nil, it looks only at those with such hashed UIDs.
func (s *selection) takeNewest(sources []*source, k kind, of part, among map[uint32]bool) {
	rowsIn := func(p *source) iter.Seq[row] {
		return only(p.rows(k, of), func(r row) bool { return !s.revised[r.uid] && (among == nil || among[r.uid]) })
	}
	for _, r := range newestRows(sources, s.Marks, 0, rowsIn) {
		r.want()
	}
}

// newestRows returns that many of the newest rows from a time on, of those that each source yields newest first.
func newestRows(sources []*source, most int, since int64, rowsIn func(*source) iter.Seq[row]) (newest []run) {
	trim := func() {
		slices.SortStableFunc(newest, func(a, b run) int { return cmp.Compare(b.floor, a.floor) })
		newest = newest[:min(len(newest), most)]
	}
	for _, p := range sources {
		if p.ended < since {
			continue
		}
		for r := range rowsIn(p) {
			if r.floor < since {
				break
			}
			newest = append(newest, run{p, r})
		}
		if len(newest) >= 2*most {
			trim()
			since = newest[most-1].floor
		}
	}
	trim()
	return newest
}

func countUnread(sources []*source, k kind, of part) (unread int) {
	for _, p := range sources {
		through := p.seen
		if of == inherited {
			through = p.inherited
		}
		if p.wanted == nil && !p.whole && through >= uint32(timeline.EventNumber(p.head.Last().EventID)) {
			unread += len(p.details.section(k)) / rowSizes[k]
			continue
		}
		for r := range p.rows(k, of) {
			if !p.has(r) {
				unread++
			}
		}
	}
	return unread
}
