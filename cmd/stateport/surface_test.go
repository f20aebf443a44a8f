package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const surfaceFile = "../../testdata/surface.txt"

// TestSurface holds the program to every name that a release has offered to other
// programs. -update adds new names to the list, and never takes one away.
func TestSurface(t *testing.T) {
	t.Parallel()
	w := frozenStore(t, "version2")
	offered := slices.Concat(w.commandNames(), w.mcpNames(), w.jsonKeys())
	content, err := os.ReadFile(surfaceFile)
	must(t, err)
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	if *update {
		promised = slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, offered))))
		must(t, os.WriteFile(surfaceFile, []byte(strings.Join(promised, "\n")+"\n"), 0o644))
	}
	for _, name := range promised {
		if !slices.Contains(offered, name) {
			t.Errorf("a promise is broken: %s", name)
		}
	}
	for _, name := range offered {
		if !slices.Contains(promised, name) {
			t.Errorf("this is new; to promise it, run this test with -update: %s", name)
		}
	}
}

func (w *workspace) commandNames() (names []string) {
	flag := regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`)
	flagsIn := func(prefix, help string) {
		for _, match := range flag.FindAllStringSubmatch(help, -1) {
			if names = append(names, prefix+" "+match[2]); match[1] != "" {
				names = append(names, prefix+" "+match[1])
			}
		}
	}
	overview := w.stateport("help", "all")
	flagsIn("cli", overview)
	for _, command := range regexp.MustCompile(`(?m)^  ([a-z]+) `).FindAllStringSubmatch(overview, -1) {
		own, _, _ := strings.Cut(w.stateport(command[1], "--help"), "Global flags")
		names = append(names, "cli "+command[1])
		flagsIn("cli "+command[1], own)
	}
	return names
}

func (w *workspace) mcpNames() (names []string) {
	client, ctx := w.connectMCP("surface"), w.t.Context()
	for tool, err := range client.Tools(ctx, nil) {
		must(w.t, err)
		var schema struct{ Properties map[string]json.RawMessage }
		must(w.t, json.Unmarshal(marshal(tool.InputSchema), &schema))
		names = append(names, "mcp tool "+tool.Name)
		for argument := range schema.Properties {
			names = append(names, "mcp tool "+tool.Name+" "+argument)
		}
	}
	for prompt, err := range client.Prompts(ctx, nil) {
		must(w.t, err)
		names = append(names, "mcp prompt "+prompt.Name)
		for _, argument := range prompt.Arguments {
			names = append(names, "mcp prompt "+prompt.Name+" "+argument.Name)
		}
	}
	for resource, err := range client.Resources(ctx, nil) {
		must(w.t, err)
		names = append(names, "mcp resource "+resource.URI)
	}
	for template, err := range client.ResourceTemplates(ctx, nil) {
		must(w.t, err)
		names = append(names, "mcp resource "+template.URITemplate)
	}
	return names
}

// jsonKeys runs every command that has a result, in an order that gives each something to say.
func (w *workspace) jsonKeys() (names []string) {
	w.stateport("start", "surface")
	w.stateport("run", "--", "git", "--version")
	_ = w.command(program, "run", "--", "go", "test", "./pay").Run() // it fails, but a known runner says what it covers
	w.stateport("add", "task", "find me", "--file", "README.md")
	w.write("README.md", "Edited, so that the check is stale.\n")
	c := w.chat("claude")
	c.log("user", "A prompt to import")
	payload := filepath.Join(w.t.TempDir(), "work.stateport")
	for _, line := range []string{
		"status", "capsule", "verify --yes", "mark -t decision text --why reason --file README.md", "add goal text", "set evt-4 --status in_progress",
		"show evt-4", "next", "context README.md", "search find", "list", "doctor", "board .", "dashboard", "end --next on",
		"timeline --all", "timeline " + frozenPort, "room", "share", "continue --start", "list ports", "forget evt-1", "end --next on", "start title",
		"import " + c.transcript, "timeline --dialogue", "key", "push " + payload, "pull " + payload, "setup codex", "version",
	} {
		names = append(names, w.keysOf(line)...)
	}
	turn := undoable(w.t)
	turn.ask("Spell out the two")
	turn.changes("a.go", "2\n", "two\n")
	turn.reply("Spelled out.")
	names = append(names, turn.keysOf("undo")...)
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (w *workspace) keysOf(line string) []string {
	args := strings.Fields(line)
	out, _ := w.command(program, append(args, "--json")...).Output() // doctor may exit 1, and a failure is no JSON
	var result any
	if err := json.Unmarshal(out, &result); err != nil {
		w.t.Errorf("%s: %v", line, err)
	}
	return keyPaths("json "+args[0]+" ", result)
}

func keyPaths(path string, value any) (paths []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			paths = append(paths, keyPaths(path+"[]", item)...)
		}
	case map[string]any:
		for key, member := range value {
			// A fast machine times a command at 0 ms, which is left out, and the keys of blobs are paths.
			if key != "duration_ms" && !strings.HasSuffix(path, ".blobs") {
				paths = append(append(paths, path+"."+key), keyPaths(path+"."+key, member)...)
			}
		}
	}
	return paths
}
