package cache

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"reflect"
	"runtime"

	"github.com/ncruces/go-sqlite3"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// portsLayout holds what [timeline.Split] makes of each port, and a checksum of each of its keys.
var portsLayout = Layout[*timeline.Port]{
	Schema: Schema{
		Name: "ports",
		Tables: `CREATE TABLE parts(file INTEGER REFERENCES files ON DELETE CASCADE, part INTEGER, events BLOB, UNIQUE(file, part));
			CREATE TABLE keys(file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, sums BLOB)`,
	},
	Split: splitPort,
	Whole: func(p *timeline.Port) *timeline.Port { return p },
}

func splitPort(p *timeline.Port) (*timeline.Port, func(*Database, int64) error) {
	head, parts := timeline.Split(p)
	var sums []byte
	for _, e := range p.Events {
		for _, key := range keysOf(e) {
			sums = binary.LittleEndian.AppendUint32(sums, crc32.ChecksumIEEE([]byte(key)))
		}
	}
	blobs := map[timeline.Parts][]byte{}
	for part, events := range parts {
		blobs[part] = encode(nil, reflect.ValueOf(events))
	}
	return head, func(db *Database, id int64) error {
		err := db.Query(nil, "INSERT INTO keys VALUES(?, ?)", id, sums)
		for part, blob := range blobs {
			err = cmp.Or(err, db.Query(nil, "INSERT INTO parts VALUES(?, ?, ?)", id, int(part), blob))
		}
		return err
	}
}

// keysOf returns what an event can be looked up by: its short id, its source, and a prompt's text.
func keysOf(e *timeline.Event) []string {
	keys := []string{timeline.ShortID(e.UID)}
	if e.Source != "" {
		keys = append(keys, e.Source)
	}
	if e.Type == timeline.Prompt {
		keys = append(keys, e.Text)
	}
	return keys
}

// Ports reads a store in part. It is for one goroutine.
type Ports struct {
	mirror  *Mirror[*timeline.Port]
	history *timeline.History
}

// NewPorts opens nothing until Read is called.
func NewPorts(store *port.Store, mode Mode) *Ports {
	c := &Ports{mirror: NewMirror(store, mode, portsLayout)}
	runtime.AddCleanup(c, (*Mirror[*timeline.Port]).Close, c.mirror)
	return c
}

// Close lets go of the database.
func (c *Ports) Close() { c.mirror.Close() }

// Read returns every port with at least its head, and the files that cannot be
// read. Until a file changes it returns the same History, with all that was added to it.
func (c *Ports) Read() (*timeline.History, []*port.Problem) {
	c.mirror.Sync(c.dropHistory)
	if c.history == nil {
		ports := make([]*timeline.Port, len(c.mirror.Entries))
		for i, entry := range c.mirror.Entries {
			ports[i] = entry.Value
		}
		c.history = timeline.NewHistory(ports)
	}
	return c.history, c.mirror.Problems
}

// dropHistory leaves the History its ports, since someone may still be using it, and goes on with copies.
func (c *Ports) dropHistory() {
	for _, entry := range c.mirror.Entries {
		if c.history != nil && c.history.Port(entry.File.ID) == entry.Value {
			entry.Value = entry.Value.Clone()
		}
	}
	c.history = nil
}

// lack is a port that is to be given some parts.
type lack struct {
	entry *Entry[*timeline.Port]
	port  *timeline.Port
	parts timeline.Parts
	// stored has those of the parts that the database gave.
	stored map[timeline.Parts]string
}

// Add reads the wanted parts, by port id, into a History that came from Read. It
// reports whether that gained any, and returns the files that can no longer be read.
func (c *Ports) Add(history *timeline.History, wanted map[string]timeline.Parts) (gained bool, problems []*port.Problem) {
	var lacks []lack
	for _, entry := range c.mirror.Entries {
		if parts := wanted[entry.File.ID]; parts != 0 {
			if p := history.Port(entry.File.ID); p != nil && p.Lacks&parts != 0 {
				lacks = append(lacks, lack{entry, p, p.Lacks & parts, map[timeline.Parts]string{}})
			}
		}
	}
	for _, part := range []timeline.Parts{timeline.Marks, timeline.Notes, timeline.Checks} {
		c.fetch(lacks, part)
	}
	errs := make([]error, len(lacks))
	parallel.Each(len(lacks), func(i int) { errs[i] = lacks[i].fill() })
	for i, err := range errs {
		if gained = gained || err == nil; err != nil {
			problems = append(problems, &port.Problem{Path: lacks[i].entry.File.Path, Err: err})
			c.mirror.Abandon(err) // its rows speak for a file that is no good
		}
	}
	if gained {
		history.Update()
	}
	return gained, problems
}

// fetch gets one part from the database, for the ports that do not need their files anyway.
func (c *Ports) fetch(lacks []lack, part timeline.Parts) {
	var ids []int64
	byID := map[int64]lack{}
	for _, l := range lacks {
		if l.parts&part != 0 && l.parts&^(timeline.Marks|timeline.Notes|timeline.Checks) == 0 {
			ids, byID[l.entry.ID] = append(ids, l.entry.ID), l
		}
	}
	if ids != nil { // what it fails to give is read from the files
		_ = c.mirror.Query(func(row *sqlite3.Stmt) { byID[row.ColumnInt64(0)].stored[part] = string(row.ColumnRawBlob(1)) },
			"SELECT file, events FROM parts WHERE part = ? AND file IN "+listOf(ids), int(part))
	}
}

func (l lack) fill() error {
	for part, blob := range l.stored {
		if events, err := decode[[]*timeline.Event](blob); err == nil {
			l.port.Add(part, events)
		}
	}
	if l.port.Lacks&l.parts == 0 {
		return nil
	}
	whole, err := l.entry.File.Read()
	if err == nil {
		l.port.Add(timeline.Whole, whole.Events)
	}
	return err
}

// Holding returns the ids of the stored ports that may have an event with one
// of the keys: a short id, a source, or the text of a prompt.
func (c *Ports) Holding(keys []string) (portIDs []string) {
	if len(keys) == 0 {
		return nil
	}
	wanted := make(map[uint32]bool, len(keys))
	var lowBits [1 << 16]bool // which tell most checksums from those wanted, without the map
	for _, key := range keys {
		sum := crc32.ChecksumIEEE([]byte(key))
		wanted[sum], lowBits[uint16(sum)] = true, true
	}
	hasNone := map[int64]bool{}
	_ = c.mirror.Query(func(row *sqlite3.Stmt) { // a port whose row it fails to give may have them
		for sums := row.ColumnRawBlob(1); len(sums) > 0; sums = sums[4:] {
			if sum := binary.LittleEndian.Uint32(sums); lowBits[uint16(sum)] && wanted[sum] {
				return
			}
		}
		hasNone[row.ColumnInt64(0)] = true
	}, "SELECT file, sums FROM keys")
	for _, entry := range c.mirror.Entries {
		if !hasNone[entry.ID] {
			portIDs = append(portIDs, entry.File.ID)
		}
	}
	return portIDs
}
