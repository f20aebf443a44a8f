package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/stateport/stateport/timeline"
)

// stateFile follows ClaudeState's STATE.md from top to bottom.
type stateFile struct {
	*Store
	section     line   // the second-level heading above
	goal, phase string // keys; phase is the goal that tasks now belong to
	leftOut     string // the section last reported
}

func readClaudeState(s *Store, text string) error {
	lines, err := parseMarkdown(text)
	if err != nil {
		return err
	}
	goal := slices.IndexFunc(lines, func(l line) bool { name, _ := l.field(); return name == "goal" && strings.HasPrefix(l.text, "|") })
	hasRoadmap := slices.ContainsFunc(lines, func(l line) bool { return l.heading > 0 && fold(l.text) == "roadmap" })
	if goal < 0 || !hasRoadmap {
		return errors.New(`this is not ClaudeState's file, which has a table with a "Goal" row and a "Roadmap" section`)
	}
	f := stateFile{Store: s}
	if _, objective := lines[goal].field(); objective != "" {
		s.add(timeline.Goal, "goal", timeline.Fields{Text: objective})
		f.goal = key(timeline.Goal, "goal")
	}
	f.phase = f.goal
	for _, l := range lines {
		f.read(l)
	}
	f.finishPhases(lines)
	return nil
}

func (f *stateFile) read(l line) {
	name, value := l.field()
	switch section := fold(f.section.text); {
	case l.heading > 2 && section == "roadmap":
		f.add(timeline.Goal, l.text, timeline.Fields{Text: l.text, Goal: f.goal})
		if len(f.Items) > 0 && l.text != "" {
			f.phase = f.Items[len(f.Items)-1].Key
		}
	case l.heading == 2 || l.heading > 0 && fold(l.text) == "roadmap":
		f.section, f.phase = l, f.goal
	case l.hasBox && section != "blockers":
		f.add(timeline.Task, l.text, timeline.Fields{Text: l.text, Goal: f.phase, Status: l.doneOr(timeline.Todo)})
	case l.isBullet && name == "warning":
		f.addBlocker(value, timeline.Blocked)
	case l.isBullet && section == "blockers":
		f.addBlocker(unlessPlaceholder(l.text), l.doneOr(timeline.Blocked))
	case l.code == "mermaid":
		f.add(timeline.Map, f.section.text, timeline.Fields{Text: l.text})
	case section == "" || name == "activephase" || unlessPlaceholder(l.text) == "" || strings.Contains(strings.ToLower(l.text), "claudestate arch-update"):
		// The tool's own words, or read elsewhere.
	case f.leftOut != section:
		f.leftOut = section
		f.report("the other text under %q was left out", f.section.text)
	}
}

// doneOr returns Done for a ticked line, and the given status for any other.
func (l line) doneOr(otherwise timeline.Status) timeline.Status {
	if l.ticked {
		return timeline.Done
	}
	return otherwise
}

// addBlocker takes "[2026-12-25 17:04] text". No task is named in it, so it
// becomes a blocked task of its own.
func (f *stateFile) addBlocker(text string, status timeline.Status) {
	reason := "listed as a blocker"
	if stamp, rest, ok := strings.Cut(text, "]"); ok && strings.HasPrefix(stamp, "[") && strings.ContainsAny(stamp, "0123456789") {
		reason, text = reason+" since "+cmp.Or(date(stamp), stamp[1:]), rest
	}
	if text == "" {
		return
	}
	blocker := timeline.Fields{Text: text, Goal: f.goal, Status: status, Tags: []string{"blocker"}}
	if status == timeline.Blocked {
		blocker.Reason = reason
	}
	f.add(timeline.Task, "blocker "+text, blocker)
}

// finishPhases ends each phase whose tasks are all done, and tags the active one.
func (f *stateFile) finishPhases(lines []line) {
	active := ""
	for _, l := range lines {
		if name, value := l.field(); name == "activephase" {
			active = fold(value)
		}
	}
	allDone := map[string]bool{}
	for _, item := range f.Items {
		done, seen := allDone[item.Goal]
		allDone[item.Goal] = item.Status == timeline.Done && (done || !seen)
	}
	for i, item := range f.Items {
		switch {
		case item.Type != timeline.Goal || item.Key == f.goal:
		case allDone[item.Key]:
			f.Items[i].Status = timeline.Done
		case fold(item.Text) == active:
			f.Items[i].Tags = []string{"active"}
		}
	}
}
