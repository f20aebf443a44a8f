package engine

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/ncruces/go-sqlite3"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/cache"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

func named(events ...*timeline.Event) (all []string) {
	for _, e := range events {
		if e != nil {
			all = append(all, fmt.Sprint(e.PortID, " ", e.EventID, " ", e.Type, " ", e.Text))
		}
	}
	return all
}

// answers lists what an engine says of a place: a capsule that has to leave marks out, and the state behind it.
func answers(t *testing.T, e *Engine, at Place) (all map[string][]string, partial bool) {
	t.Helper()
	briefing, err := e.Capsule(t.Context(), Request{Place: at, Options: capsule.Options{Budget: 160}})
	if err != nil {
		return map[string][]string{"error": {err.Error()}}, false
	}
	s, err := e.Fold(at, Scope{Marks: 2})
	must(t, err)
	all = map[string][]string{
		"capsule": append(strings.Split(briefing.Text, "\n"), fmt.Sprint(briefing.Omitted)),
		"title":   {s.Title}, "next": named(s.Next), "code": named(s.Code), "checks": named(s.Checks...), "notes": named(s.Notes...),
		"dialogue": named(s.Dialogue...), "later": named(s.LaterFailures...),
		"marks": {fmt.Sprint(len(s.Decisions) + len(s.Failures) + s.UnreadMarks())},
	}
	for _, marks := range [][]*timeline.Event{s.Decisions, s.Failures} {
		others := slices.DeleteFunc(slices.Clone(marks), s.Inherits)
		for _, mark := range others[max(0, len(others)-2):] {
			all["newest"] = append(all["newest"], named(mark, s.LastCode(mark))...)
		}
	}
	for _, check := range s.Checks {
		if check.Command != nil {
			// Of another thread's commands, only checks can speak against a pass.
			actions := slices.DeleteFunc(s.ActionsSince(check), func(e *timeline.Event) bool { return e.Command != nil && !e.IsCheck() && !s.Inherits(e) })
			all["against"] = slices.Concat(all["against"], named(s.FailureAgainst(check)), named(actions...))
		}
	}
	for _, r := range s.Records {
		all["records"] = append(all["records"], fmt.Sprint(r.Event.UID, r.Status, r.Text, named(s.Check(r.Check))))
	}
	for _, c := range s.Conflicts {
		all["conflicts"] = append(all["conflicts"], named(c.Subject, c.Winner, c.Loser)...)
	}
	for _, p := range s.History().Ports() {
		all["ports"] = append(all["ports"], fmt.Sprint(p.ID, p.Title, p.Done, p.Parent))
	}
	for _, thread := range e.Threads(s.History()) {
		all["threads"] = append(all["threads"], fmt.Sprint(thread.Port.ID, thread.Title, thread.State, thread.At, thread.Edited, thread.Next, thread.Question))
	}
	return all, s.UnreadMarks() > 0
}

func TestTheCacheChangesNoAnswer(t *testing.T) {
	var readInPart atomic.Bool
	t.Cleanup(func() {
		if !readInPart.Load() {
			t.Error("the cache never spared reading a mark")
		}
	})
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			store := randomStore(t, random, 36)
			whole, _ := store.Read()
			places := []Place{{}}
			for range 8 {
				p := oneOf(random, whole.Ports()...)
				event := oneOf(random, whole.Events()...).ID
				places = append(places, oneOf(random, Place{Port: p.ID}, Place{Port: p.ID}, Place{Port: p.ID, Since: event}, Place{From: event, KeepFailures: random.IntN(2) == 0}))
			}
			for _, at := range places {
				want, _ := answers(t, open(t, store, cache.Off), at)
				got, partial := answers(t, open(t, store, cache.WhenLarge), at)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Fatalf("at %+v:\n%s", at, diff)
				}
				readInPart.CompareAndSwap(false, partial)
			}
		})
	}
}

func TestLaterReadingsLeaveAnEarlierOneTrue(t *testing.T) {
	store := randomStore(t, rand.New(rand.NewPCG(5, 1)), 20)
	e := open(t, store, cache.On)
	history, err := e.Read(Scope{})
	must(t, err)
	first := history.Events()
	isInOrder := func() bool {
		for i, event := range first[1:] {
			if !event.After(first[i]) || history.Event(event.UID) != event {
				return false
			}
		}
		return true
	}
	if _, err := e.Read(Scope{Each: func(*timeline.Port) timeline.Parts { return timeline.Whole }}); err != nil || !isInOrder() {
		t.Fatalf("reading more has moved its events: %v", err)
	}
	must(t, os.Remove(filepath.Join(store.Dir(), "ports", history.Latest("", "main").ID+".json")))
	early := &timeline.Port{Title: "early", Status: timeline.Paused, CreatedAt: testTime.AddDate(-1, 0, 0)}
	for range 50 {
		early.Events = append(early.Events, &timeline.Event{Type: timeline.Rule, CreatedAt: early.CreatedAt})
	}
	must(t, e.Write(t.Context(), nil, func(w *port.Writer) error { return w.Create(early) }))
	later, err := e.Read(Scope{Parts: timeline.Marks})
	must(t, err)
	if later.Port(early.ID) == nil || history.Port(early.ID) != nil || !isInOrder() {
		t.Error("the readings before and after a write are mixed")
	}
}

