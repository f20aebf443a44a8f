package search

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var words = strings.Fields(`the a retry retries Retrying (retry) pay/retry.go unretried key keys KEY: refund Größe grosse
	支付重试 幂等键 gateway timeout queue invoice ledger batch lock nightly "quoted" x-y café`)

// project is a store that grows by random ports.
type project struct {
	*testing.T
	store        *port.Store
	random       *rand.Rand
	now          time.Time
	marks, tasks []*timeline.Event
}

func newProject(t *testing.T) *project {
	store, err := port.Find(t.TempDir())
	must(t, err)
	return &project{T: t, store: store, random: rand.New(rand.NewPCG(3, 4)), now: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)}
}

func (p *project) text(most int) (text string) {
	for range 1 + p.random.IntN(most) {
		text += words[p.random.IntN(len(words))] + []string{" ", " ", "\n", ""}[p.random.IntN(4)]
	}
	return text
}

func (p *project) addPort(status timeline.PortStatus) {
	types := []timeline.Type{timeline.Intent, timeline.Prompt, timeline.Reply, timeline.Decision, timeline.Mark, timeline.Task, timeline.Ran, timeline.Closed}
	added := &timeline.Port{Title: "work", Status: status, CreatedAt: p.now}
	for range 12 {
		p.now = p.now.Add(time.Second)
		e := &timeline.Event{Type: types[p.random.IntN(len(types))], Text: p.text(8), Why: p.text(2), CreatedAt: p.now}
		if e.Type == timeline.Ran {
			e.Command = &timeline.Command{Line: e.Text, Output: p.text(20), Check: p.random.IntN(2) == 0}
		} else if e.Type == timeline.Mark && p.marks != nil {
			e.Supersedes = p.marks[p.random.IntN(len(p.marks))].UID
		}
		added.Events = append(added.Events, e)
	}
	for _, task := range p.tasks[min(1, len(p.tasks)):] { // of the port before
		done := &timeline.Fields{Status: timeline.Done, Evidence: p.text(2)}
		revision := &timeline.Revision{Target: task.UID, Changed: []string{"status", "evidence"}}
		added.Events = append(added.Events, &timeline.Event{Type: timeline.Update, Fields: done, Update: revision, CreatedAt: p.now})
	}
	p.tasks = slices.DeleteFunc(slices.Clone(added.Events), func(e *timeline.Event) bool { return e.Type != timeline.Task })
	must(p, p.store.Write(p.Context(), func(w *port.Writer) error { return w.Create(added) }))
	p.marks = append(p.marks, slices.DeleteFunc(added.Events, func(e *timeline.Event) bool { return !e.Type.IsMark() })...)
	must(p, os.Chtimes(filepath.Join(p.store.Dir(), "ports", added.ID+".json"), p.now, time.Now().Add(-time.Hour)))
}

func (p *project) segments() []string {
	paths, _ := filepath.Glob(p.store.Path(port.Cache, index.Folder, "*-words-*"))
	return paths
}

// agreesWithAScan tries many queries both ways.
func (p *project) agreesWithAScan() {
	p.Helper()
	history, _ := p.store.Read()
	x := index.Open(p.store, nil)
	listed := func(r Results) []string {
		all := []string{fmt.Sprint(r.Whole, " of ", r.All)}
		for _, m := range r.Matches {
			all = append(all, fmt.Sprintf("%s %s %.6f %v", m.Event.PortID, m.Event.ID, m.Score, m.Partial))
		}
		return all
	}
	for n, text := range []string{"retry", "retry key", "the refund", "etri", "grosse", "重试", "支付重试 cafe", "pay/retry", "absent", p.marks[0].ID, p.text(3), p.text(3)} {
		q, err := NewQuery(text)
		must(p, err)
		admits := func(c Class) bool { return n%3 > 0 || c.IsCheck || c.Type == timeline.Decision }
		events := slices.DeleteFunc(slices.Clone(history.Events()), func(e *timeline.Event) bool { return e.Forgotten || !admits(classOf(e)) })
		want := Scan(q, history.Fold(timeline.View{}), events)
		got, err := Indexed(p.store, x, Request{Query: q, Wanted: 20, Admits: admits, sizes: sizes{worthIndexing: 1, full: 20 << 10, spareCandidates: 300}})
		must(p, err)
		if diff := cmp.Diff(listed(want), listed(got.Results)); diff != "" {
			p.Fatalf("for %q:\n%s", text, diff)
		}
		// When few are read, the best still have as many of the terms, and all are counted.
		const few = 2
		got, err = Indexed(p.store, x, Request{Query: q, Wanted: few, Admits: admits, sizes: sizes{worthIndexing: 1, full: 20 << 10}})
		must(p, err)
		asMany := func(a, b Match) bool { return a.found == b.found }
		if n := min(few, want.All); got.All != want.All || got.Whole != want.Whole || !slices.EqualFunc(want.Matches[:n], got.Matches[:n], asMany) {
			p.Fatalf("for the best %d for %q:\n%s", few, text, cmp.Diff(listed(want), listed(got.Results)))
		}
	}
}

