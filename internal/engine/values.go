package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/calendar"
	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/timeline"
)

// maxListed bounds a record's tags, and the tasks that it waits on.
const maxListed = 100

// Values are a record's fields as someone gives them. Nil leaves a field as it
// is, an empty text clears it, and a list replaces the whole list.
type Values struct {
	Text   *string  `json:"text,omitempty"`
	Why    *string  `json:"why,omitempty"`
	Files  []string `json:"files,omitempty"`
	Status *string  `json:"status,omitempty"`
	// Goal and After name records by their ids.
	Goal       *string  `json:"goal,omitempty"`
	After      []string `json:"after,omitempty"`
	Next       *string  `json:"next,omitempty"`
	Check      *string  `json:"check,omitempty"`
	Owner      *string  `json:"owner,omitempty"`
	Tags       []string `json:"tags,omitempty"`
	Phase      *string  `json:"phase,omitempty"`
	Confidence *string  `json:"confidence,omitempty"`
	Due        *string  `json:"due,omitempty"`
	Reason     *string  `json:"reason,omitempty"`
	Blocker    *string  `json:"blocker,omitempty"`
	WaitsOn    *string  `json:"waits_on,omitempty"`
	Until      *string  `json:"until,omitempty"`
	Mitigation *string  `json:"mitigation,omitempty"`
	Answer     *string  `json:"answer,omitempty"`
	// Evidence names a fresh check, a commit or a file.
	Evidence   *string `json:"evidence,omitempty"`
	NoEvidence *string `json:"no_evidence,omitempty"`

	// Confirm records that the record still holds as it stands.
	Confirm bool `json:"confirm,omitempty"`
	// Commit also commits what is staged, naming the task that is done.
	Commit bool `json:"-"`
}

// ValueError says that a value cannot be read, or does not go with the others.
type ValueError struct{ error }

// BadValuef returns a ValueError.
func BadValuef(format string, args ...any) error { return ValueError{fmt.Errorf(format, args...)} }

// ParseStatus reads a status in any letter case, with spaces or dashes for its underscore.
func ParseStatus(given string) (timeline.Status, error) {
	status := timeline.Status(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(Tidy(given))))
	if status != timeline.Open && !slices.Contains(statusesOf(timeline.Task), status) {
		names := statusNames(statusesOf(timeline.Task))
		return "", BadValuef("%.40q is not a status%s\nThe statuses are: %s", given, prose.Suggest(given, names), strings.Join(names, ", "))
	}
	return status, nil
}

// statusesOf lists the statuses that a type of record can have. It starts with the first.
func statusesOf(t timeline.Type) []timeline.Status {
	switch t {
	case timeline.Task:
		return []timeline.Status{timeline.Todo, timeline.InProgress, timeline.Blocked, timeline.Deferred, timeline.Done, timeline.Dropped}
	case timeline.Goal:
		return []timeline.Status{timeline.Open, timeline.InProgress, timeline.Done, timeline.Dropped}
	}
	return []timeline.Status{timeline.Open, timeline.Done, timeline.Dropped}
}

func statusNames(statuses []timeline.Status) (names []string) {
	for _, status := range statuses {
		names = append(names, string(status))
	}
	return names
}

// suit refuses the values that mean nothing for a type of record.
func (v Values) suit(t timeline.Type) error {
	for _, flag := range []struct {
		name  string
		given bool
		only  timeline.Type
	}{
		{"after", v.After != nil, timeline.Task},
		{"check", v.Check != nil, timeline.Task},
		{"blocker", v.Blocker != nil, timeline.Task},
		{"waits-on", v.WaitsOn != nil, timeline.Task},
		{"until", v.Until != nil, timeline.Task},
		{"evidence", v.Evidence != nil, timeline.Task},
		{"no-evidence", v.NoEvidence != nil, timeline.Task},
		{"commit", v.Commit, timeline.Task},
		{"mitigation", v.Mitigation != nil, timeline.Risk},
		{"answer", v.Answer != nil, timeline.Question},
	} {
		if flag.given && t != flag.only {
			return BadValuef("--%s is for a %s, and this is a %s", flag.name, flag.only, t)
		}
	}
	return nil
}

