package hosts_test

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
)

func has[T any](host agent.Host) bool {
	_, ok := host.(T)
	return ok
}

// An optional interface that is misspelt fails in silence, and a host without recordings passes every other test.
func TestEveryHostIsWhole(t *testing.T) {
	for _, host := range hosts.All() {
		for ability, ok := range map[string]bool{
			"hooks": has[agent.Hooks](host), "transcripts": has[agent.Transcripts](host), "a parser": has[agent.Parser](host),
			"setup": has[agent.Installer](host), "launching": has[agent.Launcher](host), "MCP": has[agent.MCPClient](host),
		} {
			if !ok {
				t.Errorf("%s lacks %s", host.Name(), ability)
			}
		}
		recorded := func(pattern string) bool { return len(agent.Glob(filepath.Join(recordings, host.Name()), pattern)) > 0 }
		if !recorded("normal") || !recorded("killed") && !recorded("usage-limit") ||
			!recorded("hooks/*shell-failed.json") || !recorded("hooks/*shell-passed.json") {
			t.Errorf("%s lacks a recording that %s/README.md asks for", host.Name(), recordings)
		}
	}
}

// A client may change the fields that hold a command's result. If a new host keeps it under another key, set that here too.
func TestAResultOfAnUnknownShapeIsNoStatus(t *testing.T) {
	for _, host := range hosts.All() {
		paths, _ := filepath.Glob(filepath.Join(recordings, host.Name(), "hooks", "*shell-passed.json"))
		for _, path := range paths {
			for _, result := range []string{`null`, `{}`, `"PASS"`, `{"stdout":7,"content":"PASS","exit_code":"0"}`} {
				var payload map[string]json.RawMessage
				if err := json.Unmarshal(readFile(t, path), &payload); err != nil {
					t.Fatal(err)
				}
				payload["tool_response"], payload["toolResult"] = json.RawMessage(result), json.RawMessage(result)
				if host.Name() == "copilot" {
					delete(payload, "tool_response")
				}
				input, _ := json.Marshal(payload)
				if event, err := agent.Decode(host, input); err != nil || event.Command.Exit != nil {
					t.Errorf("%s took %s for a status: %s (%v)", host.Name(), result, marshal(event.Command), err)
				}
			}
		}
	}
}

// Copilot CLI runs Claude Code's hooks beside its own, and both must come to one event.
func TestCopilotIsItselfThroughClaudeCodesHooks(t *testing.T) {
	claude, _ := hosts.Named("claude")
	for own, borrowed := range map[string]string{
		"sessionStart": "SessionStart", "userPromptSubmitted": "UserPromptSubmit", "preToolUse": "PreToolUse",
		"postToolUse.shell-failed": "PostToolUse.shell-failed", "postToolUse.edit": "PostToolUse.Edit", "agentStop": "Stop",
	} {
		input := readFile(t, filepath.Join(recordings, "copilot", "hooks", "via-claude."+borrowed+".json"))
		sender := hosts.Sender(claude, input)
		got, err := agent.Decode(sender, input)
		want, _ := agent.Decode(sender, readFile(t, filepath.Join(recordings, "copilot", "hooks", own+".json")))
		if sender.Name() != "copilot" || err != nil || string(marshal(got)) != string(marshal(want)) {
			t.Errorf("%s is %s's %s (%v), want %s", borrowed, sender.Name(), marshal(got), err, marshal(want))
		}
	}
	paths, _ := filepath.Glob(filepath.Join(recordings, "claude", "hooks", "*.json"))
	for _, path := range paths {
		if sender := hosts.Sender(claude, readFile(t, path)); sender != claude {
			t.Errorf("%s was taken for %s's", path, sender.Name())
		}
	}
}

func marshal(value any) []byte {
	text, _ := json.Marshal(value) // events always encode
	return text
}

// These follow the editors' documents. Neither editor was run.
func TestEditorsAreTakenForNoHost(t *testing.T) {
	const vsCode = `"timestamp":"2026-06-01T10:00:00Z","cwd":"/p","session_id":"s","transcript_path":"/c/workspaceStorage/1/GitHub.copilot-chat/transcripts/s.jsonl"`
	for _, fields := range []string{
		`"cursor_version":"2.4","conversation_id":"c","session_id":"c","hook_event_name":"beforeSubmitPrompt","prompt":"Go"`,
		`"cursor_version":"2.4","session_id":"c","hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"make test"},"tool_output":"{\"exitCode\":2}"`,
		vsCode + `,"hook_event_name":"SessionStart","source":"new"`,
		vsCode + `,"hook_event_name":"UserPromptSubmit","prompt":"Go"`,
		strings.Replace(vsCode, "/c/", "/home/dev/projects/portable/", 1) + `,"hook_event_name":"Stop"`,
		`"timestamp":"2026-06-01T10:00:00Z","sessionId":"s","hookEventName":"UserPromptSubmit","prompt":"Go"`,
		`"timestamp":"2026-06-01T10:00:00Z","session_id":"s","hook_event_name":"PostToolUse","tool_name":"Bash","tool_use_id":"t","tool_response":"ok"`,
	} {
		for _, name := range []string{"claude", "copilot"} {
			host, _ := hosts.Named(name)
			input := []byte("\ufeff{" + fields + "}")
			if event, err := agent.Decode(hosts.Sender(host, input), input); !errors.Is(err, agent.ErrOtherClient) {
				t.Errorf("the hook of %s took {%s} for %+v (%v)", name, fields, event, err)
			}
		}
	}
}
