//go:build agents

package agents

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
)

var platform = "linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)

var opencode1 = &client{
	name: "opencode", label: "opencode1", npm: "opencode-ai", version: "1.19.5", program: "opencode-" + platform + "/bin/opencode",
	vendor: chat{opencode1Call}, headless: "run", resume: "run --continue", interactive: "--prompt",
	configure: configureOpencode,
}

var opencode2 = &client{
	name: "opencode", label: "opencode2", npm: "@opencode/cli", version: "2.2.5", program: "@opencode/cli-" + platform + "/bin/opencode",
	vendor: chat{opencode2Call}, headless: "run --standalone --auto", resume: "run --standalone --auto --continue", interactive: "--prompt",
	configure: configureOpencode,
}

func configureOpencode(w *world, modelURL string) []string {
	w.mergeJSON(filepath.Join(w.home, ".config", "opencode", "opencode.json"), object{
		"model": "scripted/scripted", "autoupdate": false,
		"provider": object{"scripted": object{
			"npm":     "@ai-sdk/openai-compatible",
			"options": object{"baseURL": modelURL + "/v1", "apiKey": dummyKey},
			"models":  object{"scripted": object{"limit": object{"context": contextSize, "output": 8000}}},
		}},
	})
	// Version 1 installs a package at its start, and would wait long for the network.
	return []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true"}
}

func opencode1Call(s step) (string, object) {
	switch s := s.(type) {
	case shell:
		return "bash", object{"command": s, "description": "Run it"}
	case read:
		return "read", object{"filePath": s}
	case edit:
		return "edit", object{"filePath": s.path, "oldString": s.oldLine, "newString": s.newLine}
	case callTool:
		return "stateport_" + s.name, s.args
	}
	panic(s)
}

func opencode2Call(s step) (string, object) {
	switch s := s.(type) {
	case shell:
		return "shell", object{"command": s}
	case read:
		return "read", object{"path": s}
	case edit:
		return "edit", object{"path": s.path, "oldString": s.oldLine, "newString": s.newLine}
	case callTool:
		return "execute", object{"code": fmt.Sprintf("return await tools.stateport.%s(%s)", s.name, jsonText(s.args))}
	}
	panic(s)
}
