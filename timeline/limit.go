package timeline

import (
	"slices"
	"time"
)

// BackAt returns when an agent that a usage limit stopped can work again. It is nil
// if no reset time is known, or if the agent has been heard from since.
func (h *History) BackAt(agent string) *time.Time {
	var heard time.Time
	for _, e := range slices.Backward(h.Events()) {
		switch {
		case e.Author != agent || e.Shared:
		case e.ResetsAt != nil && heard.After(e.CreatedAt):
			return nil
		case e.ResetsAt != nil:
			return e.ResetsAt
		case (e.Type == Reply || e.Type == Progress || e.Type == Edit || e.Type == Ran) && e.CreatedAt.After(heard):
			heard = e.CreatedAt
		}
	}
	return nil
}
