package hosts_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
)

func TestPayloadsMeanTheSameOnEveryHost(t *testing.T) {
	test := func(moment agent.Moment, exit *int, output string) agent.Event {
		return agent.Event{
			Moment: moment, TakesText: moment == agent.AfterCommand,
			Command: agent.Command{Line: "sh test.sh", Exit: exit, Output: output},
		}
	}
	const failure = "FAIL: total 2 3 is not 5"
	edited := agent.Event{Moment: agent.AfterEdit, TakesText: true, Files: []string{"/home/dev/shop/src/price.sh"}}
	cases := map[string]agent.Event{
		"claude/SessionStart.startup codex/SessionStart.startup":                                {Moment: agent.Started, TakesText: true},
		"claude/SessionStart.resume codex/SessionStart.resume":                                  {Moment: agent.Resumed, TakesText: true},
		"claude/SessionStart.compact claude/SessionStart.clear codex/SessionStart.clear":        {Moment: agent.LostContext, TakesText: true},
		"gemini/SessionStart.startup":                                                           {Moment: agent.Started},
		"gemini/SessionStart.clear gemini/PreCompress.manual":                                   {Moment: agent.LostContext},
		"gemini/PreCompress.auto claude/PreCompact.auto codex/SessionEnd.other":                 {},
		"gemini/AfterTool.replace-failed claude/PostToolUse.mcp codex/PostToolUse.mcp":          {TakesText: true},
		"claude/UserPromptSubmit codex/UserPromptSubmit gemini/BeforeAgent":                     {Moment: agent.Prompted, TakesText: true, Text: "Fix the failing total test, then commit."},
		"claude/PreToolUse codex/PreToolUse gemini/BeforeTool":                                  test(agent.BeforeCommand, nil, ""),
		"claude/PostToolUse.shell-passed gemini/AfterTool.shell-passed":                         test(agent.AfterCommand, new(0), "PASS"),
		"claude/PostToolUseFailure.shell-failed gemini/AfterTool.shell-failed":                  test(agent.AfterCommand, new(3), failure),
		"codex/PostToolUse.shell-failed":                                                        test(agent.AfterCommand, nil, failure),
		"claude/PostToolUse.shell-no-match":                                                     {Moment: agent.AfterCommand, TakesText: true, Command: agent.Command{Line: "grep nope test.sh", Exit: new(1)}},
		"claude/PostToolUse.Edit codex/PostToolUse.apply_patch-update gemini/AfterTool.replace": edited,
		"claude/Stop codex/Stop":                                                                {Moment: agent.TurnEnded, Ending: agent.Completed, Text: "Fixed total(). Next: add a discount test."},
		"claude/StopFailure":                                                                    {Moment: agent.TurnEnded, Ending: agent.UsageLimit},
		"gemini/AfterAgent":                                                                     {Moment: agent.TurnEnded},

		"copilot/sessionStart":                                        {Moment: agent.Started, TakesText: true},
		"pi/session_start qwen/SessionStart":                          {Moment: agent.Started},
		"copilot/preCompact":                                          {Moment: agent.LostContext},
		"copilot/sessionEnd qwen/UserPromptSubmit.after-tool":         {},
		"copilot/userPromptSubmitted qwen/UserPromptSubmit":           {Moment: agent.Prompted, TakesText: true, Text: "Fix the failing total test."},
		"pi/before_agent_start opencode/v1.prompt opencode/v2.prompt": {Moment: agent.Prompted, TakesText: true, Text: "Fix the failing total test, then commit."},
		"copilot/preToolUse qwen/PreToolUse pi/tool_call opencode/v1.tool.before opencode/v2.tool.before":   test(agent.BeforeCommand, nil, ""),
		"copilot/postToolUse.shell-passed qwen/PostToolUse.shell-passed pi/tool_result.shell-passed":        test(agent.AfterCommand, new(0), "PASS"),
		"opencode/v1.tool.after.shell-passed opencode/v2.tool.after.shell-passed":                           test(agent.AfterCommand, new(0), "PASS"),
		"copilot/postToolUse.shell-failed qwen/PostToolUseFailure.shell-failed pi/tool_result.shell-failed": test(agent.AfterCommand, new(3), failure),
		"opencode/v1.tool.after.shell-failed opencode/v2.tool.after.shell-failed":                           test(agent.AfterCommand, new(3), failure),
		"copilot/postToolUse.edit qwen/PostToolUse.edit pi/tool_result.edit":                                edited,
		"opencode/v1.tool.after.edit opencode/v2.tool.after.edit":                                           edited,
		"copilot/agentStop pi/agent_settled":                                                                {Moment: agent.TurnEnded},
		"qwen/Stop":                                                                                         {Moment: agent.TurnEnded, Ending: agent.Completed, Text: "Fixed total(). Next: add a discount test."},
	}
	meaning := cmp.Options{cmpopts.IgnoreFields(agent.Event{}, "Name", "Instance", "Session", "Transcript", "Dir", "Key", "Command.Dir", "ShowsLine")}
	for payloads, want := range cases {
		for payload := range strings.FieldsSeq(payloads) {
			name, file, _ := strings.Cut(payload, "/")
			host, _ := hosts.Named(name)
			got, err := agent.Decode(host, readFile(t, filepath.Join(recordings, name, "hooks", file+".json")))
			if err != nil {
				t.Fatal(err)
			}
			for i, file := range got.Files {
				got.Files[i] = filepath.ToSlash(file)
			}
			if diff := cmp.Diff(want, got, meaning); diff != "" {
				t.Errorf("%s (-want +got):\n%s", payload, diff)
			}
			if silent := name == "copilot" || name == "qwen" || name == "gemini" && got.Name == "SessionStart"; got.ShowsLine == silent {
				t.Errorf("%s: ShowsLine is %t", payload, got.ShowsLine)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	paths, _ := filepath.Glob(recordings + "/*/hooks/*.json")
	for _, path := range paths {
		f.Add(readFile(f, path))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, host := range hosts.All() {
			event, _ := agent.Decode(host, input)
			answer := agent.Answer(host, event, agent.Message{Text: string(input)})
			if answer != nil && (event.Moment == agent.TurnEnded || event.Moment == agent.BeforeCommand || !json.Valid(answer)) {
				t.Errorf("%s answered %s with %s", host.Name(), event.Name, answer)
			}
		}
	})
}
