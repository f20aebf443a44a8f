package capsule

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// marks splits decisions or failures into those that the port inherits and those
// of other ports. Of the latter, the ones on files that this work concerns are kept first.
func (d *draft) marks(s section, listedBy string, events []*timeline.Event) (own, others *group) {
	concerned := d.concernedFiles()
	var inherited, related, unrelated []*timeline.Event
	for _, e := range events {
		switch {
		case d.state.Inherits(e):
			inherited = append(inherited, e)
		case slices.ContainsFunc(e.Files, func(path string) bool { return concerned[path] }):
			related = append(related, e)
		default:
			unrelated = append(unrelated, e)
		}
	}
	own, others = newest(s, essential, inherited, d.mark), newest(s, distant, append(unrelated, related...), d.mark)
	others.listedBy = listedBy
	return own, others
}

func (d *draft) concernedFiles() map[string]bool {
	files := map[string]bool{}
	for _, e := range slices.Concat(d.state.Touches, d.state.Decisions, d.state.Failures, d.state.Notes) {
		for _, path := range e.Files {
			files[path] = files[path] || d.state.Inherits(e)
		}
	}
	for _, change := range d.present.Uncommitted {
		files[change.Path] = true
	}
	return files
}

func (d *draft) mark(e *timeline.Event) line {
	return quote("- ", withReason(e.Text, e.Why), aside(d.remarks(e, e.Files)), itemClip)
}

// remarks gives an item's id, whose word it is, and what has become of its files.
func (d *draft) remarks(e *timeline.Event, files []string) []string {
	remarks := append([]string{e.ID}, d.origin(e)...)
	move, moved := d.present.Moved[e.UID]
	switch {
	case !moved && len(files) > 0:
		return append(remarks, prose.List(files, 2))
	case !moved:
		return remarks
	case move.Commit != "":
		return append(remarks, prose.Text(move.Path)+" changed in "+shortHash(move.Commit))
	case move.Uncommitted:
		return append(remarks, prose.Text(move.Path)+" changed, uncommitted")
	}
	return append(remarks, prose.Text(move.Path)+" changed since")
}

// origin labels what is not this work's own word.
func (d *draft) origin(e *timeline.Event) (labels []string) {
	if e.Shared {
		labels = append(labels, "shared")
	}
	if d.state.Abandoned(e) && !slices.Contains(d.state.LaterFailures, e) {
		labels = append(labels, "abandoned in a rewind")
	}
	if e.Claim == timeline.Inferred {
		labels = append(labels, "inferred")
	}
	if p := d.state.PortOf(e); p != d.state.Port && d.onOtherBranch(p) && !d.carriedOver(p) {
		merge, merged := d.present.Merged[p.ID]
		switch branch := branchName(p.Branch); {
		case merge.Here:
			labels = append(labels, "merged branch "+branch)
		case merged:
			labels = append(labels, "branch "+branch+", merged into "+branchName(merge.Into)+" but not here")
		case d.present.Unmerged[p.Branch]:
			labels = append(labels, "unmerged branch "+branch)
		case d.present.Deleted[p.Branch]:
			labels = append(labels, "deleted branch "+branch)
		case p.Status == timeline.Active:
			labels = append(labels, "in progress on branch "+branch)
		}
	}
	return labels
}

// carriedOver reports whether an ancestor's code came along when the work left its branch, as in a rewind.
func (d *draft) carriedOver(p *timeline.Port) bool {
	lineage := d.state.Lineage
	for i := slices.Index(lineage, p); i >= 0 && i+1 < len(lineage); i++ {
		if child := lineage[i+1]; child.Branch != p.Branch {
			left, began := d.state.LastCode(lineage[i].Events[0]), child.Events[0].Snapshot
			return left != nil && began != nil && left.Snapshot.Tree == began.Tree
		}
	}
	return false
}

func (d *draft) laterFailures() *group {
	return newest(failedSection, essential, d.state.LaterFailures, func(e *timeline.Event) line {
		remarks := aside(append([]string{e.ID}, d.origin(e)...))
		if e.Command != nil {
			return plain("- Later: " + prose.Code(e.Command.Line) + " failed." + remarks)
		}
		return quote("- Later: ", withReason(e.Text, e.Why), remarks, itemClip)
	})
}

func (d *draft) notes() *group {
	return newest(notesSection, routine, d.state.Notes, func(e *timeline.Event) line {
		before := "- "
		if e.Type == timeline.Change {
			before = "- Changed: "
		}
		return quote(before, withReason(e.Text, e.Why), aside(d.origin(e)), itemClip)
	})
}

func withReason(text, why string) string {
	if why == "" {
		return text
	}
	return strings.TrimSuffix(text, ".") + ": " + why
}

func aside(remarks []string) string {
	if len(remarks) == 0 {
		return ""
	}
	return " (" + strings.Join(remarks, "; ") + ")"
}

func shortHash(hash string) string { return hash[:min(7, len(hash))] }
