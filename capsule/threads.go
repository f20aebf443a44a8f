package capsule

import (
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// Thread is a piece of open work.
type Thread struct {
	PortID string               `json:"port_id"`
	Title  string               `json:"title"`
	State  timeline.ThreadState `json:"state"`
	// Agent names the agent that worked on it last, if one did, and At says when.
	Agent string    `json:"agent,omitempty"`
	At    time.Time `json:"at"`
	// Stopped says how it broke off, if it did: "cut off by a usage limit".
	Stopped string `json:"stopped,omitempty"`
	// Question is what its agent asked last, if that has had no answer, and Next its next step. Both are cut short.
	Question string `json:"question,omitempty"`
	Next     string `json:"next,omitempty"`
	// Aside marks a conversation that was cut off in a port whose other work has gone on.
	Aside bool `json:"aside,omitempty"`
	// Running says that its agent is still there.
	Running bool   `json:"running,omitempty"`
	Branch  string `json:"branch,omitempty"`
	// Dir leads to its worktree, and is empty if that is this one.
	Dir string `json:"dir,omitempty"`
	// Command prints its capsule. TakeUp makes an agent that runs it go on with the thread, and is empty for work that is elsewhere.
	Command string `json:"command"`
	TakeUp  string `json:"take_up,omitempty"`
}

// ForAgent returns the command to offer an agent. Work that another is at is only to be looked at.
func (t Thread) ForAgent() string {
	if t.TakeUp == "" || t.State == timeline.Running {
		return t.Command
	}
	return t.TakeUp
}

// Describe says who worked on the thread last, how that ended, and where it is if not on the given branch.
func (t Thread) Describe(now time.Time, branch string) string {
	var parts []string
	if title := agentTitle(t.Agent); title != "" {
		parts = append(parts, title)
	}
	switch {
	case t.State == timeline.AwaitsAnswer:
		parts = append(parts, "waiting for an answer since "+prose.Ago(t.At, now))
	case t.State == timeline.HasNextStep:
		parts = append(parts, "ended with a next step "+prose.Ago(t.At, now))
	case t.Running && t.State == timeline.Resting:
		parts = append(parts, "still running, between turns")
	case t.Running:
		parts = append(parts, "still running")
	case t.Stopped != "":
		parts = append(parts, t.Stopped+" "+prose.Ago(t.At, now))
	default:
		parts = append(parts, "last active "+prose.Ago(t.At, now))
	}
	if t.Branch != "" && t.Branch != branch {
		parts = append(parts, "on branch "+t.Branch)
	}
	if t.Dir != "" {
		parts = append(parts, "in another worktree")
	}
	return strings.Join(parts, ", ")
}

// Other work is not what the capsule is for, so it names only a few threads, and none that has long been quiet.
const (
	mostThreads = 4
	quietThread = 30 * 24 * time.Hour
)

// threads gives a line to each other open thread.
func (d *draft) threads() *group {
	all := slices.DeleteFunc(slices.Clone(d.present.Threads), func(t Thread) bool { return d.present.Time.Sub(t.At) > quietThread })
	var items []line
	for _, t := range all[:min(len(all), mostThreads)] {
		about := short(t.Describe(d.present.Time, d.present.Branch))
		items = append(items, plain("- "+short(t.Title)+" ("+about+"): "+prose.Code(t.ForAgent())))
	}
	if more := len(all) - mostThreads; more > 0 {
		items = append(items, plain("- And "+prose.Count(more, "other")+": `stateport status`"))
	}
	g := lines(threadsSection, essential, items...)
	g.listedBy = "stateport status"
	return g
}

// earlier names the work that the branch was made for, which a review round would otherwise never hear of.
func (d *draft) earlier() *group {
	const most = 3
	return each(earlierSection, essential, d.present.Earlier[:min(len(d.present.Earlier), most)], func(t timeline.Thread) line {
		return plain("- " + short(t.Title) + ": " + prose.Code("stateport capsule "+t.Port.ID))
	})
}
