//go:build agents

package agents

import (
	"fmt"
	"os"
	"path/filepath"
)

var copilot = &client{
	name: "copilot", npm: "@github/copilot", version: "1.0.102", launcher: "npm-loader.js",
	vendor: chat{copilotCall}, headless: "-p", resume: "--continue -p", interactive: "-i",
	flags: "--allow-all --no-auto-update",
	configure: func(w *world, modelURL string) []string {
		if path := filepath.Join(w.home, ".copilot", "config.json"); !exists(path) { // the client adds comments to it
			w.mergeJSON(path, object{"trustedFolders": w.worktrees})
		}
		return []string{
			"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + modelURL + "/v1", "COPILOT_MODEL=scripted",
			fmt.Sprint("COPILOT_PROVIDER_MAX_PROMPT_TOKENS=", contextSize),
			// It unpacks over 200 MB there, which the tests share.
			"COPILOT_PKG_CACHE_HOME=" + filepath.Join(os.Getenv(programsEnv), "copilot-cache"),
		}
	},
}

func copilotCall(s step) (string, object) {
	switch s := s.(type) {
	case shell:
		return "bash", object{"command": s, "description": "Run it", "initial_wait": 120}
	case read:
		return "view", object{"path": s}
	case edit:
		return "edit", object{"path": s.path, "old_str": s.oldLine, "new_str": s.newLine}
	case callTool:
		return "stateport-" + s.name, s.args
	}
	panic(s)
}
