//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
)

var claude = &client{
	name: "claude", npm: "@anthropic-ai/claude-code", version: "2.1.358", launcher: "cli-wrapper.cjs",
	vendor: anthropic{}, headless: "-p", resume: "--continue -p", interactive: "--",
	flags: "--allowedTools Bash --permission-mode acceptEdits",
	configure: func(w *world, modelURL string) []string {
		trusted := object{}
		for _, dir := range w.worktrees {
			trusted[dir] = object{"hasTrustDialogAccepted": true}
		}
		w.mergeJSON(filepath.Join(w.home, ".claude.json"), object{
			"hasCompletedOnboarding": true,
			"customApiKeyResponses":  object{"approved": []string{dummyKey}},
			"projects":               trusted,
		})
		return []string{
			"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=" + dummyKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
			"CLAUDE_CODE_MAX_RETRIES=1",
		}
	},
}

// anthropic is the Messages API.
type anthropic struct{}

func (a anthropic) aside(w http.ResponseWriter, path string, body []byte) bool {
	var request struct{ Tools []struct{} }
	switch {
	case strings.HasSuffix(path, "/count_tokens"):
		sendJSON(w, http.StatusOK, object{"input_tokens": 1})
	case json.Unmarshal(body, &request) != nil || len(request.Tools) == 0:
		a.answer(w, say("An aside."), "aside")
	default:
		return false
	}
	return true
}

func (a anthropic) answer(w http.ResponseWriter, s step, id string) {
	use := func(tool string, input object) {
		a.stream(w, id, "tool_use",
			object{"type": "tool_use", "id": "toolu_" + id, "name": tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": jsonText(input)})
	}
	switch s := s.(type) {
	case say:
		a.stream(w, id, "end_turn", object{"type": "text", "text": ""}, object{"type": "text_delta", "text": s})
	case shell:
		use("Bash", object{"command": s})
	case read:
		use("Read", object{"file_path": s})
	case edit:
		use("Edit", object{"file_path": s.path, "old_string": s.oldLine, "new_string": s.newLine})
	case callTool:
		use("mcp__stateport__"+s.name, s.args)
	case useTool:
		use(s.name, s.args)
	case usageLimit:
		w.Header().Set("X-Should-Retry", "false")
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
		w.Header().Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(inAnHour()))
		sendJSON(w, http.StatusTooManyRequests, object{"type": "error", "error": object{"type": "rate_limit_error", "message": "Limit reached."}})
	}
}

func (anthropic) stream(w http.ResponseWriter, id, stopReason string, block, delta object) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	sendEvents(w,
		object{"type": "message_start", "message": object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage,
		}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": usage},
		object{"type": "message_stop"},
	)
}
