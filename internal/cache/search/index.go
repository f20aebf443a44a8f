// Package search finds events by their words, their files and their errors, without reading every port.
//
// [Open] gives an [Index]. Its [Index.Find] lists the events that have a term, and [Index.Read]
// reads their ports, so that the fold can say whether those events still stand. [Index.Rank] orders
// the answers to a [Query]. SQLite's FTS5 only keeps the lists, so no answer depends on the cache.
package search

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/stateport/stateport/internal/cache"
	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// The high half of a row's id in words is its port's, and the low half a [key].
var layout = cache.Layout[*Port]{
	Schema: cache.Schema{
		Name: "words",
		Tables: `CREATE VIRTUAL TABLE words USING fts5(terms, tokenize = ascii, content = '', contentless_delete = 1, detail = none);
			CREATE VIRTUAL TABLE occurrences USING fts5vocab(words, instance);
			CREATE TRIGGER port_removed AFTER DELETE ON files BEGIN
				DELETE FROM words WHERE rowid >= old.id << 32 AND rowid < (old.id + 1) << 32;
			END`,
		Register: fts5.Register,
	},
	Split: splitPort,
	Whole: describe,
}

func splitPort(p *timeline.Port) (*Port, func(*cache.Database, int64) error) {
	described := describe(p)
	entries := entriesOf(described.whole)
	return described, func(db *cache.Database, id int64) (err error) {
		for i := 0; err == nil && i < len(entries); i++ {
			err = db.Query(nil, "INSERT INTO words(rowid, terms) VALUES(?, ?)", id<<32|int64(entries[i].key), entries[i].terms)
		}
		return err
	}
}

// Index is the words of a store at one moment. It is not for concurrent use.
type Index struct {
	// Ports has every port that can be read, the one with the latest message first.
	Ports []*Port

	mirror *cache.Mirror[*Port]
	// stored has the ports that the database holds, by their ids there.
	stored map[int64]*Port
}

// Open brings the index up to date. The caller must close it.
func Open(from *port.Store, mode cache.Mode) *Index {
	x := &Index{mirror: cache.NewMirror(from, mode, layout), stored: map[int64]*Port{}}
	x.mirror.Sync(func() {})
	for _, entry := range x.mirror.Entries {
		entry.Value.file, x.Ports = entry.File, append(x.Ports, entry.Value)
		if entry.ID != 0 {
			x.stored[entry.ID] = entry.Value
		}
	}
	slices.SortFunc(x.Ports, func(a, b *Port) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(b.ID, a.ID)) })
	for i, p := range x.Ports {
		p.age = i
	}
	return x
}

// Problems are the files that could not be read.
func (x *Index) Problems() []*port.Problem { return x.mirror.Problems }

// Close releases the database.
func (x *Index) Close() { x.mirror.Close() }

// readStored goes on without a database that has failed.
func (x *Index) readStored() {
	for _, p := range x.stored {
		if whole, err := p.file.Read(); err == nil { // or else it has gone meanwhile
			p.whole = describe(whole).whole
		}
	}
	clear(x.stored)
}

// Find returns the events that have any of the terms, in no order.
func (x *Index) Find(terms ...string) []Hit {
	if terms = slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return term == "" }); len(terms) == 0 {
		return nil
	}
	has := func(all string) bool {
		return slices.ContainsFunc(terms, func(term string) bool { return prose.IsAmong(all, term) })
	}
	return x.find(has, "SELECT rowid FROM words WHERE words MATCH ?", `"`+strings.Join(terms, `" OR "`)+`"`)
}

// findLonger returns the events that have a longer term which begins with the given one. It may
// repeat an event, or give one that has only the term itself. FTS5's own query for a prefix takes several times as long.
func (x *Index) findLonger(term string) []Hit {
	has := func(all string) bool { return strings.Contains(all, " "+term) }
	return x.find(has, "SELECT doc FROM occurrences WHERE term >= ? AND term <= ?", term+"0", term+string(unicode.MaxRune))
}

// Naming returns the events that name a path, something in it, or a folder that holds it, the latest first.
func (x *Index) Naming(name string) []Hit {
	terms := []string{fileTerm(name), fileTerm(".")}
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		terms = append(terms, fileTerm(dir))
	}
	hits := append(x.findLonger(fileTerm(name)), x.Find(terms...)...)
	slices.SortFunc(hits, Newer)
	return slices.Compact(hits)
}

