//go:build agents

package agents

import (
	"fmt"
	"net/http"
	"time"
)

// These are a subscription's answers, as far as a client can be brought to take them. None was recorded from a real plan.

// claudePlan makes Claude Code take itself for a subscriber's.
var claudePlan = []string{"ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=" + dummyKey}

// planLimit refuses as the client's plan does once it is spent, with a reset that long after.
func planLimit(c *client, resetsIn time.Duration) respond {
	return func(w http.ResponseWriter, _ func(step)) {
		resets, header := time.Now().Add(resetsIn).Unix(), w.Header()
		failure := object{"type": "usage_limit_reached", "message": "You have hit your usage limit. Try again in " + resetsIn.String() + "."}
		switch c {
		case claude:
			header.Set("X-Should-Retry", "false")
			header.Set("Anthropic-Ratelimit-Unified-Status", "rejected")
			header.Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
			header.Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(resets))
			failure = object{"type": "rate_limit_error", "message": "Refused."}
		case codex:
			codexWindow(header, 100, resets)
			failure = object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": resets}
		case gemini:
			daily := object{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": "RequestsPerDay"}}}
			failure = object{
				"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED", "details": []object{daily},
				"message": "You have exhausted your capacity on this model. Your quota will reset after " + resetsIn.String() + ".",
			}
		case opencode1:
			header.Set("Retry-After", fmt.Sprint(int(resetsIn.Seconds())))
			failure = object{"type": "GoUsageLimitError", "message": "Refused."}
		case qwen:
			failure = object{"code": "insufficient_quota", "message": "Your quota has been exhausted. It will reset in " + resetsIn.String() + "."}
		case copilot: // with a provider of the user's own, which it tries five times more
			header.Set("Retry-After", "1")
		}
		sendJSON(w, http.StatusTooManyRequests, object{"type": "error", "error": failure})
	}
}

// throttle refuses for a second, as a limit on requests per minute does.
var throttle respond = func(w http.ResponseWriter, _ func(step)) {
	w.Header().Set("Retry-After", "1")
	sendJSON(w, http.StatusTooManyRequests, object{"type": "error", "error": object{"type": "rate_limit_error", "message": "Too many requests."}})
}

// codexHasUsed plays a step, and reports with it how much of the plan's five hours is used.
func codexHasUsed(percent int, then step) respond {
	resets := inAnHour()
	return func(w http.ResponseWriter, play func(step)) {
		codexWindow(w.Header(), percent, resets)
		play(then)
	}
}

func codexWindow(header http.Header, percent int, resets int64) {
	header.Set("X-Codex-Primary-Used-Percent", fmt.Sprint(percent))
	header.Set("X-Codex-Primary-Window-Minutes", "300")
	header.Set("X-Codex-Primary-Reset-At", fmt.Sprint(resets))
}
