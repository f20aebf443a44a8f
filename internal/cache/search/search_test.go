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
	"github.com/ncruces/go-sqlite3"

	"github.com/stateport/stateport/internal/cache"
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

func (p *project) open(mode cache.Mode) *Index {
	x := Open(p.store, mode)
	p.Cleanup(x.Close)
	return x
}

// answers lists the candidates for a query, with how the best stands once its port is read.
func answers(t *testing.T, x *Index, text string) (lines []string) {
	q, err := NewQuery(text)
	must(t, err)
	ranking := x.Rank(q, func(Hit) bool { return true })
	for i, c := range ranking.Candidates {
		lines = append(lines, fmt.Sprint(c.Port.ID, c.Place(), c.Type(), c.Match))
		if i < 3 {
			history := x.Read(c.Port)
			lines = append(lines, fmt.Sprint(ranking.Match(history.Fold(timeline.View{}), c.In(history))))
		}
	}
	return lines
}

func (p *project) agreesWithNoCache(x *Index) {
	p.Helper()
	without := p.open(cache.Off)
	for range 15 {
		text := p.text(3)
		if diff := cmp.Diff(answers(p.T, without, text), answers(p.T, x, text)); diff != "" {
			p.Fatalf("%q:\n%s", text, diff)
		}
	}
}

func TestTheCacheChangesNoAnswer(t *testing.T) {
	p := newProject(t)
	for range 8 {
		p.addPort(timeline.Paused)
	}
	p.addPort(timeline.Active)
	x := p.open(cache.On)
	if len(x.stored) != 8 || len(answers(t, x, "retries")) == 0 {
		t.Fatalf("%d ports are in the database, and they give %q", len(x.stored), answers(t, x, "retries"))
	}
	p.agreesWithNoCache(x)

	gone := x.Ports[3]
	must(t, os.Remove(gone.file.Path))
	p.addPort(timeline.Paused)
	x = p.open(cache.On)
	p.agreesWithNoCache(x)
	rows, events := 0, 0
	must(t, x.mirror.Query(func(*sqlite3.Stmt) { rows++ }, "SELECT rowid FROM words"))
	for _, stored := range x.stored {
		events += stored.Events
	}
	if rows == 0 || rows > events {
		t.Errorf("there are %d rows for %d events", rows, events)
	}

	must(t, x.mirror.Query(nil, "DROP TABLE words")) // so that a query fails in the middle of a request
	p.agreesWithNoCache(x)
}

// What the fold says of a few ports must be what it says with all of them read.
func TestReadBringsWhatRevisesAPort(t *testing.T) {
	p := newProject(t)
	for range 10 {
		p.addPort(timeline.Paused)
	}
	x := p.open(cache.On)
	whole := x.Read(x.Ports...)
	all, retired := whole.Fold(timeline.View{}), 0
	for _, described := range x.Ports {
		part := x.Read(described)
		state := part.Fold(timeline.View{})
		for _, e := range part.Port(described.ID).Events {
			same := whole.Event(e.UID)
			if (state.RetiredBy(e) == nil) != (all.RetiredBy(same) == nil) || e.Type.IsRecord() && state.Record(e.UID).Status != all.Record(e.UID).Status {
				t.Errorf("%s of %s stands differently", e.EventID, e.PortID)
			}
			if all.RetiredBy(same) != nil {
				retired++
			}
		}
	}
	if retired == 0 {
		t.Error("nothing was retired")
	}
}

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"Retrying the parseHTTPFlags": "retr parsehttpflag pars http flag",
		"pay/retry.go, PR #46":        "pay retr go pr 46",
		"上限は3回":                       "上限 限は は 回",
		"a theme for them":            "them",
	} {
		if got := strings.Join(Keywords(text), " "); got != want {
			t.Errorf("%q has the keywords %q, want %q", text, got, want)
		}
	}
}

func TestAnErrorIsKnownWhereverItOccurs(t *testing.T) {
	first := ErrorTerms("# shop\n./null.go:12:20: predeclared any requires go1.18 or later\nmake: *** [build] Error 1")
	if again := ErrorTerms("pay/encode.go:4:7: predeclared any requires go1.18 or later"); len(first) != 1 || !slices.Equal(first, again) {
		t.Errorf("the terms are %q and %q", first, again)
	}
	if terms := ErrorTerms("error: script \"test\" exited with code 1\nTests: 2 failed, 7 passed, 9 total\nok, all of it went well"); terms != nil {
		t.Errorf("lines that name no cause have the terms %q", terms)
	}
}

func TestErrorsAreToldApart(t *testing.T) {
	seen := map[string]string{}
	for _, line := range []string{
		"./a.go:3:9: undefined: any", "./a.go:3:9: undefined: min", "KeyError: 'TOKEN'", "Error: connect ECONNREFUSED 127.0.0.1:5432",
		"Error: Cannot find module './config/local'", "Error: Cannot find module 'lodash/fp'",
		"cat: docs/a.md: No such file or directory", "cat: docs/b.md: No such file or directory",
	} {
		terms := ErrorTerms(line)
		if len(terms) != 1 || seen[terms[0]] != "" {
			t.Fatalf("%q has the terms %q, after %q", line, terms, seen)
		}
		seen[terms[0]] = line
	}
	if terms := ErrorTerms("AssertionError: expected 3 to be 4\nE AssertionError: assert 1 == 2"); terms != nil {
		t.Errorf("bare assertions have the terms %q", terms)
	}
}

func TestSoundsLasting(t *testing.T) {
	for text, want := range map[string]bool{
		"Never bump the go version":         true,
		"No. We always squash":              true,
		"from now on, use pnpm":             true,
		"Ab jetzt bitte nur noch Semikolon": true,
		"the function is never called":      false,
		"never mind, carry on":              false,
		"make the URL always visible":       false,
	} {
		if SoundsLasting(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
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
