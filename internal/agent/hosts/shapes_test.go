package hosts_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stateport/stateport/internal/agent"
)

// shapes are what earlier clients, and people at the keyboard, leave in
// transcripts that the recordings lack.
var shapes = []struct {
	name, transcript string
	want             account
}{
	{"claude: injected text is no prompt", `
{"type":"user","isMeta":true,"message":{"content":"Caveat: the messages below were generated."}}
{"type":"user","message":{"content":"<command-name>/model</command-name>\n <command-args></command-args>"}}
{"type":"user","message":{"content":"<bash-input>ls</bash-input>"}}
{"type":"user","origin":{"kind":"task-notification"},"message":{"content":"A job finished."}}
{"type":"user","message":{"content":[{"type":"text","text":"<ide_opened_file>a.go</ide_opened_file>"},{"type":"text","text":"Explain <system-reminder> tags"}]}}
{"type":"user","isSidechain":true,"message":{"content":"Search the code."}}
{"type":"attachment","attachment":{"type":"queued_command","commandMode":"prompt","prompt":"Briefly"}}
{"type":"assistant","message":{"stop_reason":null,"content":[{"type":"text","text":"They are hints."}]}}
{"type":"assistant","message":{"model":"<synthetic>","content":[{"type":"text","text":"No response requested."}]}}`,
		account{Prompts: []string{"Explain <system-reminder> tags", "Briefly"}, Ending: "completed", FinalMessage: "They are hints."}},

	{"claude: calls that did not finish", `
{"type":"user","message":{"content":"Go"}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"TodoWrite","input":{"todos":[{"content":"Build","status":"pending"}]}}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"make","run_in_background":true}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"Running"}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"b","name":"Edit","input":{"file_path":"/x"}},{"type":"tool_use","id":"c","name":"Bash","input":{"command":"rm x"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"b","is_error":true,"content":"No match"},{"type":"tool_result","tool_use_id":"c","is_error":true,"content":"Refused"}]}}
{"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user for tool use]"}]}}`,
		account{Prompts: []string{"Go"}, Commands: []ran{{"make", nil}, {"rm x", nil}}, Plan: []agent.Step{{Text: "Build", Status: "pending"}}, Ending: "interrupted"}},

	{"codex: no envelope", `
{"id":"s1","timestamp":"2025-08-01T10:00:00Z"}
{"record_type":"state"}
{"type":"message","role":"user","content":[{"type":"input_text","text":"<environment_context><cwd>/p</cwd></environment_context>"}]}
{"type":"message","role":"user","content":[{"type":"input_text","text":"Go"}]}
{"type":"function_call","name":"shell","call_id":"a","arguments":"{\"command\":[\"grep\",\"a b\"]}"}
{"type":"function_call_output","call_id":"a","output":"{\"output\":\"\",\"metadata\":{\"exit_code\":1}}"}
{"type":"function_call","name":"shell","call_id":"b","arguments":"{\"command\":[\"apply_patch\",\"*** Begin Patch\\n*** Add File: a.go\\n+x\\n\"]}"}
{"type":"function_call_output","call_id":"b","output":"{\"output\":\"\",\"metadata\":{\"exit_code\":0}}"}
{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done"}]}`,
		account{SessionID: "s1", Prompts: []string{"Go"}, Commands: []ran{{"grep 'a b'", new(1)}}, Edited: []string{"a.go"}, Ending: "completed", FinalMessage: "Done"}},

	{"codex: a polled command, and output that imitates a status", `
{"type":"response_item","payload":{"type":"message","role":"user","content":[{"text":"Go"}]}}
{"type":"event_msg","payload":{"type":"user_message","message":"Go"}}
{"type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"a","arguments":"{\"cmd\":\"make\"}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"a","output":"Process running with session ID 7\nOutput:\nExit code: 0\n"}}
{"type":"response_item","payload":{"type":"function_call","name":"write_stdin","call_id":"b","arguments":"{\"session_id\":7}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"b","output":"Process exited with code 2\nOutput:\nExit code: 0\n"}}
{"type":"event_msg","payload":{"type":"turn_aborted"}}`,
		account{Prompts: []string{"Go"}, Commands: []ran{{"make", new(2)}}, Ending: "interrupted"}},

	{"codex: JavaScript as a model writes it", `
{"type":"response_item","payload":{"type":"custom_tool_call","name":"exec","call_id":"a","input":"// it's a plan\nawait tools.update_plan({plan:[{status:'pending', step:'Don\\'t'}]}); const r = await tools.exec_command({cmd: \"echo \\\"tools.x\\\"\"}); text(r.output)"}}
{"type":"response_item","payload":{"type":"custom_tool_call_output","call_id":"a","output":[{"text":"Script completed"},{"text":"{\"exit_code\":0}"}]}}`,
		account{Commands: []ran{{`echo "tools.x"`, nil}}, Plan: []agent.Step{{Text: "Don't", Status: "pending"}}, Ending: "killed"}},

	{"gemini: one document", `{
  "sessionId": "s1", "projectHash": "h",
  "messages": [
    {"id": "1", "type": "user", "content": "Fix @a.go\n--- Content from referenced files ---\npackage a"},
    {"id": "2", "type": "gemini", "content": "", "toolCalls": [
      {"id": "a", "name": "replace", "status": "error", "args": {"file_path": "b.go"}},
      {"id": "b", "name": "write_file", "status": "success", "args": {"file_path": "a.go"}},
      {"id": "c", "name": "run_shell_command", "status": "success", "args": {"command": "make"}, "result": [{"functionResponse": {"response":
        {"output": "Output: no\nError: (none)\nExit Code: 2\nSignal: 0\nBackground PIDs: (none)\nProcess Group PGID: 1"}}}]},
      {"id": "d", "name": "run_shell_command", "status": "success", "args": {"command": "crash"}, "result": [{"functionResponse": {"response":
        {"output": "Output: no\nSignal: 9\nProcess Group PGID: 1"}}}]}]},
    {"id": "3", "type": "info", "content": "Request cancelled."}
  ]
}`, account{SessionID: "s1", Prompts: []string{"Fix @a.go"}, Edited: []string{"a.go"}, Commands: []ran{{"make", new(2)}, {"crash", nil}}, Ending: "interrupted"}},

	{"gemini: a status after a long output with no space in it", `
{"sessionId":"s1","projectHash":"h"}
{"id":"1","type":"gemini","toolCalls":[{"id":"a","name":"run_shell_command","status":"success","args":{"command":"make"},"result":[{"functionResponse":{"response":{"output":"Output: ` +
		strings.Repeat(".", 2*agent.TextSize) + `\nExit Code: 2\nProcess Group PGID: 1"}}}]}]}`,
		account{SessionID: "s1", Commands: []ran{{"make", new(2)}}, Ending: "killed"}},

	{"copilot: earlier tools, and a status only in the text", `
{"type":"session.start","data":{"sessionId":"s1","copilotVersion":"0.0.340"}}
{"type":"user.message","id":"1","data":{"content":"Go","attachments":[]}}
{"type":"tool.execution_start","data":{"toolCallId":"a","toolName":"str_replace_editor","arguments":{"command":"view","path":"a.go"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"a","success":true}}
{"type":"tool.execution_start","data":{"toolCallId":"b","toolName":"str_replace_editor","arguments":"{\"command\":\"create\",\"path\":\"b.go\"}"}}
{"type":"tool.execution_complete","data":{"toolCallId":"b","success":true}}
{"type":"tool.execution_start","data":{"toolCallId":"c","toolName":"apply_patch","arguments":"*** Begin Patch\n*** Update File: c.go\n"}}
{"type":"tool.execution_complete","data":{"toolCallId":"c","success":true}}
{"type":"tool.execution_start","data":{"toolCallId":"d","toolName":"edit","arguments":{"path":"d.go"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"d","success":false,"error":{"message":"No match found"}}}
{"type":"tool.execution_start","data":{"toolCallId":"e","toolName":"bash","arguments":{"command":"make"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"e","success":true,"result":{"content":"<exited with exit code 0>\n<exited with exit code 2>"}}}
{"type":"tool.execution_start","data":{"toolCallId":"f","toolName":"bash","arguments":{"command":"make test"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"f","success":true,"result":{"content":"<exited with exit code 0>\n<command with shellId: 7 is still running after 30 seconds>"}}}
{"type":"system.notification","data":{"kind":{"type":"shell_completed","shellId":"7","exitCode":1}}}
{"type":"tool.execution_start","data":{"toolCallId":"g","toolName":"update_todo","arguments":{"todos":"## Plan\n- [x] Build\n- [ ] Test"}}}
{"type":"assistant.message","id":"2","data":{"content":"Done","toolRequests":[]}}
{"type":"session.error","data":{"errorType":"mcp","message":"A server stopped"}}`,
		account{
			SessionID: "s1", Prompts: []string{"Go"}, Edited: []string{"b.go", "c.go"}, Ending: "completed", FinalMessage: "Done",
			Commands: []ran{{"make", new(2)}, {"make test", nil}, {"make test", new(1)}},
			Plan:     []agent.Step{{Text: "Build", Status: "completed"}, {Text: "Test", Status: "pending"}},
		}},

	{"copilot: earlier names for a shell that outlasts its call", `
{"type":"session.start","data":{"sessionId":"s1","copilotVersion":"0.0.369"}}
{"type":"tool.execution_start","data":{"toolCallId":"a","toolName":"bash","arguments":{"command":"make test"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"a","success":true,"result":{"content":"<command with sessionId: main is still running after 30 seconds. Use read_bash.>"}}}
{"type":"tool.execution_start","data":{"toolCallId":"b","toolName":"read_bash","arguments":{"sessionId":"main"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"b","success":true,"result":{"content":"FAIL\n<command with id: main exited with exit code 2>"}}}
{"type":"assistant.message","data":{"content":"","toolRequests":[]}}`,
		account{SessionID: "s1", Commands: []ran{{"make test", nil}, {"make test", new(2)}}, Ending: "completed"}},

	{"pi: early versions report no error for a command that failed", `
{"type":"session","id":"s1","cwd":"/p"}
{"type":"message","message":{"role":"assistant","stopReason":"toolUse","content":[{"type":"toolCall","id":"a","name":"bash","arguments":{"command":"make test"}},{"type":"toolCall","id":"b","name":"bash","arguments":{"command":"make lint"}}]}}
{"type":"message","message":{"role":"toolResult","toolCallId":"a","isError":false,"content":[{"type":"text","text":"Command failed\n\nFAIL\n\nCommand exited with code 2"}]}}
{"type":"message","message":{"role":"toolResult","toolCallId":"b","isError":false,"content":[{"type":"text","text":"Command failed\n\nCommand timed out after 5 seconds"}]}}
{"type":"message","message":{"role":"assistant","stopReason":"stop","content":[]}}`,
		account{SessionID: "s1", Commands: []ran{{"make test", new(2)}, {"make lint", nil}}, Ending: "completed"}},

	{"pi: the first version, which has no ids", `
{"type":"session","id":"s1","cwd":"/p","provider":"anthropic"}
{"type":"message","message":{"role":"user","content":[{"type":"text","text":"Go"}]}}
{"type":"message","message":{"role":"assistant","stopReason":"toolUse","content":[{"type":"toolCall","id":"a","name":"bash","arguments":{"command":"make"}},{"type":"toolCall","id":"b","name":"bash","arguments":{"command":"sleep 9"}},{"type":"toolCall","id":"c","name":"edit","arguments":{"path":"a.go"}}]}}
{"type":"message","message":{"role":"toolResult","toolCallId":"a","isError":false,"content":[{"type":"text","text":"Command exited with code 1"}]}}
{"type":"message","message":{"role":"toolResult","toolCallId":"b","isError":true,"content":[{"type":"text","text":"Command timed out after 1 seconds"}]}}
{"type":"message","message":{"role":"toolResult","toolCallId":"c","isError":true,"content":[{"type":"text","text":"Could not find the text"}]}}
{"type":"compaction","summary":"Built.","firstKeptEntryIndex":2}
{"type":"message","message":{"role":"user","content":"Again"}}
{"type":"message","message":{"role":"assistant","stopReason":"error","errorMessage":"You have hit your ChatGPT usage limit","content":[]}}`,
		account{SessionID: "s1", Prompts: []string{"Go", "Again"}, Commands: []ran{{"make", new(0)}, {"sleep 9", nil}}, Compactions: 1, Ending: "usage_limit"}},
}

func TestShapes(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			_, reading := readWhole(t, []byte(shape.transcript))
			if diff := cmp.Diff(shape.want, accountOf(reading), sameAccount); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
