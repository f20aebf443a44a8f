//go:build wine

package windows

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

func TestLifecycle(t *testing.T) {
	p := newProject(t)
	p.run("start", "Fix the total")
	p.run("mark", "-t", "decision", "Preise in Cent, 不用小数", "--file", `src\price.js`)
	p.write(p.dir+`\check.bat`, "@echo total is wrong\r\n@exit /b 3\r\n")
	var exit *exec.ExitError
	if out, err := p.try("", "run", "--", `.\check.bat`); !errors.As(err, &exit) || exit.ExitCode() != 3 || !strings.Contains(out, "total is wrong") {
		t.Errorf("run gave %q and %v, want the check's output and status", out, err)
	}
	p.run("end", "--next", "Add the two prices")
	p.wantIn(p.run("capsule"), "Fix the total", "Add the two prices", "Preise in Cent, 不用小数", "src/price.js", "FAILING", "total is wrong")
	p.wantIn(p.run("continue", "--start"), "Add the two prices")
	p.run("mark", "Going on")
}

func TestSetupAndRemove(t *testing.T) {
	p := newProject(t)
	p.run("setup", "claude", "pi")
	settings, err := os.ReadFile(onDisk(p.dir + `\.claude\settings.local.json`))
	if err != nil || !strings.Contains(string(settings), `"stateport hook claude"`) {
		t.Errorf("the hook's line is not one that PowerShell can run: %v\n%s", err, settings)
	}
	p.run("setup", "--remove")
	if entries, _ := os.ReadDir(onDisk(p.dir)); len(entries) != 2 {
		t.Errorf("the project holds %v, want the store and src", entries)
	}
}

func TestHooksWithWindowsPaths(t *testing.T) {
	type object = map[string]any
	p := newProject(t)
	p.run("setup", "claude")
	const transcript = `C:\users\dev\.claude\projects\C--dev-shop\first.jsonl`
	hook := func(session, event string, fields object) string {
		payload := object{"session_id": session, "hook_event_name": event, "cwd": p.dir + `\src`, "transcript_path": strings.Replace(transcript, "first", session, 1)}
		maps.Copy(payload, fields)
		input, _ := json.Marshal(payload)
		out, err := p.try("\ufeff"+string(input)+"\r\n", "hook", "claude") // as PowerShell pipes it
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	hook("first", "UserPromptSubmit", object{"prompt": "Make total add the two prices"})
	hook("first", "PostToolUse", object{"tool_name": "Edit", "tool_input": object{"file_path": strings.ToLower(p.dir) + `\src\price.js`}})
	hook("first", "PostToolUseFailure", object{"tool_name": "Bash", "tool_input": object{"command": "npm test"}, "error": "Exit code 1\r\n6 is not 5"})
	p.write(transcript, `{"type":"user","uuid":"1","sessionId":"first","message":{"content":"Leave the test alone"}}`+"\r\n")

	p.wantIn(hook("second", "SessionStart", object{"source": "startup"}),
		"Make total add the two prices", "src/price.js", "FAILING `npm test`", "6 is not 5", "Leave the test alone")
}

func TestTwoWritersAtOnce(t *testing.T) {
	const marks = 10
	p := newProject(t)
	p.run("start", "Fix the total")
	var writers sync.WaitGroup
	for writer := range 2 {
		writers.Go(func() {
			for n := range marks {
				if _, err := p.try("", "mark", fmt.Sprintf("writer %d, mark %d.", writer, n)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	var timeline struct{ Events []struct{ Text string } }
	if err := json.Unmarshal([]byte(p.run("timeline", "--json")), &timeline); err != nil {
		t.Fatal(err)
	}
	texts := map[string]bool{}
	for _, event := range timeline.Events {
		texts[event.Text] = true
	}
	if want := 1 + 2*marks; len(timeline.Events) != want || len(texts) != want {
		t.Errorf("got %v, want the start and each mark once", timeline.Events)
	}
}
