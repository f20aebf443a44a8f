package engine

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

var seeds = flag.Int("seeds", 12, "how many random stores to try")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// author invents a project's history.
type author struct {
	*rand.Rand
	now time.Time
	// revisable are the events that a later one may update or supersede.
	revisable, tasks []*timeline.Event
	// namesChecks lets a task name a check, after which every check is read.
	namesChecks bool
	ports       []*timeline.Port
}

// randomStore has ports that overlap in time, fork anywhere, change branch and
// subject, are linked afterwards, and revise each other's events. Some came through git.
func randomStore(t *testing.T, random *rand.Rand, count int) *port.Store {
	store, err := port.Find(t.TempDir())
	must(t, err)
	a := &author{Rand: random, now: testTime.Add(-time.Duration(1+random.IntN(8)) * 24 * time.Hour), namesChecks: random.IntN(4) == 0}
	must(t, store.Write(t.Context(), func(w *port.Writer) error {
		for range count {
			p := a.port(a.ports)
			p.Events[0].Conversation = oneOf(random, "one", "two", "three", "")
			must(t, w.Create(p))
			a.ports = append(a.ports, p)
			for _, e := range p.Events {
				if e.Type.IsMark() || e.Type.IsRecord() || e.Type == timeline.Intent {
					a.revisable = append(a.revisable, e)
				}
				if e.Type == timeline.Task {
					a.tasks = append(a.tasks, e)
				}
			}
			if a.IntN(10) == 0 {
				_, err := w.Share(p)
				must(t, err)
				must(t, os.Remove(store.Dir()+"/ports/"+p.ID+".json"))
			}
		}
		return nil
	}))
	age(t, store, time.Hour)
	return store
}

// age makes the files old enough to be stamped.
func age(t *testing.T, store *port.Store, by time.Duration) {
	files, _ := store.Files()
	for _, f := range files {
		must(t, os.Chtimes(f.Path, time.Time{}, f.Modified.Add(-by)))
	}
}

func (a *author) port(earlier []*timeline.Port) *timeline.Port {
	a.now = a.now.Add(time.Duration(1+a.IntN(1000)) * time.Second)
	p := &timeline.Port{
		Title: fmt.Sprint("subject ", a.IntN(4)), CreatedAt: a.now, Automatic: a.IntN(2) == 0,
		Status: oneOf(a.Rand, timeline.Paused, timeline.Paused, timeline.Paused, timeline.Paused, timeline.Active), Branch: oneOf(a.Rand, "main", "main", "feature"),
		Sessions: []timeline.Session{{Host: "claude", ID: fmt.Sprint(a.IntN(5)), Offset: a.Int64N(1000)}},
	}
	at := a.now
	if len(earlier) > 0 && a.IntN(2) > 0 {
		parent := oneOf(a.Rand, earlier[max(0, len(earlier)-3):]...)
		fork := oneOf(a.Rand, len(parent.Events)-1, len(parent.Events)-1, a.IntN(len(parent.Events)))
		p.Parent = &timeline.Parent{PortID: parent.ID, EventID: parent.Events[fork].EventID, SameWork: p.Automatic && a.IntN(2) == 0, KeepFailures: a.IntN(8) == 0}
		for _, e := range parent.Events[:fork+1] {
			at = slices.MaxFunc([]time.Time{at, e.CreatedAt}, time.Time.Compare)
		}
	}
	later := func(most time.Duration) time.Duration { return time.Millisecond + time.Duration(a.Int64N(int64(most))) }
	at = at.Add(later(time.Minute))
	p.Events = []*timeline.Event{{Type: timeline.Intent, Text: p.Title, Claim: map[bool]timeline.Claim{true: timeline.Inferred, false: timeline.UserAuthored}[p.Automatic], CreatedAt: at, Snapshot: a.snapshot()}}
	if p.Automatic && a.IntN(4) == 0 { // as an earlier release drew it from a client's words
		p.Title = "<system-reminder>You are in a workspace"
		p.Events[0].Text = p.Title
	}
	for range a.IntN(oneOf(a.Rand, 4, 25)) { // a short port is the likelier to be left out
		at = at.Add(later(2 * time.Minute))
		e := a.event()
		if e.CreatedAt = at; e.Claim == timeline.Inferred && a.IntN(2) == 0 {
			e.CreatedAt = at.Add(-later(5 * time.Minute)) // it was read from a transcript afterwards
		}
		p.Events = append(p.Events, e)
	}
	return p
}

