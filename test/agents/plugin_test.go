//go:build agents

package agents

import (
	"path/filepath"
	"strings"
	"testing"
)

// installPlugin installs the repository's package as the docs say to.
func (w *world) installPlugin(c *client) {
	w.Helper()
	root, err := filepath.Abs(filepath.Join("..", ".."))
	w.check(err)
	steps := [][]string{{"plugin", "marketplace", "add", root}, {"plugin", "install", "stateport@stateport"}}
	flags := ""
	switch c {
	case codex:
		steps[1][1], flags = "add", "-c features.plugins=true"
		w.env = append(w.env, c.flagsEnv()+"="+c.flags+" "+flags)
	case gemini:
		steps = [][]string{{"extensions", "install", filepath.Join(root, "plugins", "gemini"), "--consent"}}
	}
	_, env := w.serve(c, []step{say("")})
	env = append(env, "GEMINI_CLI_TRUST_WORKSPACE=true", c.flagsEnv()+"="+flags)
	for _, args := range steps {
		cmd := w.command(w.project, c.name, args...)
		cmd.Env = env
		if out, err := cmd.CombinedOutput(); err != nil {
			w.Fatalf("%s %s: %v\n%s", c.name, strings.Join(args, " "), err, out)
		}
	}
}

func TestPlugin(t *testing.T) {
	t.Parallel()
	for _, c := range []*client{claude, codex, gemini, copilot} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			w.installPlugin(c)
			w.run(w.project, "stateport", "start", "Fix the total")
			mark := step(callTool{"mark", object{"type": "decision", "text": "Keep prices in cents"}})
			switch c {
			case copilot: // whose package has no MCP server
				mark = shell("stateport mark -t decision Keep prices in cents")
			case claude: // which names a plugin's tools after the plugin, and asks before it calls one
				const tool = "mcp__plugin_stateport_stateport__mark"
				mark = useTool{tool, mark.(callTool).args}
				w.env = append(w.env, c.flagsEnv()+"=--allowedTools "+tool+" "+c.flags)
			}
			w.capsuleIn(w.converse(c, w.project, request, mark, shell(check), say("It fails."))[0])
			w.wantOnce(c, request, "Keep prices in cents", check, "It fails.")
			if report := w.run(w.project, "stateport", "doctor"); strings.Contains(report, "no longer set up") {
				t.Errorf("doctor does not know of the plugin:\n%s", report)
			}

			w.run(w.project, "stateport", "setup", c.name)
			w.capsuleIn(w.converse(c, w.project, correction, say("I will."))[0])
			w.wantOnce(c, correction, "I will.")
		})
	}
}

// With only Claude Code set up, Copilot CLI runs that host's hooks.
func TestCopilotThroughClaudeCodesHooks(t *testing.T) {
	w := newWorld(t)
	w.run(w.project, "stateport", "setup", "claude")
	w.run(w.project, "stateport", "start", "Fix the total")
	w.capsuleIn(w.converse(copilot, w.project, request, unfinished(w.project, say("It still fails."))...)[0])
	w.wantOnce(copilot, request, "Edited src/price.js", check, "It still fails.")
	w.wantIn(w.run(w.project, "stateport", "capsule"), "FAILING `"+check+"`")
}
