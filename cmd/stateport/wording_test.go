package main

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stateport/stateport/timeline"
)

// add adds a record and returns its id.
func (w *workspace) add(args ...string) string {
	w.t.Helper()
	var added struct{ ID string }
	w.decode(&added, append([]string{"add", "--json"}, args...)...)
	return added.ID
}

func TestMCPToolsNameNoFlag(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "Fix the totals")
	w.stateport("mark", "-t", "decision", "Whole cents", "--file", "gone.go")
	w.stateport("mark", "-t", "decision", "Half to even", "--supersedes", "evt-2")
	ids := strings.NewReplacer("TASK", w.add("task", "Round"), "CHECKED", w.add("task", "Sum", "--check", "make test", "--due", "2020-01-01"),
		"RISK", w.add("risk", "Drift"), "GOAL", w.add("goal", "Ship"))
	c, flag := w.connectMCP("claude-code"), regexp.MustCompile(`--[a-z]| -t `)
	for _, tt := range []struct{ tool, args, want string }{
		{"set", `{"id":"TASK"}`, "such as `status`"},
		{"set", `{"id":"TASK","status":"done"}`, "`no_evidence`"},
		{"set", `{"id":"CHECKED","status":"done"}`, "stateport run -- make test"},
		{"set", `{"id":"TASK","evidence":"README.md"}`, "`evidence` goes with `status` done"},
		{"set", `{"id":"TASK","status":"blocked"}`, "add `reason`"},
		{"set", `{"id":"TASK","waits_on":"Ops"}`, "`waits_on`"},
		{"set", `{"id":"TASK","mitigation":"None"}`, "`mitigation` is for a risk"},
		{"set", `{"id":"TASK","goal":"RISK"}`, `the list tool with type "goals"`},
		{"set", `{"id":"TASK","due":"whenever"}`, "`due`"},
		{"set", `{"id":"evt-3","owner":"me"}`, "the mark tool with supersedes"},
		{"add", `{"type":"task","text":"Later"}`, "a goal (`goal`)"},
		{"add", `{"type":"task","text":"Later","status":"done"}`, `no argument "status"`},
		{"mark", `{"text":"Again","supersedes":"evt-2"}`, "use `supersedes`"},
		{"mark", `{"text":"Again","supersedes":"TASK"}`, "the set tool"},
		{"mark", fmt.Sprintf(`{"text":%q}`, strings.Repeat("x", 70_000)), "`files`"},
		{"start", `{"title":"Another"}`, "the end tool"},
		{"end", `{}`, "call end again"},
		{"show", `{"id":"evt-99"}`, "the timeline tool"},
		{"timeline", `{"port":"nothing"}`, `type "ports"`},
		{"list", `{"type":"ports","tag":"x"}`, "`status`"},
		{"next", `{}`, `status "in_progress"`},
		{"capsule", `{"budget":5}`, "`budget`"},
		{"doctor", `{}`, `the set tool with id "RISK", mitigation`},
	} {
		reply, _ := c.try(tt.tool, ids.Replace(tt.args))
		if says(t, reply, ids.Replace(tt.want)); flag.MatchString(reply) {
			t.Errorf("%s names a flag:\n%s", tt.tool, reply)
		}
	}
}

// The test goes by the struct, so it covers a field as soon as that is added.
func TestEveryTextOfARecordIsSetShownRedactedAndFound(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write(".stateport/config.toml", "redact = ['ACME-[0-9]+']\n")
	records := []string{w.add("task", "One", "--status", "blocked", "--reason", "Waiting"), w.add("risk", "Two"), w.add("question", "Three"), w.add("goal", "Four"), w.add("rule", "Five"), w.add("map", "Six")}
	for field := range reflect.TypeFor[timeline.Fields]().Fields() {
		if field.Type != reflect.TypeFor[string]() || slices.Contains([]string{"Goal", "Due", "Evidence", "NoEvidence"}, field.Name) {
			continue
		}
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		word := "zebra" + strings.ToLower(field.Name)
		i := slices.IndexFunc(records, func(id string) bool {
			return w.command(program, "set", id, "--"+strings.ReplaceAll(key, "_", "-"), word+" ACME-1234").Run() == nil
		})
		if i < 0 {
			t.Errorf("no record takes %s", key)
			continue
		}
		says(t, w.stateport("show", records[i]), word+" [redacted]", "!ACME-1234")
		says(t, w.stateport("search", word), records[i])
	}
}