func TestTheIndexFindsWhatAScanDoes(t *testing.T) {
	p := newProject(t)
	p.addPort(timeline.Active)
	for range 2 * maxSmallSegments {
		p.addPort(timeline.Paused)
		p.agreesWithAScan()
	}
	if n := len(p.segments()); n == 0 || n > 2+maxSmallSegments {
		t.Errorf("there are %d segments", n)
	}
}

func TestAStaleOrDamagedIndexChangesNothing(t *testing.T) {
	p := newProject(t)
	for range 12 {
		p.addPort(timeline.Paused)
	}
	flip := func(part int) {
		data, err := os.ReadFile(p.segments()[0])
		must(t, err)
		data[(len(data)-1)*part/2] ^= 1
		must(t, os.WriteFile(p.segments()[0], data, 0o600))
	}
	files, _ := p.store.Files(nil)
	for _, change := range []func(){
		func() {},
		func() { flip(0) }, func() { flip(1) }, func() { flip(2) },
		func() { must(t, os.Truncate(p.segments()[0], blockSize+2)) },
		func() { must(t, os.Link(p.segments()[0], p.segments()[0]+"-again")) },
		func() { must(t, os.Remove(files[0].Path)) },
		func() {
			must(t, p.store.Write(t.Context(), func(w *port.Writer) error {
				_, err := w.Forget(p.marks[3].PortID, []string{p.marks[3].UID})
				return err
			}))
			if left := p.segments(); left != nil {
				t.Errorf("forgetting left %q", left)
			}
		},
	} {
		change()
		p.agreesWithAScan()
	}
}

func TestTheBestOfManyAreRead(t *testing.T) {
	many := &tally{}
	for event := range 1000 {
		many.matched, many.weights = append(many.matched, int32(event)), append(many.weights, 1)
		many.strengths = append(many.strengths, float32(1+event%100), float32(event%2))
	}
	var got []int
	for _, c := range best([]*tally{many}, []float64{1, 1}, 12) {
		got = append(got, c.event)
	}
	if want := []int{999, 899, 799, 699, 599, 499, 399, 299, 199, 99, 997, 897}; !slices.Equal(got, want) {
		t.Errorf("they are %v", got)
	}
}

func FuzzQuery(f *testing.F) {
	f.Add("retries key", "Retry with one key")
	f.Add("幂等", strings.Repeat("支付重试", 30)+"幂等键")
	f.Add("İ \u0301", "\x1b[2J\xff "+strings.Repeat("ß", 100)+" i")
	f.Fuzz(func(t *testing.T, words, text string) {
		q, err := NewQuery(words)
		if err != nil {
			return
		}
		if found := q.count(words); found != len(q.terms) {
			t.Errorf("%q has %d of its own %d terms", words, found, len(q.terms))
		}
		if excerpt := q.Excerpt(text); len(excerpt) > excerptSize+len("…") || !utf8.ValidString(excerpt) || strings.ContainsAny(excerpt, "\n\x1b") {
			t.Errorf("the excerpt of %q is %q", text, excerpt)
		}
	})
}

func TestExcerptBeginsNearTheMatch(t *testing.T) {
	q, _ := NewQuery("needle")
	if got := q.Excerpt("first line\n" + strings.Repeat("Größe ", 200) + "a NEEDLE here"); !strings.HasPrefix(got, "…Größe") || !strings.HasSuffix(got, "a NEEDLE here") {
		t.Errorf("the excerpt is %q", got)
	}
}
