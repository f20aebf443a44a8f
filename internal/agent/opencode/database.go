package opencode

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// schema is how one version of opencode keeps its sessions.
type schema struct {
	// sessions and messages name tables. order sorts a session's messages, and kind gives that of one.
	sessions, messages, order, kind string
	// parts selects the parts of a message, if they are rows of their own.
	parts string
}

// schemas has the newest first, since a database that was upgraded holds a session in both.
var schemas = []schema{
	{sessions: "session_v2", messages: "session_message", order: "seq", kind: "type"},
	{sessions: "session", messages: "message", order: "time_created, id", kind: "''", parts: "SELECT data FROM part WHERE message_id = ? ORDER BY id"},
}

// database is opencode's database, open for reading. All its queries see one moment.
type database struct {
	conn *sqlite3.Conn
	// schemas are those that it has tables for.
	schemas []schema
}

// session is a row of a table of sessions.
type session struct {
	schema
	id, parent, dir string
	updated         time.Time
}

// entry is the place of a message in its session.
type entry struct {
	id      string
	created time.Time
}

func openDatabase(path string) (*database, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, agent.ErrNotTranscript
	}
	db, err := connect(path, 0)
	if errors.Is(err, sqlite3.CANTOPEN) || errors.Is(err, sqlite3.READONLY) {
		// SQLite makes files beside a database even to read it. Where it may not, and no
		// log shows that opencode is using it, the one file holds everything.
		if log, missing := os.Stat(path + "-wal"); missing != nil || log.Size() == 0 {
			return connect("file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?immutable=1", sqlite3.OPEN_URI)
		}
	}
	return db, err
}

func connect(name string, flags sqlite3.OpenFlag) (*database, error) {
	conn, err := sqlite3.OpenFlags(name, sqlite3.OPEN_READONLY|flags)
	if err != nil {
		return nil, err
	}
	db := &database{conn: conn}
	err = errors.Join(conn.BusyTimeout(time.Second), conn.Exec("BEGIN"))
	for _, schema := range schemas {
		if err == nil {
			err = db.query(func(*sqlite3.Stmt) { db.schemas = append(db.schemas, schema) },
				"SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?", schema.sessions)
		}
	}
	if err == nil && db.schemas == nil {
		err = agent.ErrNotTranscript
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (db *database) close() { _ = db.conn.Close() } // nothing was written

func (db *database) query(visit func(row *sqlite3.Stmt), sql string, args ...string) error {
	rows, _, err := db.conn.Prepare(sql)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // it only repeats rows.Err
	for i, arg := range args {
		if err := rows.BindText(i+1, arg); err != nil {
			return err
		}
	}
	for rows.Step() {
		visit(rows)
	}
	return rows.Err()
}

// sessions returns those that meet a condition in SQL, each once.
func (db *database) sessions(condition string, args ...string) ([]session, error) {
	var found []session
	seen := map[string]bool{}
	for _, schema := range db.schemas {
		err := db.query(func(row *sqlite3.Stmt) {
			if id := row.ColumnText(0); !seen[id] {
				seen[id] = true
				found = append(found, session{schema, id, row.ColumnText(1), row.ColumnText(2), time.UnixMilli(row.ColumnInt64(3))})
			}
		}, "SELECT id, parent_id, directory, time_updated FROM "+schema.sessions+" WHERE "+condition, args...)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (db *database) session(id string) (session, error) {
	found, err := db.sessions("id = ?", id)
	if err != nil {
		return session{}, err
	} else if found == nil {
		return session{}, fmt.Errorf("session %s: %w", id, fs.ErrNotExist)
	}
	return found[0], nil
}

// undoneFrom returns the id of the first message that the user has undone, or "".
func (db *database) undoneFrom(s session) (id string) {
	_ = db.query(func(row *sqlite3.Stmt) { id = object(row, 0).Text("messageID") },
		"SELECT revert FROM "+s.sessions+" WHERE id = ?", s.id) // without that column nothing is undone
	return id
}

// entries lists a session's messages in order.
func (db *database) entries(s session) ([]entry, error) {
	var all []entry
	err := db.query(func(row *sqlite3.Stmt) {
		all = append(all, entry{row.ColumnText(0), time.UnixMilli(row.ColumnInt64(1))})
	}, "SELECT id, time_created FROM "+s.messages+" WHERE session_id = ? ORDER BY "+s.order, s.id)
	return all, err
}

func (db *database) message(s session, id string) (message, error) {
	var parts []lazyjson.Object
	if s.parts != "" {
		err := db.query(func(row *sqlite3.Stmt) { parts = append(parts, object(row, 0)) }, s.parts, id)
		if err != nil {
			return message{}, err
		}
	}
	var m message
	err := db.query(func(row *sqlite3.Stmt) { m = newMessage(id, row.ColumnText(0), object(row, 1), parts) },
		"SELECT "+s.kind+", data FROM "+s.messages+" WHERE id = ?", id)
	return m, err
}

func object(row *sqlite3.Stmt, column int) lazyjson.Object {
	return lazyjson.Value(row.ColumnBlob(column, nil)).Object()
}
