package cache

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"reflect"
	"runtime"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// portsLayout holds what [timeline.Split] makes of each port, and a checksum of each of its keys.
var portsLayout = Layout{
	Name: "ports",
	Schema: `CREATE TABLE heads(file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, head BLOB);
		CREATE TABLE parts(file INTEGER REFERENCES files ON DELETE CASCADE, part INTEGER, events BLOB, UNIQUE(file, part));
		CREATE TABLE keys(file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, sums BLOB)`,
	Add: addPort,
}

func addPort(db *Database, file int64, p *timeline.Port) error {
	p = copyOf(p)
	head, marks, checks := timeline.Split(p)
	var sums []byte
	for _, e := range p.Events {
		for _, key := range keysOf(e) {
			sums = binary.LittleEndian.AppendUint32(sums, crc32.ChecksumIEEE([]byte(key)))
		}
	}
	insert := func(value any, sql string, args ...any) error {
		return db.Query(nil, sql, append(args, encode(nil, reflect.ValueOf(value)))...)
	}
	return errors.Join(
		insert(head, "INSERT INTO heads VALUES(?, ?)", file),
		insert(marks, "INSERT INTO parts VALUES(?, ?, ?)", file, int(timeline.Marks)),
		insert(checks, "INSERT INTO parts VALUES(?, ?, ?)", file, int(timeline.Checks)),
		db.Query(nil, "INSERT INTO keys VALUES(?, ?)", file, sums),
	)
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

// Ports reads a store in part. It keeps what it has read until Sync finds that changed, and is for one goroutine.
type Ports struct {
	mirror *Mirror
	// held has each stored port as far as it has been read, and sums the checksums of its keys, by the id of its file.
	held map[int64]*timeline.Port
	sums map[int64]string
}

// NewPorts opens nothing until Sync is called.
func NewPorts(store *port.Store, mode Mode) *Ports {
	c := &Ports{mirror: NewMirror(store, mode, portsLayout), held: map[int64]*timeline.Port{}, sums: map[int64]string{}}
	runtime.AddCleanup(c, (*Mirror).Close, c.mirror)
	return c
}

// Close lets go of the database and of all that was read from it.
func (c *Ports) Close() {
	c.mirror.Close()
	clear(c.held)
	clear(c.sums)
}

// Sync looks at the ports' files, and returns those that cannot be read.
func (c *Ports) Sync() []*port.Problem {
	c.mirror.Sync()
	maps.DeleteFunc(c.held, func(id int64, p *timeline.Port) bool { return c.mirror.Stored[id].ID != p.ID })
	c.orAbandon(c.readHeads())
	return c.mirror.Problems
}

func (c *Ports) orAbandon(err error) {
	if err != nil {
		c.mirror.Abandon(err)
		clear(c.held)
	}
}

// blobs returns a column of the rows of the stored ports that are lacking. A new row has a higher id than any before it.
func (c *Ports) blobs(sql string, lacking func(id int64) bool) (ids []int64, blobs []string, err error) {
	var wanted []int64
	for id := range c.mirror.Stored {
		if lacking(id) {
			wanted = append(wanted, id)
		}
	}
	if wanted == nil {
		return nil, nil, nil
	}
	err = c.mirror.DB.Query(func(row *sqlite3.Stmt) {
		if id := row.ColumnInt64(0); c.mirror.Stored[id].ID != "" && lacking(id) {
			ids, blobs = append(ids, id), append(blobs, string(row.ColumnRawBlob(1)))
		}
	}, sql+" WHERE file >= ?", slices.Min(wanted))
	if err == nil && len(ids) < len(wanted) {
		err = errRowGone
	}
	return ids, blobs, err
}

// errRowGone means that a port has changed since Sync, which is no damage.
var errRowGone = errors.Join(errors.New("another process has deleted the row"), sqlite3.BUSY)

func (c *Ports) readHeads() error {
	ids, blobs, err := c.blobs("SELECT file, head FROM heads", func(id int64) bool { return c.held[id] == nil })
	heads, errs := make([]*timeline.Port, len(ids)), make([]error, len(ids))
	parallel.Each(len(ids), func(i int) { heads[i], errs[i] = decode[*timeline.Port](blobs[i]) })
	for i, id := range ids {
		c.held[id] = heads[i]
	}
	return errors.Join(append(errs, err)...)
}

// Read returns every port, with at least the parts that are wanted of it by its id. They are the caller's to give to a History.
func (c *Ports) Read(wanted func(portID string) timeline.Parts) []*timeline.Port {
	c.orAbandon(c.readParts(wanted))
	ports := make([]*timeline.Port, 0, len(c.held)+len(c.mirror.Read))
	for _, p := range slices.AppendSeq(slices.Clip(c.mirror.Read), maps.Values(c.held)) {
		ports = append(ports, copyOf(p))
	}
	return ports
}

func (c *Ports) readParts(wanted func(string) timeline.Parts) error {
	type job struct {
		id    int64
		parts timeline.Parts
		blobs []string
		port  *timeline.Port
		err   error
	}
	var jobs []*job
	for id, p := range c.held {
		parts := wanted(p.ID)
		if parts&p.Lacks == 0 {
			continue
		}
		j := &job{id: id, parts: parts, port: new(*p)}
		if jobs = append(jobs, j); parts == timeline.Whole {
			continue
		}
		err := c.mirror.DB.Query(func(row *sqlite3.Stmt) { j.blobs = append(j.blobs, string(row.ColumnRawBlob(0))) },
			"SELECT events FROM parts WHERE file = ? AND part & ?", id, int(parts&p.Lacks))
		if err != nil {
			return err
		} else if j.blobs == nil {
			return errRowGone
		}
	}
	parallel.Each(len(jobs), func(i int) {
		if j := jobs[i]; j.parts != timeline.Whole {
			j.err = addParts(j.port, j.parts, j.blobs)
		} else {
			j.port, j.err = c.mirror.Stored[j.id].Read()
		}
	})
	for _, j := range jobs {
		if j.err != nil {
			return j.err
		}
		c.held[j.id] = j.port
	}
	return nil
}

func addParts(p *timeline.Port, parts timeline.Parts, blobs []string) error {
	p.Lacks, p.Events = p.Lacks&^parts, slices.Clone(p.Events)
	for _, blob := range blobs {
		events, err := decode[[]*timeline.Event](blob)
		if err != nil {
			return err
		}
		p.Events = append(p.Events, events...)
	}
	slices.SortFunc(p.Events, func(a, b *timeline.Event) int {
		return timeline.EventNumber(a.EventID) - timeline.EventNumber(b.EventID)
	})
	return nil
}

// Holding returns the ids of the ports that are read in part and may have an event
// with one of the keys: a short id, a source, or the text of a prompt.
func (c *Ports) Holding(keys []string) (portIDs []string) {
	if len(keys) == 0 {
		return nil
	}
	ids, blobs, err := c.blobs("SELECT file, sums FROM keys", func(id int64) bool { return c.sums[id] == "" })
	c.orAbandon(err)
	for i, id := range ids {
		c.sums[id] = blobs[i]
	}
	wanted := make(map[uint32]bool, len(keys))
	var lowBits [1 << 16]bool // which tell most checksums from those wanted, without the map
	for _, key := range keys {
		sum := crc32.ChecksumIEEE([]byte(key))
		wanted[sum], lowBits[uint16(sum)] = true, true
	}
	for id, p := range c.held {
		for sums := c.sums[id]; len(sums) > 0; sums = sums[4:] {
			if sum := binary.LittleEndian.Uint32([]byte(sums[:4])); lowBits[uint16(sum)] && wanted[sum] {
				portIDs = append(portIDs, p.ID)
				break
			}
		}
	}
	return portIDs
}

// copyOf is needed because a History writes to its ports and their events.
func copyOf(p *timeline.Port) *timeline.Port {
	copied, events := *p, make([]timeline.Event, len(p.Events))
	copied.Events = make([]*timeline.Event, len(p.Events))
	for i, e := range p.Events {
		events[i], copied.Events[i] = *e, &events[i]
	}
	return &copied
}