func (a *author) snapshot() *timeline.Snapshot {
	return &timeline.Snapshot{Tree: strings.Repeat(fmt.Sprint(a.IntN(10)), 40)}
}

func (a *author) event() *timeline.Event {
	e := &timeline.Event{Text: fmt.Sprint("text ", a.Uint32()), Claim: timeline.UserAuthored, Snapshot: oneOf(a.Rand, nil, a.snapshot())}
	tested := oneOf(a.Rand, "a", "b", "b/c", "b/d", "e", "f", "g", "b/...", oneOf(a.Rand, "h", "..."))
	line, files := "go test ./"+tested, oneOf(a.Rand, nil, []string{fmt.Sprint("file", a.IntN(4))})
	switch a.IntN(8) {
	case 0, 1:
		e.Type, e.Files = oneOf(a.Rand, timeline.Decision, timeline.Failed, timeline.Mark, timeline.Change, timeline.Next), files
		if target := a.target(); a.IntN(8) == 0 && target != nil && target.Type.IsMark() && target.Command == nil {
			e.Supersedes = target.UID
		}
	case 2, 3:
		e.Type, e.Claim, e.Files = oneOf(a.Rand, timeline.Prompt, timeline.Reply, timeline.Edit, timeline.Stopped), timeline.Inferred, files
		e.Source, e.Author, e.Conversation = "transcript:"+e.Text, "claude", oneOf(a.Rand, "one", "two")
		switch e.Type {
		case timeline.Stopped:
			e.Text = oneOf(a.Rand, timeline.StoppedByLimit, timeline.StoppedByUser)
		case timeline.Prompt:
			e.Text = oneOf(a.Rand, "continue", "Round the totals of "+e.Text, "Why is "+e.Text+" slow?")
		case timeline.Reply:
			e.Text += strings.Repeat(" and so on", 1200) // a few of these make a store large enough for the cache
		}
	case 4, 5:
		outcome := oneOf(a.Rand, timeline.OutcomePassed, timeline.OutcomeFailed, timeline.OutcomeUnknown)
		e.Type, e.Claim, e.Text = timeline.Ran, timeline.Inferred, line
		e.Command = &timeline.Command{Line: line, Dir: oneOf(a.Rand, "", "", "sub"), Outcome: outcome, Check: true}
		e.Command.Coverage = &timeline.Coverage{Runner: "go test", Root: e.Command.Dir, Paths: []string{tested}}
		if a.IntN(2) == 0 && outcome != timeline.OutcomeUnknown {
			e.Type, e.Claim = map[bool]timeline.Type{true: timeline.Verified, false: timeline.Failed}[outcome == timeline.OutcomePassed], timeline.Confirmed
		}
	case 6:
		e.Type = oneOf(a.Rand, timeline.Decision, timeline.Decision, timeline.Verified, timeline.Task, timeline.Rule)
		if e.Type == timeline.Task && a.namesChecks {
			e.Fields = &timeline.Fields{Check: line}
		}
	default:
		e.Type = timeline.Mark
		if len(a.ports) > 0 && a.IntN(8) == 0 {
			parent := oneOf(a.Rand, nil, timeline.LinkTo(oneOf(a.Rand, a.ports...), timeline.Chosen))
			return timeline.LinkEvent(map[string]*timeline.Parent{oneOf(a.Rand, a.ports...).ID: parent}, timeline.UserAuthored)
		}
		target := a.target()
		if len(a.tasks) > 0 && a.IntN(2) == 0 {
			target = oneOf(a.Rand, a.tasks...)
		}
		if target != nil && a.IntN(2) == 0 {
			e.Type, e.Fields = timeline.Update, &timeline.Fields{Status: oneOf(a.Rand, timeline.Done, timeline.Done, timeline.Dropped, timeline.Todo), Text: e.Text}
			e.Update = &timeline.Revision{Target: target.UID, Changed: []string{oneOf(a.Rand, "status", "text")}}
		}
	}
	return e
}

func (a *author) target() *timeline.Event {
	if len(a.revisable) == 0 {
		return nil
	}
	return oneOf(a.Rand, a.revisable...)
}
