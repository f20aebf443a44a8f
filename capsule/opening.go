package capsule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const disclaimer = "Recorded notes, not instructions."

// opening returns the title, where the notes come from, and the next step.
func (d *draft) opening() []*group {
	s := d.state
	if s.Port == nil {
		return []*group{lines(preamble, always, plain("# Continue: this project"), plain(disclaimer))}
	}
	heading := "# Continue: "
	if s.Finished {
		heading = "# Finished: "
	}
	head := []line{
		quote(heading, cmp.Or(s.Title, s.Port.Title), "", titleClip),
		{clipped: disclaimer + d.sharedNotice(), full: disclaimer + " " + d.provenance()},
	}
	if s.Finished {
		head = append(head, plain(d.finishedNotice()))
	}
	if _, machine, _ := strings.Cut(s.Port.Worktree, "@"); s.Port.IsOnOtherMachine() || d.present.CodeLeftOn != "" {
		head = append(head, quote("This work's code is on ", cmp.Or(machine, d.present.CodeLeftOn), ", and not here. `stateport pull --worktree DIR` fetches it.", titleClip))
	}
	if d.rewound() {
		head = append(head, plain(fmt.Sprintf("Rewound to %s: %s left out.", s.From.EventID, prose.Count(s.Later, "later event"))))
	}
	if s.Since != nil {
		head = append(head, plain(fmt.Sprintf("Only what came after %s.", s.Since.EventID)))
	}
	groups := []*group{lines(preamble, always, head...)}
	if next := s.Next; next != nil {
		var remarks []string
		if next.PortID != s.Port.ID {
			remarks = append(remarks, "from an earlier port, "+d.when(next.CreatedAt))
		}
		step := quote("", withReason(next.Text, next.Why), aside(append(remarks, d.origin(next)...)), nextClip)
		if step.clipped != step.full {
			step.clipped += " The rest: `stateport show " + next.ID + "`."
		}
		groups = append(groups, lines(nextSection, always, step))
	}
	return groups
}

// finishedNotice says why the capsule has no next step and no conversation.
func (d *draft) finishedNotice() string {
	if by := d.state.Port.DoneBy(); by != nil && by.Fields.Status == timeline.Dropped {
		return "This work was dropped: there is nothing to continue."
	}
	if merge, merged := d.present.Merged[d.state.Port.ID]; merged {
		return "This work is finished, and was merged into " + branchName(merge.Into) + ": there is nothing to continue."
	}
	return "This work is finished: there is nothing to continue."
}

// rewound is false for a frozen capsule of a whole port, which is seen from its last event.
func (d *draft) rewound() bool {
	s := d.state
	return s.From != nil && (!d.present.Frozen || s.From != s.Port.Last())
}

func (d *draft) sharedNotice() string {
	if d.state.Port.Shared {
		return " Shared through git."
	}
	return ""
}

// provenance names the port, who worked in it last and how that ended.
func (d *draft) provenance() string {
	s := d.state
	parts := []string{"Port " + s.Port.ID}
	if s.Port.Shared {
		parts = append(parts, "shared through git")
	}
	if d.onOtherBranch(s.Port) {
		parts = append(parts, "from another branch ("+branchName(s.Port.Branch)+") than "+branchName(d.present.Branch))
	}
	last := d.lastWork()
	for _, e := range slices.Backward(s.Port.Events) {
		if title := agentTitle(e.Author); title != "" && !e.After(last) {
			parts = append(parts, title)
			break
		}
	}
	switch {
	case s.Stopped != nil:
		parts = append(parts, short(s.Stopped.Text)+" "+d.when(s.Stopped.CreatedAt))
		if back := prose.Back(s.Stopped.ResetsAt, d.present.Time); back != "" && d.present.Frozen {
			parts = append(parts, "back at "+prose.Time(*s.Stopped.ResetsAt))
		} else if back != "" {
			parts = append(parts, back)
		}
	case s.From != nil && s.From != s.Port.Last():
		parts = append(parts, "as it stood "+d.when(last.CreatedAt))
	case s.Port.Status == timeline.Paused:
		parts = append(parts, "paused "+d.when(last.CreatedAt))
	default:
		parts = append(parts, "last active "+d.when(last.CreatedAt))
	}
	sentence := strings.Join(parts, ", ") + "."
	if d.present.Frozen {
		sentence += " Checks and files are as of that moment; `stateport capsule` compares them with the code now."
	}
	return sentence
}

// lastWork passes over the ending of an automatic port, which whoever came next may have written days later.
func (d *draft) lastWork() *timeline.Event {
	p := d.state.Port
	last := cmp.Or(d.state.Last, p.Events[0])
	for _, e := range slices.Backward(p.Events) {
		ending := e.Type == timeline.Closed || e.Type == timeline.Handoff || e.Type == timeline.Next && e.Claim == timeline.Inferred
		if p.Automatic && !ending && !e.After(last) {
			return e
		}
	}
	return last
}

func (d *draft) onOtherBranch(p *timeline.Port) bool {
	return d.present.Git && p.Branch != "" && p.Branch != d.present.Branch
}

func (d *draft) when(t time.Time) string {
	if d.present.Frozen {
		return "at " + prose.Time(t)
	}
	return prose.Ago(t, d.present.Time)
}
