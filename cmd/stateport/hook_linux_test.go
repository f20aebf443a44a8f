package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func TestHookBriefsFromAReadOnlyStore(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.stateport("start", "The work")
	w.output("chmod", "-R", "a+rX,a-w", ".stateport")
	t.Cleanup(func() { w.output("chmod", "-R", "u+w", ".stateport") })
	var user *syscall.SysProcAttr
	if os.Geteuid() == 0 { // root may write anything
		w.output("chown", "-R", "65534", filepath.Dir(w.dir))
		user = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	says(t, w.replayAll(user), "# Continue: The work")
}

// askFromClient sends a prompt through a shell, from a process that goes by the host's name and stays.
func (c *chat) askFromClient(prompt string) (kill func()) {
	c.t.Helper()
	client := c.command("sh", "-c", `printf %s "$0" | sh -c "stateport hook $1 || true" >/dev/null; echo; read -r _`,
		string(c.payload("UserPromptSubmit", object{"prompt": prompt})), c.host)
	client.Args[0] = c.host
	_, err := client.StdinPipe()
	must(c.t, err)
	out, err := client.StdoutPipe()
	must(c.t, err)
	must(c.t, client.Start())
	kill = sync.OnceFunc(func() { _, _ = client.Process.Kill(), client.Wait() })
	c.t.Cleanup(kill)
	_, err = out.Read(make([]byte, 1))
	must(c.t, err)
	c.log("user", prompt)
	return kill
}

func TestHookTellsARunningTurnFromAKilledOne(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	kill := c.askFromClient("Fix the double charge")
	c.logCall("TodoWrite", object{"todos": []object{{"content": "Add jitter", "status": "pending"}}})
	c.log("assistant", "First the tests.")
	call := c.logCall("Bash", object{"command": "go test ./pay"})
	says(t, w.stateport("capsule"), "Add jitter", "First the tests.", "!cut off", "!go test")
	says(t, w.chat("codex").start("startup"), "Fix the double charge (Claude Code, still running): `stateport capsule", "!Add jitter")
	says(t, c.start("compact"), "Fix the double charge", "!Another agent")
	w.stateport("import", c.transcript)
	w.stateport("end", "--next", "Wait for it")
	w.wantTypes("intent prompt progress next closed handoff")

	// A command may take any time, but a client may also outlive its turn.
	long := time.Now().Add(-2 * time.Hour)
	must(t, os.Chtimes(c.transcript, long, long))
	says(t, w.stateport("capsule"), "!cut off")
	c.logResult(call, "")
	must(t, os.Chtimes(c.transcript, long, long))
	says(t, w.stateport("capsule"), "cut off in mid-turn")
	must(t, os.Chtimes(c.transcript, time.Now(), time.Now()))
	says(t, w.stateport("capsule"), "!cut off")

	kill()
	says(t, w.chat("codex").start("startup"), "cut off in mid-turn", "Add jitter", "!Another agent")
	w.chat("gemini").open("continue")
	if n := strings.Count(fmt.Sprint(filesBelow(t, filepath.Join(w.dir, ".stateport", "ports"))), `"cut off in mid-turn"`); n != 1 {
		t.Errorf("the ending was recorded %d times", n)
	}
}
