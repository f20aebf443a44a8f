package hosts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
)

// The records below are written at this time, which is 1800000000 in Unix seconds.
var refusedAt = time.Date(2027, 1, 15, 8, 0, 0, 0, time.UTC)

func describeLimit(limit *agent.Limit) string {
	switch {
	case limit == nil:
		return "none"
	case !limit.Resets.IsZero():
		return limit.Resets.Sub(refusedAt).String()
	case limit.Final:
		return "final"
	}
	return "retrying"
}

func TestLimitsInTranscripts(t *testing.T) {
	const (
		claude      = `"type":"assistant","isApiErrorMessage":true,"error":"rate_limit","message":{"content":%q}%s`
		codexUsed   = `"type":"event_msg","payload":{"type":"token_count","rate_limits":{"primary":{"used_percent":%v,"resets_at":1800003600},"secondary":{"used_percent":%v,"resets_at":1800090000}}}`
		codexFailed = `"type":"event_msg","payload":{"type":"task_complete","error":{"codex_error_info":%q,"message":%q}}`
		copilot     = `"type":"session.error","data":{"errorType":%q,"errorCode":%q,"message":%q}`
		piFailed    = `"type":"message","message":{"role":"assistant","stopReason":"error","errorMessage":"429 insufficient_quota"}`
	)
	f := fmt.Sprintf
	for _, c := range []struct{ host, want, records string }{
		{"claude", "1h0m0s", f(claude, "Refused", `,"quotaLimits":{"status":"rejected","resetsAt":1800003600}`)},
		{"claude", "2h0m0s", f(claude, "Refused", `,"apiErrorParams":{"rate_limit_info":{"status":"rejected","resetsAt":1800007200}}`)},
		{"claude", "final", f(claude, "Refused", `,"apiError":"usage_limit_reached"`)},
		{"claude", "3h0m0s", f(claude, "You've hit your limit · resets 11am (UTC)", "")},
		{"claude", "none", f(claude, "API Error: Request rejected (429)", `,"quotaLimits":{"status":"allowed","resetsAt":1800003600}`)},
		{"claude", "none", f(claude, "You've hit your limit", "") + "\n" + `"type":"assistant","uuid":"b","message":{"content":"Going on."}`},

		{"codex", "1h0m0s", f(codexUsed, 100.0, 99.5) + "\n" + f(codexFailed, "usage_limit_exceeded", "")},
		{"codex", "25h0m0s", f(codexUsed, 100, 100) + "\n" + f(codexFailed, "usage_limit_exceeded", "")},
		{"codex", "4h0m0s", f(codexUsed, 40, 97) + "\n" + f(codexFailed, "usage_limit_exceeded", "Try again in 4 hours.")},
		{"codex", "none", f(codexUsed, 100, 0) + "\n" + f(codexFailed, "response_too_many_failed_attempts", "429 Too Many Requests")},

		{"copilot", "final", f(copilot, "quota", "quota_exceeded", "402")},
		{"copilot", "46h0m0s", f(copilot, "rate_limit", "user_weekly_rate_limited", "Please wait for your limit to reset in 46 hours.")},
		{"copilot", "none", f(copilot, "rate_limit", "rate_limited", "Please try again in 1 minute.")},
		{"copilot", "none", f(copilot, "quota", "session_quota_exceeded", "Quota exceeded")},

		{"pi", "retrying", piFailed},
	} {
		var transcript strings.Builder
		for record := range strings.SplitSeq(c.records, "\n") {
			fmt.Fprintf(&transcript, "{\"timestamp\":%q,%s}\n", refusedAt.Format(time.RFC3339), record)
		}
		path := filepath.Join(t.TempDir(), "transcript.jsonl")
		if err := os.WriteFile(path, []byte(transcript.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		host, _ := hosts.Named(c.host)
		reading, err := agent.Read(host, path, agent.Cursor{}, nil)
		if got := describeLimit(reading.Cursor.Limit); err != nil || got != c.want {
			t.Errorf("%s: the limit is %s (%v), want %s, in\n%s", c.host, got, err, c.want, &transcript)
		}
	}
}

func TestWaitsThatOpencodeAnnounces(t *testing.T) {
	host, _ := hosts.Named("opencode")
	for retry, want := range map[string]string{
		`"next":1800007200000,"message":"Too Many Requests"`:                                         "2h0m0s",
		`"next":1800000002000,"message":"Free usage exceeded","action":{"reason":"free_tier_limit"}`: "final",
		`"next":1800000030000,"message":"Too Many Requests"`:                                         "none",
		`"next":1800007200000,"message":"Provider is overloaded"`:                                    "none",
	} {
		event, err := agent.Decode(host, []byte(`{"hook_event_name":"session.retry","session_id":"ses_1","timestamp":1800000000000,"retry":{`+retry+`}}`))
		if got := describeLimit(event.Limit); err != nil || got != want || (event.Moment == agent.TurnEnded) != (want != "none") {
			t.Errorf("%s: the limit is %s (%v), want %s", retry, got, err, want)
		}
	}
}
