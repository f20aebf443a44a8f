// Package recall quotes what earlier conversations said about a request, an
// error, a file or a line of code. It is silent when the match is weak.
//
// [Open] gives an [Archive]. Each of its questions returns [Source] values, which [Text] lays out for an agent.
package recall

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/cache/search"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// Archive is the conversations of a project, as one listener may be told of them.
type Archive struct {
	engine   *engine.Engine
	index    *search.Index
	listener Listener
	// dropped gives the rules that no longer hold.
	dropped func() []*timeline.Record
}

// Listener is who is to be told. The zero value has heard nothing.
type Listener struct {
	// Conversation is the listener's own, which is never quoted.
	Conversation string
	// Knows reports whether it has been told of the port or the event with that id.
	Knows func(id string) bool
}

// Open brings the index up to date. The caller must close the archive.
func Open(e *engine.Engine, listener Listener) *Archive {
	if listener.Knows == nil {
		listener.Knows = func(string) bool { return false }
	}
	dropped := sync.OnceValue(func() []*timeline.Record {
		state, err := e.Fold(engine.Place{}, engine.Scope{})
		if err != nil {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(state.Records), func(r *timeline.Record) bool { return r.Event.Type != timeline.Rule || r.Status == timeline.Open })
	})
	return &Archive{engine: e, index: search.Open(e.Store, e.Cache), listener: listener, dropped: dropped}
}

// Close releases the index.
func (a *Archive) Close() { a.index.Close() }

func (a *Archive) isOwn(p *search.Port) bool {
	return p.Conversation != "" && p.Conversation == a.listener.Conversation
}

// find returns the other conversations' events that have a term and that keep accepts.
func (a *Archive) find(term string, keep func(search.Hit) bool) []search.Hit {
	return slices.DeleteFunc(a.index.Find(term), func(hit search.Hit) bool { return a.isOwn(hit.Port) || !keep(hit) })
}

// reading is some ports, with what the fold says of their events.
type reading struct {
	history *timeline.History
	state   *timeline.State
	dropped func() []*timeline.Record
	// ofThePast is set when the question is why something was done, and not what is true now.
	ofThePast bool
}

func (a *Archive) read(ports ...*search.Port) reading {
	history := a.index.Read(ports...)
	return reading{history: history, state: history.Fold(timeline.View{}), dropped: a.dropped}
}

// stands reports whether an event may be quoted as true. A nil one may not.
func (r reading) stands(e *timeline.Event) bool {
	return e != nil && !e.Forgotten && !r.state.Withdrawn(e) && r.state.RetiredBy(e) == nil && r.state.UndoneBy(e) == nil && !r.state.Abandoned(e) && !r.isRepealed(e)
}

// isRepealed reports whether an event is an instruction whose rule has been dropped since, and that lays down nothing else.
func (r reading) isRepealed(e *timeline.Event) bool {
	if r.ofThePast || !search.IsInstruction(e) {
		return false
	}
	holds := func(sentence string) bool {
		return !slices.ContainsFunc(r.dropped(), func(rule *timeline.Record) bool {
			// The two come from different Histories, so After cannot compare them.
			return rule.Last().Later(e) && isOnSubjectOf(sentence, rule.Text) && !areOpposed(sentence, rule.Text)
		})
	}
	return !holds(e.Text) && !slices.ContainsFunc(Lasting(e.Text), holds)
}

// superseded returns the decisions of a port that have been replaced. Its messages may say the same.
func (r reading) superseded(portID string) []*timeline.Event {
	return slices.DeleteFunc(slices.Clone(r.history.Port(portID).Events), func(e *timeline.Event) bool {
		return r.ofThePast || e.Type != timeline.Decision || r.state.RetiredBy(e) == nil
	})
}

func (r reading) isMessage(e *timeline.Event) bool {
	return search.IsMessage(e.Type) && e.Command == nil && r.stands(e)
}

// Source is what is quoted of one port.
type Source struct {
	Port *timeline.Port
	// Quotes are in the order in which they were said. There is at least one.
	Quotes []Quote
	// Changed lists the files that it edited and that are no longer as it left them, once [Archive.NoteChanges] has looked.
	Changed []string
}

// Quote is some or all of one message, on one line.
type Quote struct {
	Event *timeline.Event
	Text  string
}

// Speaker says whose words they are.
func (q Quote) Speaker() string {
	switch e := q.Event; {
	case e.Shared:
	case e.Type == timeline.Decision:
		return "Decided"
	case e.Type == timeline.Failed:
		return "Failed"
	case e.Type == timeline.Mark:
		return "Noted"
	case e.Answers != "":
		return e.Speaker() + ` "` + prose.Text(prose.Clip(e.Answers, layout.Short)) + `"`
	}
	return q.Event.Speaker()
}

func (s Source) last() *timeline.Event { return s.Quotes[len(s.Quotes)-1].Event }

