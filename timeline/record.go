package timeline

import (
	"slices"
	"strconv"
	"strings"
)

// Status is where a record stands. Marks and checks are retired with Done or Dropped.
type Status string

// A task starts as Todo and every other record as Open.
const (
	Open       Status = "open"
	Todo       Status = "todo"
	InProgress Status = "in_progress"
	Blocked    Status = "blocked"
	Deferred   Status = "deferred"
	Done       Status = "done"
	Dropped    Status = "dropped"
)

// Ended reports whether the status is Done or Dropped.
func (s Status) Ended() bool { return s == Done || s == Dropped }

// Fields are the values of a record that an update can change. A new record
// takes Text, Why and Files from its event.
type Fields struct {
	Text   string   `json:"text,omitempty"`
	Why    string   `json:"why,omitempty"`
	Files  []string `json:"files,omitempty"`
	Status Status   `json:"status,omitempty"`
	// Goal and After hold UIDs: the goal above this record, and the tasks it waits on.
	Goal       string   `json:"goal,omitempty"`
	After      []string `json:"after,omitempty"`
	Next       string   `json:"next,omitempty"`
	Check      string   `json:"check,omitempty"`
	Owner      string   `json:"owner,omitempty"`
	Tags       []string `json:"tags,omitempty"`
	Phase      string   `json:"phase,omitempty"`
	Confidence *float64 `json:"confidence,omitempty"`
	Due        string   `json:"due,omitempty"`
	// Reason says why a task is blocked or deferred. Blocker is the kind of
	// obstacle, WaitsOn who can lift it, and Until what would.
	Reason     string `json:"reason,omitempty"`
	Blocker    string `json:"blocker,omitempty"`
	WaitsOn    string `json:"waits_on,omitempty"`
	Until      string `json:"until,omitempty"`
	Mitigation string `json:"mitigation,omitempty"`
	Answer     string `json:"answer,omitempty"`
	// Evidence shows that a task is done; NoEvidence says why there is none.
	Evidence   string `json:"evidence,omitempty"`
	NoEvidence string `json:"no_evidence,omitempty"`
}

// Revision is the part of an update event that says what it changes.
type Revision struct {
	// Target is the UID of the record, mark or check.
	Target string `json:"target"`
	// Changed names fields by their JSON keys. One that the event's Fields leave empty is cleared.
	Changed []string `json:"changed"`
	// Replaces lists the updates that had last set those fields, as far as the
	// writer knew. Overwriting any other is a conflict.
	Replaces []string `json:"replaces,omitempty"`
}

// Record is a goal, task, rule, risk, question or map as it stands.
type Record struct {
	Fields
	// Event opened the record, and gives its id and type.
	Event *Event
	// Updates are the events that changed it, oldest first.
	Updates []*Event
}

func newRecord(e *Event) *Record {
	r := &Record{Event: e}
	if e.Fields != nil {
		r.Fields = *e.Fields
	}
	r.Text, r.Why, r.Files = e.Text, e.Why, e.Files
	if r.Status == "" {
		r.Status = Open
		if e.Type == Task {
			r.Status = Todo
		}
	}
	return r
}

// Last returns the newest event of the record.
func (r *Record) Last() *Event {
	if len(r.Updates) == 0 {
		return r.Event
	}
	return r.Updates[len(r.Updates)-1]
}

// Revise returns the Update and Fields of an event that gives the record the
// wanted fields, or nil and nil if it has them already.
func (r *Record) Revise(wanted Fields) (*Revision, *Fields) {
	revision, values := &Revision{Target: r.Event.UID}, &Fields{}
	for _, f := range fields {
		if f.show(&wanted) == f.show(&r.Fields) {
			continue
		}
		f.copy(values, &wanted)
		revision.Changed = append(revision.Changed, f.name)
		if setter := r.setter(f.name); setter != nil && !slices.Contains(revision.Replaces, setter.UID) {
			revision.Replaces = append(revision.Replaces, setter.UID)
		}
	}
	if revision.Changed == nil {
		return nil, nil
	}
	return revision, values
}

