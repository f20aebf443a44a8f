package calendar

import (
	"strings"
	"testing"
	"time"
)

var wednesday = time.Date(2026, 12, 23, 23, 30, 0, 0, time.FixedZone("", -8*3600))

var spellings = map[string][]string{
	"2027-01-15": {
		"2027-01-15", "2027/1/15", " 2027.01.15 ", "20270115", "2027-01-15T09:30:00Z", "2027-01-15 17:00", "15/01/2027", "1/15/2027",
		"15.1.27", "15 Jan 2027", "15-JAN-2027", "January 15th, 2027", "Fri, 15 Jan 2027", "the 15th of january", "jan 15", "15/1", "2027年1月15日",
	},
	"2027-03-03": {"03/03/2027"},
	"2027-09-01": {"1 Sept 2027"},
	"2026-12-23": {"today", "Wednesday", "23 Dec"},
	"2026-12-24": {"Tomorrow", "thurs", "in a day"},
	"2026-12-28": {"mon", "next Monday"},
	"2027-01-06": {"in 2 weeks", "2w", "+14d", "14 days"},
	"2027-02-23": {"in 2 months"},
	"2027-03-31": {"2027-Q1", "Q1 2027", "March 2027", "2027-03"},
	"2028-02-29": {"29 Feb"},
}

func TestDay(t *testing.T) {
	for want, texts := range spellings {
		for _, text := range texts {
			if got, err := Day(text, wednesday); got != want {
				t.Errorf("Day(%q) = %q, %v; want %s", text, got, err, want)
			}
		}
	}
}

func TestDayRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"03/04/2027":  "2027-03-04 or 2027-04-03",
		"3.4.":        "2027-03-04 or 2027-04-03",
		"next friday": "2026-12-25 or 2027-01-01",
		"27-01-15":    "2015-01-27 or 2027-01-15",
		"2027-02-30":  "not a date",
		"2027-Q5":     "not a date",
		"soon":        "not a date",
		"":            "not a date",
	} {
		if got, err := Day(text, wednesday); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Day(%q) = %q, %v; want an error with %q", text, got, err, want)
		}
	}
}

func FuzzDay(f *testing.F) {
	for _, texts := range spellings {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		day, err := Day(text, wednesday)
		if err != nil {
			return
		}
		if again, err := Day(day, wednesday); again != day {
			t.Errorf("%q is %s, which reads as %q, %v", text, day, again, err)
		}
	})
}
