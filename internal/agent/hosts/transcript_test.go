package hosts_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
)

const recordings = "../../../testdata/hosts"

// account is what happened in a conversation, in the words of expected.json.
type account struct {
	SessionID    string       `json:"session_id"`
	Ending       string       `json:"ending"`
	Prompts      []string     `json:"prompts"`
	Commands     []ran        `json:"commands"`
	Edited       []string     `json:"files_edited"`
	Plan         []agent.Step `json:"plan"`
	FinalMessage string       `json:"final_message"`
	Compactions  int          `json:"compactions"`
}

type ran struct {
	Command  string `json:"command"`
	ExitCode *int   `json:"exit_code"`
}

type recording struct {
	account
	Host             string            `json:"host"`
	StoredAt         map[string]string `json:"stored_at"`
	SubagentCommands []ran             `json:"subagent_commands"`

	dir  string
	host agent.Host
}

func (r recording) transcript() string { return filepath.Join(r.dir, "transcript.jsonl") }

func eachRecording(t *testing.T, test func(*testing.T, recording)) {
	paths, _ := filepath.Glob(recordings + "/*/*/expected.json")
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		r := recording{dir: filepath.Dir(path)}
		if err := json.Unmarshal(readFile(t, path), &r); err != nil {
			t.Fatal(err)
		}
		r.host, _ = hosts.Named(r.Host)
		t.Run(r.Host+"/"+filepath.Base(r.dir), func(t *testing.T) { test(t, r) })
	}
}

func accountOf(reading agent.Reading) account {
	a := account{SessionID: reading.Cursor.Session.ID, Compactions: reading.Cursor.Session.Compactions}
	for _, fact := range slices.Concat(reading.Facts, reading.Tail) {
		switch fact.Kind {
		case agent.Prompt:
			a.Prompts = append(a.Prompts, fact.Text)
		case agent.Ran:
			a.Commands = append(a.Commands, ran{fact.Command.Line, fact.Command.Exit})
		case agent.Edited:
			for _, file := range fact.Files {
				a.Edited = append(a.Edited, strings.TrimPrefix(filepath.ToSlash(file), reading.Cursor.Session.Dir+"/"))
			}
		case agent.Plan:
			a.Plan = fact.Steps
		case agent.Reply:
			a.Ending, a.FinalMessage = strings.Replace(string(fact.Ending), "cut_off", "killed", 1), ""
			if fact.Ending == agent.Completed {
				a.FinalMessage = fact.Text
			}
		}
	}
	return a
}

var sameAccount = cmp.Options{cmpopts.EquateEmpty(), cmpopts.IgnoreFields(agent.Step{}, "ID")}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func writeFile(t testing.TB, path string, content []byte) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t testing.TB, host agent.Host, path string, from agent.Cursor) agent.Reading {
	t.Helper()
	reading, err := agent.Read(host, path, from, nil)
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

// readWhole goes by content alone: the file's name says nothing.
func readWhole(t *testing.T, content []byte) (agent.Host, agent.Reading) {
	t.Helper()
	path := writeFile(t, filepath.Join(t.TempDir(), "chat.txt"), content)
	host, err := agent.Identify(hosts.All(), path)
	if err != nil {
		t.Fatal(err)
	}
	return host, read(t, host, path, agent.Cursor{})
}

func TestRecordingsAreReadAsTheyHappened(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		if r.Host == "gemini" && filepath.Base(r.dir) == "usage-limit" {
			r.Ending = "killed" // headless, the client leaves no trace of the limit
		}
		clean := readFile(t, r.transcript())
		first, rest, _ := bytes.Cut(clean, []byte("\n"))
		for name, content := range map[string][]byte{
			"as written":       clean,
			"BOM and CRLF":     append([]byte("\ufeff"), bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n\r\n"))...),
			"no final newline": bytes.TrimSpace(clean),
			"torn last line":   slices.Concat(clean, first[:len(first)/2]),
			"unknown records":  slices.Concat(first, []byte("\n{\"type\":\"novel\",\"payload\":[1]}\n[]\nnot JSON\n{\"type\":\"user\n"), rest),
		} {
			host, reading := readWhole(t, content)
			if host.Name() != r.Host {
				t.Errorf("%s: taken for %s", name, host.Name())
			}
			if diff := cmp.Diff(r.account, accountOf(reading), sameAccount); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	})
}

func TestReadingInPiecesGivesTheSameFacts(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		content, path := readFile(t, r.transcript()), filepath.Join(t.TempDir(), "growing")
		step := 509 // most pieces end in the middle of a line
		if r.Host == "gemini" && r.Compactions > 0 {
			step = bytes.Index(content, []byte(`{"$set":{"sessionId"`)) // a compaction is written all at once
		}
		var facts []agent.Fact
		var cursor agent.Cursor
		for size := step; size < len(content)+step; size += step {
			reading := read(t, r.host, writeFile(t, path, content[:min(size, len(content))]), cursor)
			facts, cursor = append(facts, reading.Facts...), agent.Cursor{}
			saved, err := json.Marshal(reading.Cursor)
			if err = errors.Join(err, json.Unmarshal(saved, &cursor)); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(read(t, r.host, path, agent.Cursor{}).Facts, facts, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("(-whole +pieces):\n%s", diff)
		}
	})
}

