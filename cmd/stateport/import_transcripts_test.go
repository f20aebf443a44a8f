package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stateport/stateport/timeline"
)

func TestImportEveryRecording(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(filepath.Join(recordings, "*", "*", "transcript.jsonl"))
	if len(paths) == 0 {
		t.Fatal("there are no recordings")
	}
	for _, path := range paths {
		var want struct {
			Prompts  []string
			Commands []struct{ Command string }
		}
		if data, err := os.ReadFile(filepath.Join(filepath.Dir(path), "expected.json")); err != nil || json.Unmarshal(data, &want) != nil {
			t.Fatal(path, err)
		}
		w := &workspace{t: t, dir: t.TempDir(), env: environment(t.TempDir())}
		w.write("misnamed.txt", filesBelow(t, path)[path])
		w.stateport("import", "misnamed.txt")
		says(t, w.stateport("import", "misnamed.txt"), "nothing new")
		head, events := w.history()
		var prompts []string
		commands := 0
		for _, event := range events {
			if event.Type == timeline.Prompt {
				prompts = append(prompts, event.Text)
			} else if event.Command != nil {
				commands++
			}
		}
		if head.Status != timeline.Paused || !slices.Equal(prompts, want.Prompts) || commands != len(want.Commands) {
			t.Errorf("%s gave\n%s", path, w.stateport("timeline", "--all"))
		}
	}
}

func TestImportAgainAddsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	c := w.chat("claude")
	c.log("user", "The first request")
	c.log("assistant", "The first reply")
	w.stateport("import", c.transcript)
	first, _ := w.history()

	c.log("user", []object{{"type": "tool_result", "content": strings.Repeat("x", 20<<20)}})
	c.append([]byte("{\"type\":\"of a later version\"}\nnot JSON\n"))
	c.log("user", "The second request")
	c.log("assistant", "The second reply")
	w.stateport("import", c.transcript)
	w.wantTypes("intent prompt reply")
	if second, _ := w.history(); second.Parent == nil || second.Parent.PortID != first.ID {
		t.Errorf("the new lines are in %+v", second)
	}

	// A fork begins with a copy of the conversation, under another id.
	fork := w.chat("claude")
	fork.append([]byte(strings.ReplaceAll(filesBelow(t, c.transcript)[c.transcript], c.id, fork.id)))
	says(t, w.stateport("import", fork.transcript), "nothing new")
}

func TestImportsAtOnceAllSucceedAndDoubleNothing(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	args := []string{"import"}
	const conversations = 12
	for n := range conversations {
		c := w.chat("claude")
		c.log("user", fmt.Sprint("Request ", n))
		c.log("assistant", fmt.Sprint("Reply ", n))
		args = append(args, c.transcript)
	}
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			if output, err := w.command(program, args...).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
	running.Wait()
	ports := filesBelow(t, filepath.Join(w.dir, ".stateport", "ports"))
	if len(ports) != conversations {
		t.Errorf("there are %d ports, want %d", len(ports), conversations)
	}
	for _, content := range ports {
		if strings.Count(content, `"type":"prompt"`) != 1 || strings.Count(content, `"type":"reply"`) != 1 {
			t.Errorf("want one prompt and one reply in\n%s", content)
		}
	}
}

func TestImportADocumentThatIsRewritten(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	var messages []object
	for _, text := range []string{"one", "two"} {
		messages = append(messages, object{"id": text, "type": "user", "content": text}, object{"id": "re " + text, "type": "gemini", "content": "Done: " + text})
		document, _ := json.MarshalIndent(object{"sessionId": "s", "messages": messages}, "", " ")
		w.write("chat.jsonl", string(document))
		says(t, w.stateport("import", "chat.jsonl"), "Gemini CLI", "added 2 events")
	}
	says(t, w.stateport("import", "chat.jsonl"), "nothing new")
}

