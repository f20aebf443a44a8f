// Package calendar reads days as people type them.
package calendar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Day returns the day that a text names, as 2006-01-02. A day with no year, or a
// weekday, is the next such from today on; a month or a quarter is its last day.
// A text that could name two days is an error that gives both.
func Day(text string, today time.Time) (string, error) {
	today = time.Date(today.Year(), today.Month(), today.Day(), 0, 0, 0, 0, time.UTC)
	words := split(text)
	var days []string
	for _, day := range slices.Concat(relative(words, today), dated(words, today), period(words)) {
		if day.Year() >= 1970 && day.Year() <= 9999 {
			days = append(days, day.Format(time.DateOnly))
		}
	}
	slices.Sort(days)
	switch days = slices.Compact(days); len(days) {
	case 0:
		return "", fmt.Errorf(`%.40q is not a date; write it as %s, "%s", friday or "in 2 weeks"`, text, today.Format(time.DateOnly), today.Format("2 Jan 2006"))
	case 1:
		return days[0], nil
	}
	return "", fmt.Errorf("%.40q could be %s; write the one you mean", text, strings.Join(days, " or "))
}

// split cuts a text into numbers and words, and drops a time of day and the words that say nothing.
func split(text string) []string {
	text = strings.ToLower(text)
	if clock := strings.IndexByte(text, ':'); clock >= 0 {
		text = strings.TrimSuffix(strings.TrimRight(text[:clock], "0123456789"), "t")
	}
	var spaced strings.Builder
	wasDigit := false
	for _, r := range text {
		if unicode.IsDigit(r) != wasDigit {
			spaced.WriteByte(' ')
		}
		if wasDigit = unicode.IsDigit(r); !wasDigit && !unicode.IsLetter(r) {
			r = ' '
		}
		spaced.WriteRune(r)
	}
	return slices.DeleteFunc(strings.Fields(strings.ReplaceAll(spaced.String(), "sept ", "sep ")), func(word string) bool {
		return slices.Contains([]string{"st", "nd", "rd", "th", "of", "the", "on", "by", "in", "this", "年", "月", "日"}, word)
	})
}

func relative(words []string, today time.Time) []time.Time {
	switch len(words) {
	case 1:
		if n := slices.Index([]string{"yesterday", "today", "tomorrow"}, words[0]); n >= 0 {
			return []time.Time{today.AddDate(0, 0, n-1)}
		}
		if day, ok := weekday(words[0], today); ok {
			return []time.Time{day}
		}
	case 2:
		if day, ok := weekday(words[1], today.AddDate(0, 0, 1)); ok && words[0] == "next" {
			// People mean the coming one, or the one in the next week.
			monday, _ := weekday("monday", today.AddDate(0, 0, 1))
			inNextWeek, _ := weekday(words[1], monday)
			return []time.Time{day, inNextWeek}
		}
		n, err := strconv.ParseUint(words[0], 10, 16)
		if words[0] == "next" || words[0] == "a" {
			n, err = 1, nil
		}
		switch unit := strings.TrimSuffix(words[1], "s"); {
		case err != nil:
		case unit == "d" || unit == "day":
			return []time.Time{today.AddDate(0, 0, int(n))}
		case unit == "w" || unit == "week":
			return []time.Time{today.AddDate(0, 0, 7*int(n))}
		case unit == "month":
			return []time.Time{addMonths(today, int(n))}
		}
	}
	return nil
}

// weekday returns the first day of that name, from a day on.
func weekday(name string, from time.Time) (time.Time, bool) {
	for n := range 7 {
		if day := from.AddDate(0, 0, n); len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.Weekday().String()), name) {
			return day, true
		}
	}
	return time.Time{}, false
}

func dated(words []string, today time.Time) (days []time.Time) {
	if len(words) > 2 {
		if _, named := weekday(words[0], today); named {
			words = words[1:]
		}
	}
	text := strings.Join(words, " ")
	for _, layout := range []string{"2006 1 2", "2006 Jan 2", "2006 January 2", "20060102"} {
		if day, err := time.Parse(layout, text); err == nil {
			days = append(days, day)
		}
	}
	for _, layout := range []string{"2 Jan", "2 January", "Jan 2", "January 2", "2 1", "1 2"} {
		for _, year := range []string{" 2006", " 06"} {
			if day, err := time.Parse(layout+year, text); err == nil {
				days = append(days, day)
			}
		}
		for year := today.Year(); year <= today.Year()+4; year++ { // far enough for 29 February
			if day, err := time.Parse(layout+" 2006", text+" "+strconv.Itoa(year)); err == nil && !day.Before(today) {
				days = append(days, day)
				break
			}
		}
	}
	if day, err := time.Parse("06 1 2", text); err == nil && !day.Before(today) && day.Year() < today.Year()+2 {
		days = append(days, day) // 27-01-15, unless that would be far from now
	}
	return days
}

func period(words []string) []time.Time {
	text := strings.Join(words, " ")
	for _, layout := range []string{"2006 1", "1 2006", "Jan 2006", "January 2006"} {
		if month, err := time.Parse(layout, text); err == nil {
			return []time.Time{lastDay(month.Year(), int(month.Month()))}
		}
	}
	for _, layout := range []string{"2006 q 1", "q 1 2006"} { // the quarter is read as if it were a month
		if quarter, err := time.Parse(layout, text); err == nil && quarter.Month() <= 4 {
			return []time.Time{lastDay(quarter.Year(), 3*int(quarter.Month()))}
		}
	}
	return nil
}

// addMonths returns the same day of another month, or the last day of that month if it is too short.
func addMonths(day time.Time, months int) time.Time {
	last := lastDay(day.Year(), int(day.Month())+months)
	return day.AddDate(0, months, min(0, last.Day()-day.Day()))
}

func lastDay(year, month int) time.Time {
	return time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC)
}
