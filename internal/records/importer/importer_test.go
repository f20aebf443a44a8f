package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// describe prints a store with texts in place of keys.
func describe(s *Store) string {
	var out strings.Builder
	texts := map[string]string{}
	for _, item := range s.Items {
		texts[item.Key] = item.Text
		item.Goal = texts[item.Goal]
		for i, key := range item.After {
			item.After[i] = texts[key]
		}
		fmt.Fprintf(&out, "%s %s %q", item.Type, item.Status, item.Text)
		for name := range strings.FieldsSeq("goal after files owner tags phase confidence due reason blocker waits_on until answer no_evidence why") {
			if value := item.Value(name); value != "" {
				fmt.Fprintf(&out, " %s=%q", name, value)
			}
		}
		out.WriteString("\n")
	}
	for _, note := range s.Unmapped {
		out.WriteString("! " + note + "\n")
	}
	return out.String()
}

func readOne(t *testing.T, path string) string {
	t.Helper()
	stores, err := Read(path)
	if err != nil || len(stores) != 1 {
		t.Fatalf("%s: got %d stores, %v", path, len(stores), err)
	}
	return describe(stores[0])
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func expected(t *testing.T, project string) string {
	t.Helper()
	want, err := os.ReadFile(filepath.Join("testdata", strings.TrimRight(project, "12")+".want"))
	if err != nil {
		t.Fatal(err)
	}
	return string(want)
}

func TestEveryWayToNameAStore(t *testing.T) {
	for _, path := range []string{
		"drift", "drift/.claude", "drift/.claude/state.json", "claudestate", "claudestate/STATE.md",
		"projitive1", "projitive1/.projitive", "projitive1/.projitive/.projitive", "projitive1/.projitive/tasks.md",
		"projitive2", "projitive2/.projitive/.projitive", "projitive2/.projitive/tasks.md",
	} {
		project, _, _ := strings.Cut(path, "/")
		if diff := cmp.Diff(expected(t, project), readOne(t, filepath.Join("testdata", path))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	respell := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	for name, change := range map[string]func(string) string{
		"CRLF":            respell("\n", "\r\n"),
		"byte-order mark": func(text string) string { return "\ufeff" + text },
		"trailing spaces": respell("\n", "  \n"),
		"no-break spaces": respell(" ", "\u00a0"),
		"other bullets":   respell("\n- ", "\n* ", "\n  - ", "\n\t+ "),
		"plain labels":    respell("**", ""),
		"underlined":      respell("## Roadmap\n", "Roadmap\n-------\n"),
		"other case":      respell("in_progress", "In Progress", "IN_PROGRESS", "in-progress", "## Roadmap", "## ROADMAP", "owner", "Owner", "WARNING", "Warning"),
		"wide letters":    respell("in_progress", "ｉｎ_ｐｒｏｇｒｅｓｓ", "IN_PROGRESS", "ＩＮ_ＰＲＯＧＲＥＳＳ"),
		"other dates":     respell("2026-04-20T00:00:00Z", "20/04/2026", "2026-03-04 16:20", "March 4, 2026 4:20 PM"),
	} {
		for _, project := range []string{"drift", "claudestate", "projitive1", "projitive2"} {
			dir, source := t.TempDir(), os.DirFS(filepath.Join("testdata", project))
			err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				text, err := fs.ReadFile(source, path)
				write(t, dir, strings.Replace(path, "STATE", "State", 1), change(string(text)))
				return err
			})
			if diff := cmp.Diff(expected(t, project), readOne(t, dir)); err != nil || diff != "" {
				t.Errorf("%s with %s: %v (-want +got):\n%s", project, name, err, diff)
			}
		}
	}
}

func TestRefusalsSayWhy(t *testing.T) {
	for _, tt := range []struct{ name, text, want string }{
		{".claude/state.json", `{"project": {}, "tasks": [], "blocked": false}`, "not claude-state-drift's file, which has \"objective\" and \"current_focus\"; its keys are: blocked, project, tasks"},
		{".claude/state.json", `{"objective": "x", "current_focus": "y", "deliverables": 3}`, `"deliverables" cannot be a JSON number`},
		{".claude/state.json", `[]`, "a JSON array, not an object"},
		{"STATE.md", "# Project State\n## Current Position\n- [ ] Plan phase 2\n", "not ClaudeState's file"},
		{"STATE.md", "| Goal | x |\n## Roadmap\n<<<<<<< HEAD\n", "line 3 starts a merge conflict"},
		{"STATE.md", "| Goal | Gr\xf6\xdfe |\n## Roadmap\n", "not UTF-8"},
		{".projitive/.projitive", "{\n<<<<<<< HEAD\n", "not valid JSON (line 2"},
		{".projitive/.projitive", `{"schema": "other"}`, "not Projitive's store"},
		{".projitive/tasks.md", "# Shopping\n- milk\n", "no Projitive tasks were found"},
	} {
		dir := t.TempDir()
		write(t, dir, tt.name, tt.text)
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s holding %q: got %v, want %s", tt.name, tt.text, err, tt.want)
		}
	}
}

func TestATaskThatLostItsHeadingIsReported(t *testing.T) {
	path := write(t, t.TempDir(), "tasks.md", "<!-- PROJITIVE:TASKS:START -->\nTASK-0001 | TODO | Print cards\n")
	if got := readOne(t, path); !strings.Contains(got, "Print cards\" is not a heading") {
		t.Errorf("got %s", got)
	}
}

func TestOtherFilesAreNoStore(t *testing.T) {
	dir := t.TempDir()
	transcript := write(t, dir, "chat.jsonl", "{\"text\":\"claudestate # roadmap\"}\n{}\n")
	for _, path := range []string{dir, transcript, write(t, dir, "tasks.md", "# Tasks\n"), write(t, dir, "status.json", "{}")} {
		if _, err := Read(path); !errors.Is(err, ErrNoStore) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestBrokenReferencesAreReported(t *testing.T) {
	got := readOne(t, write(t, t.TempDir(), "copy.json", `{"schema": "projitive-json-store", "tasks": [
		{"id": "TASK-1", "title": "Hen", "dependencies": ["TASK-2"], "roadmapRefs": "ROADMAP-9"},
		{"id": "TASK-2", "title": "Egg", "dependencies": ["TASK-1"], "subState": {"estimatedCompletion": "01/02/2027"}}]}`))
	want := `task todo "Egg" tags="task-2" why="Planned for: 01/02/2027"
task todo "Hen" after="Egg" tags="task-1"
! "Hen" belongs to a milestone that is not in the store
! "Egg" depends on a task that is missing or depends on it in turn; that link was left out
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// FuzzReaders holds that items have text and distinct keys, and refer only to
// items before them.
func FuzzReaders(f *testing.F) {
	for i, name := range []string{"drift/.claude/state.json", "projitive2/.projitive/.projitive", "projitive1/.projitive/tasks.md", "claudestate/STATE.md"} {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), string(text))
	}
	empty := f.TempDir()
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		tool := tools[int(which)%len(tools)]
		s, err := tool.open(filepath.Join(empty, tool.file), text)
		if err != nil {
			return
		}
		seen := map[string]bool{"": true}
		for _, item := range s.Items {
			for _, key := range append(item.After, item.Goal) {
				if !seen[key] || seen[item.Key] || item.Text == "" {
					t.Fatalf("bad item %+v", item)
				}
			}
			seen[item.Key] = true
		}
	})
}
