package timeline

import "math"

// Sight returns a function that says how much of a port a fold from the view
// takes in: the number of the last event that it inherits, and of the last that
// it sees at all. Either is zero for none. It takes no account of View.From.
func (h *History) Sight(v View) func(*Port) (inherited, seen int) {
	s := h.sight(v)
	return func(p *Port) (inherited, seen int) {
		if last := s.lineage[p.ID]; last != nil {
			inherited = EventNumber(last.EventID)
		}
		switch {
		case s.rewound[p.ID]:
			return inherited, s.forks[p.ID]
		case s.abandoned[p.ID]:
			return 0, 0
		}
		return inherited, math.MaxInt32
	}
}