func TestTranscriptsAreFoundWhereClientsKeepThem(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		home := filepath.Join(t.TempDir(), "a [home]")
		stored := func(name string) string {
			return filepath.Join(home, strings.TrimPrefix(r.StoredAt[name], "/home/dev"))
		}
		main := stored("transcript.jsonl")
		for name := range r.StoredAt {
			if content := readFile(t, filepath.Join(r.dir, name)); name == databaseDump {
				makeDatabase(t, stored(name), string(content))
				main = stored(name) + "#" + r.SessionID
			} else {
				writeFile(t, stored(name), content)
			}
		}
		writeFile(t, filepath.Join(home, ".gemini/tmp/shop/.project_root"), []byte("/home/dev/shop"))
		written := agent.Written(r.host, main)
		discover := func(root string, later time.Duration) []string {
			return r.host.(agent.Transcripts).Discover(agent.Search{User: agent.User{Home: home, Getenv: func(string) string { return "" }}, Roots: []string{root}, Since: written.Add(later)})
		}
		if got := discover("/home/dev/shop", -time.Hour); !slices.Equal(got, []string{main}) {
			t.Errorf("found %q, want %q", got, main)
		}
		if got := slices.Concat(discover("/home/dev/sho", -time.Hour), discover("/home/dev/shop", time.Hour)); len(got) > 0 {
			t.Errorf("found %q for another project or a later time", got)
		}

		if diff := cmp.Diff(r.account, accountOf(read(t, r.host, main, agent.Cursor{})), sameAccount); diff != "" && r.StoredAt[databaseDump] != "" {
			t.Errorf("in the database (-want +got):\n%s", diff)
		}
		if id := agent.SessionID(r.host, main); id != r.SessionID {
			t.Errorf("the session's id is %q, want %q", id, r.SessionID)
		}

		var got account
		for _, path := range agent.Subagents(r.host, main, read(t, r.host, main, agent.Cursor{}).Cursor.Session) {
			got = accountOf(read(t, r.host, path, agent.Cursor{}))
		}
		if diff := cmp.Diff(account{SessionID: got.SessionID, Commands: r.SubagentCommands}, got, sameAccount); diff != "" {
			t.Errorf("subagent (-want +got):\n%s", diff)
		}
	})
}

func TestRecordsAfterAHugeLineAreRead(t *testing.T) {
	first, rest, _ := bytes.Cut(readFile(t, recordings+"/claude/normal/transcript.jsonl"), []byte("\n"))
	huge := `{"type":"user","message":{"content":"` + strings.Repeat("word ", 4<<20) + "\"}}\n"
	_, reading := readWhole(t, slices.Concat(first, []byte("\n"+huge), rest))
	if got := accountOf(reading); len(got.Prompts) != 2 || len(got.Prompts[0]) > agent.TextSize+8 || len(got.Commands) != 3 {
		t.Errorf("got %d prompts and %d commands, want 2 short ones and 3", len(got.Prompts), len(got.Commands))
	}
}

func TestAFileWrittenAfreshIsReadFromTheStart(t *testing.T) {
	host, _ := hosts.Named("codex")
	cursor := read(t, host, recordings+"/codex/killed/transcript.jsonl", agent.Cursor{}).Cursor
	if reading := read(t, host, recordings+"/codex/normal/transcript.jsonl", cursor); !reading.Restarted || len(accountOf(reading).Prompts) != 1 {
		t.Errorf("read on from another file's cursor: %+v", accountOf(reading))
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, content := range []string{"", "hello\n", "{}\n", "{\n \"name\": \"shop\"\n}\n", `{"type":"user"}`, `[{"role":"user"}]`} {
		path := writeFile(t, filepath.Join(t.TempDir(), "chat.jsonl"), []byte(content))
		if _, err := agent.Identify(hosts.All(), path); !errors.Is(err, agent.ErrNotTranscript) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, shape := range shapes {
		f.Add([]byte(shape.transcript))
	}
	path := filepath.Join(f.TempDir(), "transcript")
	f.Fuzz(func(t *testing.T, content []byte) {
		writeFile(t, path, content)
		for _, host := range hosts.All() {
			whole := read(t, host, path, agent.Cursor{})
			if again := read(t, host, path, whole.Cursor); !again.Restarted && len(again.Facts) > 0 {
				t.Errorf("%s: a second reading gave %+v", host.Name(), again.Facts)
			}
		}
	})
}

// BenchmarkRead reads 200 MB whole, and then only its last turn.
func BenchmarkRead(b *testing.B) {
	for _, host := range hosts.All() {
		turn := readFile(b, recordings+"/"+host.Name()+"/normal/transcript.jsonl")
		var content []byte
		for i := 0; len(content) < 200<<20; i++ {
			content = append(content, renumbered(turn, i)...)
		}
		path := writeFile(b, filepath.Join(b.TempDir(), "long"), content)
		b.Run(host.Name()+"/whole", func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				read(b, host, path, agent.Cursor{})
			}
		})
		cursor := read(b, host, path, agent.Cursor{}).Cursor
		writeFile(b, path, append(content, turn...))
		b.Run(host.Name()+"/one-turn", func(b *testing.B) {
			for b.Loop() {
				read(b, host, path, cursor)
			}
		})
	}
}

func renumbered(turn []byte, n int) []byte {
	return bytes.ReplaceAll(turn, []byte(`id":"`), []byte(`id":"`+strconv.Itoa(n)))
}
