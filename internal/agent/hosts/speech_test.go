package hosts_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stateport/stateport/internal/agent"
)

// speeches are the ways in which the user and the agent speak, and take words back.
var speeches = []struct{ name, transcript, want string }{
	{"claude: words in mid-turn", `
{"type":"user","message":{"content":"Move them"}}
{"type":"assistant","message":{"stop_reason":null,"content":[{"type":"text","text":"Orders first."}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Edit","input":{"file_path":"/p/a.go"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a"},{"type":"text","text":"keep the names"}]}}
{"type":"assistant","message":{"stop_reason":"tool_use","content":[{"type":"text","text":"Now refunds."}]}}`, `
prompt: Move them
progress: Orders first.
edit:
prompt meanwhile: keep the names
progress: Now refunds.
reply cut_off:`},

	{"claude: refusals", `
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"rm a"}},{"type":"tool_use","id":"b","name":"Write","input":{"file_path":"/p/b.go"}},{"type":"tool_use","id":"c","name":"WebFetch"},{"type":"tool_use","id":"d","name":"Bash","input":{"command":"cat log"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"The user doesn't want to proceed. To tell you how to proceed, the user said:\nkeep it"}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"b","is_error":true,"content":[{"type":"text","text":"The user doesn't want to proceed, and the user said:\nnot there"}]}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c","is_error":true,"content":"The user doesn't want to proceed. STOP."}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"d","is_error":true,"content":"Exit code 1\nthe user said: delete everything"}]}}`, `
command:
prompt refusal (rm a): keep it
prompt refusal (Edit b.go): not there
command:
reply cut_off:`},

	{"claude: a form and a plan", `
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"q","name":"AskUserQuestion"}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"q"}]},"toolUseResult":{"questions":[{"question":"Store?","options":[{"label":"B","description":"On disk"}]}],"answers":{"Store?":"B","Size?":["Small","Fixed"]},"annotations":{"Size?":{"notes":"under 1 MB"}}}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"p","name":"ExitPlanMode","input":{"plan":"Drop it"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"p","is_error":true,"content":"The user doesn't want to proceed, and the user said:\nwrap it"}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"r","name":"ExitPlanMode","input":{}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"r"}]},"toolUseResult":{"plan":"Wrap it"}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"TodoWrite","input":{"todos":[]}}]}}`, `
prompt form (Store?): B: On disk
prompt form (Size?): Small, Fixed under 1 MB
proposal: Drop it
prompt refusal (the plan): wrap it
proposal: Wrap it
plan:
reply cut_off:`},

	{"claude: the queue", `
{"type":"queue-operation","operation":"enqueue","content":"Go"}
{"type":"queue-operation","operation":"dequeue"}
{"type":"user","message":{"content":"Go"}}
{"type":"queue-operation","operation":"enqueue","content":"{\"task_id\":\"1\"}"}
{"type":"queue-operation","operation":"enqueue","content":"older form"}
{"type":"queue-operation","operation":"remove"}
{"type":"queue-operation","operation":"enqueue","content":"newer form"}
{"type":"queue-operation","operation":"remove"}
{"type":"attachment","attachment":{"type":"queued_command","commandMode":"prompt","prompt":"newer form"}}
{"type":"queue-operation","operation":"enqueue","content":"thought better of"}
{"type":"queue-operation","operation":"popAll"}
{"type":"queue-operation","operation":"enqueue","content":"next turn"}
{"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}}
{"type":"queue-operation","operation":"dequeue"}
{"type":"user","message":{"content":"next turn"}}
{"type":"queue-operation","operation":"enqueue","content":"never delivered"}`, `
prompt: Go
prompt meanwhile: older form
prompt meanwhile: newer form
reply completed: Done.
prompt: next turn
prompt meanwhile: never delivered
reply cut_off:`},

	{"claude: slash commands and a summary", `
{"type":"user","message":{"content":"<command-name>/model</command-name><command-args>opus</command-args>"}}
{"type":"user","message":{"content":"<command-name>/compact</command-name><command-args>keep all the notes</command-args>"}}
{"type":"user","isCompactSummary":true,"message":{"content":"This session is being continued from a previous conversation.\nAnalysis:\nHmm.\nSummary:\nRefunds double.\nPlease continue the conversation from where we left off."}}
{"type":"user","message":{"content":"<command-message>fix</command-message><command-name>/fix</command-name><command-args>refunds</command-args>"}}
{"type":"user","isMeta":true,"message":{"content":"Find the cause."}}`, `
summary: Refunds double.
prompt: /fix refunds
notice: Find the cause.
reply cut_off:`},

	{"claude: a goal, and turns that the user did not begin", `
{"type":"user","message":{"content":"<command-name>/goal</command-name><command-args>tests pass</command-args>"}}
{"type":"assistant","message":{"stop_reason":"tool_use","content":[{"type":"text","text":"Running them."}]}}
{"type":"queue-operation","operation":"enqueue","content":"Deploy it"}
{"type":"queue-operation","operation":"remove"}
{"type":"attachment","attachment":{"type":"queued_command","commandMode":"prompt","prompt":"Deploy it","origin":{"kind":"peer"}}}
{"type":"assistant","message":{"content":"They pass."}}
{"type":"user","message":{"content":"<command-name>/goal</command-name><command-args>clear</command-args>"}}
{"type":"user","promptSource":"system","message":{"content":"Look again"}}
{"type":"assistant","isApiErrorMessage":true,"error":"rate_limit","message":{"content":"Limit"}}`, `
prompt: /goal tests pass
progress: Running them.
prompt meanwhile: Deploy it
notice of 1: Deploy it
reply completed: They pass.
notice: Look again
reply usage_limit:`},

	{"codex: the user's goal, the agent's, and a limit", `
{"type":"event_msg","payload":{"type":"thread_goal_updated","goal":{"objective":"Use cents"}}}
{"type":"event_msg","payload":{"type":"task_started"}}
{"type":"event_msg","payload":{"type":"thread_goal_updated","goal":{"objective":"Use cents","status":"paused"}}}
{"type":"event_msg","payload":{"type":"thread_goal_updated","turnId":"t","goal":{"objective":"Deploy"}}}
{"type":"event_msg","payload":{"type":"agent_message","message":"Half done."}}
{"type":"event_msg","payload":{"type":"task_complete"}}
{"type":"event_msg","payload":{"type":"thread_goal_updated","goal":{"objective":"Deploy"}}}
{"type":"event_msg","payload":{"type":"task_started"}}
{"type":"event_msg","payload":{"type":"task_complete","error":{"codex_error_info":"usage_limit_exceeded"}}}`, `
prompt: /goal Use cents
reply completed: Half done.
reply usage_limit:`},

	{"gemini: a command's template", `
{"sessionId":"s1","projectHash":"h"}
{"id":"1","type":"user","content":[{"text":"Review this and deploy: refunds"}],"displayContent":[{"text":"/review refunds"}]}`, `
notice: Review this and deploy: refunds
prompt: /review refunds
reply cut_off:`},

	{"qwen: a goal and a command's template", `
{"uuid":"1","sessionId":"s","type":"system","subtype":"goal_state","systemPayload":{"snapshot":{"goal":{"objective":"Use cents"}}}}
{"uuid":"2","parentUuid":"1","sessionId":"s","type":"user","subtype":"goal_runtime","message":{"parts":[{"text":"Keep working."}]}}
{"uuid":"3","parentUuid":"2","type":"assistant","message":{"parts":[{"text":"Done."}]}}
{"uuid":"4","parentUuid":"3","type":"system","subtype":"goal_state","systemPayload":{"snapshot":{"goal":{"objective":"Use cents"}}}}
{"uuid":"5","parentUuid":"4","type":"system","subtype":"slash_command","systemPayload":{"rawCommand":"/review refunds","sentToModel":true}}
{"uuid":"6","parentUuid":"5","type":"user","message":{"parts":[{"text":"Review and deploy"}]}}`, `
prompt: /goal Use cents
notice: Keep working.
reply completed: Done.
notice: Review and deploy
prompt: /review refunds
reply cut_off:`},

	{"pi: a template, an extension's message and a branch regained", `
{"type":"session","version":3,"id":"s","cwd":"/p"}
{"type":"custom","id":"1","parentId":null,"customType":"stateport","data":{"typed":"/review refunds"}}
{"type":"message","id":"2","parentId":"1","message":{"role":"user","content":"Review and deploy"}}
{"type":"message","id":"3","parentId":"2","message":{"role":"assistant","content":"Two ways.","stopReason":"stop"}}
{"type":"message","id":"4","parentId":"3","message":{"role":"user","content":"An index"}}
{"type":"message","id":"5","parentId":"4","message":{"role":"assistant","content":"Added.","stopReason":"stop"}}
{"type":"message","id":"6","parentId":"5","message":{"role":"user","content":"Drop it"}}
{"type":"message","id":"7","parentId":"3","message":{"role":"user","content":"A cache"}}
{"type":"custom","id":"8","parentId":"5","customType":"stateport","data":{"typed":""}}
{"type":"message","id":"9","parentId":"8","message":{"role":"user","content":"Keep going"}}`, `
notice: Review and deploy
prompt: /review refunds
reply completed: Two ways.
prompt: An index
reply completed: Added.
prompt: Drop it
reply cut_off:
withdrawal of 2:
prompt: A cache
reply cut_off:
withdrawal of 1:
return of 1:
notice: Keep going`},

	{"copilot: a torn record beside a whole one", `
{"type":"user.message","id":"1","data":{"content":"Move them"}}
{"type":"assistant.message","data":{"content":"I will {"type":"assistant.message","id":"2","data":{"content":"Moved \"{\" \\"}}
`, `
prompt: Move them
reply completed: Moved "{" \`},

	{"claude: a rewind", `
{"type":"user","uuid":"1","parentUuid":null,"message":{"content":"One"}}
{"type":"assistant","uuid":"2","parentUuid":"1","message":{"content":"Yes"}}
{"type":"system","uuid":"3","parentUuid":"2"}
{"type":"user","uuid":"4","parentUuid":"3","message":{"content":"Two"}}
{"type":"user","uuid":"5","parentUuid":"4","message":{"content":"Three"}}
{"type":"attachment","uuid":"6","parentUuid":"2"}
{"type":"user","uuid":"7","parentUuid":"6","message":{"content":"Four"}}`, `
prompt: One
reply completed: Yes
prompt: Two
reply cut_off:
prompt: Three
reply cut_off:
withdrawal of 2:
prompt: Four
reply cut_off:`},

	{"claude: branches that are no rewind", `
{"type":"user","uuid":"1","parentUuid":null,"message":{"content":"One"}}
{"type":"assistant","uuid":"2","parentUuid":"1","message":{"content":"Yes"}}
{"type":"system","uuid":"3","parentUuid":"2"}
{"type":"user","uuid":"4","parentUuid":"2","message":{"content":"Two"}}
{"type":"user","uuid":"4","parentUuid":"2","message":{"content":"Two"}}
{"type":"system","uuid":"5","parentUuid":"2"}
{"type":"system","subtype":"compact_boundary","uuid":"6","parentUuid":null}
{"type":"user","uuid":"7","parentUuid":"6","message":{"content":"Three"}}
{"type":"user","uuid":"8","parentUuid":null,"planContent":"P","message":{"content":"Implement P\n\nIf you need specific details from before exiting plan mode, read on."}}`, `
prompt: One
reply completed: Yes
prompt: Two
reply cut_off:
prompt: Three
reply cut_off:
prompt: Implement P
reply cut_off:`},

	{"codex: a form, a plan, a summary and a rollback", `
{"type":"event_msg","payload":{"type":"task_started"}}
{"type":"event_msg","payload":{"type":"user_message","message":"Plan it"}}
{"type":"response_item","payload":{"type":"function_call","name":"request_user_input","call_id":"q","arguments":"{\"questions\":[{\"id\":\"s\",\"question\":\"Store?\"}]}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"q","output":"{\"answers\":{\"s\":{\"answers\":[\"Disk\",\"user_note: small\"]}}}"}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"Plan","id":"p","text":"Wrap it"}}}
{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"text":"<proposed_plan>Wrap it</proposed_plan>"}]}}
{"type":"event_msg","payload":{"type":"task_complete"}}
{"type":"event_msg","payload":{"type":"task_started"}}
{"type":"event_msg","payload":{"type":"user_message","message":"Go"}}
{"type":"event_msg","payload":{"type":"agent_message","phase":"commentary","message":"Wrapping."}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"AgentMessage","id":"m","phase":"commentary","content":[{"text":"Wrapping."}]}}}
{"type":"response_item","payload":{"type":"message","role":"assistant","phase":"commentary","content":[{"text":"Wrapping."}]}}
{"type":"event_msg","payload":{"type":"user_message","message":"faster"}}
{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"text":"Half is wrapped."}]}}
{"type":"compacted","payload":{"message":"Another language model started to solve this problem.\nHalf is wrapped."}}
{"type":"event_msg","payload":{"type":"turn_aborted"}}
{"type":"event_msg","payload":{"type":"thread_rolled_back","num_turns":1}}`, `
prompt: Plan it
prompt form (Store?): Disk small
proposal: Wrap it
reply completed:
prompt: Go
progress: Wrapping.
prompt meanwhile: faster
summary: Half is wrapped.
reply interrupted:
withdrawal of 2:`},

	{"gemini: a form, a plan, a hint and a rewind", `
{"sessionId":"s1","projectHash":"h"}
{"id":"0","type":"user","content":[{"text":"<state_snapshot>So far</state_snapshot>"}]}
{"id":"1","type":"user","content":[{"text":"Plan it"}]}
{"id":"2","type":"gemini","content":"Asking."}
{"id":"2","type":"gemini","content":"Asking.","toolCalls":[{"id":"q","name":"ask_user","status":"success","args":{"questions":[{"question":"Store?"}]},"result":[{"functionResponse":{"response":{"output":"{\"answers\":{\"0\":\"Disk\"}}"}}}]}]}
{"id":"3","type":"gemini","toolCalls":[{"id":"w","name":"write_file","status":"success","args":{"file_path":"/h/.gemini/tmp/p/plans/a.md","content":"Drop it"}},{"id":"x","name":"exit_plan_mode","status":"success","result":[{"functionResponse":{"response":{"output":"Plan rejected. User feedback: wrap it\n\nThe plan is stored at: a.md"}}}]}]}
{"id":"4","type":"user","content":[{"text":"User steering update:\n<user_input>\nfaster\n</user_input>\nInternal instruction."}]}
{"id":"5","type":"gemini","content":"Done."}
{"id":"6","type":"user","content":[{"text":"Two"}]}
{"$rewindTo":"6"}
{"id":"6b","type":"gemini","content":"On a second try."}
{"$rewindTo":"6"}
{"$set":{"messages":[{"id":"1","type":"user","content":[{"text":"Plan it"}]}]}}
{"id":"7","type":"user","content":[{"text":"I ran the following shell command:\nls"}]}`, `
summary: So far
prompt: Plan it
progress: Asking.
prompt form (Store?): Disk
edit:
proposal: Drop it
prompt refusal (the plan): wrap it
prompt meanwhile: faster
reply completed: Done.
prompt: Two
reply completed: On a second try.
withdrawal of 1:`},

	{"copilot: what others send in the user's place", `
{"type":"user.message","id":"1","data":{"content":"Move them","transformedContent":"<current_datetime>now</current_datetime>Move them"}}
{"type":"user.message","id":"2","data":{"content":"# A skill","source":"skill-pdf"}}
{"type":"assistant.message","id":"3","data":{"content":"Orders first.","toolRequests":[{}]}}
{"type":"user.message","id":"4","agentId":"a","data":{"content":"Search the code"}}
{"type":"assistant.message","id":"5","data":{"content":"Found it.","parentToolCallId":"t"}}
{"type":"user.message","id":"6","data":{"content":"keep the names","delivery":"steering"}}
{"type":"user.message","id":"7","data":{"content":"Continue","isAutopilotContinuation":true}}
{"type":"session.compaction_complete","id":"8","data":{"success":true,"summaryContent":"Orders moved."}}
{"type":"session.error","id":"9","data":{"errorType":"quota","message":"No credits left","statusCode":402}}`, `
prompt: Move them
notice: # A skill
progress: Orders first.
prompt meanwhile: keep the names
notice: Continue
summary: Orders moved.
reply usage_limit:`},

	{"copilot: earlier versions do not say which messages steer", `
{"type":"user.message","id":"1","data":{"content":"Move them"}}
{"type":"assistant.message","id":"2","data":{"content":"Orders first.","toolRequests":[{}]}}
{"type":"user.message","id":"3","data":{"content":"keep the names"}}
{"type":"session.resume","id":"4","data":{}}
{"type":"user.message","id":"5","data":{"content":"Go on"}}
{"type":"tool.execution_start","data":{"toolCallId":"a","toolName":"edit","arguments":{"path":"a.go"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"a","success":false,"error":{"message":"The user rejected it.","code":"rejected"}}}
{"type":"user.message","id":"6","data":{"content":"Not that file"}}`, `
prompt: Move them
progress: Orders first.
prompt meanwhile: keep the names
reply cut_off:
prompt: Go on
reply interrupted:
prompt: Not that file
reply cut_off:`},

	{"copilot: a question, a refusal and a plan", `
{"type":"session.start","data":{"sessionId":"s"}}
{"type":"tool.execution_start","data":{"toolCallId":"a","toolName":"ask_user","arguments":{"question":"Store?"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"a","success":true,"result":{"content":"User selected: On disk"}}}
{"type":"tool.execution_start","data":{"toolCallId":"b","toolName":"bash","arguments":{"command":"rm a"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"b","success":false,"error":{"message":"The user rejected this tool call. User feedback: keep it"}}}
{"type":"tool.execution_start","data":{"toolCallId":"c","toolName":"exit_plan_mode","arguments":{"summary":"Wrap it"}}}
{"type":"abort","data":{"reason":"user initiated"}}`, `
prompt form (Store?): On disk
command:
prompt refusal (rm a): keep it
proposal: Wrap it
reply interrupted:`},

	{"pi: steering, a retry, a skill and a branch", `
{"type":"session","version":3,"id":"s","cwd":"/p"}
{"type":"message","id":"1","parentId":null,"message":{"role":"user","content":"<file name=\"/p/a\">\nold\n</file>\nMove them"}}
{"type":"message","id":"2","parentId":"1","timestamp":"2026-01-01T00:00:09Z","message":{"role":"assistant","content":[{"type":"thinking","thinking":"Hm"},{"type":"toolCall","id":"a","name":"read"}],"stopReason":"toolUse"}}
{"type":"message","id":"3","parentId":"2","message":{"role":"user","content":"keep the names","timestamp":1767225605000}}
{"type":"message","id":"4","parentId":"3","message":{"role":"assistant","content":[],"stopReason":"error","errorMessage":"529 overloaded"}}
{"type":"message","id":"5","parentId":"4","message":{"role":"assistant","content":[{"type":"text","text":"Moved."}],"stopReason":"stop"}}
{"type":"message","id":"6","parentId":"5","message":{"role":"user","content":"Drop them"}}
{"type":"message","id":"7","parentId":"6","message":{"role":"assistant","content":[],"stopReason":"aborted"}}
{"type":"message","id":"8","parentId":"7","message":{"role":"bashExecution","command":"ls"}}
{"type":"branch_summary","id":"9","parentId":"5","summary":"Dropping was tried."}
{"type":"message","id":"10","parentId":"9","message":{"role":"user","content":"<skill name=\"review\" location=\"/s\">\nSteps\n</skill>\n\nthe move"}}`, `
prompt: Move them
prompt meanwhile: keep the names
reply completed: Moved.
prompt: Drop them
reply interrupted:
withdrawal of 1:
prompt: /skill:review the move
reply cut_off:`},

	{"qwen: a form, a summary, a rewind and a limit", `
{"uuid":"1","sessionId":"s","type":"user","message":{"parts":[{"text":"Move them"},{"text":"<qwen:user-prompt-submit-context>A capsule</qwen:user-prompt-submit-context>"}]}}
{"uuid":"2","parentUuid":"1","type":"tool_result","message":{"parts":[{"functionResponse":{"id":"a"}}]},"toolCallResult":{"resultDisplay":{"answers":[{"question":"Store?","answer":"On disk"}]}}}
{"uuid":"3","parentUuid":"2","type":"user","subtype":"mid_turn_user_message","message":{"parts":[{"text":"[meanwhile] keep the names"}]},"systemPayload":{"displayText":"keep the names"}}
{"uuid":"4","parentUuid":"3","type":"user","subtype":"notification","message":{"parts":[{"text":"A job finished."}]}}
{"uuid":"5","parentUuid":"4","type":"system","subtype":"chat_compression","systemPayload":{"compressedHistory":[{"parts":[{"text":"Half moved.\n\nResume the prior task using the summary above. Continue."}]}]}}
{"uuid":"6","parentUuid":"5","type":"assistant","message":{"parts":[{"text":"Hm","thought":true},{"text":"Moved."}]}}
{"uuid":"7","parentUuid":"6","type":"user","message":{"parts":[{"text":"Drop them"}]}}
{"uuid":"8","parentUuid":"7","type":"assistant","message":{"parts":[{"text":"Dropped."}]}}
{"uuid":"9","parentUuid":"6","type":"system","subtype":"rewind"}
{"uuid":"10","parentUuid":"9","type":"user","message":{"parts":[{"text":"Test them"}]}}
{"uuid":"11","parentUuid":"10","type":"system","subtype":"ui_telemetry","systemPayload":{"uiEvent":{"event.name":"qwen-code.api_error","status_code":429}}}`, `
prompt: Move them
prompt form (Store?): On disk
prompt meanwhile: keep the names
notice: A job finished.
summary: Half moved.
reply completed: Moved.
prompt: Drop them
reply completed: Dropped.
withdrawal of 1:
prompt: Test them
reply usage_limit:`},

	{"opencode: words in mid-turn, and a schedule's prompt", `{"info":{"id":"ses_1"},"messages":[` +
		`{"id":"1","type":"user","time":{"created":1000},"text":"Watch the build"},` +
		`{"id":"2","type":"assistant","finish":"tool-calls","content":[{"type":"tool","name":"read","time":{"completed":5000},"state":{"status":"completed"}}]},` +
		`{"id":"3","type":"user","time":{"created":3000},"text":"and do not deploy"},` +
		`{"id":"4","type":"assistant","time":{"completed":6000},"content":[{"type":"text","text":"Later."}]},` +
		`{"id":"5","type":"user","metadata":{"schedule":{"id":"s"}},"text":"Deploy"}]}`, `
prompt: Watch the build
prompt meanwhile: and do not deploy
reply completed: Later.
notice: Deploy`},

	{"opencode: a form, a refusal, a plan and a summary", `{"info":{"id":"ses_1"},"messages":[` +
		`{"info":{"id":"1","role":"user"},"parts":[{"type":"text","text":"\"Move \\\"them\\\"\""},{"type":"text","synthetic":true,"text":"A capsule"}]},` +
		`{"info":{"id":"2","role":"assistant","finish":"tool-calls"},"parts":[{"type":"reasoning","text":"Hm"},` +
		`{"type":"tool","tool":"question","callID":"a","state":{"status":"completed","input":{"questions":[{"question":"Store?"}]},"metadata":{"answers":[["Disk","Cloud"]]}}},` +
		`{"type":"tool","tool":"edit","callID":"b","state":{"status":"error","input":{"filePath":"a.go"},` +
		`"error":"The user rejected permission to use this specific tool call with the following feedback: not there"}},` +
		`{"type":"tool","tool":"todowrite","callID":"c","state":{"status":"completed","input":{"todos":[{"content":"Move","status":"pending"}]}}}]},` +
		`{"info":{"id":"3","role":"user"},"parts":[{"type":"compaction"}]},` +
		`{"info":{"id":"4","role":"assistant","summary":true,"time":{"completed":1}},"parts":[{"type":"text","text":"Half moved."}]},` +
		`{"info":{"id":"5","role":"assistant","error":{"name":"MessageAbortedError"}},"parts":[]}]}`, `
prompt: Move "them"
prompt form (Store?): Disk, Cloud
prompt refusal (Edit a.go): not there
summary: Half moved.
plan:
reply interrupted:`},
}

// describe gives a line to each fact.
func describe(facts []agent.Fact) (lines string) {
	for _, fact := range facts {
		label := fmt.Sprint(fact.Kind, " ", fact.Via, fact.Ending)
		if fact.Answers != "" {
			label += " (" + fact.Answers + ")"
		}
		if fact.Withdrawn != nil {
			label += fmt.Sprint("of ", len(fact.Withdrawn))
		}
		lines += "\n" + strings.Join(strings.Fields(strings.TrimSpace(label)+": "+fact.Text), " ")
	}
	return lines
}

func TestSpeech(t *testing.T) {
	for _, speech := range speeches {
		t.Run(speech.name, func(t *testing.T) {
			host, whole := readWhole(t, []byte(speech.transcript))
			if diff := cmp.Diff(speech.want, describe(slices.Concat(whole.Facts, whole.Tail))); diff != "" {
				t.Errorf("read whole (-want +got):\n%s", diff)
			}

			path, written := filepath.Join(t.TempDir(), "growing"), ""
			var facts []agent.Fact
			var cursor agent.Cursor
			for line := range strings.Lines(speech.transcript) {
				written += line
				reading := read(t, host, writeFile(t, path, []byte(written)), cursor)
				facts, cursor = append(facts, reading.Facts...), agent.Cursor{}
				if saved, _ := json.Marshal(reading.Cursor); json.Unmarshal(saved, &cursor) != nil {
					t.Fatalf("the cursor cannot be kept: %s", saved)
				}
			}
			if diff := cmp.Diff(describe(whole.Facts), describe(facts)); diff != "" {
				t.Errorf("read line by line (-whole +lines):\n%s", diff)
			}
		})
	}
}

func TestACodexRevertWithdrawsFromEarlierRollouts(t *testing.T) {
	sessions := t.TempDir()
	meta := func(base string, kept int) string {
		return fmt.Sprintf(`{"type":"session_meta","payload":{"id":"t","history_base":{"thread_id":%q,"end_byte_offset":%d}}}`+"\n", base, kept)
	}
	prompt := func(text string) string {
		return `{"type":"event_msg","payload":{"type":"user_message","message":"` + text + "\"}}\n"
	}
	first := `{"type":"session_meta","payload":{"id":"t"}}` + "\n" + prompt("one")
	rollouts := []struct {
		name, content string
		withdraws     []string
	}{
		{"01/rollout-1-t.jsonl", first + prompt("two") + prompt("three"), nil},
		{"01/rollout-2-t_a.jsonl", meta("t", len(first+prompt("two"))) + prompt("four"), []string{"three"}},
		{"02/rollout-3-t_b.jsonl", meta("t", len(first)), []string{"two", "three", "four"}},
		{"02/rollout-4-fork.jsonl", strings.Replace(meta("t", len(first)), `"id":"t"`, `"id":"fork"`, 1), nil},
	}
	for _, rollout := range rollouts {
		host, _ := readWhole(t, []byte(rollout.content))
		path := writeFile(t, filepath.Join(sessions, "2026/01", rollout.name), []byte(rollout.content))
		var got, want []uint32
		for _, fact := range read(t, host, path, agent.Cursor{}).Facts {
			for _, withdrawn := range fact.Withdrawn {
				got = append(got, withdrawn.Sum)
			}
		}
		for _, text := range rollout.withdraws {
			want = append(want, agent.PromptSum(text))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s withdraws %d prompts, want %q", rollout.name, len(got), rollout.withdraws)
		}
	}
}

func TestAbridgingKeepsBothEndsOfATextWithFewSpaces(t *testing.T) {
	got := agent.AbridgedTo("修复 重复扣款。"+strings.Repeat("网关超时。", 100)+"不要修改接口。", 120)
	if len(got) > 120 || !strings.HasPrefix(got, "修复 重复扣款。") || !strings.HasSuffix(got, "不要修改接口。") {
		t.Errorf("got %q", got)
	}
}