// fill gives a record the values that can be read without looking at other records or the code.
func (e *Engine) fill(f *timeline.Fields, t timeline.Type, v Values) (err error) {
	if err := cmp.Or(v.suit(t), v.fillStatus(f, t)); err != nil {
		return err
	}
	for field, given := range map[*string]*string{
		&f.Text: v.Text, &f.Why: v.Why, &f.Next: v.Next, &f.Check: v.Check, &f.Owner: v.Owner, &f.Phase: v.Phase, &f.Reason: v.Reason,
		&f.Blocker: v.Blocker, &f.WaitsOn: v.WaitsOn, &f.Until: v.Until, &f.Mitigation: v.Mitigation, &f.Answer: v.Answer,
	} {
		if given != nil {
			*field = Tidy(*given)
		}
	}
	stopped := f.Status == timeline.Blocked || f.Status == timeline.Deferred
	switch {
	case f.Text == "":
		return BadValuef("the %s's text is empty", t)
	case stopped && f.Reason == "" && (v.Status != nil || v.Reason != nil):
		return BadValuef(`a %s task needs a reason; add --reason "what stands in the way"`, f.Status)
	case !stopped && !f.Status.Ended() && valueOf(v.Reason) != "":
		return BadValuef("--reason says why something is blocked, deferred or ended; add --status, or use --why for the purpose of the %s", t)
	case !stopped && valueOf(v.Blocker)+valueOf(v.WaitsOn)+valueOf(v.Until) != "":
		return BadValuef("--blocker, --waits-on and --until describe a blocked or deferred task; add --status blocked")
	}
	if v.Files != nil {
		if f.Files, err = e.Paths(slices.DeleteFunc(slices.Clone(v.Files), func(path string) bool { return path == "" })); err != nil {
			return err
		}
	}
	if v.Tags != nil {
		if f.Tags, err = items("tags", v.Tags); err != nil {
			return err
		}
	}
	if v.Confidence != nil {
		if f.Confidence, err = confidence(Tidy(*v.Confidence)); err != nil {
			return err
		}
	}
	if due := valueOf(v.Due); due != "" {
		if f.Due, err = calendar.Day(due, e.Now()); err != nil {
			return BadValuef("--due: %w", err)
		}
	} else if v.Due != nil {
		f.Due = ""
	}
	return nil
}

// fillStatus also clears what was said of the old status, which stays in the history.
func (v Values) fillStatus(f *timeline.Fields, t timeline.Type) (err error) {
	status, allowed := f.Status, statusesOf(t)
	if v.Status != nil {
		if status, err = ParseStatus(*v.Status); err != nil {
			return err
		}
		if status == timeline.Open || status == timeline.Todo {
			status = allowed[0]
		}
		if !slices.Contains(allowed, status) {
			return BadValuef("a %s cannot be %s; choose from %s", t, status, strings.Join(statusNames(allowed), ", "))
		}
	} else if valueOf(v.Answer) != "" {
		status = timeline.Done
	}
	if status != f.Status {
		f.Status, f.Reason, f.Blocker, f.WaitsOn, f.Until, f.Evidence, f.NoEvidence = status, "", "", "", "", "", ""
	}
	return nil
}

func valueOf(given *string) string {
	if given == nil {
		return ""
	}
	return Tidy(*given)
}

// items reads a list whose entries may themselves be separated by commas, and drops repeats.
func items(what string, given []string) ([]string, error) {
	var list []string
	for item := range strings.SplitSeq(strings.Join(given, ","), ",") {
		if item = Tidy(item); item == "" || slices.ContainsFunc(list, func(had string) bool { return strings.EqualFold(had, item) }) {
			continue
		}
		if list = append(list, item); len(list) > maxListed {
			return nil, BadValuef("a record can have at most %d %s", maxListed, what)
		}
	}
	return list, nil
}

func confidence(given string) (*float64, error) {
	if given == "" {
		return nil, nil
	}
	number, percent := strings.CutSuffix(given, "%")
	value, err := strconv.ParseFloat(strings.Replace(Tidy(number), ",", ".", 1), 64)
	if percent {
		value /= 100
	}
	if err == nil && value >= 0 && value <= 1 {
		return &value, nil
	}
	return nil, BadValuef("--confidence is a number from 0 to 1 or a percentage, such as 0.8 or 80%%, not %.40q", given)
}
