package dashboard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// record is a goal, task, risk, question or rule.
type record struct {
	ID, Text string
	// Tag is "overdue", "no evidence", or the status where its list does not give that away.
	Tag      string
	Progress *project.Progress
	// Facts are always in view, and Details once the record is opened. Nothing in them is cut.
	Facts, Details []fact
}

type fact struct {
	Label, Text string
	// State is set for a check, and RecordID for another record.
	State, RecordID string
}

// itemsOf returns the records of one type that pass a test, oldest first.
func (r *reader) itemsOf(t timeline.Type, wanted func(timeline.Status) bool) []*project.Item {
	return slices.DeleteFunc(slices.Clone(r.Records), func(item *project.Item) bool { return item.Type != t || !wanted(item.Status) })
}

func isOpen(s timeline.Status) bool { return !s.Ended() }

// isUnproven reports whether a task is only said to be done.
func isUnproven(item *project.Item) bool {
	return item.Type == timeline.Task && item.Status == timeline.Done && item.Evidence == ""
}

func newestFirst(a, b *project.Item) int { return b.UpdatedAt.Compare(a.UpdatedAt) }

func soonestFirst(a, b *project.Item) int {
	const never = "9999"
	return cmp.Compare(cmp.Or(a.Due, never), cmp.Or(b.Due, never))
}

// taskColumns are in the order of the page.
var taskColumns = []struct {
	heading string
	status  timeline.Status
}{
	{"In progress", timeline.InProgress}, {"Blocked", timeline.Blocked}, {"To do", timeline.Todo},
	{"Deferred", timeline.Deferred}, {"Done", timeline.Done}, {"Dropped", timeline.Dropped},
}

func (r *reader) addRecords(v *view) {
	for _, column := range taskColumns {
		tasks := r.itemsOf(timeline.Task, func(s timeline.Status) bool { return s == column.status })
		order := soonestFirst
		if column.status.Ended() {
			order = newestFirst
		}
		slices.SortStableFunc(tasks, order)
		if len(tasks) > 0 {
			v.Tasks = append(v.Tasks, newList(string(column.status), column.heading, tasks, mostUnfolded, r.record))
		}
	}
	overdue := slices.DeleteFunc(slices.Clone(r.Records), func(item *project.Item) bool { return !item.Overdue })
	slices.SortStableFunc(overdue, soonestFirst)
	v.Overdue = newList("overdue", "Overdue", overdue, mostUnfolded, func(item *project.Item) record {
		return record{ID: item.ID, Text: r.line(item.Text), Tag: r.redact.Name(item.Due)}
	})
	v.Goals, v.Risks = r.recordList("goals", "Goals", timeline.Goal), r.recordList("risks", "Risks", timeline.Risk)
	v.Questions, v.Rules = r.recordList("questions", "Questions", timeline.Question), r.recordList("rules", "Rules", timeline.Rule)
	v.GoalsDone = len(r.itemsOf(timeline.Goal, func(s timeline.Status) bool { return s == timeline.Done }))
}

// recordList has the open records first. Those that have ended are folded, unless there are no others.
func (r *reader) recordList(id, heading string, t timeline.Type) list[record] {
	open, ended := r.itemsOf(t, isOpen), r.itemsOf(t, timeline.Status.Ended)
	slices.SortStableFunc(ended, newestFirst)
	l := newList(id, heading, slices.Concat(open, ended), cmp.Or(min(len(open), mostUnfolded), mostUnfolded), r.record)
	if len(l.Folded) == len(ended) {
		l.FoldLabel = "closed"
	}
	return l
}

func (r *reader) record(item *project.Item) record {
	rec := record{ID: item.ID, Text: r.redact.Whole(item.Text), Progress: item.Progress}
	switch {
	case item.Overdue:
		rec.Tag = "overdue"
	case isUnproven(item):
		rec.Tag = "no evidence"
	case item.Type != timeline.Task && item.Status != timeline.Open:
		rec.Tag = r.redact.Name(string(item.Status))
	}
	add := func(to *[]fact, label, text string) {
		if text != "" {
			*to = append(*to, fact{Label: label, Text: r.redact.Whole(text)})
		}
	}
	// What holds up open work is always in view. Once the work has ended, it goes among the details.
	urgent, reason := &rec.Facts, &rec.Details
	if item.Status.Ended() {
		urgent = &rec.Details
	} else if item.Status == timeline.Blocked || item.Status == timeline.Deferred {
		reason = &rec.Facts
	}
	add(reason, "Reason", item.Reason)
	add(reason, "Waits on", item.WaitsOn)
	add(reason, "Until", item.Until)
	for _, id := range item.After {
		*urgent = append(*urgent, r.reference("After", id))
	}
	if item.Check != "" {
		*urgent = append(*urgent, fact{Label: "Check", Text: r.redact.Whole(item.Check), State: string(cmp.Or(item.State, notRun))})
	}
	add(urgent, "Due", item.Due)
	add(urgent, "Owner", item.Owner)
	add(urgent, "Mitigation", item.Mitigation)
	add(&rec.Facts, "Answer", item.Answer)

	add(&rec.Details, "Why", item.Why)
	add(&rec.Details, "Next", item.Next)
	add(&rec.Details, "Obstacle", item.Blocker)
	if item.Goal != "" {
		rec.Details = append(rec.Details, r.reference("Goal", item.Goal))
	}
	add(&rec.Details, "Phase", item.Phase)
	add(&rec.Details, "Files", strings.Join(item.Files, ", "))
	add(&rec.Details, "Tags", strings.Join(item.Tags, ", "))
	if item.Confidence != nil {
		add(&rec.Details, "Confidence", strconv.FormatFloat(*item.Confidence, 'g', -1, 64))
	}
	add(&rec.Details, "Evidence", item.Evidence)
	add(&rec.Facts, "Why no evidence", item.NoEvidence)
	add(&rec.Details, "Changed", r.time(item.UpdatedAt))
	if item.Shared {
		add(&rec.Details, "From", "a shared port")
	}
	add(&rec.Details, "Id", item.ID)
	return rec
}

// notRun is the state of a task's check that has no run.
const notRun capsule.CheckState = "not run"

// reference names another record by its text.
func (r *reader) reference(label, id string) fact {
	other := r.byID[id]
	if other == nil {
		return fact{Label: label, Text: r.redact.Name(id) + ", which is not in this store"}
	}
	const longest = 100
	text := prose.Clip(r.redact.Name(other.Text), longest)
	if other.Status.Ended() {
		text += " (" + string(other.Status) + ")"
	}
	return fact{Label: label, Text: text, RecordID: id}
}
