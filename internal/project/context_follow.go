package project

import (
	"fmt"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/prose"
)

// followNotes credits the files that a note names beside a seed, or in a related port.
func (r *reader) followNotes() {
	for _, note := range r.standing {
		if r.touchesSeed(note.files) || r.ports[note.PortID] && !r.history.Port(note.PortID).Notes && !note.Type.IsRecord() {
			for _, path := range note.files {
				r.credit(path, 20, fmt.Sprintf("named by %s %s", note.Type, note.ID))
			}
		}
	}
}

// followPorts credits the files edited in the ports that worked on the same thing or on a seed.
func (r *reader) followPorts() {
	times := map[string]int{}
	for _, p := range r.history.Ports() {
		touched := p.Activity.Edited
		related := r.ports[p.ID] || r.touchesSeed(touched) || r.touchesSeed(p.Activity.MarkedFiles)
		if related && (len(touched) <= tooManyFiles || r.ports[p.ID]) {
			for _, path := range touched {
				times[path]++
			}
		}
	}
	for path, n := range times {
		if !r.seeds.has(path) {
			r.credit(path, 10*float64(min(n, 5)), "edited in "+prose.Count(n, "related port"))
		}
	}
}

// followCommits credits the files that change along with a seed, and those that change in a seed that is a folder.
func (r *reader) followCommits(commits []git.Commit) {
	inside, together, closeness := map[string]int{}, map[string]int{}, map[string]float64{}
	for i, c := range commits {
		if !r.touchesSeed(c.Files) {
			continue
		}
		isFirst := i == len(commits)-1 && len(commits) < commitsMined // which only says what there was
		for _, path := range c.Files {
			if r.seeds.overlaps(path) {
				inside[path]++
			} else if len(c.Files) <= tooManyFiles && !isFirst {
				together[path]++
				closeness[path] += 16 / float64(len(c.Files))
			}
		}
	}
	for path, n := range inside {
		if !r.seeds.has(path) {
			r.credit(path, 100+float64(n), "changed in "+prose.Count(n, "commit"))
		}
	}
	for path, n := range together {
		if closeness[path] >= 2 {
			r.credit(path, min(closeness[path], 100), "changed together in "+prose.Count(n, "commit"))
		}
	}
}
