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
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/stateport/stateport/port"
)

// lockWait is how long a request waits for another's write before it does without.
const lockWait = 300 * time.Millisecond

// filesTable has a row for each port's file that a database holds, as that file was when it was read.
const filesTable = `CREATE TABLE files(id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, size INTEGER, modified INTEGER, shared INTEGER);`

// Database is an open SQLite file in the cache.
type Database struct {
	conn *sqlite3.Conn
	path string
}

// openDatabase makes the file anew if it is damaged, or if another build or schema wrote it.
func openDatabase(store *port.Store, layout Layout) (*Database, error) {
	if !store.Trusts(port.Cache) {
		return nil, errors.New("the cache was not written on this machine")
	}
	dir, err := store.Folder(port.Cache)
	if err != nil {
		return nil, err
	}
	db := &Database{path: filepath.Join(dir, layout.Name+".db")}
	if err = db.connect(layout); isDamage(err) {
		db.remove()
		err = db.connect(layout)
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

var errOutdated = errors.New("the database is of another version")

func (db *Database) connect(layout Layout) (err error) {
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
	if layout.Register != nil {
		if err := layout.Register(db.conn); err != nil {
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
		if err := cmp.Or(db.create(layout), readVersion()); err != nil {
			return err
		}
	}
	if found != version(layout) {
		return errOutdated
	}
	return nil
}

// create turns on checksums, since SQLite would not otherwise notice a changed byte in a row.
func (db *Database) create(layout Layout) error {
	if err := cmp.Or(os.Chmod(db.path, 0o600), db.conn.Exec("PRAGMA page_size = 16384"), db.conn.EnableChecksums("main")); err != nil {
		return err
	}
	return db.change(func() error {
		exists := false
		if err := db.Query(func(*sqlite3.Stmt) { exists = true }, "SELECT 1 FROM sqlite_schema"); err != nil || exists {
			return err // another process was quicker
		}
		return db.conn.Exec(filesTable + layout.Schema + fmt.Sprintf(";PRAGMA user_version = %d", version(layout)))
	})
}

// version differs between builds of the program, since the rows hold what one build's code made of the ports. It is never zero.
func version(layout Layout) int {
	identity := layout.Schema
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
func (db *Database) Query(visit func(row *sqlite3.Stmt), sql string, args ...any) error {
	statement, _, err := db.conn.Prepare(sql)
	if err != nil {
		return err
	}
	for i, arg := range args {
		err = errors.Join(err, bind(statement, i+1, arg))
	}
	for err == nil && statement.Step() {
		if visit != nil {
			visit(statement)
		}
	}
	return cmp.Or(err, statement.Err(), statement.Close())
}

// Conn is for a statement that is run too often to be prepared each time.
func (db *Database) Conn() *sqlite3.Conn { return db.conn }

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
	_ = db.conn.Close() // no transaction is open
	db.conn = nil
}

func (db *Database) remove() {
	db.close()
	_, _ = os.RemoveAll(db.path+"-journal"), os.RemoveAll(db.path) // or else the next request meets the same damage
}
