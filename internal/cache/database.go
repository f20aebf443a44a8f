package cache

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/stateport/stateport/port"
)

// lockWait is how long a request waits for another's write before it does without.
const lockWait = 300 * time.Millisecond

// filesTable has a row for each port that a database holds: the stamp of its file, and the value of its [Entry].
const filesTable = `CREATE TABLE files(id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, size INTEGER, modified INTEGER, shared INTEGER, value BLOB);`

// Schema describes a database.
type Schema struct {
	// Name is that of its file.
	Name string
	// Tables creates those besides files. When a row of that one is deleted, a
	// foreign key or a trigger must remove the port's other rows.
	Tables string
	// Register, if set, adds SQLite's extensions to a new connection.
	Register func(*sqlite3.Conn) error
}

// Database is an open SQLite file in the cache.
type Database struct {
	conn *sqlite3.Conn
	path string
	// statements are those that have been prepared, by their text.
	statements map[string]*sqlite3.Stmt
}

// openDatabase makes the file anew if it is damaged, or if another build or schema wrote it.
func openDatabase(store *port.Store, schema Schema) (*Database, error) {
	if !store.Trusts(port.Cache) {
		return nil, errors.New("the cache was not written on this machine")
	}
	dir, err := store.Folder(port.Cache)
	if err != nil {
		return nil, err
	}
	db := &Database{path: filepath.Join(dir, schema.Name+".db"), statements: map[string]*sqlite3.Stmt{}}
	if err = db.connect(schema); isDamage(err) {
		db.remove()
		err = db.connect(schema)
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

var (
	errOutdated = errors.New("the database is of another version")
	errNotOpen  = errors.New("the database is not in use")
)

func (db *Database) connect(schema Schema) (err error) {
	if info, err := os.Lstat(db.path); err == nil && !info.Mode().IsRegular() {
		return errOutdated
	}
	if db.conn, err = sqlite3.OpenFlags(db.path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE); err != nil {
		return err
	}
	if err := db.conn.BusyTimeout(lockWait); err != nil {
		return err
	}
	// Most pages are read once, and memory that is not used again is slow to come by.
	if err := db.conn.Exec("PRAGMA cache_size = 32"); err != nil {
		return err
	}
	if schema.Register != nil {
		if err := schema.Register(db.conn); err != nil {
			return err
		}
	}
	found := 0
	readVersion := func() error {
		return db.Query(func(row *sqlite3.Stmt) { found = row.ColumnInt(0) }, "PRAGMA user_version")
	}
	if err := readVersion(); err != nil {
		return err
	}
	if found == 0 {
		if err := cmp.Or(db.create(schema), readVersion()); err != nil {
			return err
		}
	}
	if found != version(schema) {
		return errOutdated
	}
	return nil
}

// create turns on checksums, since SQLite would not otherwise notice a changed byte in a row.
func (db *Database) create(schema Schema) error {
	if err := cmp.Or(os.Chmod(db.path, 0o600), db.conn.Exec("PRAGMA page_size = 16384"), db.conn.EnableChecksums("main")); err != nil {
		return err
	}
	return db.change(func() error {
		exists := false
		if err := db.Query(func(*sqlite3.Stmt) { exists = true }, "SELECT 1 FROM sqlite_schema"); err != nil || exists {
			return err // another process was quicker
		}
		return db.conn.Exec(filesTable + schema.Tables + fmt.Sprintf(";PRAGMA user_version = %d", version(schema)))
	})
}

// version differs between builds of the program, since the rows hold what one build's code made of the ports. It is never zero.
func version(schema Schema) int {
	identity := schema.Tables
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			identity += strconv.FormatInt(info.Size(), 10)
		}
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		identity += build.Main.Version
	}
	return int(crc32.ChecksumIEEE([]byte(identity))>>1 | 1)
}

// change makes one transaction. Deleted rows are overwritten, since they may hold text that was to be forgotten.
func (db *Database) change(write func() error) (err error) {
	if err := db.conn.Exec("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL"); err != nil {
		return err
	}
	transaction, err := db.conn.BeginImmediate()
	if err != nil {
		return err
	}
	defer transaction.End(&err)
	return write()
}

// Query runs one statement, and calls visit, which may be nil, for each row.
// An argument is a string, a []byte, an int, an int64 or a bool.
func (db *Database) Query(visit func(row *sqlite3.Stmt), sql string, args ...any) (err error) {
	statement := db.statements[sql]
	if statement == nil {
		if statement, _, err = db.conn.Prepare(sql); err != nil {
			return err
		}
		db.statements[sql] = statement
	}
	for i, arg := range args {
		err = errors.Join(err, bind(statement, i+1, arg))
	}
	for err == nil && statement.Step() {
		if visit != nil {
			visit(statement)
		}
	}
	return cmp.Or(err, statement.Err(), statement.Reset())
}

// addFile stores a port and returns the id of its rows, which another process may have added meanwhile.
func (db *Database) addFile(s stamp, value []byte, addRows func(*Database, int64) error) (id int64, err error) {
	takeID := func(row *sqlite3.Stmt) { id = row.ColumnInt64(0) }
	err = db.Query(takeID, "SELECT id FROM files WHERE path = ? AND size = ? AND modified = ? AND shared = ?", s.path, s.size, s.modified, s.shared)
	if err != nil || id != 0 {
		return id, err
	}
	if err := db.Query(takeID, "INSERT INTO files VALUES(NULL, ?, ?, ?, ?, ?) RETURNING id", s.path, s.size, s.modified, s.shared, value); err != nil {
		return 0, err
	}
	return id, addRows(db, id)
}

// listOf writes ids as the right side of SQL's IN.
func listOf(ids []int64) string {
	numbers := make([]string, len(ids))
	for i, id := range ids {
		numbers[i] = strconv.FormatInt(id, 10)
	}
	return "(" + strings.Join(numbers, ",") + ")"
}

func bind(statement *sqlite3.Stmt, place int, arg any) error {
	switch arg := arg.(type) {
	case string:
		return statement.BindText(place, arg)
	case []byte:
		return statement.BindBlob(place, arg)
	case int:
		return statement.BindInt(place, arg)
	case int64:
		return statement.BindInt64(place, arg)
	case bool:
		return statement.BindBool(place, arg)
	}
	return fmt.Errorf("a %T cannot be stored", arg)
}

// isDamage tells a file that will never work from one that is locked, or cannot be written here.
func isDamage(err error) bool {
	passing := errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.READONLY) || errors.Is(err, sqlite3.CANTOPEN) || errors.Is(err, sqlite3.FULL)
	return err != nil && !passing
}

func (db *Database) close() {
	for _, statement := range db.statements {
		_ = statement.Close() // it would only repeat its last failure
	}
	clear(db.statements)
	_ = db.conn.Close() // no transaction is open
	db.conn = nil
}

func (db *Database) remove() {
	db.close()
	_, _ = os.RemoveAll(db.path+"-journal"), os.RemoveAll(db.path) // or else the next request meets the same damage
}
