//go:build agents

package agents

import (
	"fmt"
	"path/filepath"
)

var pi = &client{
	name: "pi", npm: "@earendil-works/pi-coding-agent", version: "1.10.0", launcher: "dist/bundle/cli.js",
	vendor: chat{piCall}, headless: "-p", resume: "--continue -p",
	flags: "--approve --model scripted/scripted",
	configure: func(w *world, modelURL string) []string {
		folder := filepath.Join(w.home, ".pi", "agent")
		w.mergeJSON(filepath.Join(folder, "models.json"), object{"providers": object{"scripted": object{
			"baseUrl": modelURL + "/v1", "api": "openai-completions", "apiKey": dummyKey,
			"models": []object{{"id": "scripted", "contextWindow": contextSize}},
		}}})
		// By default a conversation this short is kept whole, and never compacted.
		w.mergeJSON(filepath.Join(folder, "settings.json"), object{"compaction": object{"keepRecentTokens": 1}})
		return []string{"PI_OFFLINE=1"}
	},
}

func piCall(s step) (string, object) {
	switch s := s.(type) {
	case shell:
		return "bash", object{"command": s}
	case read:
		return "read", object{"path": s}
	case edit:
		return "edit", object{"path": s.path, "edits": []object{{"oldText": s.oldLine, "newText": s.newLine}}}
	case callTool:
		return "codemode", object{"code": fmt.Sprintf("return await tools.mcp__stateport__%s(%s)", s.name, jsonText(s.args))}
	}
	panic(s)
}
