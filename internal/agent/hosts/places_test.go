package hosts_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
)

func searchIn(home, root string) agent.Search {
	return agent.Search{User: agent.User{Home: home, Getenv: func(string) string { return "" }}, Roots: []string{root}}
}

func discover(name string, search agent.Search) []string {
	host, _ := hosts.Named(name)
	return host.(agent.Transcripts).Discover(search)
}

func TestTranscriptsAreFoundWhereSettingsPutThem(t *testing.T) {
	const (
		pi   = `{"type":"session","id":"s","cwd":ROOT}`
		qwen = `{"uuid":"1","sessionId":"s","cwd":ROOT,"type":"user"}`
	)
	for _, c := range []struct{ host, settings, content, transcript, record string }{
		{"pi", ".pi/agent/settings.json", `{"sessionDir":"~/kept"}`, "kept/a.jsonl", pi},
		{"pi", ".pi/agent/settings.json", "\ufeff{\r\n\"sessionDir\": \".talk\"\r\n}", "shop/.talk/a.jsonl", pi},
		{"pi", "shop/.pi/settings.json", `{"sessionDir":"../kept"}`, "kept/a.jsonl", pi},
		{"qwen", ".qwen/settings.json", "// Mine\n" + `{"advanced":{"runtimeOutputDir":"~/kept"},}`, "kept/projects/shop/chats/a.jsonl", qwen},
		{"qwen", "shop/.qwen/settings.json", `{"advanced":`, ".qwen/projects/shop/chats/a.jsonl", qwen},
	} {
		home := t.TempDir()
		root := filepath.Join(home, "shop")
		writeFile(t, filepath.Join(home, c.settings), []byte(c.content))
		want := writeFile(t, filepath.Join(home, c.transcript), []byte(strings.Replace(c.record, "ROOT", strconv.Quote(root), 1)))
		if got := discover(c.host, searchIn(home, root)); !slices.Equal(got, []string{want}) {
			t.Errorf("with %s in %s: found %q", c.content, c.settings, got)
		}
	}
}

func TestARolloutIsReadOnAfterCodexCompressesIt(t *testing.T) {
	home, host := t.TempDir(), hosts.All()[1]
	prompt := func(text string) string {
		return `{"type":"event_msg","payload":{"type":"user_message","message":"` + text + "\"}}\r\n"
	}
	text := `{"type":"session_meta","payload":{"id":"t","cwd":` + strconv.Quote(home) + "}}\n" + prompt("One")
	path := writeFile(t, filepath.Join(home, ".codex/sessions/2026/01/02/rollout-1-t.jsonl"), []byte(text))
	cursor := read(t, host, path, agent.Cursor{}).Cursor
	encoder, _ := zstd.NewWriter(nil)
	packed := encoder.EncodeAll([]byte(text+prompt("Two")), nil)
	if err := os.Rename(path, path+".zst"); err != nil {
		t.Fatal(err)
	}
	writeFile(t, path+".zst", packed)

	if got := discover("codex", searchIn(home, home)); !slices.Equal(got, []string{path}) {
		t.Errorf("found %q", got)
	}
	if got := describe(read(t, host, path, cursor).Facts); got != "\nreply cut_off:\nprompt: Two" {
		t.Errorf("read on: %s", got)
	}
	if author, err := agent.Identify(hosts.All(), path+".zst"); author != host {
		t.Errorf("it is taken for %v's: %v", author, err)
	}
	if _, err := agent.Read(host, writeFile(t, path+".zst", packed[:len(packed)-9]), agent.Cursor{}, nil); err == nil {
		t.Error("a damaged file was read without an error")
	}
}

func TestClaudeCodesTranscriptIsFollowedIntoAWorktree(t *testing.T) {
	home, host := t.TempDir(), hosts.All()[0]
	filed := func(dir string) string { return filepath.Join(home, ".claude", "projects", dir, "s.jsonl") }
	record := func(dir string) string {
		return `{"type":"user","sessionId":"s","cwd":"` + dir + `","message":{"content":"In ` + dir + `"}}` + "\n"
	}
	moved := writeFile(t, filed("-side"), []byte(record("/shop")+record("/side")+record("/side/src")))
	workflow := writeFile(t, filepath.Join(strings.TrimSuffix(moved, ".jsonl"), "subagents/workflows/w1/agent-a.jsonl"), nil)
	if got := discover("claude", searchIn(home, "/side")); !slices.Equal(got, []string{moved}) {
		t.Errorf("found %q", got)
	}
	if got := describe(read(t, host, filed("-shop"), agent.Cursor{}).Facts); !strings.Contains(got, "In /side/src") {
		t.Errorf("by its old name it holds: %s", got)
	}
	if got := agent.Subagents(host, filed("-shop"), agent.Session{}); !slices.Equal(got, []string{workflow}) {
		t.Errorf("its agents are %q", got)
	}
}