func TestABrokenCacheChangesNoAnswer(t *testing.T) {
	for name, harm := range map[string]func(t *testing.T, path string){
		"removed":   func(t *testing.T, path string) { must(t, os.RemoveAll(filepath.Dir(path))) },
		"cut short": func(t *testing.T, path string) { must(t, os.Truncate(path, 20_000)) },
		"overwritten": func(t *testing.T, path string) {
			must(t, os.WriteFile(path, bytes.Repeat([]byte("noise"), 9000), 0o600))
		},
		"a word changed": func(t *testing.T, path string) {
			data, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte("text "), []byte("test ")), 0o600))
		},
		"a folder": func(t *testing.T, path string) {
			must(t, os.Remove(path))
			must(t, os.Mkdir(path, 0o700))
		},
		"its folder a file": func(t *testing.T, path string) {
			must(t, os.RemoveAll(filepath.Dir(path)))
			must(t, os.WriteFile(filepath.Dir(path), nil, 0o600))
		},
		"locked": func(t *testing.T, path string) {
			conn, err := sqlite3.Open(path)
			must(t, err)
			t.Cleanup(func() { _ = conn.Close() })
			must(t, conn.Exec("BEGIN EXCLUSIVE"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := randomStore(t, rand.New(rand.NewPCG(3, 1)), 20)
			first := open(t, store, cache.On)
			want, _ := answers(t, first, Place{})
			first.ports.Close()
			harm(t, store.Path(port.Cache, "ports.db"))
			for range 2 { // the second finds what the first made of it
				if got, _ := answers(t, open(t, store, cache.On), Place{}); !cmp.Equal(want, got) {
					t.Fatal(cmp.Diff(want, got))
				}
			}
		})
	}
}

func TestTheCacheFollowsThePorts(t *testing.T) {
	store := randomStore(t, rand.New(rand.NewPCG(4, 1)), 20)
	e := open(t, store, cache.On)
	history, err := e.Read(Scope{Parts: timeline.Marks})
	must(t, err)
	at := slices.IndexFunc(history.Events(), func(event *timeline.Event) bool {
		return event.Type == timeline.Decision && !event.Shared && history.Port(event.PortID).Lacks != 0
	})
	decision := history.Events()[at]
	inCache := func(text string) bool {
		data, _ := os.ReadFile(store.Path(port.Cache, "ports.db")) // one that is gone holds nothing
		return bytes.Contains(data, []byte(text))
	}
	if !inCache(decision.Text) {
		t.Fatal("the decision is not in the cache")
	}

	path := filepath.Join(store.Dir(), "ports", decision.PortID+".json")
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte(decision.Text), []byte("Edited by hand")), 0o600))
	age(t, store, time.Minute)
	history, err = e.Read(Scope{Parts: timeline.Marks})
	must(t, err)
	if got := history.Event(decision.UID).Text; got != "Edited by hand" || inCache(decision.Text) || !inCache(got) {
		t.Errorf("after an edit the decision is %q, and the cache has the old one: %v", got, inCache(decision.Text))
	}

	_, err = e.Forget(t.Context(), decision.ID)
	must(t, err)
	age(t, store, time.Minute)
	history, err = e.Read(Scope{Parts: timeline.Marks})
	must(t, err)
	if !history.Event(decision.UID).Forgotten || inCache("Edited by hand") {
		t.Error("what was forgotten is still there")
	}
}

func TestAForgetThatFailsHalfWayStillClearsTheCache(t *testing.T) {
	store := randomStore(t, rand.New(rand.NewPCG(4, 1)), 20)
	e := open(t, store, cache.On)
	history, err := e.Read(Scope{Parts: timeline.Marks})
	must(t, err)
	decision := history.Events()[slices.IndexFunc(history.Events(), func(event *timeline.Event) bool {
		return event.Type == timeline.Decision && !event.Shared && history.Port(event.PortID).Lacks != 0
	})]
	damagedCopy := store.SharedPath(decision.PortID)
	must(t, os.MkdirAll(filepath.Dir(damagedCopy), 0o700))
	must(t, os.WriteFile(damagedCopy, []byte("{"), 0o600))

	if _, err := e.Forget(t.Context(), decision.ID); err == nil {
		t.Fatal("the damaged copy was not reported")
	}
	data, _ := os.ReadFile(store.Path(port.Cache, "ports.db")) // one that is gone holds nothing
	if bytes.Contains(data, []byte(decision.Text)) {
		t.Error("the port has lost the text, and the cache still has it")
	}
}
