package timeline_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stateport/stateport/timeline"
)

// randomPorts returns a forest of ports whose clocks disagree wildly.
func randomPorts(seed uint64) (ports []*timeline.Port) {
	random := rand.New(rand.NewPCG(seed, 0))
	types := []timeline.Type{timeline.Mark, timeline.Decision, timeline.Failed, timeline.Next, timeline.Task}
	for n := range 1 + random.IntN(8) {
		p := &timeline.Port{ID: fmt.Sprint("port-", n), Title: "work", Status: timeline.Paused}
		if n > 0 && random.IntN(4) > 0 {
			parent := ports[random.IntN(n)]
			p.Parent = &timeline.Parent{PortID: parent.ID, EventID: parent.Events[random.IntN(len(parent.Events))].EventID}
		}
		for i := range 1 + random.IntN(8) {
			uid := fmt.Sprintf("%020d%03d%03d", random.IntN(50), n, i)
			p.Events = append(p.Events, &timeline.Event{EventID: timeline.EventID(i + 1), UID: uid, Type: types[random.IntN(len(types))], Text: uid})
		}
		ports = append(ports, p)
	}
	return ports
}

func uids(events []*timeline.Event) (all []string) {
	for _, e := range events {
		all = append(all, e.UID)
	}
	return all
}

func TestOrderFollowsCausesAndIsTheSameEverywhere(t *testing.T) {
	for seed := range uint64(300) {
		history, shuffled := timeline.NewHistory(randomPorts(seed)), randomPorts(seed)
		slices.Reverse(shuffled)
		if here, there := uids(history.Events()), uids(timeline.NewHistory(shuffled).Events()); !slices.Equal(here, there) {
			t.Fatalf("seed %d: one clone has %q and another %q", seed, here, there)
		}
		for _, p := range history.Ports() {
			var cause *timeline.Event
			if p.Parent != nil {
				cause, _ = history.FindEvent(p.Parent.EventID, history.Port(p.Parent.PortID))
			}
			for _, e := range p.Events {
				if cause != nil && !e.After(cause) {
					t.Fatalf("seed %d: %s comes before its cause %s", seed, e.UID, cause.UID)
				}
				cause = e
			}
		}
	}
}

func TestARewoundViewHoldsNothingLater(t *testing.T) {
	for seed := range uint64(300) {
		history := timeline.NewHistory(randomPorts(seed))
		for n, from := range history.Events() {
			state := history.Fold(timeline.View{Port: history.Port(from.PortID), From: from})
			seen := slices.Concat(state.Decisions, state.Failures, state.Notes)
			for _, r := range state.Records {
				seen = append(seen, r.Event)
			}
			if state.Next != nil {
				seen = append(seen, state.Next)
			}
			later := slices.ContainsFunc(seen, func(e *timeline.Event) bool { return e.After(from) })
			if later || !slices.Contains(seen, from) || state.Later != len(history.Events())-1-n {
				t.Fatalf("seed %d: from %s it sees %q, and counts %d later", seed, from.UID, uids(seen), state.Later)
			}
		}
	}
}

func TestAChildIgnoresWhatWasAbandoned(t *testing.T) {
	uid := 0
	port := func(id string, parent *timeline.Parent, decisions ...string) *timeline.Port {
		p := &timeline.Port{ID: id, Parent: parent}
		for i, text := range decisions {
			uid++
			p.Events = append(p.Events, &timeline.Event{EventID: timeline.EventID(i + 1), UID: fmt.Sprintf("%026d", uid), Type: timeline.Decision, Text: text})
		}
		return p
	}
	at := func(id string, n int) *timeline.Parent {
		return &timeline.Parent{PortID: id, EventID: timeline.EventID(n)}
	}
	history := timeline.NewHistory([]*timeline.Port{
		port("root", nil, "kept", "abandoned"),
		port("child", at("root", 2), "of the abandoned"),
		port("grandchild", at("child", 1), "of that"),
		port("unrelated", nil, "elsewhere"),
		port("retry", at("root", 1), "new"),
		port("ring-a", at("ring-b", 1), "a"),
		port("ring-b", at("ring-a", 1), "b"),
	})
	var got []string
	for _, e := range history.Fold(timeline.View{Port: history.Port("retry")}).Decisions {
		got = append(got, e.Text)
	}
	if slices.Sort(got); !slices.Equal(got, []string{"a", "b", "elsewhere", "kept", "new"}) {
		t.Errorf("it sees %q", got)
	}
}

// FuzzReference checks that a name finds only what it spells, in any letter case.
func FuzzReference(f *testing.F) {
	history := timeline.NewHistory(randomPorts(3))
	p := history.Ports()[0]
	for _, name := range []string{"evt-1", "EVT-0002", "evt-+1", "evt-99999999999", p.Last().ID, p.ID, "PORT-", "", "../x"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if found, err := history.FindPort(name); err == nil {
			lower := strings.ToLower(name)
			if name == "" || !strings.HasPrefix(found.ID, lower) && !strings.HasSuffix(found.ID, "-"+lower) {
				t.Errorf("%q finds port %s", name, found.ID)
			}
		}
		e, err := history.FindEvent(name, p)
		if err != nil {
			return
		}
		byNumber := e.PortID == p.ID && timeline.EventNumber(name) == timeline.EventNumber(e.EventID)
		if !byNumber && (len(name) < len(e.ID) || !strings.HasSuffix(e.UID, strings.ToUpper(name))) {
			t.Errorf("%q finds %s of %s", name, e.EventID, e.PortID)
		}
	})
}