// sources puts quotes under their ports, and both in the order of time, so that the last word on a matter comes last.
func (r reading) sources(quotes []Quote) (sources []Source) {
	for _, q := range quotes {
		sources = Merge(sources, []Source{{Port: r.history.Port(q.Event.PortID), Quotes: []Quote{q}}})
	}
	return sources
}

// Merge joins the answers to two questions. Of two quotes of one message it keeps the longer.
func Merge(sources, others []Source) []Source {
	for _, other := range others {
		i := slices.IndexFunc(sources, func(s Source) bool { return s.Port.ID == other.Port.ID })
		if i < 0 {
			sources = append(sources, other)
			continue
		}
		quotes := slices.Concat(sources[i].Quotes, other.Quotes)
		slices.SortFunc(quotes, func(a, b Quote) int {
			return cmp.Or(timeline.EventNumber(a.Event.EventID)-timeline.EventNumber(b.Event.EventID), len(b.Text)-len(a.Text))
		})
		sources[i].Quotes = slices.CompactFunc(quotes, func(a, b Quote) bool { return a.Event.UID == b.Event.UID })
	}
	slices.SortStableFunc(sources, func(a, b Source) int { return a.last().CreatedAt.Compare(b.last().CreatedAt) })
	return sources
}

// NoteChanges fills in Changed, by comparing each port's last snapshot with the present tree.
// Where either is missing, as after an import, it goes by the edits of later conversations.
func (a *Archive) NoteChanges(ctx context.Context, sources []Source, tree string) {
	const mostFiles = 20
	for i, s := range sources {
		var files []string
		left := ""
		for _, e := range slices.Backward(s.Port.Events) {
			if left == "" && e.Snapshot != nil && files == nil {
				left = e.Snapshot.Tree
			}
			for _, file := range e.Files {
				if e.Type == timeline.Edit && len(files) < mostFiles && !slices.Contains(files, file) {
					files = append(files, file)
				}
			}
		}
		changed := a.editedAfter(s.Port)
		if trees := a.engine.Code.Trees(); trees != nil && left != "" && tree != "" {
			then, errThen := trees.Blobs(ctx, left, files)
			now, errNow := trees.Blobs(ctx, tree, files)
			if errThen == nil && errNow == nil {
				changed = func(file string) bool { return then[file] != now[file] }
			}
		}
		sources[i].Changed = slices.DeleteFunc(files, func(file string) bool { return !changed(file) })
	}
}

func (a *Archive) editedAfter(p *timeline.Port) func(file string) bool {
	at := slices.IndexFunc(a.index.Ports, func(other *search.Port) bool { return other.ID == p.ID })
	return func(file string) bool {
		return at >= 0 && slices.ContainsFunc(a.index.Naming(file), func(hit search.Hit) bool {
			return hit.Type() == timeline.Edit && hit.Port.At.After(a.index.Ports[at].At)
		})
	}
}

// Text lays out the sources for a listener on a branch. Each has a line with its
// occasion, its age and the command that shows the rest, and then a line for each quote.
func Text(sources []Source, branch string, now time.Time) string {
	var text strings.Builder
	for _, s := range sources {
		occasion := "“" + prose.Text(prose.Clip(s.Port.Title, layout.Short)) + "”, "
		if strings.HasPrefix(s.Quotes[0].Text, strings.TrimSuffix(s.Port.Title, "…")) {
			occasion = ""
		}
		command := "stateport timeline --dialogue --from " + s.last().ID
		if s.last().Type.IsMark() {
			command = "stateport show " + s.last().ID
		}
		fmt.Fprintf(&text, "\n%s%s (`%s`):", occasion, layout.Join("; ", append([]string{prose.Ago(s.last().CreatedAt, now)}, s.caveats(branch)...)...), command)
		for _, q := range s.Quotes {
			fmt.Fprintf(&text, "\n- %s: %s", q.Speaker(), prose.Text(strings.TrimPrefix(q.Text, "- ")))
		}
	}
	return text.String()
}

// caveats are the reasons why the quotes may not be true of the listener's code.
func (s Source) caveats(branch string) (caveats []string) {
	if s.Port.Branch != "" && s.Port.Branch != branch {
		caveats = append(caveats, "on branch "+prose.Text(prose.Clip(s.Port.Branch, layout.Short)))
	}
	if s.Port.Done && engine.WorkStatus(s.Port) == timeline.Dropped {
		caveats = append(caveats, "this work was dropped")
	}
	var named, others []string
	for _, file := range s.Changed {
		name := prose.Clip(path.Base(file), layout.Short)
		if slices.Contains(named, name) || !slices.ContainsFunc(s.Quotes, func(q Quote) bool { return strings.Contains(q.Text, name) }) {
			others = append(others, name)
		} else {
			named = append(named, name)
		}
	}
	if len(s.Changed) > 0 {
		caveats = append(caveats, prose.List(append(named, others...), max(1, min(len(named), 3)))+" changed since")
	}
	return caveats
}
