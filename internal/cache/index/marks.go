package index

import (
	"cmp"
	"slices"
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
		s.takeNewest(s.ports, k, notInherited, nil)
		if len(related) > 0 {
			s.takeNewest(s.ports, k, notInherited, related)
		}
		unread += countUnread(s.ports, k, visible)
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
	for _, p := range s.ports {
		for r := range p.rows(markFiles, visible) {
			if files[r.key] {
				p.want(r)
			}
		}
	}
}

// relatedMarks returns the hashed UIDs of the marks that are not inherited, and name a file which the work has touched or marked.
func (s *selection) relatedMarks() map[uint32]bool {
	if !slices.ContainsFunc(s.ports, func(p *viewedPort) bool { after, through := p.bounds(notInherited); return after < through }) {
		return nil
	}
	files, related := map[uint32]bool{}, map[uint32]bool{}
	if s.Concerned != nil {
		for _, path := range s.Concerned() {
			files[hash(path)] = true
		}
	}
	for _, p := range s.lineage {
		for r := range p.rows(markFiles, inherited) {
			files[r.key] = true
		}
		for _, e := range p.events { // which only a port that was read whole has
			for _, path := range e.Files {
				files[hash(path)] = true
			}
		}
	}
	for _, p := range s.ports {
		for r := range p.rows(markFiles, notInherited) {
			if files[r.key] {
				related[r.uid] = true
			}
		}
	}
	return related
}

// portsWithNotes returns the part of the lineage whose notes reach the view: an
// automatic port on a new subject takes over none, or only its parent's if it names no conversation.
func (s *selection) portsWithNotes() []*viewedPort {
	for i, p := range s.lineage {
		switch {
		case !p.Automatic || s.continues(p):
		case p.stubs()[0].Conversation == "":
			return s.lineage[:min(i+2, len(s.lineage))]
		default:
			return s.lineage[:i+1]
		}
	}
	return s.lineage
}

func (s *selection) continues(p *viewedPort) bool {
	if p.whole && s.threads.Port(p.file.ID) != nil {
		return s.threads.Continues(s.threads.Port(p.file.ID))
	}
	return p.parent != nil && s.index.surelyContinues(p.entry, p.parent)
}

// takeNewest asks for the scope's number of the newest rows of a kind that nothing
// revises. If among is not nil, it looks only at those with such hashed UIDs.
func (s *selection) takeNewest(ports []*viewedPort, k kind, of part, among map[uint32]bool) {
	such := func(r row) bool { return !s.revised[r.uid] && (among == nil || among[r.uid]) }
	wantNewest(ports, s.Marks, 0, k, func(*viewedPort) part { return of }, such)
}

// wantNewest asks for that many of the newest such rows of a kind from a time on, in a part of each port.
func wantNewest(ports []*viewedPort, most int, since int64, k kind, partOf func(*viewedPort) part, such func(row) bool) {
	var newest []run
	trim := func() {
		slices.SortStableFunc(newest, func(a, b run) int { return cmp.Compare(b.floor, a.floor) })
		newest = newest[:min(len(newest), most)]
	}
	for _, p := range ports {
		if p.ended < since {
			continue
		}
		for r := range p.rows(k, partOf(p)) {
			if r.floor < since {
				break
			}
			if such(r) {
				newest = append(newest, run{p, r})
			}
		}
		if len(newest) >= 2*most {
			trim()
			since = newest[most-1].floor
		}
	}
	trim()
	for _, r := range newest {
		r.want()
	}
}

func countUnread(ports []*viewedPort, k kind, of part) (unread int) {
	for _, p := range ports {
		_, through := p.bounds(of)
		if p.wanted == nil && !p.whole && through >= uint32(p.last) {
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