func TestOpencodesChannelsUndoAndRedo(t *testing.T) {
	home := t.TempDir()
	host, _ := hosts.Named("opencode")
	const tables = `CREATE TABLE session_v2 (id, parent_id, directory, time_updated INTEGER, revert);
		CREATE TABLE session_message (id, session_id, type, seq, time_created, data);`
	folder := filepath.Join(home, ".local", "share", "opencode")
	makeDatabase(t, filepath.Join(folder, "opencode.db"), tables)
	db := makeDatabase(t, filepath.Join(folder, "opencode-dev.db"), tables+`INSERT INTO session_v2 VALUES ('ses_1', NULL, '/p', 1, NULL);
		INSERT INTO session_message VALUES ('1', 'ses_1', 'user', 1, 1, '{"text":"One"}'), ('2', 'ses_1', 'user', 2, 2, '{"text":"Two"}');`)
	search := searchIn(home, "/p")
	transcript := host.(agent.Locator).Locate(search.User, "ses_1")
	if found := discover("opencode", search); !strings.Contains(transcript, "opencode-dev.db") || !slices.Equal(found, []string{transcript}) {
		t.Fatalf("located %q and found %q", transcript, found)
	}
	cursor := read(t, host, transcript, agent.Cursor{}).Cursor
	for _, step := range []struct{ revert, want string }{
		{`{"messageID":"2"}`, "\nreply cut_off:\nwithdrawal of 1:"},
		{`{"messageID":"2"}`, ""},
		{"", "\nreturn of 1:"},
		{`{"messageID":"1"}`, "\nwithdrawal of 2:"},
	} {
		execute(t, db, "UPDATE session_v2 SET revert = '"+step.revert+"'")
		reading := read(t, host, transcript, cursor)
		if cursor = reading.Cursor; describe(reading.Facts) != step.want {
			t.Errorf("with revert %q: got %q, want %q", step.revert, describe(reading.Facts), step.want)
		}
	}
	if cursor.Session.Restarts != 1 {
		t.Errorf("every prompt was taken back %d times, want once", cursor.Session.Restarts)
	}
}

func TestARewindThatShortensCopilotsFile(t *testing.T) {
	host, _ := hosts.Named("copilot")
	prompt := func(id string) string {
		return `{"type":"user.message","id":"` + id + `","data":{"delivery":"idle","content":"` + id + "\"}}\n"
	}
	kept := `{"type":"session.start","data":{"sessionId":"s","long":"` + strings.Repeat("x", 2000) + "\"}}\n" + prompt("one")
	path := writeFile(t, filepath.Join(t.TempDir(), "events.jsonl"), []byte(kept+prompt("two")))
	cursor := read(t, host, path, agent.Cursor{}).Cursor
	facts := read(t, host, writeFile(t, path, []byte(kept+prompt("six")+prompt("ten"))), cursor).Facts // it has grown past the cursor again
	if got := facts[0].Withdrawn; len(got) != 1 || got[0].Key != "two" {
		t.Errorf("got %s", describe(facts))
	}
}

// A link into nowhere keeps SQLite from making its files beside the database, as a sandbox does, even for root.
func TestADatabaseIsReadWhereNothingCanBeWritten(t *testing.T) {
	host, _ := hosts.Named("opencode")
	path := filepath.Join(t.TempDir(), "a #1", "opencode.db")
	db := makeDatabase(t, path, `CREATE TABLE session_v2 (id, parent_id, directory, time_updated); INSERT INTO session_v2 VALUES ('ses_1', NULL, '/p', 1);
		CREATE TABLE session_message (id, session_id, type, seq, time_created, data); INSERT INTO session_message VALUES ('1', 'ses_1', 'user', 1, 1, '{"text":"One"}');`)
	if err := errors.Join(db.Close(), os.Symlink("missing/file", path+"-shm")); err != nil {
		t.Skip(err)
	}
	if got := describe(read(t, host, path+"#ses_1", agent.Cursor{}).Facts); got != "\nprompt: One" {
		t.Errorf("got %s", got)
	}
}
