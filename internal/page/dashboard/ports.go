package dashboard

import (
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/internal/page/replay"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// portGroup is a port and those that continue its work, oldest first.
type portGroup struct {
	portRow
	Continuations []portRow

	lastActive time.Time
}

type portRow struct{ ID, Title, Status, Note, Link string }

// ports lists every port, the group that was worked on last first.
func (r *reader) ports() list[portGroup] {
	var groups []*portGroup
	groupOf := map[string]*portGroup{}
	// Oldest first, a parent comes before its child, and a ring of parents is broken.
	for _, p := range slices.Backward(r.History.Ports()) {
		if p.Notes {
			continue
		}
		row := r.portRow(p)
		if parent := page.Continued(r.History, p); parent != nil && groupOf[parent.ID] != nil {
			row.Title = r.redact.ChildTitle(r.History, p, parent)
			groupOf[p.ID] = groupOf[parent.ID]
			groupOf[p.ID].Continuations = append(groupOf[p.ID].Continuations, row)
		} else {
			groupOf[p.ID] = &portGroup{portRow: row}
			groups = append(groups, groupOf[p.ID])
		}
		if f := groupOf[p.ID]; p.Last().CreatedAt.After(f.lastActive) {
			f.lastActive = p.Last().CreatedAt
		}
	}
	slices.Reverse(groups)
	slices.SortStableFunc(groups, func(a, b *portGroup) int { return b.lastActive.Compare(a.lastActive) })
	return newList("ports", "Ports", groups, mostUnfolded, func(f *portGroup) portGroup { return *f })
}

func (r *reader) portRow(p *timeline.Port) portRow {
	notes := []string{r.time(p.Last().CreatedAt)}
	if agents := r.redact.Agents(p); agents != nil {
		notes = append(notes, strings.Join(agents, ", "))
	}
	notes = append(notes, prose.Count(len(p.Events), "event"))
	if parent := page.Continued(r.History, p); parent != nil && p.Parent.EventID != parent.Last().EventID {
		notes = append(notes, "from "+p.Parent.EventID)
	}
	if branch := page.Branch(p); branch != "" {
		notes = append(notes, "on "+branch)
	}
	if p.Shared {
		notes = append(notes, "shared")
	}
	status := r.status(p)
	if status == string(timeline.Active) && r.History.Thread(p).State == timeline.CutOff {
		status = string(timeline.Stopped)
	}
	return portRow{ID: p.ID, Title: r.redact.Name(r.History.Title(p)), Status: status, Note: r.line(strings.Join(append(notes, r.portRemarks(p)...), " · ")), Link: r.roomLink(p)}
}

// status is the port's own only while its work may yet go on.
func (r *reader) status(p *timeline.Port) string {
	isCommitted := func(t timeline.Thread) bool { return t.Port == p && t.State == timeline.Committed }
	status := page.Status(p, r.branches.Merged(p))
	if status == string(p.Status) && slices.ContainsFunc(r.threads, isCommitted) {
		return string(timeline.Committed)
	}
	return status
}

// portRemarks says whether a relay began the port, what its agent was told at the start, and how many of its turns were undone.
func (r *reader) portRemarks(p *timeline.Port) (notes []string) {
	if parent := page.Continued(r.History, p); parent != nil && p.Parent.Reason == timeline.Relayed {
		notes = append(notes, "relayed from "+r.redact.Author(page.LastAgent(parent.Events)))
	}
	if first := slices.IndexFunc(p.Events, func(e *timeline.Event) bool { return e.Type == timeline.Prompt }); first >= 0 && p.Events[first].Told != nil {
		notes = append(notes, "began with "+page.ToldWith(p.Events[first]).String())
	}
	undone := 0
	for _, e := range p.Events {
		if e.Type == timeline.Prompt && e.Via == "" && r.History.UndoneBy(e) != nil {
			undone++
		}
	}
	if undone > 0 {
		notes = append(notes, prose.Count(undone, "turn")+" undone")
	}
	return notes
}

// roomLink returns the address of a port's page, or "". From a linked worktree it names the way back.
func (r *reader) roomLink(p *timeline.Port) string {
	if r.folder == "" || p.Notes {
		return ""
	}
	link := "../" + p.ID + "/" + replay.FileName
	if r.engine.Worktree != "" {
		link += "?from=" + r.folder
	}
	return link
}

func (r *reader) eventLink(e *timeline.Event) string {
	if link := r.roomLink(r.History.Port(e.PortID)); link != "" {
		return link + "#" + e.EventID
	}
	return ""
}
