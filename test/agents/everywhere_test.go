//go:build agents

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// addRepository clones the project, and has the clients trust the clone as they do the project.
func (w *world) addRepository(name string) string {
	dir := filepath.Join(filepath.Dir(w.project), name)
	w.run(w.home, "git", "clone", "-q", w.project, dir)
	w.worktrees = append(w.worktrees, dir)
	return dir
}

// Each client is cut off in one repository and takes over in a sub-folder of another. Neither was set up.
func TestOneSetupForEveryRepository(t *testing.T) {
	t.Parallel()
	for i := 0; i < len(allClients); i += 2 {
		one, other := allClients[i], allClients[i+1]
		t.Run(one.String()+"_and_"+other.String(), func(t *testing.T) {
			w := newWorld(t)
			second := w.addRepository("blog")
			w.write(filepath.Join(w.home, ".codex", "config.toml"), fmt.Sprintf(codexConfig+"\n[projects.%q]\ntrust_level = \"trusted\"\n", w.project, second))
			w.run(w.home, "stateport", "setup", "--everywhere")
			ending := step(hang{})
			if one == opencode2 { // whose transcript takes a kill for an interruption
				ending = usageLimit{}
			}
			w.handOff(one, other, w.project, ".", ending)
			w.handOff(other, one, second, "src", hang{})
			for _, dir := range w.worktrees {
				if status := w.run(dir, "git", "status", "--porcelain"); status != " M src/price.js\n" {
					t.Errorf("in %s git sees:\n%s", dir, status)
				}
			}
			if exists(filepath.Join(w.home, ".stateport")) {
				t.Error("the home folder has a store")
			}
		})
	}
}

// onScreen runs a client's terminal interface with a prompt until its screen shows a text, and returns the model's requests.
func (w *world) onScreen(c *client, prompt, wanted string, script ...step) []string {
	w.Helper()
	m, env := w.serve(c, script)
	socket, err := os.MkdirTemp(w.tmp, "")
	w.check(err)
	tmux := func(args ...string) string {
		cmd := w.command(w.project, "tmux", append([]string{"-u", "-S", filepath.Join(socket, "tmux")}, args...)...)
		cmd.Env = env
		out, err := cmd.Output()
		w.check(err)
		return string(out)
	}
	tmux(append(append([]string{"new-session", "-d", "-x", "200", "-y", "60", "sh", "-c", `"$@"; read -r _`, "sh", c.name}, strings.Fields(c.interactive)...), prompt)...)
	defer tmux("kill-server")
	var screen string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(250 * time.Millisecond) {
		if !strings.Contains(screen, wanted) { // a notice may fade
			screen = strings.TrimSpace(tmux("capture-pane", "-p", "-S", "-100"))
		} else if len(m.seen()) >= len(script) {
			w.Log(screen)
			return m.seen()
		}
	}
	w.Fatalf("%s does not show %q, or stopped after %d steps:\n%s", c, wanted, len(m.seen()), screen)
	return nil
}

func TestThePersonSeesOneLine(t *testing.T) {
	t.Parallel()
	for _, c := range []*client{claude, codex, gemini, pi, opencode1} {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			w.run(w.home, "stateport", "setup", "--everywhere")
			const line = "Stateport: recording this repository"
			for _, request := range w.onScreen(c, request, line, say("Done.")) {
				if strings.Contains(request, line) {
					t.Error("the line reached the model")
				}
			}
		})
	}
}

// Of the others, Claude Code drops what this hook says, and the rest run none or retry for minutes.
func TestThePersonIsToldOfALimit(t *testing.T) {
	w := newWorld(t)
	w.run(w.home, "stateport", "setup", "--everywhere")
	w.onScreen(pi, request, "Stateport: your work is saved", usageLimit{})
}

func TestAPluginAloneSaysWhatToRun(t *testing.T) {
	t.Parallel()
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			w.installPlugin(c)
			w.onScreen(c, "Say hello", "stateport setup --everywhere", say("Hello."))

			w.run(w.project, "stateport", "setup", c.name, "--everywhere")
			w.converse(c, w.project, request, callTool{"mark", object{"type": "decision", "text": "Keep prices in cents"}}, say("Noted."))
			w.wantOnce(c, request, "Keep prices in cents", "Noted.")
		})
	}
}
