package agent

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Limit is a request that was refused because the user's plan or credit is spent.
// A short throttle ends a turn with [UsageLimit] too, but is no Limit.
type Limit struct {
	At time.Time `json:"at,omitzero"`
	// Resets is when the plan can be used again, and zero if the host does not say.
	Resets time.Time `json:"resets,omitzero"`
	// Final says that the client has given up, and is not trying the request again.
	Final bool `json:"final,omitempty"`
}

// Allowance is how much of a plan's window has been used.
type Allowance struct {
	Percent float64   `json:"percent"`
	Resets  time.Time `json:"resets,omitzero"`
}

// Metered is a host that reports its allowance as it goes.
type Metered interface {
	// Allowance returns the fullest window that a transcript last reported, or the zero Allowance.
	Allowance(transcript string) Allowance
}

// LimitPrinter is a host whose headless run leaves no trace of a limit but what it prints.
type LimitPrinter interface {
	// PrintedLimit reads the end of a failed run's standard error. It returns nil if no limit stopped the run.
	PrintedLimit(output string, at time.Time) *Limit
}

// LongestThrottle is the longest wait that is taken for a throttle, and left to the client.
const LongestThrottle = 5 * time.Minute

// NoteLimit notes what refused the record's request, which is nil for any other error. It
// goes before End or Fail. The limit stands until the conversation goes on.
func (b *Builder) NoteLimit(limit *Limit) {
	if b.Limit = limit; limit != nil {
		limit.At = b.Session.Updated
	}
}

// ResetTime is Resets for a limit that may be nil.
func (l *Limit) ResetTime() time.Time {
	if l == nil {
		return time.Time{}
	}
	return l.Resets
}

// GivenUp returns the limit, which may be nil, as a Final one.
func (l *Limit) GivenUp() *Limit {
	if l == nil {
		return nil
	}
	return &Limit{At: l.At, Resets: l.Resets, Final: true}
}

// ErrorEnding tells a usage limit from other errors, by the code and the message that a model's vendor gave.
func ErrorEnding(message string) Ending {
	words := wordsOf(message)
	if strings.HasPrefix(words, "429") ||
		hasAny(words, "quota", "usage limit", "usagelimit", "rate limit", "resource exhausted", "exhausted your", "too many requests") {
		return UsageLimit
	}
	return Errored
}

// wordsOf spells a code such as RATE_LIMIT as a sentence would.
func wordsOf(message string) string {
	return strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(message))
}

func hasAny(words string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, phrase) })
}

// LimitIn returns the limit that an error's message tells of, or nil. A wait that the message
// names decides, since vendors speak of a quota for a throttle too.
func LimitIn(message string, at time.Time) *Limit {
	words := wordsOf(message)
	spent := hasAny(words, "quota", "usage limit", "usagelimit", "hit your limit", "session limit", "hour limit", "daily limit", "weekly limit",
		"spend limit", "out of usage", "out of extra usage", "credit balance", "insufficient credit", "insufficient balance")
	switch wait, named := waitIn(words); {
	case hasAny(words, "not your usage limit", "per minute", "perminute"), named && wait <= LongestThrottle:
		return nil
	case spent, named && ErrorEnding(message) == UsageLimit:
		return &Limit{At: at, Resets: ResetIn(message, at)}
	}
	return nil
}

// ResetIn returns the reset time that a message written at some time gives, or the zero time.
func ResetIn(message string, at time.Time) time.Time {
	message = strings.Join(strings.Fields(message), " ") // times are often set with narrow spaces
	if wait, named := waitIn(strings.ToLower(message)); named {
		return at.Add(wait).Truncate(time.Second)
	}
	return clockTimeIn(message, at)
}

var (
	waitLead = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:resets?|try again|retry) (?:in|after) (?:about |~)?`)
	})
	waitPart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{1,6}(?:\.\d+)?) ?(ms|[dhms])[a-z]*,? ?(?:and )?`)
	})
	clockTime = sync.OnceValue(func() *regexp.Regexp {
		const date, clock = `(?:([a-z]{3})[a-z]* (\d\d?)[a-z]*,? (?:(\d{4}),? )?(?:at )?)?`, `(\d\d?)(?::(\d\d))? ?([ap]m)`
		return regexp.MustCompile(`(?i)(?:resets?|try again) (?:at |on )?` + date + clock + `(?: \(([\w/+-]+)\))?`)
	})
)

// waitIn reads a wait such as "try again in 2 hours 5 minutes" or "reset after 3h22m41s".
func waitIn(words string) (wait time.Duration, named bool) {
	lead := waitLead().FindStringIndex(words)
	if lead == nil {
		return 0, false
	}
	units := map[string]time.Duration{"d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second, "ms": time.Millisecond}
	for rest := words[lead[1]:]; ; named = true {
		part := waitPart().FindStringSubmatch(rest)
		if part == nil {
			return wait, named
		}
		count, _ := strconv.ParseFloat(part[1], 64) // the pattern admits only a number
		wait, rest = wait+time.Duration(count*float64(units[part[2]])), rest[len(part[0]):]
	}
}

// clockTimeIn reads "resets 3pm (Europe/Berlin)" or "try again at Dec 30th, 2026 6:16 PM" as the
// next such time. A client that names no zone means this machine's.
func clockTimeIn(message string, at time.Time) time.Time {
	match := clockTime().FindStringSubmatch(message)
	if match == nil {
		return time.Time{}
	}
	month, day, year, hour, minute, half := match[1], match[2], match[3], match[4], cmp.Or(match[5], "00"), strings.ToUpper(match[6])
	zone, err := time.LoadLocation(cmp.Or(match[7], "Local"))
	if err != nil {
		return time.Time{}
	}
	at = at.In(zone)
	date := cmp.Or(month, at.Format("Jan")) + " " + cmp.Or(day, at.Format("2")) + " " + cmp.Or(year, at.Format("2006"))
	resets, err := time.ParseInLocation("Jan 2 2006 3:04PM", date+" "+hour+":"+minute+half, zone)
	switch {
	case err != nil:
		return time.Time{}
	case year != "", at.Sub(resets) < time.Minute: // the seconds are not shown
		return resets
	case month != "":
		return resets.AddDate(1, 0, 0)
	}
	return resets.AddDate(0, 0, 1)
}

// UnixTime reads a time in seconds since 1970. It is zero for anything else.
func UnixTime(value lazyjson.Value) time.Time {
	const year3000 = 32503680000
	if seconds, err := strconv.ParseFloat(string(value), 64); err == nil && 0 < seconds && seconds < year3000 {
		return time.Unix(int64(seconds), 0)
	}
	return time.Time{}
}
