package setup_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/setup"
)

type fixture struct {
	*testing.T
	setup.Machine
	base, root string
	env        map[string]string
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	base := t.TempDir()
	f := &fixture{T: t, base: base, root: filepath.Join(base, "shop"), env: map[string]string{}}
	f.Machine = setup.Machine{
		Home:   filepath.Join(base, "home"),
		Getenv: func(name string) string { return f.env[name] },
		LookPath: func(program string) (string, error) {
			if program != "codex" {
				return "", exec.ErrNotFound
			}
			return program, nil
		},
	}
	f.write("shop/README.md", "")
	f.write("home/.profile", "")
	for name, content := range files {
		f.write(name, content)
	}
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(name, content string) {
	path := filepath.Join(f.base, name)
	f.check(os.MkdirAll(filepath.Dir(path), 0o755))
	f.check(os.WriteFile(path, []byte(content), 0o600))
}

// tree describes every file, folder and link.
func (f *fixture) tree() map[string]string {
	tree := map[string]string{}
	f.check(fs.WalkDir(os.DirFS(f.base), ".", func(name string, entry fs.DirEntry, err error) error {
		f.check(err)
		info, err := entry.Info()
		content, _ := os.ReadFile(filepath.Join(f.base, name)) // a folder has none
		tree[name] = info.Mode().String() + " " + string(content)
		return err
	}))
	return tree
}

func (f *fixture) apply(scope agent.Scope, remove bool) error {
	targets := setup.Targets()
	if scope == agent.UserScope {
		targets = targets[:len(targets)-1]
	}
	changes, err := f.Plan(f.Context(), setup.Request{Targets: targets, Scope: scope, Root: f.root, Remove: remove})
	f.check(err)
	return setup.Apply(changes)
}

func (f *fixture) same(what string, want, got any) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Errorf("%s:\n%s", what, diff)
	}
}

// manyEvents has the user's hooks on events that Stateport uses, and on thirty that it does not know.
func manyEvents() string {
	const group = `[{"hooks": [{"type": "command", "command": "notify", "async": true}]}]`
	events := `"SessionStart": ` + group + `, "Stop": ` + group
	for n := range 30 {
		events += fmt.Sprintf(",\n    \"Event%d\": %s", n, group)
	}
	return "{\n  \"hooks\": {\n    " + events + "\n  },\n  \"permissions\": {\"deny\": []}\n}\n"
}

func TestTwiceIsOnceAndRemoveRestores(t *testing.T) {
	const foreign = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify; stateport hook claude"}]}]}}`
	for name, files := range map[string]map[string]string{
		"nothing": nil,
		"empty files": {
			"shop/.claude/settings.local.json": "{}", "shop/.claude/settings.json": "{}\n", "shop/.codex/config.toml": "",
			"shop/AGENTS.md": "", "shop/.mcp.json": "", "home/.claude.json": `{"mcpServers": {}}`,
		},
		"many events and tables": {
			"shop/.claude/settings.local.json": manyEvents(), "shop/.claude/settings.json": manyEvents(),
			"shop/.codex/config.toml": "# why\nnotes = \"\"\"\n[mcp_servers.stateport]\n\"\"\"\n\n[mcp_servers.other] # kept\ncommand = 'o'\n\n[[skills]]\n# last\n",
		},
		"the user's own": {
			"shop/.claude/settings.local.json": foreign, "shop/.claude/settings.json": foreign, "home/.claude/settings.json": foreign,
			"shop/.codex/config.toml": "# why\r\nmodel = 'm'", "shop/.codex/.gitignore": "cache\n",
			"shop/.gemini/settings.json": "\ufeff{\n\t// why\n\t\"hooks\": {\"enabled\": true},\n}\n", "shop/AGENTS.md": "# Shop\n",
			"shop/.github/workflows/test.yml": "on: push\n", "shop/.pi/extensions/mine.js": "", "shop/.opencode/.gitignore": "node_modules\n",
			"shop/opencode.json": "{\r\n  \"mcp\": {\"other\": {}} // why\r\n}", "shop/.qwen/settings.json": `{"$version": 4}`,
		},
	} {
		for _, scope := range []agent.Scope{agent.LocalScope, agent.ProjectScope, agent.UserScope} {
			t.Run(name+"/"+string(scope), func(t *testing.T) {
				f := newFixture(t, files)
				original := f.tree()
				f.check(f.apply(scope, false))
				once := f.tree()
				for path, content := range once {
					if content != original[path] && strings.HasPrefix(path, "home") != (scope == agent.UserScope) {
						t.Errorf("%s was written", path)
					}
				}
				for _, status := range f.Inspect(f.root) {
					if len(status.Scopes) == 0 {
						t.Errorf("%s is not registered", status.Host)
					}
				}
				f.check(f.apply(scope, false))
				f.same("second setup", once, f.tree())
				f.check(f.apply(scope, true))
				f.same("removal", original, f.tree())
			})
		}
	}
}

