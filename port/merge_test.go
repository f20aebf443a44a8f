package port

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stateport/stateport/timeline"
)

func sameWorktree(there, _ *timeline.Port) string { return there.Worktree }

// deliver merges what one store has beyond the bookmarks into another, and returns the new bookmarks.
func deliver(t testing.TB, from, to *Store, since map[string]string) (*Merged, map[string]string) {
	t.Helper()
	changes, err := from.Changes(since)
	must(t, err)
	return merge(t, to, changes.Excerpts...), changes.Bookmarks
}

func merge(t testing.TB, to *Store, excerpts ...Excerpt) (merged *Merged) {
	t.Helper()
	must(t, to.Write(t.Context(), func(w *Writer) (err error) {
		merged, err = w.Merge(Delivery{Machine: "laptop", Excerpts: excerpts, Worktree: sameWorktree})
		return err
	}))
	return merged
}

func emptyStore(t testing.TB) *Store {
	s, err := Find(t.TempDir())
	must(t, err)
	return s
}

func appendTo(t testing.TB, s *Store, portID string, add Addition) {
	t.Helper()
	must(t, s.Write(t.Context(), func(w *Writer) error { return w.Append(portID, add) }))
}

// outline gives each port's status, the text of its parent event and the texts of its own.
func outline(t testing.TB, s *Store) map[string][]string {
	history, problems := s.Read()
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	ports := map[string][]string{}
	for _, p := range history.Ports() {
		lines := []string{string(p.Status), ""}
		if p.Parent != nil {
			lines[1] = history.Port(p.Parent.PortID).Events[timeline.EventNumber(p.Parent.EventID)-1].Text
		}
		for _, e := range p.Events {
			lines = append(lines, e.Text)
		}
		ports[p.ID] = lines
	}
	return ports
}

// Three machines with clocks that disagree append, end ports, open children and exchange what is new, in any order.
func TestMergingLosesAndDoublesNothing(t *testing.T) {
	for seed := range 16 {
		stores := []*Store{emptyStore(t), emptyStore(t), emptyStore(t)}
		var bookmarks [3][3]map[string]string
		exchange := func(from, to int) (ports int) {
			merged, marks := deliver(t, stores[from], stores[to], bookmarks[from][to])
			if bookmarks[from][to] = marks; merged.Problems != nil {
				t.Fatalf("seed %d: %v", seed, merged.Problems)
			}
			return len(merged.Ports)
		}
		written, parents := map[string][]string{}, map[string]string{}
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		for step := range 40 {
			machine, action, choice := random.IntN(3), random.IntN(6), random.IntN(60)
			s := stores[machine]
			event := &timeline.Event{Type: timeline.Mark, Text: fmt.Sprint("step ", step), CreatedAt: noon.Add(time.Duration(step-4*machine) * time.Second)}
			history, _ := s.Read()
			var p *timeline.Port
			if all := history.Ports(); len(all) > 0 {
				p = all[choice%len(all)]
			}
			switch {
			case action < 2:
				exchange(machine, (machine+1+action)%3)
			case p == nil || p.Status == timeline.Paused || action == 2 && choice%3 == 0:
				child := &timeline.Port{Title: "work", Status: timeline.Active, CreatedAt: noon, Events: []*timeline.Event{event}}
				if p != nil {
					child.Parent = &timeline.Parent{PortID: p.ID, EventID: p.Last().EventID}
				}
				must(t, s.Write(t.Context(), func(w *Writer) error { return w.Create(child) }))
				if written[child.ID] = []string{event.Text}; p != nil {
					parents[child.ID] = p.Last().Text
				}
			default:
				if action == 3 && choice%2 == 0 {
					event.Type, event.Text = timeline.Handoff, "end at "+event.Text
				}
				appendTo(t, s, p.ID, Addition{Events: []*timeline.Event{event}, End: event.Type == timeline.Handoff})
				written[p.ID] = append(written[p.ID], event.Text)
			}
		}
		for round := 0; exchange(0, 1)+exchange(1, 2)+exchange(2, 0)+exchange(1, 0)+exchange(2, 1)+exchange(0, 2) > 0; round++ {
			if round == 5 {
				t.Fatalf("seed %d: the machines never come to rest", seed)
			}
		}

		want := outline(t, stores[0])
		for _, s := range stores[1:] {
			if diff := cmp.Diff(want, outline(t, s)); diff != "" {
				t.Fatalf("seed %d: the machines disagree:\n%s", seed, diff)
			}
		}
		for id, texts := range written {
			status, parent, held := want[id][0], want[id][1], want[id][2:]
			if !slices.Equal(slices.Sorted(slices.Values(texts)), slices.Sorted(slices.Values(held))) {
				t.Fatalf("seed %d: %q were written, and %q are held", seed, texts, held)
			}
			isEnd := func(text string) bool { return strings.HasPrefix(text, "end") }
			if ended := slices.ContainsFunc(held, isEnd); ended != (status == "paused") || ended && !isEnd(held[len(held)-1]) {
				t.Fatalf("seed %d: a port that is %s holds %q", seed, status, held)
			}
			if parent != parents[id] && (!isEnd(parent) || !isEnd(parents[id])) {
				t.Fatalf("seed %d: a child of %q now continues from %q", seed, parents[id], parent)
			}
		}
	}
}

