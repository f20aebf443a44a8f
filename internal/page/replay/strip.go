package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/timeline"
)

const mostLanes = 5

// strip draws the port from left to right, an equal step for each event.
type strip struct {
	Agents    []bar
	Handovers []bar
	// Markers are the prompts, and the failed commands that are not checks.
	Markers []bar
	Lanes   []lane
	// MoreLanes counts the checks that are not drawn.
	MoreLanes int
	// Has holds the states that are drawn, for the legend.
	Has map[string]bool
}

// lane is one check over time.
type lane struct {
	Command string
	Bars    []bar
	// rank is 0 for a check that never failed, and otherwise everFailed or endsFailing.
	rank int
	// ranInThread says that this port ran it, or one whose work it continues.
	ranInThread bool
}

const everFailed, endsFailing = 1, 2

// bar is a stretch of events with one agent or one state. X, Middle and Width are percentages.
type bar struct {
	from, to                int
	X, Middle, Width, Label string
	// Shade tells agents apart.
	Shade int
}

// extend adds a stretch, joining it to the last if they are alike and touch.
func extend(bars []bar, from, to int, label string) []bar {
	if last := len(bars) - 1; last >= 0 && bars[last].Label == label && bars[last].to >= from {
		bars[last].to = max(bars[last].to, to)
		return bars
	}
	return append(bars, bar{from: from, to: to, Label: label})
}

// lanes groups checks, which are in order of time, by command. It leaves out those that only
// other work ran. Those that failed come first, and then those whose state changed most.
func (in Input) lanes(checks []*panelItem) (all []lane) {
	places := map[string]int{}
	for _, check := range checks {
		command := check.Text
		if c := check.event.Command; c != nil && c.Dir != "" {
			command += "\x00" + c.Dir
		}
		if _, seen := places[command]; !seen {
			places[command] = len(all)
			all = append(all, lane{Command: check.Text})
		}
		l := &all[places[command]]
		l.Bars = extend(l.Bars, check.From, check.To, string(check.State))
		l.ranInThread = l.ranInThread || in.isOfThread(check.event)
		if check.State == capsule.Failing && check.AtEnd {
			l.rank = endsFailing
		} else if check.State == capsule.Failing {
			l.rank = max(l.rank, everFailed)
		}
	}
	all = slices.DeleteFunc(all, func(l lane) bool { return !l.ranInThread })
	slices.SortStableFunc(all, func(a, b lane) int { return cmp.Or(b.rank-a.rank, len(b.Bars)-len(a.Bars)) })
	return all
}

func (in Input) strip(handovers map[int]string, lanes []lane) strip {
	events := in.Port.Events
	s := strip{Lanes: lanes[:min(len(lanes), mostLanes)], MoreLanes: max(len(lanes)-mostLanes, 0), Has: map[string]bool{}}
	working := page.User
	for i, e := range events {
		if in.author(i) != "" {
			working = in.Redact.Author(e.Author)
		}
		s.Agents = extend(s.Agents, i, i+1, working)
		if e.Type == timeline.Prompt {
			s.Markers = append(s.Markers, bar{from: i, to: i + 1, Label: "prompt"})
		} else if failed(e) && !e.IsCheck() {
			s.Markers = append(s.Markers, bar{from: i, to: i + 1, Label: "failing"})
		}
		if handovers[i] != "" {
			s.Handovers = append(s.Handovers, bar{from: i})
		}
	}
	const shades = 3
	shade := map[string]int{page.User: 0}
	for i, b := range s.Agents {
		if _, seen := shade[b.Label]; !seen {
			shade[b.Label] = 1 + (len(shade)-1)%shades
		}
		s.Agents[i].Shade = shade[b.Label]
	}
	place(s.Agents, len(events))
	place(s.Markers, len(events))
	place(s.Handovers, len(events))
	for _, l := range s.Lanes {
		place(l.Bars, len(events))
		for _, b := range l.Bars {
			s.Has[b.Label] = true
		}
	}
	return s
}

func place(bars []bar, events int) {
	percent := func(n float64) string { return fmt.Sprintf("%.5g%%", 100*n/float64(events)) }
	for i, b := range bars {
		from, to := float64(b.from), float64(b.to)
		bars[i].X, bars[i].Middle, bars[i].Width = percent(from), percent((from+to)/2), percent(to-from)
	}
}
