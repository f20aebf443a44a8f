package index

import (
	"iter"
	"slices"

	quickjson "github.com/segmentio/encoding/json"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// A record stays open across ports, and an event may revise one in any port. So the
// index keeps copies of those events, and no port has to be opened to find them.

// eventCopy is an event's line, with enough about it to tell whether it is needed.
type eventCopy struct {
	role role
	// subject is the fingerprint of the record's UID, or of the update's target.
	subject uint64
	// status is the one that the event gives its subject, or empty.
	status timeline.Status
	// linked says that it gives its subject a goal, files, tags or a check.
	linked bool
	number uint32
	floor  int64
	line   string
}

type role int

const (
	opensTask role = iota
	opensOtherRecord
	updates
	// supersedes is for a mark that replaces another.
	supersedes
	// endsOn is for the port's last event with a tree, by which its records are judged.
	endsOn
)

func copiesOf(events []*timeline.Event, lines []port.Line, floors []int64) fields {
	code := -1
	if slices.ContainsFunc(events, func(e *timeline.Event) bool { return e.Type.IsRecord() || e.Update != nil }) {
		code = lastCode(events)
	}
	var copies []byte
	for i, e := range events {
		c := eventCopy{subject: fingerprint(e.UID), number: uint32(timeline.EventNumber(e.EventID)), floor: floors[i]}
		line := lines[i].Text
		if f := e.Fields; f != nil && !e.Forgotten {
			c.linked = f.Goal != "" || f.Check != "" || len(f.Files)+len(f.Tags) > 0
			if e.Update == nil || slices.Contains(e.Update.Changed, "status") {
				c.status = f.Status
			}
		}
		switch {
		case e.Supersedes != "":
			c.role = supersedes
		case e.Update != nil:
			c.role, c.subject = updates, fingerprint(e.Update.Target)
			if !e.Forgotten && c.status == "" && slices.Contains(e.Update.Changed, "status") {
				c.status = timeline.Open // it has taken the status away
			}
		case e.Type == timeline.Task && !e.Forgotten:
			c.role, c.linked = opensTask, c.linked || len(e.Files) > 0
		case e.Type.IsRecord():
			c.role = opensOtherRecord
		case i == code:
			c.role = endsOn
			line, _ = quickjson.Marshal(codeOf(e)) // it came from JSON
		default:
			continue
		}
		copies = appendText(appendWord(appendNumber(copies, int(c.role)), c.subject), c.status)
		copies = appendText(appendWord(appendNumber(appendFlag(copies, c.linked), int(c.number)), uint64(c.floor)), line)
	}
	return fields(copies)
}

func (s *summary) eachCopy() iter.Seq[eventCopy] {
	return func(yield func(eventCopy) bool) {
		for f := s.copies; f != ""; {
			c := eventCopy{
				role: role(f.number()), subject: f.word(), status: timeline.Status(f.text()),
				linked: f.flag(), number: uint32(f.number()), floor: int64(f.word()), line: f.text(),
			}
			if !yield(c) {
				return
			}
		}
	}
}

// decodeCopies returns the events of the copies that are wanted, and with any of them the code that the port ended on.
func (e *entry) decodeCopies(wanted func(eventCopy) bool) (events []looseEvent) {
	var chosen []eventCopy
	var code eventCopy
	for c := range e.eachCopy() {
		if c.role == endsOn {
			code = c
		} else if wanted(c) {
			chosen = append(chosen, c)
		}
	}
	if chosen == nil {
		return nil
	}
	if code.role == endsOn {
		chosen = append(chosen, code)
	}
	for _, c := range chosen {
		if event, err := e.file.Decode([]byte(c.line)); err == nil { // as it did when it was copied
			events = append(events, looseEvent{event, c.floor})
		}
	}
	return events
}

// task is what the copies say of one task.
type task struct {
	// status is the last that it was given, at the floor in statusAt.
	status   timeline.Status
	statusAt int64
	// changedAt is the floor of its last update.
	changedAt int64
	linked    bool
	// unsure says that only a fold can tell its status: it is hidden from the view, was read whole, or has rival updates.
	unsure bool
}

// endedTasks returns the fingerprints of the tasks that have ended and that the scope can do without, and counts the done ones.
// Most of a project's records are such. nextStep is the floor of the view's next step.
func (s *selection) endedTasks(nextStep int64) (ended map[uint64]bool, done int) {
	tasks := make(map[uint64]*task, len(s.index.holders))
	holders := s.holders()
	for _, p := range holders {
		for c := range p.eachCopy() {
			if c.role == opensTask {
				tasks[c.subject] = &task{status: c.status, linked: c.linked, unsure: tasks[c.subject] != nil || p.whole || c.number > p.seen}
			}
		}
	}
	for _, p := range holders {
		for c := range p.eachCopy() {
			t := tasks[c.subject]
			if t == nil || c.role != updates {
				continue
			}
			t.linked, t.changedAt = t.linked || c.linked, max(t.changedAt, c.floor)
			t.unsure = t.unsure || p.whole || c.number > p.seen || c.status != "" && c.floor == t.statusAt
			if c.status != "" && c.floor > t.statusAt {
				t.status, t.statusAt = c.status, c.floor
			}
		}
	}
	ended = make(map[uint64]bool, len(tasks))
	for subject, t := range tasks {
		neededForProgress := s.Progress && (t.linked || t.changedAt == 0 || t.changedAt >= nextStep)
		if t.status.Ended() && !t.unsure && !neededForProgress {
			ended[subject] = true
			if t.status == timeline.Done {
				done++
			}
		}
	}
	return ended, done
}

func (s *selection) holders() []*viewedPort {
	holders := make([]*viewedPort, len(s.index.holders))
	for i, e := range s.index.holders {
		holders[i] = s.ports[e.place]
	}
	return holders
}

// takeCopies takes the records but those that are left out and all revisions, and asks for the marks and checks that are revised.
func (s *selection) takeCopies(leftOut map[uint64]bool) {
	holders := s.holders()
	parallel.Each(len(holders), func(i int) {
		holders[i].picked = holders[i].decodeCopies(func(c eventCopy) bool { return !leftOut[c.subject] })
	})
	targets := map[string]bool{}
	for _, p := range holders {
		for _, e := range p.picked {
			if e.Update != nil {
				targets[e.Update.Target] = true
			}
			if e.Supersedes != "" {
				targets[e.Supersedes], targets[e.UID] = true, true // the second is read in any case, and must not count as unread
			}
			if e.Fields != nil && e.Fields.Check != "" {
				s.namedByTask[hash(e.Fields.Check)] = true
			}
		}
	}
	for _, p := range holders {
		for _, e := range p.picked {
			if e.Type.IsRecord() {
				delete(targets, e.UID)
			}
		}
	}
	for _, update := range s.index.portUpdates() {
		delete(targets, update.Update.Target)
	}
	for uid := range targets {
		s.revised[hash(uid)] = true
	}
	if len(s.revised) > 0 {
		s.takeRevised()
	}
}

func (s *selection) takeRevised() {
	s.index.loadDetails()
	for _, p := range s.ports {
		for k := decisions; k <= checks; k++ {
			for r := range p.details.rows(k) {
				if s.revised[r.uid] {
					p.want(r)
				}
			}
		}
	}
}

// portUpdate renames or finishes the port target, and lies in the port holder.
type portUpdate struct {
	looseEvent
	holder, target *entry
}

// portUpdates returns the updates whose target is the first event of a port.
func (x *Index) portUpdates() []portUpdate {
	if x.updates != nil {
		return x.updates
	}
	x.updates = []portUpdate{}
	targets := make(map[uint64]*entry, len(x.holders))
	for _, e := range x.holders {
		for c := range e.eachCopy() {
			if c.role == updates {
				targets[c.subject] = nil
			}
		}
	}
	found := false
	for _, e := range x.ordered {
		if _, updated := targets[e.intent]; updated {
			targets[e.intent], found = e, true
		}
	}
	if !found {
		return x.updates
	}
	for _, e := range x.holders {
		for _, event := range e.decodeCopies(func(c eventCopy) bool { return c.role == updates && targets[c.subject] != nil }) {
			if event.Update != nil {
				x.updates = append(x.updates, portUpdate{event, e, targets[fingerprint(event.Update.Target)]})
			}
		}
	}
	return x.updates
}

// copyOfPortUpdates is for a History, which writes to its events. It gives them by the port that holds them.
func (x *Index) copyOfPortUpdates() map[*entry][]looseEvent {
	copies := map[*entry][]looseEvent{}
	for _, update := range x.portUpdates() {
		copies[update.holder] = append(copies[update.holder], looseEvent{new(*update.Event), update.floor})
	}
	return copies
}
