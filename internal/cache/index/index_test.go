package index

import (
	"errors"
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

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

func ids(events ...*timeline.Event) (all []string) {
	for _, e := range events {
		if e != nil {
			all = append(all, fmt.Sprint(e.PortID, " ", e.EventID, " ", e.Type, " ", e.Claim, " ", e.Text))
		}
	}
	return all
}

func said(s *timeline.State) []string {
	return ids(slices.DeleteFunc(slices.Clone(s.Dialogue), (*timeline.Event).IsCheck)...)
}

// facts lists what a fold says, but for its marks and the ended tasks that a scope with or without Progress may leave out.
func facts(s *timeline.State, progress bool) map[string][]string {
	all := map[string][]string{"next": ids(s.Next), "code": ids(s.Code), "checks": ids(s.Checks...), "dialogue": said(s), "title": {s.Title}, "later": ids(s.LaterFailures...), "touches": ids(s.Touches...)}
	for _, p := range s.Subject {
		all["subject"] = append(all["subject"], fmt.Sprint(p.ID, p.Title, p.Done))
	}
	for _, r := range s.Records {
		if r.Event.Type == timeline.Task && r.Status.Ended() && (!progress || r.Check == "" && (s.Next == nil || s.Next.After(r.Last()))) {
			continue
		}
		all["records"] = append(all["records"], fmt.Sprint(r.Event.UID, r.Status, ids(s.Check(r.Check))))
	}
	for _, c := range s.Conflicts {
		if r := s.Record(c.Subject.UID); r == nil || !r.Status.Ended() {
			all["conflicts"] = append(all["conflicts"], ids(c.Subject, c.Winner, c.Loser)...)
		}
	}
	return all
}

// newest lists the marks that a scope promises, each with the code that it is judged by.
func newest(s *timeline.State, scope Scope) (all [][]string) {
	only := func(events []*timeline.Event, such func(*timeline.Event) bool) []*timeline.Event {
		return slices.DeleteFunc(slices.Clone(events), func(e *timeline.Event) bool { return !such(e) })
	}
	add := func(events []*timeline.Event, most int) {
		events = events[max(0, len(events)-most):]
		all = append(all, ids(events...))
		for _, e := range events {
			if code := s.LastCode(e); code != nil && !s.Inherits(e) {
				all = append(all, []string{code.EventID, code.Snapshot.Tree})
			}
		}
	}
	for _, marks := range [][]*timeline.Event{s.Decisions, s.Failures} {
		add(only(marks, s.Inherits), scope.Marks)
		add(only(marks, func(e *timeline.Event) bool { return !s.Inherits(e) }), scope.Marks)
		add(only(marks, func(e *timeline.Event) bool { return slices.Contains(e.Files, scope.Files[0]) }), len(marks))
	}
	add(s.Notes, scope.Marks)
	return all
}

func countMarks(s *timeline.State) int { return len(s.Decisions) + len(s.Failures) + len(s.Notes) }

func countDone(s *timeline.State) int {
	return len(slices.DeleteFunc(slices.Clone(s.Records), func(r *timeline.Record) bool { return r.Event.Type != timeline.Task || r.Status != timeline.Done }))
}

// allHeads returns a History with every port, none of them whole.
func allHeads(x *Index) *timeline.History {
	return x.history(slices.Repeat(keepSet{true}, len(x.ordered)), nil, x.copyOfPortUpdates())
}

// agreesWithThePlainRead compares the heads, and the fold at every port.
func agreesWithThePlainRead(t *testing.T, store *port.Store) {
	t.Helper()
	plain, problems := store.Read()
	x := Open(store, nil)
	x.limits = limits{mostAgainstAPass: 1}
	heads := func(h *timeline.History) (all []string) {
		for _, p := range h.Ports() {
			all = append(all, fmt.Sprint(p.ID, p.Title, p.Status, p.Done, p.Shared, p.Sessions, p.TitleClaim(), p.Last().UID, p.Last().CreatedAt))
		}
		return all
	}
	if diff := cmp.Diff(heads(plain), heads(allHeads(x))); diff != "" || len(problems) != len(x.Problems) {
		t.Fatalf("the index has the problems %v and the heads\n%s", x.Problems, diff)
	}
	for i, p := range append([]*timeline.Port{{}}, plain.Ports()...) {
		scope := Scope{Port: p.ID, Marks: 2, Files: []string{"file1"}, Progress: i%2 == 0}
		x.lastWhole = nil
		around, unread, err := x.Around(scope)
		must(t, err)
		want, got := plain.Fold(timeline.View{Port: plain.Port(p.ID)}), around.Fold(timeline.View{Port: around.Port(p.ID)})
		if diff := cmp.Diff(facts(want, scope.Progress), facts(got, scope.Progress)) + cmp.Diff(newest(want, scope), newest(got, scope)); diff != "" {
			t.Fatalf("at port %q:\n%s", p.ID, diff)
		}
		if countMarks(got)+unread.Marks != countMarks(want) {
			t.Fatalf("at port %q it has %d marks and counts %d more, of %d", p.ID, countMarks(got), unread.Marks, countMarks(want))
		}
		if countDone(got)+unread.DoneTasks != countDone(want) {
			t.Fatalf("at port %q it has %d done tasks and counts %d more, of %d", p.ID, countDone(got), unread.DoneTasks, countDone(want))
		}
		if whole, err := x.Port(p.ID); p.ID != "" && (err != nil || whole.Title != p.Title || !slices.Equal(ids(whole.Events...), ids(p.Events...))) {
			t.Fatalf("port %s is %+v (%v)", p.ID, whole, err)
		}
	}
}

func TestTheFoldIsThatOfTheWholeStore(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			agreesWithThePlainRead(t, randomStore(t, rand.New(rand.NewPCG(seed, 1)), 20))
		})
	}
}

