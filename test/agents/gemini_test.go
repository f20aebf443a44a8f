//go:build agents

package agents

import (
	"net/http"
	"path/filepath"
	"strings"
)

var gemini = &client{
	name: "gemini", npm: "@google/gemini-cli", version: "0.72.0", launcher: "bundle/gemini.js",
	vendor: google{}, headless: "-p", resume: "--resume latest -p", interactive: "-i",
	flags: "--approval-mode yolo",
	configure: func(w *world, modelURL string) []string {
		trusted := object{}
		for _, dir := range w.worktrees {
			trusted[dir] = "TRUST_FOLDER"
		}
		w.mergeJSON(filepath.Join(w.home, ".gemini", "trustedFolders.json"), trusted)
		w.mergeJSON(filepath.Join(w.home, ".gemini", "settings.json"), object{
			"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
			"privacy":  object{"usageStatisticsEnabled": false},
			"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		})
		return []string{"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=" + dummyKey}
	},
}

// google is the generateContent API.
type google struct{}

func (g google) aside(w http.ResponseWriter, path string, _ []byte) bool {
	switch {
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return false
	case strings.HasSuffix(path, ":countTokens"):
		sendJSON(w, http.StatusOK, object{"totalTokens": 1})
	default: // which model should answer, or who speaks next
		verdict := object{"reasoning": "-", "model_choice": "pro", "complexity_reasoning": "-", "complexity_score": 90, "next_speaker": "user"}
		sendJSON(w, http.StatusOK, g.response(object{"text": jsonText(verdict)}))
	}
	return true
}

func (g google) answer(w http.ResponseWriter, s step, _ string) {
	call := func(tool string, args object) {
		sendEvents(w, g.response(object{"functionCall": object{"name": tool, "args": args}}))
	}
	switch s := s.(type) {
	case say:
		sendEvents(w, g.response(object{"text": s}))
	case shell:
		call("run_shell_command", object{"command": s})
	case read:
		call("read_file", object{"file_path": s})
	case edit:
		call("replace", object{"file_path": s.path, "instruction": "Change the line.", "old_string": s.oldLine, "new_string": s.newLine})
	case callTool:
		call("mcp_stateport_"+s.name, s.args)
	case useTool:
		call(s.name, s.args)
	case usageLimit:
		daily := object{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": "RequestsPerDay"}}}
		sendJSON(w, http.StatusTooManyRequests, object{"error": object{
			"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED", "message": "Limit reached.", "details": []object{daily},
		}})
	}
}

func (google) response(part object) object {
	return object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}
}
