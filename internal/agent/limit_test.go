package agent_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stateport/stateport/internal/agent"
)

func TestLimitIn(t *testing.T) {
	const none, untimed = "none", "untimed"
	at := time.Date(2026, 12, 29, 20, 0, 30, 0, time.UTC)
	local := func(text string) string {
		resets, _ := time.ParseInLocation(time.DateTime, text, time.Local)
		return resets.UTC().Format(time.DateTime)
	}
	for message, want := range map[string]string{
		"You've hit your session limit · resets 11pm (Europe/Berlin)":                       "2026-12-29 22:00:00",
		"You've hit your limit · resets 3:30am (Asia/Tokyo)":                                "2026-12-30 18:30:00",
		"5-hour limit reached ∙ resets 8pm (UTC)":                                           "2026-12-29 20:00:00",
		"You've hit your weekly limit · resets Jan 2 at 10am (America/New_York)":            "2027-01-02 15:00:00",
		"Weekly limit reached · resets Dec 31, 9am (UTC)":                                   "2026-12-31 09:00:00",
		"You’ve hit your usage limit. Upgrade, or try again at Jan 3rd, 2027 6:16\u202fPM.": local("2027-01-03 18:16:00"),
		"You have hit your ChatGPT usage limit (plus plan). Try again in ~47 min.":          "2026-12-29 20:47:30",
		"You have exhausted your capacity. Your quota will reset after 3h22m41s.":           "2026-12-29 23:23:11",
		"Usage limit reached. It will reset in 2 days 3 hours.":                             "2026-12-31 23:00:30",
		"Rate limit reached. Please try again in 1 hour and 5 minutes.":                     "2026-12-29 21:05:30",

		"You've hit your limit · resets 3pm (Nowhere/Special)": untimed,
		`429: {"code":"insufficient_quota"}`:                   untimed,
		"Credit balance is too low":                            untimed,

		"API Error: Request rejected (429)":                                         none,
		"API Error: Server is temporarily limiting requests (not your usage limit)": none,
		"You exceeded your current quota. Please retry in 23.5s.":                   none,
		"Quota exceeded for requests per minute":                                    none,
		"Rate limit reached for tokens per min. Please try again in 820ms.":         none,
		"503 The service is down for maintenance. Try again in 30 minutes.":         none,
		"Context limit reached":                                                     none,
		"Connection error.":                                                         none,
	} {
		got := none
		if limit := agent.LimitIn(message, at); limit != nil && limit.Resets.IsZero() {
			got = untimed
		} else if limit != nil {
			got = limit.Resets.UTC().Format(time.DateTime)
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", message, got, want)
		}
	}
}
