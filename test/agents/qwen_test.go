//go:build agents

package agents

import "path/filepath"

var qwen = &client{
	name: "qwen", npm: "@qwen-code/qwen-code", version: "0.24.4", launcher: "cli-entry.js",
	vendor: chat{qwenCall}, headless: "-p", resume: "--continue -p", interactive: "-i",
	flags: "--yolo",
	configure: func(w *world, modelURL string) []string {
		// Suggestions and memory make requests of their own, which would use up the script.
		w.mergeJSON(filepath.Join(w.home, ".qwen", "settings.json"), object{
			"general":  object{"enableAutoUpdate": false},
			"privacy":  object{"usageStatisticsEnabled": false},
			"security": object{"auth": object{"selectedType": "openai"}},
			"ui":       object{"enableFollowupSuggestions": false},
			"memory":   object{"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false},
		})
		return []string{"OPENAI_BASE_URL=" + modelURL + "/v1", "OPENAI_API_KEY=" + dummyKey, "OPENAI_MODEL=scripted"}
	},
}

func qwenCall(s step) (string, object) {
	switch s := s.(type) {
	case shell:
		return "run_shell_command", object{"command": s}
	case read:
		return "read_file", object{"file_path": s}
	case edit:
		return "edit", object{"file_path": s.path, "old_string": s.oldLine, "new_string": s.newLine}
	case callTool:
		return "tool_call", object{"name": "mcp__stateport__" + s.name, "arguments": s.args}
	}
	panic(s)
}