// Links between conversations are judged from what was said, as far back as the index reads.
func TestThreadsAreJudgedAsInTheWholeStore(t *testing.T) {
	for seed := range uint64(*seeds / 4) {
		store := randomStore(t, rand.New(rand.NewPCG(seed, 2)), 10, "one", "two", "three")
		plain, _ := store.Read()
		x := Open(store, nil)
		x.small, x.judgedLinks = 0, 10
		for _, p := range plain.Ports() {
			x.lastWhole = nil
			around, _, err := x.Around(Scope{Port: p.ID})
			must(t, err)
			want, got := plain.Fold(timeline.View{Port: p}), around.Fold(timeline.View{Port: around.Port(p.ID)})
			if diff := cmp.Diff(said(want), said(got)) + cmp.Diff(want.Title, got.Title); diff != "" {
				t.Fatalf("seed %d, at port %q:\n%s", seed, p.ID, diff)
			}
		}
	}
}

func TestWhatSpeaksAgainstAPassIsRead(t *testing.T) {
	against := func(s *timeline.State) (all []string) {
		for _, run := range s.Checks {
			if run.Command != nil && run.Command.Outcome == timeline.OutcomePassed {
				var edited []string
				for _, edit := range s.EditsSince(run) {
					edited = append(edited, edit.Files...)
				}
				all = slices.Concat(all, ids(run, s.FailureAgainst(run)), slices.Compact(slices.Sorted(slices.Values(edited))))
			}
		}
		return all
	}
	for seed := range uint64(*seeds / 4) {
		store := randomStore(t, rand.New(rand.NewPCG(seed, 3)), 14)
		plain, _ := store.Read()
		x := Open(store, nil)
		x.small, x.judgedLinks = 0, 0
		for _, p := range plain.Ports() {
			x.lastWhole = nil
			around, _, err := x.Around(Scope{Port: p.ID})
			must(t, err)
			if diff := cmp.Diff(against(plain.Fold(timeline.View{Port: p})), against(around.Fold(timeline.View{Port: around.Port(p.ID)}))); diff != "" {
				t.Fatalf("seed %d, at port %q:\n%s", seed, p.ID, diff)
			}
		}
	}
}

func TestTheCacheChangesNothing(t *testing.T) {
	store := randomStore(t, rand.New(rand.NewPCG(1, 2)), 20)
	files, _ := store.Files(nil)
	cached := func(name string) string {
		paths, _ := filepath.Glob(store.Path(port.Cache, Folder, "ports-*-"+name))
		if len(paths) != 1 {
			t.Fatalf("the cache has %q for its %s", paths, name)
		}
		return paths[0]
	}
	edit := func(path, old, replacement string) {
		data, err := os.ReadFile(path)
		must(t, err)
		if !strings.Contains(string(data), old) {
			t.Fatalf("%s lacks %q", path, old)
		}
		must(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(data), old, replacement)), 0o600))
	}
	for _, step := range []struct {
		name string
		do   func()
	}{
		{"nothing", func() {}},
		{"an edit of the same size", func() { edit(files[0].Path, "subject", "SUBJECT") }},
		{"another in the same instant", func() { edit(files[0].Path, "SUBJECT", "Subject") }},
		{"line ends converted", func() { edit(files[1].Path, "\n", "\r\n"); age(t, store, time.Minute) }},
		{"a port removed", func() { must(t, os.Remove(files[2].Path)) }},
		{"a port damaged", func() { edit(files[3].Path, "{", "") }},
		{"the heads damaged", func() { edit(cached("heads"), "subject", "damaged") }},
		{"the details cut short", func() { must(t, os.Truncate(cached("details"), 100)) }},
		{"the cache deleted", func() { must(t, os.RemoveAll(store.Path(port.Cache))) }},
	} {
		Open(store, nil)
		cached("heads")
		t.Log("after", step.name)
		step.do()
		agreesWithThePlainRead(t, store)
	}
	if heads, _ := os.ReadFile(cached("heads")); strings.Contains(string(heads), `"port_id":"`+files[2].ID+`","title"`) {
		t.Error("the cache still holds the port that was removed")
	}
}

