package capsule

import "github.com/stateport/stateport/internal/text/prose"

// earlier names the work that the branch was made for, which a review round would otherwise never hear of.
func (d *draft) earlier() *group {
	const most = 3
	var items []line
	for _, t := range d.present.Earlier[:min(len(d.present.Earlier), most)] {
		items = append(items, plain("- "+prose.Clip(prose.Text(t.Title), titleClip)+": "+prose.Code("stateport capsule "+t.Port.ID)))
	}
	return lines(earlierSection, essential, items...)
}
