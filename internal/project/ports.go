package project

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// PortListing is a project's ports.
type PortListing struct {
	// Items are newest first, and Omitted counts those past the limit.
	Items   []PortItem `json:"items"`
	Omitted int        `json:"omitted,omitempty"`

	now     time.Time
	wording fault.Wording
}

// PortItem is a port without its events.
type PortItem struct {
	*timeline.Port
	EventCount int       `json:"event_count"`
	UpdatedAt  time.Time `json:"updated_at"`
	// Latest marks the port that "latest" names in this worktree.
	Latest bool `json:"latest,omitempty"`
	// Thread is set if the port is the newest of an open thread.
	Thread *capsule.Thread `json:"thread,omitempty"`

	// merged says that the port's work has been merged, though nothing has ended the port.
	merged bool
	title  string
}

// Ports lists the ports. Of the filter it takes Status (active or paused), Limit and All.
func Ports(e *engine.Engine, f Filter) (*PortListing, error) {
	status := timeline.PortStatus(strings.ToLower(f.Status))
	if status == timeline.PortStatus(timeline.Open) {
		status = timeline.Active
	}
	if status != "" && status != timeline.Active && status != timeline.Paused || f.Tag+f.Owner+f.Goal+f.File+f.From != "" {
		return nil, fault.Invalid(fault.Plain, "ports can be chosen only by %s, which is active or paused", fault.Arg("status"))
	}
	if f.Limit < 0 {
		return nil, errNegativeLimit
	}
	history, err := e.Read(engine.Scope{Unrecorded: true})
	if err != nil {
		return nil, err
	}
	latest, _ := e.Port(history, "latest") // there may be none
	listing := &PortListing{Items: []PortItem{}, now: e.Now(), wording: e.Wording}
	open := map[string]*capsule.Thread{}
	for _, t := range slices.Backward(engine.Listed(e, e.Threads(history))) {
		if !t.Aside {
			open[t.PortID] = &t
		}
	}
	for _, p := range history.Ports() {
		item := PortItem{EventCount: p.Activity.Events, UpdatedAt: p.Activity.At, Latest: p == latest, Thread: open[p.ID], title: history.Title(p)}
		if p.Activity.Title != "" && p.Parent != nil {
			item.title = p.Title // it tells the port from the others of its thread
		}
		if p.Status == timeline.Active && !p.Notes && e.Code.WorktreeDir(p) == "" && !p.IsOnOtherMachine() {
			ended := *p // as the next hook will leave it
			ended.Status = timeline.Paused
			p = &ended
		}
		item.Port = p
		item.merged = p.Status == timeline.Active && item.Thread == nil && e.IsOver(p)
		if (f.All || !p.Notes) && (status == "" || p.Status == status) {
			listing.Items = append(listing.Items, item)
		}
	}
	listing.Items, listing.Omitted = limited(listing.Items, f)
	return listing, nil
}

// Print gives a row to each port.
func (l *PortListing) Print(s *term.Screen) {
	if len(l.Items) == 0 {
		layout.Say(s, term.Plain, "There are no such ports. Open one with: %s", l.wording.Command(`start "title"`))
	}
	// An id is what one copies from this list, so the rows are not a table, which would shorten it.
	idWidth := 0
	for _, p := range l.Items {
		idWidth = max(idWidth, len(p.ID))
	}
	for _, p := range l.Items {
		status := string(p.Status)
		switch {
		case p.Notes:
			status = "notes"
		case p.Shared:
			status = "shared"
		case p.Done:
			status = string(timeline.Done)
		case p.merged:
			status = "merged"
		}
		about := layout.Clip(p.title, layout.Long) + layout.Aside(layout.Clip(cmp.Or(p.Worktree, p.Branch), layout.Short), prose.Count(p.EventCount, "event"), prose.Ago(p.UpdatedAt, l.now))
		if t := p.Thread; t != nil && p.Automatic {
			about = layout.Clip(t.Title, layout.Long) + layout.Aside(term.Line(t.Describe(l.now, "")), prose.Count(p.EventCount, "event"))
		}
		if s.Width() > 0 {
			about = term.Fit(about, max(s.Width()-idWidth-len("  paused  "), 20))
		}
		layout.Say(s, term.Plain, "%-*s  %s%s  %s", idWidth, p.ID, s.Paint(term.ColourOf(status), status), strings.Repeat(" ", len("paused")-len(status)), about)
	}
	printOmitted(s, l.Omitted)
}