// find asks the database for the ids of rows, and tests the terms of each event that it does not hold.
func (x *Index) find(has func(terms string) bool, sql string, args ...any) (hits []Hit) {
	take := func(row *sqlite3.Stmt) {
		id := row.ColumnInt64(0)
		if p := x.stored[id>>32]; p != nil {
			hits = append(hits, Hit{p, key(id)})
		}
	}
	if len(x.stored) > 0 && x.mirror.Query(take, sql, args...) != nil {
		hits = nil
		x.readStored()
	}
	for _, p := range x.Ports {
		if p.whole != nil && p.entries == nil {
			p.entries = entriesOf(p.whole)
		}
		for _, e := range p.entries {
			if has(e.terms) {
				hits = append(hits, Hit{p, e.key})
			}
		}
	}
	return hits
}

// Read returns a history with those ports, and with all others that the fold needs in order to say
// how their events stand. A port that has gone meanwhile is left out.
func (x *Index) Read(ports ...*Port) *timeline.History {
	seen := map[*Port]bool{}
	asked := readPorts(ports, seen)
	if len(seen) == len(x.Ports) {
		return timeline.NewHistory(asked)
	}
	concerned, targets := map[string]bool{}, []string{}
	for _, p := range asked {
		concerned[timeline.ShortID(p.ID)] = true
		for _, e := range p.Events {
			concerned[timeline.ShortID(e.UID)] = true
			for _, uid := range revised(e) {
				concerned[timeline.ShortID(uid)], targets = true, append(targets, idTerm(uid))
			}
		}
	}
	var holders []*Port
	for some := range slices.Chunk(targets, 100) {
		holders = append(holders, PortsOf(x.Find(some...))...)
	}
	all := slices.Concat(asked, readPorts(holders, seen))
	for known := 0; known < len(all); { // an undo may itself have been undone in yet another port
		for _, p := range all[known:] {
			for _, e := range p.Events {
				if e.Type == timeline.Undo {
					concerned[timeline.ShortID(e.UID)] = true
				}
			}
		}
		known = len(all)
		all = append(all, readPorts(x.revising(concerned), seen)...)
	}
	return timeline.NewHistory(all)
}

// revising returns the ports that revise any of the events or ports with those short ids.
func (x *Index) revising(ids map[string]bool) (ports []*Port) {
	for _, p := range x.Ports {
		for id := range strings.FieldsSeq(p.Revises) {
			if ids[id] {
				ports = append(ports, p)
			}
		}
	}
	return ports
}

// readPorts returns a copy of each port that has not been seen, and notes that it now has.
func readPorts(ports []*Port, seen map[*Port]bool) []*timeline.Port {
	var unseen []*Port
	for _, p := range ports {
		if !seen[p] {
			seen[p], unseen = true, append(unseen, p)
		}
	}
	read := make([]*timeline.Port, len(unseen))
	parallel.Each(len(unseen), func(i int) {
		if whole := unseen[i].whole; whole != nil {
			read[i] = whole.Clone()
		} else if p, err := unseen[i].file.Read(); err == nil {
			read[i] = p
		}
	})
	return slices.DeleteFunc(read, func(p *timeline.Port) bool { return p == nil })
}

// In returns the hit's event in a history that [Index.Read] gave, or nil if its port has gone.
func (h Hit) In(history *timeline.History) *timeline.Event {
	if p := history.Port(h.Port.ID); p != nil && h.Place() < len(p.Events) {
		return p.Events[h.Place()]
	}
	return nil
}

// Newer orders hits by their ports' last messages and then by their places, the latest first.
func Newer(a, b Hit) int {
	return cmp.Or(a.Port.age-b.Port.age, b.Place()-a.Place())
}

// PortsOf returns each port of the hits once, in their order.
func PortsOf(hits []Hit) (ports []*Port) {
	seen := map[*Port]bool{}
	for _, hit := range hits {
		if !seen[hit.Port] {
			seen[hit.Port], ports = true, append(ports, hit.Port)
		}
	}
	return ports
}

// Rarity says how much a term tells that so many of a total have, from nearly 0 for all to 1 for one or none.
func Rarity(holders, total int) float64 {
	const unseen = 5 // in a new store, a term that all have so far may still be rare
	return math.Log(float64(total+unseen)/(float64(max(holders, 1))+0.5)) / math.Log(float64(total+unseen)/1.5)
}
