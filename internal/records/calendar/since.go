package calendar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Since returns the moment in the past that a text names. A day begins at midnight in now's
// zone, and one with no year, or a weekday, is the last such. A text that could name two days is an error that gives both.
func Since(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, strings.TrimSpace(text), now.Location()); err == nil {
			return at, nil
		}
	}
	words := slices.DeleteFunc(split(text), func(word string) bool { return word == "ago" })
	if at, ok := before(words, now); ok {
		return at, nil
	}
	var days []string
	for _, day := range dated(words, time.Date(now.Year()-1, now.Month(), now.Day()+1, 0, 0, 0, 0, time.UTC)) {
		days = append(days, day.Format(time.DateOnly))
	}
	switch days = slices.Compact(slices.Sorted(slices.Values(days))); len(days) {
	case 0:
		return time.Time{}, fmt.Errorf(`%.40q is not a date; write it as %s, yesterday, friday or "3 days ago"`, text, now.Format(time.DateOnly))
	case 1:
		return time.ParseInLocation(time.DateOnly, days[0], now.Location())
	}
	return time.Time{}, fmt.Errorf("%.40q could be %s; write the one you mean", text, strings.Join(days, " or "))
}

// before reads words that count back from now.
func before(words []string, now time.Time) (time.Time, bool) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	if len(words) == 1 {
		if n := slices.Index([]string{"today", "yesterday"}, words[0]); n >= 0 {
			return today.AddDate(0, 0, -n), true
		}
		if words[0] == "week" { // "this week"
			words = []string{"monday"}
		}
		return weekday(words[0], today.AddDate(0, 0, -6))
	}
	if len(words) != 2 {
		return time.Time{}, false
	}
	if day, ok := weekday(words[1], today.AddDate(0, 0, -7)); ok && words[0] == "last" {
		return day, true
	}
	count, err := strconv.ParseUint(words[0], 10, 16)
	if slices.Contains([]string{"last", "a", "an"}, words[0]) {
		count, err = 1, nil
	}
	switch n, unit := int(count), strings.TrimSuffix(words[1], "s"); {
	case err != nil:
	case unit == "min" || unit == "minute":
		return now.Add(-time.Duration(n) * time.Minute), true
	case unit == "h" || unit == "hour":
		return now.Add(-time.Duration(n) * time.Hour), true
	case unit == "d" || unit == "day":
		return today.AddDate(0, 0, -n), true
	case unit == "w" || unit == "week":
		return today.AddDate(0, 0, -7*n), true
	case unit == "month":
		return addMonths(today, -n), true
	}
	return time.Time{}, false
}
