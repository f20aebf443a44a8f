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
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/stateport/stateport/internal/cache"
	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// The high half of a row's id in words is its port's file, and the low half a [key].
// Raise the number whenever entriesOf or describe gives something new.
const schema = `-- 2
CREATE TABLE ports(file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
	conversation TEXT, worktree TEXT, branch TEXT, at INTEGER, events INTEGER, messages INTEGER, subjects TEXT, revises TEXT);
CREATE VIRTUAL TABLE words USING fts5(terms, tokenize = ascii, content = '', contentless_delete = 1, detail = none);
CREATE TRIGGER port_removed AFTER DELETE ON files BEGIN
	DELETE FROM words WHERE rowid >= old.id << 32 AND rowid < (old.id + 1) << 32;
END`

// Index is the words of a store at one moment. It is not for concurrent use.
type Index struct {
	// Ports has every port that can be read, the one with the latest message first.
	Ports []*Port

	mirror *cache.Mirror
	// stored has the ports that the database holds, by the ids of their files.
	stored map[int64]*Port
	lookup *sqlite3.Stmt
}

// Open brings the index up to date. The caller must close it.
func Open(from *port.Store, mode cache.Mode) *Index {
	x := &Index{mirror: cache.NewMirror(from, mode, cache.Layout{Name: "words", Schema: schema, Register: fts5.Register, Add: store})}
	x.mirror.Sync()
	if err := x.listStored(); err != nil {
		x.abandon(err)
		return x
	}
	for _, p := range x.mirror.Read {
		x.Ports = append(x.Ports, new(describe(p)))
	}
	x.sort()
	return x
}

func (x *Index) sort() {
	slices.SortFunc(x.Ports, func(a, b *Port) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(b.ID, a.ID)) })
}

// Problems are the files that could not be read.
func (x *Index) Problems() []*port.Problem { return x.mirror.Problems }

// Close releases the database.
func (x *Index) Close() {
	_ = x.lookup.Close() // its last failure has been dealt with
	x.lookup = nil
	x.mirror.Close()
}

func store(db *cache.Database, file int64, p *timeline.Port) error {
	d := describe(p)
	if err := db.Query(nil, "INSERT INTO ports VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?)",
		file, d.Conversation, d.Worktree, d.Branch, d.At.UnixMilli(), d.Events, d.Messages, d.Subjects, d.revises); err != nil {
		return err
	}
	insert, _, err := db.Conn().Prepare("INSERT INTO words(rowid, terms) VALUES(?, ?)")
	if err != nil {
		return err
	}
	for _, e := range entriesOf(d.whole) {
		if err == nil {
			err = cmp.Or(insert.BindInt64(1, file<<32|int64(e.key)), insert.BindText(2, e.terms), insert.Exec())
		}
	}
	return cmp.Or(err, insert.Close())
}

func (x *Index) listStored() (err error) {
	if len(x.mirror.Stored) == 0 {
		return nil
	}
	x.stored = make(map[int64]*Port, len(x.mirror.Stored))
	err = x.mirror.DB.Query(func(row *sqlite3.Stmt) {
		if file, valid := x.mirror.Stored[row.ColumnInt64(0)]; valid {
			p := &Port{
				ID: file.ID, Conversation: row.ColumnText(1), Worktree: row.ColumnText(2), Branch: row.ColumnText(3), At: time.UnixMilli(row.ColumnInt64(4)),
				Events: row.ColumnInt(5), Messages: row.ColumnInt(6), Subjects: row.ColumnText(7), revises: row.ColumnText(8), file: file,
			}
			x.stored[row.ColumnInt64(0)], x.Ports = p, append(x.Ports, p)
		}
	}, "SELECT * FROM ports")
	if err == nil {
		x.lookup, _, err = x.mirror.DB.Conn().Prepare("SELECT rowid FROM words WHERE words MATCH ?")
	}
	return err
}

// abandon goes on without a database that has failed. The hits that were given so far keep their ports.
func (x *Index) abandon(cause error) {
	_ = x.lookup.Close() // it would only repeat the cause
	x.mirror.Abandon(cause)
	known := map[string]*Port{}
	for _, p := range x.Ports {
		known[p.ID] = p
	}
	x.Ports, x.stored, x.lookup = nil, nil, nil
	for _, whole := range x.mirror.Read {
		p := cmp.Or(known[whole.ID], &Port{})
		*p = describe(whole)
		x.Ports = append(x.Ports, p)
	}
	x.sort()
}

// Find returns the events that have any of the terms, in no order.
func (x *Index) Find(terms ...string) []Hit { return x.find(terms, false) }

// Naming returns the events that name a path, something in it, or a folder that holds it.
func (x *Index) Naming(name string) []Hit {
	var above []string
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		above = append(above, fileTerm(dir))
	}
	return append(x.find([]string{fileTerm(name)}, true), x.Find(append(above, fileTerm("."))...)...)
}

// find takes each term for the start of one if asPrefix is set.
func (x *Index) find(terms []string, asPrefix bool) []Hit {
	if terms = slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return term == "" }); len(terms) == 0 {
		return nil
	}
	hits, err := x.findStored(terms, asPrefix)
	if err != nil {
		x.abandon(err)
		hits = nil
	}
	for i := range terms {
		if terms[i] = " " + terms[i]; !asPrefix {
			terms[i] += " "
		}
	}
	for _, p := range x.Ports {
		if p.whole != nil && p.entries == nil {
			p.entries = entriesOf(p.whole)
		}
		for _, e := range p.entries {
			if slices.ContainsFunc(terms, func(term string) bool { return strings.Contains(e.terms, term) }) {
				hits = append(hits, Hit{p, e.key})
			}
		}
	}
	return hits
}

func (x *Index) findStored(terms []string, asPrefix bool) (hits []Hit, err error) {
	if x.lookup == nil {
		return nil, nil
	}
	end := `"`
	if asPrefix {
		end = `"*`
	}
	if err := x.lookup.BindText(1, `"`+strings.Join(terms, end+` OR "`)+end); err != nil {
		return nil, err
	}
	for x.lookup.Step() {
		if id := x.lookup.ColumnInt64(0); x.stored[id>>32] != nil {
			hits = append(hits, Hit{x.stored[id>>32], key(id)})
		}
	}
	return hits, cmp.Or(x.lookup.Err(), x.lookup.Reset())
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
		for id := range strings.FieldsSeq(p.revises) {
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
			read[i] = clone(whole)
		} else if p, err := unseen[i].file.Read(); err == nil {
			read[i] = p
		}
	})
	return slices.DeleteFunc(read, func(p *timeline.Port) bool { return p == nil })
}

// clone returns a copy that a history can take over.
func clone(p *timeline.Port) *timeline.Port {
	copied := *p
	copied.Events = make([]*timeline.Event, len(p.Events))
	for i, e := range p.Events {
		copied.Events[i] = new(*e)
	}
	return &copied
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
	return cmp.Or(b.Port.At.Compare(a.Port.At), cmp.Compare(b.Port.ID, a.Port.ID), b.Place()-a.Place())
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
