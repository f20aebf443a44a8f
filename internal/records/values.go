package records

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/records/calendar"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// maxListed bounds a record's tags, and the tasks that it waits on.
const maxListed = 100

// Values are a record's fields as someone gives them. Nil leaves a field as it
// is, an empty text clears it, and a list replaces the whole list.
//
// Each member is named as in [timeline.Fields], and its tags declare it to every front
// end: json names the MCP tools' argument, and name, placeholder and help make the flag.
// The tag "only" limits it to one type of record. A new text needs no other code here.
type Values struct {
	Text   *string `json:"text,omitempty" kong:"-"`
	Status *string `json:"status,omitempty" placeholder:"STATUS" help:"todo, in_progress, blocked, deferred, done or dropped. Other records are open, done or dropped."`
	Why    *string `json:"why,omitempty" placeholder:"TEXT" help:"What it is for."`
	// Goal and After name records by their ids.
	Goal       *string  `json:"goal,omitempty" placeholder:"GOAL" help:"The goal that it is part of."`
	After      []string `json:"after,omitempty" only:"task" sep:"none" placeholder:"TASK" help:"A task that must end first."`
	Files      []string `json:"files,omitempty" name:"file" sep:"none" placeholder:"PATH" help:"A file that it is about."`
	Next       *string  `json:"next,omitempty" placeholder:"TEXT" help:"The next action."`
	Check      *string  `json:"check,omitempty" only:"task" placeholder:"COMMAND" help:"The command that passes when the task is done."`
	Owner      *string  `json:"owner,omitempty" placeholder:"NAME" help:"Who has it."`
	Tags       []string `json:"tags,omitempty" name:"tag" sep:"none" placeholder:"TAG" help:"A tag, or several with commas."`
	Phase      *string  `json:"phase,omitempty" placeholder:"TEXT" help:"How far along it is, such as design or testing."`
	Confidence *string  `json:"confidence,omitempty" placeholder:"NUMBER" help:"How sure you are of it, from 0 to 1 or as a percentage."`
	Due        *string  `json:"due,omitempty" placeholder:"DATE" help:"When it is due: 2027-01-15, \"15 Jan\", friday, \"in 2 weeks\"."`
	Reason     *string  `json:"reason,omitempty" placeholder:"TEXT" help:"Why it is blocked, deferred or dropped."`
	Blocker    *string  `json:"blocker,omitempty" only:"task" placeholder:"KIND" help:"The kind of obstacle, such as approval or dependency."`
	WaitsOn    *string  `json:"waits_on,omitempty" only:"task" placeholder:"NAME" help:"Who can lift the obstacle."`
	Until      *string  `json:"until,omitempty" only:"task" placeholder:"TEXT" help:"What would lift it."`
	Mitigation *string  `json:"mitigation,omitempty" only:"risk" placeholder:"TEXT" help:"What is done about a risk."`
	Answer     *string  `json:"answer,omitempty" only:"question" placeholder:"TEXT" help:"The answer to a question, which closes it."`
	Evidence   *string  `json:"evidence,omitempty" only:"task" placeholder:"PROOF" help:"A fresh check, a commit or a file that shows a task is done. Without it, the task's own check must be fresh."`
	NoEvidence *string  `json:"no_evidence,omitempty" only:"task" placeholder:"REASON" help:"Finish a task without evidence. It is shown as only claimed."`

	// Parent names the port that a port continues. It is no field of a record.
	Parent *string `json:"parent,omitempty" kong:"-"`
	// Confirm records that the record still holds as it stands.
	Confirm bool `json:"confirm,omitempty" kong:"-"`
	// Commit also commits what is staged, naming the task that is done. No MCP tool takes it.
	Commit bool `json:"-" only:"task" kong:"-"`
}

// interpreted lists the texts of Values that are looked up or parsed, and not stored as they are given.
var interpreted = []string{"Parent", "Status", "Goal", "Confidence", "Due", "Evidence", "NoEvidence"}

