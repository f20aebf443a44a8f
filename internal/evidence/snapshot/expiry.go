package snapshot

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/atomicfile"
)

// maxDaysNoted is ten years of daily work.
const maxDaysNoted = 3660

// Expiry returns the time before which snapshots are too old to keep. Only days on which the
// store was written count, so a clock that jumps ahead, or a long holiday, uses up one of them.
func (w *Worktree) Expiry(now time.Time, days int) time.Time {
	worked := w.daysWorked(now)
	if days < len(worked) {
		return now.Add(worked[len(worked)-1-days].Sub(worked[len(worked)-1]))
	}
	// Of the time before the notes begin nothing is known, so every day counts.
	return now.Add(worked[0].Sub(worked[len(worked)-1])).AddDate(0, 0, len(worked)-1-days)
}

// daysWorked returns the days on which upkeep ran, in order, ending with today.
func (w *Worktree) daysWorked(now time.Time) (days []time.Time) {
	today := now.UTC().Truncate(24 * time.Hour)
	noted, _ := os.ReadFile(w.infoPath("days"))  // there is none before the first step
	last, _ := os.ReadFile(w.infoPath("upkeep")) // all that an earlier release noted
	for text := range strings.FieldsSeq(string(noted) + " " + string(last)) {
		if day, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))]); err == nil && !day.IsZero() && day.Before(today) {
			days = append(days, day)
		}
	}
	slices.SortFunc(days, time.Time.Compare)
	return append(slices.CompactFunc(days, time.Time.Equal), today)
}

func (w *Worktree) noteDayWorked(now time.Time) {
	var text strings.Builder
	days := w.daysWorked(now)
	for _, day := range days[max(0, len(days)-maxDaysNoted):] {
		text.WriteString(day.Format(time.DateOnly) + "\n")
	}
	_ = atomicfile.WriteUnsynced(w.infoPath("days"), w.infoPath(""), []byte(text.String())) // snapshots are then kept a day longer
}