func TestSourcesAndForgottenEventsAreFound(t *testing.T) {
	store := randomStore(t, rand.New(rand.NewPCG(1, 2)), 20)
	before, _ := store.Read()
	own := slices.DeleteFunc(slices.Clone(before.Events()), func(e *timeline.Event) bool { return e.Source == "" || e.Shared })
	must(t, store.Write(t.Context(), func(w *port.Writer) error {
		_, err := w.Forget(own[0].PortID, []string{own[0].UID})
		return err
	}))
	x := Open(store, nil)
	first, last := own[0].Source, own[len(own)-1].Source
	if got := x.Recorded([]*timeline.Event{{Source: first}, {Source: "another"}, {}, {Source: last}}); !cmp.Equal(got, map[string]bool{first: true, last: true}) {
		t.Errorf("it has recorded %v", got)
	}
	if got, err := x.Forgotten(); len(got) != 1 || got[0].UID != own[0].UID {
		t.Errorf("it has forgotten %q (%v)", ids(got...), err)
	}
}

func TestAnUnchangedPortIsNotReadAgain(t *testing.T) {
	store := randomStore(t, rand.New(rand.NewPCG(1, 2)), 20)
	must(t, os.RemoveAll(filepath.Dir(store.SharedPath("any")))) // too few to be worth an index
	want := len(allHeads(Open(store, nil)).Ports())
	if x := Open(store, timeFor(0)); len(allHeads(x).Ports()) != want {
		t.Errorf("with no time to read any, it has %d ports of %d: %v", len(allHeads(x).Ports()), want, x.Problems)
	}
}

func TestReopeningSeesNewAndActivePorts(t *testing.T) {
	store := randomStore(t, rand.New(rand.NewPCG(1, 2)), 20)
	x := Open(store, nil)
	active := x.Where(func(h *Head) bool { return h.Active })[0]
	note := func() []*timeline.Event {
		return []*timeline.Event{{Type: timeline.Mark, Text: "new", CreatedAt: time.Now()}}
	}
	added := &timeline.Port{Title: "added", Status: timeline.Paused, CreatedAt: time.Now(), Events: note()}
	must(t, store.Write(t.Context(), func(w *port.Writer) error {
		return errors.Join(w.Append(active, port.Addition{Events: note()}), w.Create(added))
	}))
	x.outOfTime = timeFor(0)
	x = x.Reopen()
	for _, id := range []string{active, added.ID} {
		if p, err := x.Port(id); err != nil || p.Last().Text != "new" {
			t.Errorf("port %s is %+v (%v)", id, p, err)
		}
	}
}

// timeFor runs out of time once that many ports have been read.
func timeFor(ports int64) func() bool {
	var asked atomic.Int64
	return func() bool { return asked.Add(1) > ports }
}

func TestLostDetailsAreMadeAgainOnlyWhileThereIsTime(t *testing.T) {
	store := randomStore(t, rand.New(rand.NewPCG(1, 2)), 20)
	must(t, os.RemoveAll(filepath.Dir(store.SharedPath("any"))))
	want := Open(store, nil).MarkedFiles(1000)
	details, _ := filepath.Glob(store.Path(port.Cache, Folder, "*-details"))
	must(t, os.Remove(details[0]))
	if got := Open(store, timeFor(0)).MarkedFiles(1000); len(want) == 0 || got != nil {
		t.Errorf("with no time it has read %q of %q", got, want)
	}
	agreesWithThePlainRead(t, store)
}

func TestABuildThatRunsOutOfTimeIsTakenUpAgain(t *testing.T) {
	store := randomStore(t, rand.New(rand.NewPCG(1, 2)), 20)
	must(t, os.RemoveAll(filepath.Dir(store.SharedPath("any"))))
	files, _ := store.Files(nil)
	for want := 6; want < len(files); want += 6 {
		x := Open(store, timeFor(6))
		if len(allHeads(x).Ports()) != want || len(x.Problems) != 1 || !errors.Is(x.Problems[0], ErrUnfinished) {
			t.Fatalf("it has %d ports and not %d, and the problems %v", len(allHeads(x).Ports()), want, x.Problems)
		}
	}
	agreesWithThePlainRead(t, store)
}