func TestOnlyTheMachineWithATranscriptSaysHowFarItWasRead(t *testing.T) {
	laptop, p := storeWith(t, 1)
	desktop := emptyStore(t)
	session := timeline.Session{Host: "claude", ID: "one", Transcript: "/home/dev/one.jsonl", Offset: 100, Revision: 1}
	sessionIn := func(s *Store) timeline.Session {
		history, _ := s.Read()
		return history.Port(p.ID).Sessions[0]
	}
	appendTo(t, laptop, p.ID, Addition{Sessions: []timeline.Session{session}})
	deliver(t, laptop, desktop, nil)
	there := sessionIn(desktop)
	if there.Transcript != "" || there.Offset != 100 {
		t.Errorf("the desktop has %+v", there)
	}
	there.Revision = 50
	appendTo(t, desktop, p.ID, Addition{Events: marks(1), Sessions: []timeline.Session{there}})
	session.Offset, session.Revision = 200, 2
	appendTo(t, laptop, p.ID, Addition{Sessions: []timeline.Session{session}})
	deliver(t, desktop, laptop, nil)
	if diff := cmp.Diff(session, sessionIn(laptop)); diff != "" {
		t.Error(diff)
	}
}

func TestMergeKeepsUnknownKeysAndRefusesBadPorts(t *testing.T) {
	laptop, p := storeWith(t, 2)
	changes, err := laptop.Changes(nil)
	must(t, err)
	edited := func(old, replacement string) (excerpt Excerpt) {
		must(t, json.Unmarshal([]byte(strings.ReplaceAll(string(encode(changes.Excerpts[0])), old, replacement)), &excerpt))
		return excerpt
	}
	desktop := emptyStore(t)
	for name, excerpt := range map[string]Excerpt{
		"an id that is a path":  edited(p.ID, "../../outside"),
		"a file outside":        edited(`"type":`, `"files":["../secret"],"type":`),
		"a later version":       edited(`"schema_version":2`, `"schema_version":3`),
		"events out of order":   edited("evt-0002", "evt-0001"),
		"the end without start": edited(`"events":`, `"continues":true,"events":`),
	} {
		if merged := merge(t, desktop, excerpt); len(merged.Problems) != 1 || len(merged.Ports) != 0 || errors.Is(merged.Problems[0], ErrGap) != excerpt.Continues {
			t.Errorf("%s: %+v", name, merged)
		}
	}
	merge(t, desktop, edited(`"type":`, `"later":{"key":1},"type":`))
	if merged := merge(t, desktop, edited(p.Events[0].UID, newUID(noon, ""))); len(merged.Problems) != 1 {
		t.Errorf("another port with the same id: %+v", merged)
	}
	content, err := os.ReadFile(desktop.path(portsDir, fileName(p.ID)))
	must(t, err)
	if strings.Count(string(content), `"later":{"key":1}`) != 2 || strings.Count(string(content), `"machine":"laptop"`) != 2 {
		t.Errorf("the port is:\n%s", content)
	}
}
