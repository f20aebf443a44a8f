// Package cache finds things in a large store without reading all of it. It
// decides nothing: every answer is the same when the cache is off, missing or broken.
//
// A [Mirror] is a SQLite database with rows for each paused port, which it keeps
// in step with the ports' files. [Ports] uses one to read a store in part, and
// package search uses another for the words.
package cache

import (
	"os"
	"path/filepath"
	"slices"
	"time"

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

// Layout describes the tables of one Mirror.
type Layout struct {
	// Name is that of the database's file.
	Name string
	// Schema creates the tables. When a row of the table files(id) is deleted, it
	// must remove that port's rows, by a foreign key or a trigger.
	Schema string
	// Register, if set, adds SQLite's extensions to a new connection.
	Register func(*sqlite3.Conn) error
	// Add stores the rows of one port, under the id of its file.
	Add func(db *Database, file int64, p *timeline.Port) error
}

// Mirror is a store at one moment, divided into the ports that a database holds and those that were read.
type Mirror struct {
	// DB is nil if the cache is not in use, and then every port is in Read.
	DB *Database
	// Stored gives the files that DB holds as they now are, by their ids. Rows under other ids are to be passed over.
	Stored map[int64]port.File
	// Read holds the other ports, whole: the active ones, and any that could not be stored.
	// They must be copied before they are given to a History, since Sync keeps them.
	Read []*timeline.Port
	// Problems are the files that could not be read.
	Problems []*port.Problem

	store  *port.Store
	layout Layout
	mode   Mode
	// read has the ports in Read, by the state that their files were in.
	read map[stamp]*timeline.Port
}

// NewMirror opens nothing until Sync is called.
func NewMirror(store *port.Store, mode Mode, layout Layout) *Mirror {
	return &Mirror{store: store, layout: layout, mode: mode}
}

// Sync brings the mirror up to date with the ports' files. It cannot fail: at worst it reads them all.
func (m *Mirror) Sync() {
	files, problems := m.store.Files()
	files, copies := setCopiesAside(files)
	if m.DB == nil && m.mode != Off && (m.mode == On || sizeOf(files) > smallStore) {
		// It is opened before any port is read, so a text that is forgotten meanwhile goes into a deleted file.
		m.DB, _ = openDatabase(m.store, m.layout)
	}
	earlier := m.read
	m.Stored, m.Read, m.Problems, m.read = map[int64]port.File{}, nil, problems, map[stamp]*timeline.Port{}
	rest, err := m.match(files)
	if err != nil {
		m.Abandon(err)
		return
	}
	writable := m.DB != nil
	for len(rest) > 0 {
		n := 1
		for size := rest[0].Size; n < len(rest) && size < batchBytes; n++ {
			size += rest[n].Size
		}
		writable, rest = m.readBatch(rest[:n], earlier, writable), rest[n:]
	}
	for _, problem := range m.Problems {
		if file, has := copies[problem.Path]; has {
			m.readBatch([]port.File{file}, earlier, false)
		}
	}
}

// Abandon is for a query that has failed. It does without the database from now on, and removes one that is damaged.
func (m *Mirror) Abandon(cause error) {
	if isDamage(cause) {
		m.DB.remove()
	}
	m.Close()
	m.mode = Off
	m.Sync()
}

// Close releases the database. A later Sync opens it again.
func (m *Mirror) Close() {
	if m.DB != nil {
		m.DB.close()
		m.DB = nil
	}
}

// match fills in Stored, deletes the rows of files that have changed or gone, and returns the files that have no row.
func (m *Mirror) match(files []port.File) (rest []port.File, err error) {
	if m.DB == nil {
		return files, nil
	}
	rows := make(map[stamp]int64, len(files))
	err = m.DB.Query(func(row *sqlite3.Stmt) {
		rows[stamp{row.ColumnText(1), row.ColumnInt64(2), row.ColumnInt64(3), row.ColumnBool(4)}] = row.ColumnInt64(0)
	}, "SELECT id, path, size, modified, shared FROM files")
	for _, file := range files {
		if id, held := rows[stampOf(file)]; held {
			m.Stored[id] = file
			delete(rows, stampOf(file))
		} else {
			rest = append(rest, file)
		}
	}
	var outdated []int64
	for row, id := range rows {
		if !row.isOtherWorktrees(m.store) {
			outdated = append(outdated, id)
		}
	}
	if err != nil || outdated == nil {
		return rest, err
	}
	err = m.DB.change(func() (err error) {
		for i := 0; err == nil && i < len(outdated); i++ {
			err = m.DB.Query(nil, "DELETE FROM files WHERE id = ?", outdated[i])
		}
		return err
	})
	if !isDamage(err) {
		err = nil // the rows are passed over until someone can delete them
	}
	return rest, err
}

// readBatch reads files, and with writable stores the paused ones. It reports whether more can be stored.
func (m *Mirror) readBatch(files []port.File, earlier map[stamp]*timeline.Port, writable bool) bool {
	ports, errs, settled := make([]*timeline.Port, len(files)), make([]error, len(files)), make([]bool, len(files))
	parallel.Each(len(files), func(i int) {
		settled[i] = isSettled(files[i])
		if ports[i] = earlier[stampOf(files[i])]; ports[i] == nil {
			ports[i], errs[i] = files[i].Read()
		}
	})
	ids := make([]int64, len(files))
	storable := func(i int) bool { return errs[i] == nil && settled[i] && ports[i].Status == timeline.Paused }
	for i := range files {
		if writable && storable(i) { // so that there is no transaction with nothing to write
			err := m.DB.change(func() (err error) {
				for ; err == nil && i < len(files); i++ {
					if storable(i) {
						ids[i], err = m.add(files[i], ports[i])
					}
				}
				return err
			})
			writable = err == nil
			break
		}
	}
	for i, file := range files {
		switch {
		case errs[i] != nil:
			m.Problems = append(m.Problems, &port.Problem{Path: file.Path, Err: errs[i]})
		case writable && ids[i] != 0:
			m.Stored[ids[i]] = file
		default:
			m.Read = append(m.Read, ports[i])
			if settled[i] {
				m.read[stampOf(file)] = ports[i]
			}
		}
	}
	return writable
}

// add returns the id of the port's row, which another process may have added meanwhile.
func (m *Mirror) add(file port.File, p *timeline.Port) (id int64, err error) {
	s := stampOf(file)
	takeID := func(row *sqlite3.Stmt) { id = row.ColumnInt64(0) }
	err = m.DB.Query(takeID, "SELECT id FROM files WHERE path = ? AND size = ? AND modified = ? AND shared = ?", s.path, s.size, s.modified, s.shared)
	if err != nil || id != 0 {
		return id, err
	}
	if err := m.DB.Query(takeID, "INSERT INTO files(path, size, modified, shared) VALUES(?, ?, ?, ?) RETURNING id", s.path, s.size, s.modified, s.shared); err != nil {
		return 0, err
	}
	return id, m.layout.Add(m.DB, id, p)
}

// stamp tells one state of a port's file from every other.
type stamp struct {
	path           string
	size, modified int64
	shared         bool
}

func stampOf(file port.File) stamp {
	return stamp{file.Path, file.Size, file.Modified.UnixNano(), file.Shared}
}

// isOtherWorktrees reports whether the file is a shared port that another worktree still has as it was.
func (s stamp) isOtherWorktrees(store *port.Store) bool {
	here, dir := filepath.Dir(store.SharedPath("")), filepath.Dir(s.path)
	if dir == here || filepath.Base(dir) != filepath.Base(here) {
		return false
	}
	info, err := os.Lstat(s.path)
	return err == nil && info.Size() == s.size && info.ModTime().UnixNano() == s.modified
}

// isSettled is false for a file so new that another write could still be given the same time.
func isSettled(file port.File) bool {
	grain := 25 * time.Millisecond
	if file.Modified.Nanosecond()%int(10*time.Millisecond) == 0 { // a file system with a coarse clock
		grain = 3 * time.Second
	}
	return time.Since(file.Modified).Abs() > grain
}

// setCopiesAside takes out the shared copies of the user's own ports, which are listed
// first. It returns each under the path of the port that hides it.
func setCopiesAside(all []port.File) (files []port.File, copies map[string]port.File) {
	paths, copies := make(map[string]string, len(all)), map[string]port.File{}
	return slices.DeleteFunc(all, func(file port.File) bool {
		own, copied := paths[file.ID]
		if paths[file.ID] = file.Path; copied {
			copies[own] = file
		}
		return copied
	}), copies
}

func sizeOf(files []port.File) (size int64) {
	for _, file := range files {
		size += file.Size
	}
	return size
}
