package timeline

import "slices"

// Span is a stretch of a port during which an event stands as the next step, a
// decision, a failure or the latest run of a check.
type Span struct {
	Event *Event
	// From and To index the port's Events. To is the first at which it no longer stands.
	From, To int
}

// Spans says what [History.Fold] would hold in Next, Decisions, Failures and
// Checks from each event of a port, for the cost of one fold. They are in the
// order in which they begin.
func (h *History) Spans(p *Port) []Span {
	t := &tracker{
		State: h.newState(View{Port: p, From: p.Last()}),
		open:  map[*Event]int{}, taken: map[string]bool{}, waiting: map[string][]*Event{},
		runsOf: map[string][]*Event{}, runsIn: map[string][]*Event{}, named: map[string]int{}, recounted: map[string]bool{},
	}
	t.findFinishedAncestor()
	at := 0
	for _, e := range h.events {
		if !t.visibility.sees(e) {
			continue
		}
		t.step(e)
		if e == p.Last() && t.finishedBy(p, e) {
			t.Next = nil
		}
		if e.PortID == p.ID {
			t.settle(at)
			at++
		}
	}
	return t.spans
}

// tracker takes the fold's steps one at a time, and looks again only at what each could have changed.
type tracker struct {
	*State
	spans []Span
	// open gives the place in spans of each event that stands.
	open    map[*Event]int
	touched []*Event
	// waiting holds the updates that a slow clock put before their targets, to apply again once those are taken.
	taken   map[string]bool
	waiting map[string][]*Event
	// runsOf and runsIn list other ports' checks by command line and by port, since whether
	// one matters depends on the open tasks that name it, which named counts, and on its port.
	runsOf, runsIn map[string][]*Event
	named          map[string]int
	// recounted holds the lines whose count in named has moved since the last settle, and settledOn was lastChecked then.
	recounted map[string]bool
	settledOn string
}

func (t *tracker) step(e *Event) {
	t.touch(t.Next)
	if e.IsCheck() {
		key := keyOf(e)
		shared := key
		shared.shared = true
		t.touch(t.checks[key], t.checks[shared])
		if isPass(e) {
			t.touch(t.failing...)
		}
		if e.PortID != t.Port.ID {
			t.runsOf[key.line], t.runsIn[e.PortID] = append(t.runsOf[key.line], e), append(t.runsIn[e.PortID], e)
		}
	}
	t.touch(e)
	t.take(e)
	if t.history.byUID[e.UID] == e {
		t.taken[e.UID] = true
		t.count(t.records[e.UID], 1)
	}
	for _, update := range t.waiting[e.UID] {
		retiredBy := t.retired[e.UID] // which has taken this update in its turn already
		t.apply(update)
		t.retired[e.UID] = retiredBy
	}
	delete(t.waiting, e.UID)
	if e.Update != nil && !t.taken[e.Update.Target] {
		t.waiting[e.Update.Target] = append(t.waiting[e.Update.Target], e)
	}
	t.apply(e)
}

func (t *tracker) apply(revision *Event) {
	if revision.Supersedes != "" {
		t.touch(t.history.byUID[revision.Supersedes], t.retired[revision.Supersedes])
	}
	if revision.Update == nil || t.history.byUID[revision.Update.Target] == nil {
		t.revise(revision)
		return
	}
	target := t.history.byUID[revision.Update.Target]
	t.touch(target, t.checks[keyOf(target)])
	t.count(t.records[target.UID], -1)
	t.revise(revision)
	t.count(t.records[target.UID], 1)
}

func (t *tracker) count(r *Record, by int) {
	if r != nil && r.Event.Type == Task && !r.Status.Ended() && r.Check != "" {
		t.named[r.Check] += by
		t.recounted[r.Check] = true
	}
}

func (t *tracker) touch(events ...*Event) {
	for _, e := range events {
		if e != nil {
			t.touched = append(t.touched, e)
		}
	}
}

// settle opens and closes spans at the port's event with that index.
func (t *tracker) settle(at int) {
	t.touch(t.reconsidered()...)
	for _, e := range t.touched {
		switch i, open := t.open[e]; {
		case !open && t.stands(e):
			t.open[e], t.spans = len(t.spans), append(t.spans, Span{Event: e, From: at, To: len(t.Port.Events)})
		case open && !t.stands(e):
			t.spans[i].To = at
			delete(t.open, e)
		}
	}
	t.touched = t.touched[:0]
}

// reconsidered returns other ports' checks that may have begun or ceased to matter, oldest first.
func (t *tracker) reconsidered() (checks []*Event) {
	collect := func(runs map[string][]*Event, name string) {
		runs[name] = slices.DeleteFunc(runs[name], func(e *Event) bool { return t.checks[keyOf(e)] != e })
		checks = append(checks, runs[name]...)
	}
	for line := range t.recounted {
		collect(t.runsOf, line)
	}
	if len(t.recounted) > 0 {
		t.recounted = map[string]bool{} // a cleared map would cost its old size at every later event
	}
	if t.settledOn != t.lastChecked {
		collect(t.runsIn, t.settledOn)
		collect(t.runsIn, t.lastChecked)
		t.settledOn = t.lastChecked
	}
	slices.SortFunc(checks, func(a, b *Event) int { return a.rank - b.rank })
	return checks
}

func (t *tracker) stands(e *Event) bool {
	switch {
	case e.Forgotten || t.retired[e.UID] != nil || !t.taken[e.UID]:
		return false
	case e.IsCheck():
		return t.checks[keyOf(e)] == e && t.isRelevant(e, func(line string) bool { return t.named[line] > 0 })
	}
	return e == t.Next || e.Type == Decision || e.Type == Failed
}
