//go:build agents

package agents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var codex = &client{
	name: "codex", npm: "@openai/codex", version: "0.177.3", launcher: "bin/codex.js",
	vendor: openAI{}, headless: "exec", resume: "exec resume --last", interactive: "--no-daemon",
	flags: "--dangerously-bypass-hook-trust",
	configure: func(w *world, modelURL string) []string {
		path := filepath.Join(w.home, ".codex", "config.toml")
		old, _ := os.ReadFile(path) // missing before the first run, unless setup wrote it
		if !bytes.Contains(old, []byte("model_provider")) {
			old = append(fmt.Appendf(nil, codexConfig, w.project), old...)
		}
		w.write(path, regexp.MustCompile(`base_url = .*`).ReplaceAllLiteralString(string(old), `base_url = "`+modelURL+`/v1"`))
		return []string{"SCRIPTED_API_KEY=" + dummyKey}
	},
}

// The sandbox would leave a project under /tmp writable as a whole.
const codexConfig = `model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
otel.metrics_exporter = "none"
sandbox_workspace_write.exclude_slash_tmp = true
features = { apps = false, plugins = false, remote_plugin = false, daemon_updates = false, api_key_model_discovery = false }

[model_providers.scripted]
name = "scripted"
base_url = ""
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0

[projects.%q]
trust_level = "trusted"
`

// openAI is the Responses API. Codex's default model calls tools from JavaScript.
type openAI struct{}

func (o openAI) aside(w http.ResponseWriter, path string, body []byte) bool {
	var request struct {
		Text struct{ Format json.RawMessage }
	}
	if strings.HasSuffix(path, "/responses") && json.Unmarshal(body, &request) == nil && request.Text.Format == nil {
		return false
	}
	o.answer(w, say("An aside."), "aside")
	return true
}

func (o openAI) answer(w http.ResponseWriter, s step, id string) {
	call := func(tool string, input any) {
		o.stream(w, id, object{
			"type": "custom_tool_call", "name": "exec", "call_id": "call_" + id,
			"input": fmt.Sprintf("text(await tools.%s(%s));", tool, jsonText(input)),
		})
	}
	switch s := s.(type) {
	case say:
		o.stream(w, id, object{
			"type": "message", "id": "msg_" + id, "role": "assistant", "phase": "final_answer",
			"content": []object{{"type": "output_text", "text": s}},
		})
	case shell:
		// On a busy machine the default wait would send the command to the background.
		call("exec_command", object{"cmd": s, "yield_time_ms": 30_000})
	case read:
		o.answer(w, shell("cat "+s), id)
	case edit:
		call("apply_patch", fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", s.path, s.oldLine, s.newLine))
	case callTool:
		call("mcp__stateport__"+s.name, s.args)
	case usageLimit:
		sendJSON(w, http.StatusTooManyRequests, object{"error": object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": inAnHour()}})
	}
}

func (openAI) stream(w http.ResponseWriter, id string, item object) {
	sendEvents(w,
		object{"type": "response.created", "response": object{"id": "resp_" + id}},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{
			"id": "resp_" + id, "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
		}},
	)
}
