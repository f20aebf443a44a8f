package hosts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/ncruces/go-sqlite3"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
)

// databaseDump is the file of a recording that holds opencode's tables, as SQL.
const databaseDump = "database.sql"

// makeDatabase leaves its connection open, so that every row is in the write-ahead log, as it is while opencode runs.
func makeDatabase(t *testing.T, path, sql string) *sqlite3.Conn {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	execute(t, db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF;"+sql)
	return db
}

func execute(t *testing.T, db *sqlite3.Conn, sql string) {
	t.Helper()
	if err := db.Exec(sql); err != nil {
		t.Fatal(err)
	}
}

// opencode rewrites a message until it is finished, and deletes those that the user undoes.
func TestADatabaseIsFollowedAsItChanges(t *testing.T) {
	host, _ := hosts.Named("opencode")
	path := filepath.Join(t.TempDir(), "a #1", "opencode.db")
	db := makeDatabase(t, path, `
		CREATE TABLE session_v2 (id, parent_id, directory, time_updated); INSERT INTO session_v2 VALUES ('ses_1', NULL, '/p', 1);
		CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, data);`)
	put := func(n int, kind, fields string) string {
		return fmt.Sprintf(`REPLACE INTO session_message VALUES ('%d', 'ses_1', '%s', %[1]d, %[1]d000, '{"time":{"created":%[1]d000%[3]s}');`, n, kind, fields)
	}
	const (
		running  = `},"content":[{"type":"tool","id":"a","name":"shell","state":{"status":"running","input":{"command":"make"}}}]`
		finished = `,"completed":1},"finish":"tool-calls","content":[{"type":"tool","id":"a","name":"shell","state":{"status":"completed","input":{"command":"make"},"metadata":{"exit":2}}}]`
		done     = `,"completed":1},"finish":"stop","content":[{"type":"text","text":"Done"}]`
	)
	var cursor agent.Cursor
	for _, step := range []struct{ sql, facts, tail string }{
		{put(1, "user", `},"text":"One"`) + put(2, "assistant", running), "\nprompt: One", "\ncommand:\nreply cut_off:"},
		{put(2, "assistant", finished) + put(3, "assistant", done), "\ncommand:", "\nreply completed: Done"},
		{put(4, "user", `},"text":"Two"`) + put(5, "assistant", running), "\nreply completed: Done\nprompt: Two", "\ncommand:\nreply cut_off:"},
		{`DELETE FROM session_message WHERE seq >= 4;` + put(6, "user", `},"text":"Three"`) + put(7, "assistant", "}"), "\nreply cut_off:\nwithdrawal of 1:\nprompt: Three", "\nreply cut_off:"},
		{put(8, "user", `},"text":"Four"`) + put(9, "assistant", done), "\nreply cut_off:\nprompt: Four", "\nreply completed: Done"},
		{"", "", "\nreply completed: Done"},
	} {
		execute(t, db, step.sql)
		reading := read(t, host, path+"#ses_1", cursor)
		if diff := cmp.Diff([]string{step.facts, step.tail}, []string{describe(reading.Facts), describe(reading.Tail)}); diff != "" {
			t.Errorf("after %s (-want +got):\n%s", step.sql, diff)
		}
		cursor = reading.Cursor
	}
}