func TestLinksStayLinks(t *testing.T) {
	f := newFixture(t, map[string]string{"shop/CLAUDE.md": "# Shop\n", "dotfiles/mcp.json": "{}\n"})
	f.check(os.Mkdir(filepath.Join(f.base, "dotfiles/codex"), 0o755))
	for link, target := range map[string]string{"AGENTS.md": "CLAUDE.md", ".mcp.json": "../dotfiles/mcp.json", ".codex": "../dotfiles/codex"} {
		if err := os.Symlink(target, filepath.Join(f.root, link)); err != nil {
			t.Skip(err)
		}
	}
	original := f.tree()
	f.check(f.apply(agent.LocalScope, false))
	tree := f.tree()
	f.same("blocks", 1, strings.Count(tree["shop/CLAUDE.md"], "stateport:begin"))
	f.same("server", true, strings.Contains(tree["dotfiles/mcp.json"], "stateport"))
	f.check(f.apply(agent.LocalScope, true))
	f.same("removal", original, f.tree())
}

func TestAFileThatCannotBeEditedStopsNoOther(t *testing.T) {
	f := newFixture(t, map[string]string{"shop/.mcp.json": "{", "shop/AGENTS.md": "# Shop\n", "shop/.codex/hooks.json/file": ""})
	f.check(os.Chmod(filepath.Join(f.root, "AGENTS.md"), 0o444))
	original := f.tree()
	err := f.apply(agent.LocalScope, false)
	for _, want := range []string{".mcp.json was left alone: it is not valid JSON", "AGENTS.md was left alone: it is read-only", "not a regular file"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	tree := f.tree()
	f.same(".mcp.json", original["shop/.mcp.json"], tree["shop/.mcp.json"])
	f.same("AGENTS.md", original["shop/AGENTS.md"], tree["shop/AGENTS.md"])
	f.same("gemini", true, strings.Contains(tree["shop/.gemini/settings.json"], "stateport hook gemini"))
}

func TestUserScopeFollowsAMovedHome(t *testing.T) {
	f := newFixture(t, nil)
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "XDG_CONFIG_HOME", "PI_CODING_AGENT_DIR"} {
		f.env[variable] = filepath.Join(f.base, "moved")
	}
	f.env["QWEN_HOME"] = filepath.Join(f.base, "moved", "qwen")
	f.check(f.apply(agent.UserScope, false))
	tree := f.tree()
	for _, name := range []string{
		"settings.json", ".claude.json", "hooks.json", "config.toml", ".gemini/settings.json", "hooks/stateport.json", "mcp-config.json",
		"opencode/plugins/stateport.js", "opencode/opencode.json", "extensions/stateport.js", "mcp.json", "qwen/settings.json",
	} {
		f.same(name, true, strings.Contains(tree["moved/"+name], "stateport"))
	}
}

func TestInspect(t *testing.T) {
	f := newFixture(t, nil)
	f.same("before setup", []setup.Status{{Host: "claude"}, {Host: "codex", Installed: true}, {Host: "gemini"}}, f.Inspect(f.root)[:3])

	f.check(f.apply(agent.ProjectScope, false))
	f.write("shop/.claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"command": "\"/opt/my bin/stateport\" hook claude"}]}]}}`)
	claude := f.Inspect(f.root)[0]
	if len(claude.Scopes) != 0 || claude.Partial != agent.ProjectScope || len(claude.Missing) != 1 || filepath.Base(claude.Missing[0].Path) != "settings.json" {
		t.Errorf("with hooks deleted: %+v", claude)
	}
}

func TestMirror(t *testing.T) {
	f := newFixture(t, nil)
	changes, err := f.Plan(t.Context(), setup.Request{Targets: f.Installed(), Scope: agent.LocalScope, Root: f.root})
	f.check(err)
	f.check(setup.Apply(changes))
	other := filepath.Join(f.base, "other")
	f.check(f.Mirror(f.root, other))
	f.same("codex", f.tree()["shop/.codex/hooks.json"], f.tree()["other/.codex/hooks.json"])
	f.same("hosts", f.Inspect(f.root), f.Inspect(other))
}

func TestAFileThatTwoHostsReadStaysForTheOther(t *testing.T) {
	for _, pair := range [][2]string{{"claude", "copilot"}, {"copilot", "claude"}} {
		f := newFixture(t, nil)
		change := func(name string, remove bool) {
			targets := slices.DeleteFunc(setup.Targets(), func(t setup.Target) bool { return t.Name() != name })
			changes, err := f.Plan(t.Context(), setup.Request{Targets: targets, Scope: agent.LocalScope, Root: f.root, Remove: remove})
			f.check(err)
			f.check(setup.Apply(changes))
		}
		original := f.tree()
		change(pair[0], false)
		alone := f.tree()
		for _, status := range f.Inspect(f.root) {
			f.same(status.Host+" is set up, whole or in part", status.Host == pair[0], status.Scopes != nil || status.Partial != "")
		}
		change(pair[1], false)
		change(pair[1], true)
		f.same("after removing "+pair[1], alone, f.tree())
		change(pair[0], true)
		f.same("after removing both", original, f.tree())
	}
}
