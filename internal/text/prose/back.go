package prose

import (
	"fmt"
	"time"
)

// Back says when an agent whose limit resets then can work again: "back in 1 h 59 min".
// It is empty if the time is nil or has passed.
func Back(resets *time.Time, now time.Time) string {
	if resets == nil || !resets.After(now) {
		return ""
	}
	return "back in " + Span(resets.Sub(now))
}

// Span says how long something takes, in its two largest units down to minutes, or else in seconds.
func Span(d time.Duration) string {
	d = d.Round(time.Second)
	days, hours, minutes := int(d.Hours())/24, int(d.Hours())%24, int(d.Minutes())%60
	switch {
	case days > 0:
		return fmt.Sprintf("%s %d h", Count(days, "day"), hours)
	case hours > 0:
		return fmt.Sprintf("%d h %d min", hours, minutes)
	case minutes > 0:
		return fmt.Sprintf("%d min", minutes)
	}
	return fmt.Sprintf("%d s", int(d.Seconds()))
}
