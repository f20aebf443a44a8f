package doctor

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const (
	// sameFailures is the number of like failures in a row that make a loop.
	sameFailures = 3
	// commitsCompared is how far back commits are seen to undo each other.
	commitsCompared = 20
)

func (x *examination) examineLoops(ctx context.Context) {
	x.examineFailures()
	x.examineSnapshots()
	x.examineReversals(ctx)
}

// incidental matches what differs between two runs that fail alike: durations, clock
// times and dates, addresses, line numbers, seeds and ids, and temporary paths.
var incidental = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d[\d.,]* ?(?:[nµum]?s|secs?|seconds?)\b|\d{4}[-/]\d\d[-/]\d\d|\d\d?:\d\d:\d\d[\d.]*|0x[0-9a-fA-F]+|:\d+|\b(?i:line|goroutine|pid|seed|duration_ms):? [\d.]+|\S*[/\\](?i:te?mp|folders)[/\\]\S+`)
})

func failsAlike(a, b *timeline.Command) bool {
	sameExit := (a.ExitCode == nil) == (b.ExitCode == nil) && (a.ExitCode == nil || *a.ExitCode == *b.ExitCode)
	return a.Outcome == b.Outcome && sameExit && incidental().ReplaceAllString(a.Output, "") == incidental().ReplaceAllString(b.Output, "")
}

func (x *examination) examineFailures() {
	type place struct{ line, dir string }
	runs := map[place][]*timeline.Command{}
	for _, e := range x.history.Events() {
		recent := x.state.ChecksAfter == nil || e.After(x.state.ChecksAfter)
		if c := e.Command; c != nil && recent && e.IsCheck() && !e.Shared && c.Outcome != timeline.OutcomeUnknown {
			runs[place{c.Line, c.Dir}] = append(runs[place{c.Line, c.Dir}], c)
		}
	}
	for _, e := range x.state.Checks {
		last := e.Command
		if last == nil || last.Outcome != timeline.OutcomeFailed || e.Shared {
			continue
		}
		streak := 0
		for _, run := range slices.Backward(runs[place{last.Line, last.Dir}]) {
			if !failsAlike(run, last) {
				break
			}
			streak++
		}
		if streak >= sameFailures {
			x.find(Warning, "loop-check", fmt.Sprintf("%s has failed the same way %d times in a row (%s).", prose.Code(layout.Clip(last.Line, layout.Long)), streak, e.ID), x.recordTheFailure())
		}
	}
}

// examineSnapshots looks for code that the latest port had left and came back to.
// Once is how an experiment ends; twice is going in circles.
func (x *examination) examineSnapshots() {
	if x.state.Port == nil {
		return
	}
	seen, returns := map[string]*timeline.Event{}, 0
	var previous, back *timeline.Event
	for _, e := range x.state.Port.Events {
		s := e.Snapshot
		if s == nil || s.Tree == "" || s.Branch != x.state.Port.Branch || previous != nil && s.Tree == previous.Snapshot.Tree {
			continue
		}
		previous = e
		if seen[s.Tree] == nil {
			seen[s.Tree] = e
		} else {
			returns, back = returns+1, e
		}
	}
	if back == nil {
		return
	}
	message := fmt.Sprintf("At %s the code was back to exactly what it was at %s", back.EventID, seen[back.Snapshot.Tree].EventID)
	if returns == 1 {
		x.find(Info, "loop-code", message+".", x.recordTheFailure())
	} else {
		x.find(Warning, "loop-code", fmt.Sprintf("%s; it has gone back %d times in this port.", message, returns), x.recordTheFailure())
	}
}

// edit is one file going from one content to another.
type edit struct{ path, from, to string }

// examineReversals finds commits that put back everything an earlier one changed.
// One is a revert; a revert that is itself undone is a loop.
func (x *examination) examineReversals(ctx context.Context) {
	hashes, edits := x.recentEdits(ctx)
	reported := make([]bool, len(hashes))
	for newest := range hashes {
		chain := []string{hashes[newest]}
		for later, earlier := newest, newest+1; earlier < len(hashes) && !reported[newest]; earlier++ {
			if undoes(edits[later], edits[earlier]) {
				chain, reported[earlier], later = append(chain, hashes[earlier]), true, earlier
			}
		}
		if len(chain) == 1 {
			continue
		}
		severity := Warning
		if len(chain) == 2 {
			severity = Info
		}
		x.find(severity, "loop-commits", "Commit "+chain[0]+" undoes "+strings.Join(chain[1:], ", which undoes ")+".",
			"settle which way is right: "+x.command(`mark -t decision "text" --why "reason"`))
	}
}

func undoes(later, earlier map[edit]bool) bool {
	for e := range earlier {
		if !later[edit{e.path, e.to, e.from}] {
			return false
		}
	}
	return len(earlier) > 0
}

// recentEdits returns the short hashes of the latest commits, newest first, and what each did.
func (x *examination) recentEdits(ctx context.Context) (hashes []string, edits []map[edit]bool) {
	if len(x.commits) < 2 {
		return nil, nil
	}
	out, _ := x.engine.Repo.Output(ctx, "log", "-z", fmt.Sprint("--max-count=", commitsCompared), "--raw", "--no-abbrev", "--no-renames", // the log was just read
		"--no-merges", "--no-show-signature", "--format=%H", "HEAD", "--")
	for entries := git.Split(out); len(entries) > 0; entries = entries[1:] {
		// A change is ":mode mode from to letter" and then its path.
		if parts := strings.Fields(entries[0]); len(parts) == 5 && len(entries) > 1 && edits != nil {
			edits[len(edits)-1][edit{entries[1], parts[0][1:] + parts[2], parts[1] + parts[3]}], entries = true, entries[1:]
		} else {
			hashes, edits = append(hashes, fmt.Sprintf("%.7s", strings.TrimSpace(entries[0]))), append(edits, map[edit]bool{})
		}
	}
	return hashes, edits
}

// recordTheFailure is the fix for work that goes in circles.
func (x *examination) recordTheFailure() string {
	return "record what did not work, and try another way: " + x.command(`mark -t failed "what was tried"`)
}