// setter returns the update that last set the field, or nil.
func (r *Record) setter(name string) *Event {
	for _, e := range slices.Backward(r.Updates) {
		if slices.Contains(e.Update.Changed, name) {
			return e
		}
	}
	return nil
}

// apply makes the update's changes and returns those that overwrote a value its writer had not seen.
func (r *Record) apply(e *Event) []Conflict {
	var values Fields
	if e.Fields != nil {
		values = *e.Fields
	}
	var conflicts []Conflict
	for _, f := range fields {
		if !slices.Contains(e.Update.Changed, f.name) {
			continue
		}
		if setter := r.setter(f.name); setter != nil && !slices.Contains(e.Update.Replaces, setter.UID) && f.show(&values) != f.show(&r.Fields) {
			conflicts = append(conflicts, Conflict{Subject: r.Event, Field: f.name, Winner: e, Loser: setter})
		}
		f.copy(&r.Fields, &values)
	}
	r.Updates = append(r.Updates, e)
	return conflicts
}

// Value returns the field with that JSON key as text, empty if it is not set.
func (f *Fields) Value(name string) string {
	if i := slices.IndexFunc(fields, func(candidate field) bool { return candidate.name == name }); f != nil && i >= 0 {
		return fields[i].show(f)
	}
	return ""
}

// field reaches one member of Fields by its JSON key.
type field struct {
	name string
	show func(*Fields) string
	copy func(to, from *Fields)
	// texts is nil unless the field holds free text.
	texts func(*Fields) []*string
}

// fields is the one table of a record's fields. Updates, conflicts, redaction and search all go by it.
var fields = []field{
	text("text", func(f *Fields) *string { return &f.Text }),
	text("why", func(f *Fields) *string { return &f.Why }),
	list("files", func(f *Fields) *[]string { return &f.Files }),
	token("status", func(f *Fields) *Status { return &f.Status }),
	token("goal", func(f *Fields) *string { return &f.Goal }),
	list("after", func(f *Fields) *[]string { return &f.After }),
	text("next", func(f *Fields) *string { return &f.Next }),
	text("check", func(f *Fields) *string { return &f.Check }),
	text("owner", func(f *Fields) *string { return &f.Owner }),
	textList("tags", func(f *Fields) *[]string { return &f.Tags }),
	text("phase", func(f *Fields) *string { return &f.Phase }),
	number("confidence", func(f *Fields) **float64 { return &f.Confidence }),
	token("due", func(f *Fields) *string { return &f.Due }),
	text("reason", func(f *Fields) *string { return &f.Reason }),
	text("blocker", func(f *Fields) *string { return &f.Blocker }),
	text("waits_on", func(f *Fields) *string { return &f.WaitsOn }),
	text("until", func(f *Fields) *string { return &f.Until }),
	text("mitigation", func(f *Fields) *string { return &f.Mitigation }),
	text("answer", func(f *Fields) *string { return &f.Answer }),
	text("evidence", func(f *Fields) *string { return &f.Evidence }),
	text("no_evidence", func(f *Fields) *string { return &f.NoEvidence }),
}

func newField[T any](name string, at func(*Fields) *T, show func(T) string) field {
	return field{
		name: name,
		show: func(f *Fields) string { return show(*at(f)) },
		copy: func(to, from *Fields) { *at(to) = *at(from) },
	}
}

// text and textList are fields of free text, which is redacted and searched. token and list are neither.
func text(name string, at func(*Fields) *string) field {
	f := token(name, at)
	f.texts = func(values *Fields) []*string { return []*string{at(values)} }
	return f
}

func textList(name string, at func(*Fields) *[]string) field {
	f := list(name, at)
	f.texts = func(values *Fields) []*string { return each(*at(values)) }
	return f
}

// token is a field that holds an id, a date or a word of Stateport's own.
func token[T ~string](name string, at func(*Fields) *T) field {
	return newField(name, at, func(value T) string { return string(value) })
}

func list(name string, at func(*Fields) *[]string) field {
	return newField(name, at, func(values []string) string { return strings.Join(values, ", ") })
}

func number(name string, at func(*Fields) **float64) field {
	return newField(name, at, func(value *float64) string {
		if value == nil {
			return ""
		}
		return strconv.FormatFloat(*value, 'g', -1, 64)
	})
}