// ParseStatus reads a status in any letter case, with spaces or dashes for its underscore.
func ParseStatus(given string) (timeline.Status, error) {
	status := timeline.Status(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(engine.Tidy(given))))
	if status != timeline.Open && !slices.Contains(statusesOf(timeline.Task), status) {
		names := statusNames(statusesOf(timeline.Task))
		return "", fault.Invalid(fault.Plain, "%.40q is not a status%s\nThe statuses are: %s", given, prose.Suggest(given, names), strings.Join(names, ", "))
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

// refuseUnsuited fails if a value means nothing for a type of record.
func (v Values) refuseUnsuited(t timeline.Type) error {
	for member, value := range reflect.ValueOf(v).Fields() {
		only := member.Tag.Get("only")
		if only == "" || only == string(t) || value.IsZero() {
			continue
		}
		key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if key == "-" {
			key = strings.ToLower(member.Name)
		}
		return fault.Invalid(fault.Plain, "%s is for a %s, and this is a %s", fault.Arg(key), only, t)
	}
	return nil
}

// fillTexts gives a record the texts that are stored as they are given.
func (v Values) fillTexts(f *timeline.Fields) {
	for member, value := range reflect.ValueOf(v).Fields() {
		if given, isText := reflect.TypeAssert[*string](value); isText && given != nil && !slices.Contains(interpreted, member.Name) {
			reflect.ValueOf(f).Elem().FieldByName(member.Name).SetString(engine.Tidy(*given))
		}
	}
}

// fill gives a record the values that can be read without looking at other records or the code.
func (e *editor) fill(f *timeline.Fields, t timeline.Type, v Values) (err error) {
	if err := cmp.Or(v.refuseUnsuited(t), v.fillStatus(f, t)); err != nil {
		return err
	}
	v.fillTexts(f)
	stopped := f.Status == timeline.Blocked || f.Status == timeline.Deferred
	switch {
	case f.Text == "":
		return fault.Invalid(fault.Plain, "the %s's text is empty", t)
	case stopped && f.Reason == "" && (v.Status != nil || v.Reason != nil):
		return fault.Invalid(fault.Plain, `a %s task needs a reason; add %s "what stands in the way"`, f.Status, fault.Arg("reason"))
	case !stopped && !f.Status.Ended() && valueOf(v.Reason) != "":
		return fault.Invalid(fault.Plain, "%s says why something is blocked, deferred or ended; add %s, or use %s for the purpose of the %s",
			fault.Arg("reason"), fault.Arg("status"), fault.Arg("why"), t)
	case !stopped && valueOf(v.Blocker)+valueOf(v.WaitsOn)+valueOf(v.Until) != "":
		return fault.Invalid(fault.Plain, "%s, %s and %s describe a blocked or deferred task; add %s blocked",
			fault.Arg("blocker"), fault.Arg("waits_on"), fault.Arg("until"), fault.Arg("status"))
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
		if f.Confidence, err = confidence(engine.Tidy(*v.Confidence)); err != nil {
			return err
		}
	}
	if due := valueOf(v.Due); due != "" {
		if f.Due, err = calendar.Day(due, e.Now()); err != nil {
			return fault.Invalid(fault.Plain, "%s: %w", fault.Arg("due"), err)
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
			return fault.Invalid(fault.Plain, "a %s cannot be %s; choose from %s", t, status, strings.Join(statusNames(allowed), ", "))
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
	return engine.Tidy(*given)
}

// items reads a list whose entries may themselves be separated by commas, and drops repeats.
func items(what string, given []string) ([]string, error) {
	var list []string
	for item := range strings.SplitSeq(strings.Join(given, ","), ",") {
		if item = engine.Tidy(item); item == "" || slices.ContainsFunc(list, func(had string) bool { return strings.EqualFold(had, item) }) {
			continue
		}
		list = append(list, item)
		if len(list) > maxListed {
			return nil, fault.Invalid(fault.Plain, "a record can have at most %d %s", maxListed, what)
		}
	}
	return list, nil
}

func confidence(given string) (*float64, error) {
	if given == "" {
		return nil, nil
	}
	number, percent := strings.CutSuffix(given, "%")
	value, err := strconv.ParseFloat(strings.Replace(engine.Tidy(number), ",", ".", 1), 64)
	if percent {
		value /= 100
	}
	if err == nil && value >= 0 && value <= 1 {
		return &value, nil
	}
	return nil, fault.Invalid(fault.Plain, "%s is a number from 0 to 1 or a percentage, such as 0.8 or 80%%, not %.40q", fault.Arg("confidence"), given)
}
