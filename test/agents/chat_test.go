//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// chat is the Chat Completions API. Its clients differ in their tools.
type chat struct {
	// call returns the client's tool for a step, and its arguments.
	call func(s step) (tool string, args object)
}

// summary answers a request for a title or a summary. opencode 2 insists on the heading.
const summary = "## Objective\nAn aside."

// aside knows a request for a summary by its last message, if it offers tools as any other does.
func (c chat) aside(w http.ResponseWriter, _ string, body []byte) bool {
	var request struct{ Tools, Messages []json.RawMessage }
	if json.Unmarshal(body, &request) != nil || len(request.Messages) == 0 {
		return false
	}
	switch last := string(request.Messages[len(request.Messages)-1]); {
	case strings.Contains(last, "state_snapshot") && !strings.Contains(last, "An aside."):
		// Qwen Code works out what the summary saves from the tokens that it took.
		c.stream(w, "aside", object{"content": "<state_snapshot>" + summary + "</state_snapshot>"}, "stop", contextSize-2000)
	case len(request.Tools) == 0, strings.Contains(last, "## Objective") && strings.Contains(last, "template"):
		c.answer(w, say(summary), "aside")
	default:
		return false
	}
	return true
}

func (c chat) answer(w http.ResponseWriter, s step, id string) {
	switch s := s.(type) {
	case say:
		c.stream(w, id, object{"content": s}, "stop", 1)
	case fillContext:
		tool, args := c.call(shell("true"))
		c.stream(w, id, toolCall(id, tool, args), "tool_calls", contextSize-1000)
	case usageLimit:
		quota := object{"type": "insufficient_quota", "code": "insufficient_quota", "message": "You exceeded your current quota."}
		sendJSON(w, http.StatusTooManyRequests, object{"error": quota})
	case useTool:
		c.stream(w, id, toolCall(id, s.name, s.args), "tool_calls", 1)
	default:
		tool, args := c.call(s)
		c.stream(w, id, toolCall(id, tool, args), "tool_calls", 1)
	}
}

// fillContext is a step that runs a command, and reports that the model's context is nearly full.
type fillContext struct{}

// contextSize is what the clients are told that the model takes, in tokens.
const contextSize = 200_000

func toolCall(id, tool string, args object) object {
	return object{"tool_calls": []object{{
		"index": 0, "id": "call_" + id, "type": "function", "function": object{"name": tool, "arguments": jsonText(args)},
	}}}
}

func (chat) stream(w http.ResponseWriter, id string, delta object, finish string, tokens int) {
	chunk := func(choice object) object {
		return object{"id": "chatcmpl-" + id, "object": "chat.completion.chunk", "created": 1, "model": "scripted", "choices": []object{choice}}
	}
	delta["role"] = "assistant"
	last := chunk(object{"index": 0, "delta": object{}, "finish_reason": finish})
	last["usage"] = object{"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
	sendEvents(w, chunk(object{"index": 0, "delta": delta}), last)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