func TestImportFindsThisProjectsTranscripts(t *testing.T) {
	t.Parallel()
	home := &workspace{t: t, dir: t.TempDir()}
	w := newWorkspace(t)
	w.dir, _ = filepath.EvalSymlinks(w.dir)
	w.env = environment(home.dir)
	silent(t, w.stateport("import"), w.git("status", "--porcelain", "--ignored"))

	killed := func(c *chat) string { return string(c.recorded("killed/transcript.jsonl")) }
	elsewhere := w.chat("codex")
	elsewhere.cwd = "/another/project"
	home.write(".claude/projects/"+regexp.MustCompile(`\W|_`).ReplaceAllString(w.dir, "-")+"/a.jsonl", killed(w.chat("claude")))
	home.write(".codex/sessions/2026/01/02/rollout-a.jsonl", killed(w.chat("codex")))
	home.write(".codex/sessions/2026/01/02/rollout-other.jsonl", killed(elsewhere))
	home.write(".gemini/tmp/shop/.project_root", w.dir)
	home.write(".gemini/tmp/shop/chats/session-a.jsonl", killed(w.chat("gemini")))
	home.write(".gemini/tmp/shop/chats/session-empty.jsonl", `{"sessionId":"empty","projectHash":"0"}`)
	says(t, w.stateport("import"), "Claude Code", "Codex", "Gemini CLI", "!rollout-other", "!empty", "!nothing new")
	says(t, w.stateport("import"), "!added")
	says(t, w.chat("codex").start("startup"), "Fix the failing total test", "FAILING `sh test.sh`", "src/price.sh")
}

func TestImportRefusesWhatHoldsNoConversation(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	for content, want := range map[string]string{
		"": "not a transcript", `{"level":"info"}`: "not a transcript", `{"sessionId":"s","projectHash":"0"}`: "holds no prompt",
	} {
		w.write("file.jsonl", content)
		out, err := w.command(program, "import", "file.jsonl").CombinedOutput()
		if says(t, string(out), want); err == nil {
			t.Errorf("%q was imported", content)
		}
	}
	says(t, w.git("status", "--porcelain", "--ignored"), "!.stateport")
}

func TestSecretsFromHooksAndTranscriptsAreNotStored(t *testing.T) {
	t.Parallel()
	secret, commit := "ghp_"+strings.Repeat("aB3x", 9), strings.Repeat("9f2c1ab0", 5)
	for _, way := range []string{"hooks", "import"} {
		w := hookedWorkspace(t)
		c := w.chat("claude")
		if way == "import" {
			c.workspace = newWorkspace(t)
			c.env = append(c.env, "STATEPORT_OFF=1")
		}
		c.open(strings.Repeat("Deploy it ", 6) + secret + " at " + commit)
		c.shell("TOKEN="+secret+" go test", "denied: "+secret)
		c.shell("curl -u "+secret, "denied: "+secret)
		c.logCall("TodoWrite", object{"todos": []object{{"content": "Use " + secret, "status": "pending"}}})
		c.reply("I used " + secret)
		c.logCall("Bash", object{"command": "echo " + secret})
		w.stateport("import", c.transcript)
		w.stateport("room")
		says(t, w.stateport("timeline", "--all", "--json"), commit, "curl", "echo")
		for path, content := range filesBelow(t, filepath.Join(w.dir, ".stateport")) {
			if strings.Contains(content, secret[:10]) {
				t.Errorf("through %s, %s holds the secret", way, path)
			}
		}
	}
}

func TestImportOfAVeryLongConversationKeepsItsEnds(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	c := w.chat("claude")
	var lines bytes.Buffer
	for n := range 10_100 {
		lines.Write(c.message("user", fmt.Sprint("Request ", n)))
	}
	lines.WriteString(strings.Repeat(" ", 32<<20))
	c.append(append(lines.Bytes(), '\n'))
	out, err := w.command(program, "import", c.transcript).CombinedOutput()
	if err != nil {
		t.Fatal(err, string(out))
	}
	says(t, string(out), "100% of", "from the middle")
	says(t, w.stateport("capsule"), "User: Request 0\n", "User: Request 10099\n")
}
