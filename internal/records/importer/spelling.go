package importer

import (
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/stateport/stateport/internal/records/calendar"
	"github.com/stateport/stateport/timeline"
)

// These files are written by models and by hand as often as by their tools, so
// names, statuses and dates are read however they are spelled.

// fold reduces a name to its letters and digits, in lower case and at their usual width.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// unlessPlaceholder returns a value, or "" if it only stands for having none.
func unlessPlaceholder(value string) string {
	value = strings.TrimSpace(value)
	switch fold(value) {
	case "none", "noneyet", "unassigned", "na":
		return ""
	}
	return value
}

// status reads the status of the item with that title. One that means nothing
// here is reported and taken as todo.
func (s *Store) status(spelled, title string) timeline.Status {
	switch fold(spelled) {
	case "todo", "open", "planned", "pending", "notstarted", "backlog", "":
		return timeline.Todo
	case "inprogress", "active", "started", "doing", "wip":
		return timeline.InProgress
	case "blocked":
		return timeline.Blocked
	case "deferred", "postponed", "onhold":
		return timeline.Deferred
	case "done", "complete", "completed", "finished", "shipped":
		return timeline.Done
	case "dropped", "cancelled", "canceled", "abandoned":
		return timeline.Dropped
	}
	s.report("%q has the unknown status %q and was imported as not started", title, spelled)
	return timeline.Todo
}

// date returns the day that text names as 2006-01-02, or "" if there is none or
// it could be read in two ways.
func date(text string) string {
	// Nobody knows when "friday" was written, and from the year 1 it leads to no day.
	day, _ := calendar.Day(text, time.Time{})
	return day
}

// asTags returns a list of the one tag, or nil if that is empty.
func asTags(tag string) []string {
	if tag == "" {
		return nil
	}
	return []string{tag}
}

// labelled returns "Label: a; b", or "" if there are no values.
func labelled(label string, values ...string) string {
	if text := strings.Join(values, "; "); text != "" {
		return label + ": " + text
	}
	return ""
}
