package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func TestHookMakesEvidenceOfChecks(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.write(".stateport/config.toml", `checks = ["bin/ci-*"]`)
	w.write("web/package.json", "{}")
	c := w.chat("claude")
	c.open("Fix it")
	silent(t, c.shell("go vet ./racing", "", func() { w.write("README.md", "Edited while it ran.") }))
	silent(t, c.shell("go test ./pay 2>&1", ""), c.shell("bin/ci-fast", "broken"), c.shell("cd / && go test ./elsewhere", ""))
	// Claude Code reports the folder that the line ended in.
	c.shell("cd web && npm test", "", func() { c.cwd = filepath.Join(w.dir, "web") })
	c.cwd = w.dir
	says(t, c.shell("go test ./piped | tail", ""), "stateport run")
	silent(t, c.shell("go test ./excused || true", ""), c.shell("go test ./edited && sed -i s/a/b/ x", ""))
	c.shell("go build ./both && go test ./both", "undefined: x")
	c.hook("PostToolUse", object{"tool_name": "Bash", "tool_input": object{"command": "go test ./unseen"}})
	says(t, w.stateport("capsule"),
		"STALE `go vet ./racing`", "FRESH `go test ./pay`", "FAILING `bin/ci-fast` exited 1. Output: `broken`", "FRESH `npm test` in web",
		"UNKNOWN `go test ./unseen`, `go test ./excused`, `go test ./piped` ran, but their results were not seen; `go test ./edited` passed earlier, but",
		"FAILING `go build ./both && go test ./both` exited 1. Output: `undefined: x`", "!`go test ./elsewhere`")
}

func TestHookRecordsStateportRunOnce(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Fix it")
	c.shell("stateport run -- git --version >/dev/null 2>&1", "", func() { w.stateport("run", "--", "git", "--version") })
	c.shell("stateport run --file README.md -- git status", "") // as if a sandbox had kept it from writing
	c.reply("Done.")
	w.wantTypes("intent prompt verified verified reply")
	w.write("other.go", "")
	says(t, w.stateport("capsule"), "STALE `git --version`", "FRESH `git status`")
}

func TestHookFindsEachHostsExitStatus(t *testing.T) {
	t.Parallel()
	for host, payloads := range map[string][]string{
		"claude": {"PreToolUse", "PostToolUseFailure.shell-failed"},
		"codex":  {"PreToolUse", "PostToolUse.shell-failed"},
		"gemini": {"BeforeTool", "AfterTool.shell-failed"},
	} {
		t.Run(host, func(t *testing.T) {
			w := hookedWorkspace(t)
			c := w.chat(host)
			c.open("Fix the failing total test, then commit.")
			c.replay(payloads[0])
			if host == "codex" {
				c.replay(payloads[1])
				says(t, w.stateport("capsule"), "UNKNOWN `sh test.sh`")
				c.replay(payloads[0])
				transcript := c.recorded("normal/transcript.jsonl")
				at := bytes.Index(transcript, []byte("exec-d66c6422"))
				c.append(transcript[:at+bytes.IndexByte(transcript[at:], '\n')+1])
			}
			c.replay(payloads[1])
			_ = os.Remove(c.transcript)
			says(t, w.stateport("capsule"), "FAILING `sh test.sh` exited 3", "total 2 3 is not 5", "!inferred")
		})
	}
}

func TestACheckThatTheUserRefusedLeavesTheLastResult(t *testing.T) {
	t.Parallel()
	for host, refusal := range map[string]string{
		"claude": `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"go test"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"The user doesn't want to proceed."}]}}`,
		"codex": `{"type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"a","arguments":"{\"cmd\":\"go test\"}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"a","output":"exec command rejected by user"}}`,
		"gemini": `{"id":"1","type":"gemini","toolCalls":[{"id":"a","name":"run_shell_command","status":"cancelled","args":{"command":"go test"}}]}`,
	} {
		t.Run(host, func(t *testing.T) {
			w := hookedWorkspace(t)
			w.chat("claude").shell("go test", "FAIL")
			c := w.chat(host)
			c.open("Try again")
			c.append([]byte(refusal + "\n"))
			says(t, w.chat("codex").start("startup"), "FAILING `go test`")
			says(t, w.stateport("timeline", "--type", "command"), "go test")
		})
	}
}

func TestAPayloadOfAnotherShapeIsNoPass(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Fix it")
	for line, result := range map[string]object{
		"go test ./missing": {},
		"go test ./text":    {"tool_response": "FAIL"},
		"go test ./other":   {"tool_response": object{"exitCode": 2}},
	} {
		fields := object{"tool_name": "Bash", "tool_input": object{"command": line}}
		c.hook("PreToolUse", fields)
		maps.Copy(fields, result)
		c.hook("PostToolUse", fields)
	}
	says(t, w.stateport("capsule"), "UNKNOWN", "!FRESH")
}
