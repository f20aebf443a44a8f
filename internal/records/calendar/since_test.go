package calendar

import (
	"strings"
	"testing"
	"time"
)

func TestSince(t *testing.T) {
	now := time.Date(2026, 3, 4, 1, 30, 0, 0, time.FixedZone("east", 9*60*60)) // a Wednesday there, and not yet in UTC
	for text, want := range map[string]string{
		"today": "2026-03-04 00:00", " Yesterday ": "2026-03-03 00:00", "friday": "2026-02-27 00:00", "wed": "2026-03-04 00:00",
		"last wednesday": "2026-02-25 00:00", "this week": "2026-03-02 00:00", "last week": "2026-02-25 00:00",
		"3 days ago": "2026-03-01 00:00", "3d": "2026-03-01 00:00", "2.weeks.ago": "2026-02-18 00:00", "2h": "2026-03-03 23:30",
		"2026-02-10": "2026-02-10 00:00", "2026/2/10": "2026-02-10 00:00", "20 Dec": "2025-12-20 00:00", "March 4th": "2026-03-04 00:00",
		"2026-02-10 14:00": "2026-02-10 14:00", "2026-02-10T14:00:00Z": "2026-02-10 23:00",
		"1/2": "could be 2026-01-02 or 2026-02-01", "tomorrow": "is not a date", "": "is not a date",
	} {
		at, err := Since(text, now)
		got := at.In(now.Location()).Format("2006-01-02 15:04")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAMonthAgoStaysInThatMonth(t *testing.T) {
	now := time.Date(2026, 3, 31, 12, 0, 0, 0, time.FixedZone("east", 9*60*60))
	for text, want := range map[string]string{
		"a month ago": "2026-02-28 00:00", "2 months ago": "2026-01-31 00:00", "4 months ago": "2025-11-30 00:00",
	} {
		at, err := Since(text, now)
		if got := at.In(now.Location()).Format("2006-01-02 15:04"); err != nil || got != want {
			t.Errorf("%q: got %s, %v, want %s", text, got, err, want)
		}
	}
}
