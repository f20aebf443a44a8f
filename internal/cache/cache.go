// Package cache finds things in a large store without reading all of it. It
// decides nothing: every answer is the same when the cache is off, missing or broken.
//
// A [Mirror] is a SQLite database with rows for each paused port, which it keeps
// in step with the ports' files. [Ports] uses one to read a store in part, and
// package search uses another for the words.
package cache

import (
	"reflect"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Mode says when the cache is used. Its values are those of the variable STATEPORT_CACHE.
type Mode string

// By default the cache is used for all but a small store, which is quicker to read whole.
const (
	WhenLarge Mode = ""
	On        Mode = "on"
	Off       Mode = "off"
)

const (
	smallStore = 128 << 10
	// batchBytes is how much of the ports is in memory at once while they are added.
	batchBytes = 4 << 20
)

// Layout says what one Mirror holds. T is what every request has of each port.
type Layout[T any] struct {
	Schema
	// Split returns the T that is stored for a port, and the function that adds the port's other rows under its id.
	Split func(*timeline.Port) (T, func(db *Database, id int64) error)
	// Whole returns the T of a port that is not stored.
	Whole func(*timeline.Port) T
}

// Entry is one port that could be read.
type Entry[T any] struct {
	File port.File
	// ID is that of its rows. It is zero for a port that is active, or could not be stored.
	ID    int64
	Value T
}

// Mirror is the ports of a store, as they were at the last call of Sync.
type Mirror[T any] struct {
	Entries []*Entry[T]
	// Problems are the files that could not be read.
	Problems []*port.Problem

	store  *port.Store
	layout Layout[T]
	mode   Mode
	// db is nil if the cache is not in use, and lastID is the highest that has been read from it.
	db     *Database
	lastID int64
	// known has the entries that need not be read again.
	known map[stamp]*Entry[T]
}

// NewMirror opens nothing until Sync is called.
func NewMirror[T any](store *port.Store, mode Mode, layout Layout[T]) *Mirror[T] {
	return &Mirror[T]{store: store, layout: layout, mode: mode}
}

// Sync brings the mirror up to date with the ports' files. It cannot fail: at worst it reads them all.
// If the entries are changing, it calls outdated before it reads any file, so that the caller can free their memory.
func (m *Mirror[T]) Sync(outdated func()) {
	files, problems := m.store.Files()
	files, copies := setCopiesAside(files)
	if m.known == nil {
		m.known = make(map[stamp]*Entry[T], len(files))
	}
	if m.db == nil && m.mode != Off && (m.mode == On || sizeOf(files) > smallStore) {
		// It is opened before any port is read, so a text that is forgotten meanwhile goes into a deleted file.
		m.db, _ = openDatabase(m.store, m.layout.Schema)
	}
	m.readRows()

	earlier := m.Entries
	m.Entries, m.Problems = make([]*Entry[T], 0, len(files)), problems
	var unread []port.File
	for _, file := range files {
		if entry := m.known[stampOf(file)]; entry != nil {
			entry.File, m.Entries = file, append(m.Entries, entry)
		} else {
			unread = append(unread, file)
		}
	}
	m.dropOutdated()
	if unread != nil || len(m.Entries) != len(earlier) || slices.ContainsFunc(m.Entries, isNewAmong(earlier)) {
		outdated()
	}

	writable := m.db != nil
	for len(unread) > 0 {
		n := 1
		for size := unread[0].Size; n < len(unread) && size < batchBytes; n++ {
			size += unread[n].Size
		}
		writable, unread = m.readFiles(unread[:n], writable), unread[n:]
	}
	for _, problem := range m.Problems {
		if file, has := copies[problem.Path]; has {
			m.readFiles([]port.File{file}, false)
		}
	}
}

// Query is [Database.Query]. After a failure the mirror does without its database, and
// removes one that is damaged. The entries stay good, and the caller reads their files for the rest.
func (m *Mirror[T]) Query(visit func(row *sqlite3.Stmt), sql string, args ...any) error {
	if m.db == nil {
		return errNotOpen
	}
	err := m.db.Query(visit, sql, args...)
	if err != nil {
		m.Abandon(err)
	}
	return err
}

// Abandon does without the database from now on, and removes it if the cause shows damage.
func (m *Mirror[T]) Abandon(cause error) {
	if m.db != nil && isDamage(cause) {
		m.db.remove()
	}
	m.Close()
	m.mode = Off
}

// Close releases the database. A later Sync opens it again.
func (m *Mirror[T]) Close() {
	if m.db != nil {
		m.db.close()
	}
	m.db, m.lastID = nil, 0
	clear(m.known)
}

// readRows takes in the rows that are new since it was last called. Each has a higher id than any before it.
func (m *Mirror[T]) readRows() {
	var stamps []stamp
	var entries []*Entry[T]
	var blobs []string
	err := m.Query(func(row *sqlite3.Stmt) {
		s := stamp{row.ColumnText(1), row.ColumnInt64(2), row.ColumnInt64(3), row.ColumnBool(4)}
		if m.lastID = row.ColumnInt64(0); m.known[s] == nil {
			stamps, entries, blobs = append(stamps, s), append(entries, &Entry[T]{ID: m.lastID}), append(blobs, string(row.ColumnRawBlob(5)))
		}
	}, "SELECT * FROM files WHERE id > ?", m.lastID)
	if err != nil {
		return
	}
	errs := make([]error, len(entries))
	parallel.Each(len(entries), func(i int) { entries[i].Value, errs[i] = decode[T](blobs[i]) })
	for i, entry := range entries {
		if errs[i] != nil {
			m.Abandon(errs[i])
			return
		}
		m.known[stamps[i]] = entry
	}
}

// dropOutdated lets go of what is known of files that have changed or gone, and deletes their rows.
func (m *Mirror[T]) dropOutdated() {
	if len(m.known) == len(m.Entries) {
		return
	}
	var outdated []int64
	isNew := isNewAmong(m.Entries)
	for s, entry := range m.known {
		if isNew(entry) {
			if delete(m.known, s); entry.ID != 0 && !s.isOtherWorktrees(m.store) {
				outdated = append(outdated, entry.ID)
			}
		}
	}
	if outdated == nil {
		return
	}
	// If they cannot be deleted now, the rows are passed over until they can.
	if err := m.db.change(func() error { return m.db.Query(nil, "DELETE FROM files WHERE id IN "+listOf(outdated)) }); isDamage(err) {
		m.Abandon(err)
	}
}

// readFiles makes entries of files, and with writable stores the paused ports. It reports whether more can be stored.
func (m *Mirror[T]) readFiles(files []port.File, writable bool) bool {
	type reading struct {
		port    *timeline.Port
		err     error
		settled bool
		blob    []byte
		addRows func(*Database, int64) error
		id      int64
	}
	readings := make([]reading, len(files))
	parallel.Each(len(files), func(i int) {
		r := &readings[i]
		r.settled = files[i].IsSettled()
		if r.port, r.err = files[i].Read(); r.err == nil && writable && r.settled && r.port.Status == timeline.Paused {
			var value T
			value, r.addRows = m.layout.Split(r.port)
			r.blob = encode(nil, reflect.ValueOf(value))
		}
	})
	if slices.ContainsFunc(readings, func(r reading) bool { return r.blob != nil }) {
		err := m.db.change(func() (err error) {
			for i := 0; err == nil && i < len(files); i++ {
				if r := &readings[i]; r.blob != nil {
					r.id, err = m.db.addFile(stampOf(files[i]), r.blob, r.addRows)
				}
			}
			return err
		})
		writable = err == nil
	}
	for i, r := range readings {
		if r.err != nil {
			m.Problems = append(m.Problems, &port.Problem{Path: files[i].Path, Err: r.err})
			continue
		}
		entry := &Entry[T]{File: files[i]}
		if r.id != 0 && writable {
			entry.ID = r.id
			entry.Value, _ = decode[T](string(r.blob)) // it was just encoded, and this copy lets go of the file's bytes
		} else {
			entry.Value = m.layout.Whole(r.port)
		}
		if m.Entries = append(m.Entries, entry); r.settled {
			m.known[stampOf(files[i])] = entry
		}
	}
	return writable
}

// isNewAmong returns a test for an entry that is not one of those.
func isNewAmong[T any](entries []*Entry[T]) func(*Entry[T]) bool {
	set := make(map[*Entry[T]]bool, len(entries))
	for _, entry := range entries {
		set[entry] = true
	}
	return func(entry *Entry[T]) bool { return !set[entry] }
}
