package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// computer is one user's home folder, as a workspace without git, and the repositories beside it.
type computer struct {
	*workspace
	src string
}

func newComputer(t testing.TB) *computer {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	home := filepath.Join(base, "home")
	must(t, os.Mkdir(home, 0o755))
	return &computer{&workspace{t: t, dir: home, env: environment(home)}, filepath.Join(base, "src")}
}

// recordingEverywhere has had its one setup.
func recordingEverywhere(t testing.TB) *computer {
	t.Helper()
	m := newComputer(t)
	m.stateport("setup", "claude", "--everywhere")
	return m
}

// folder makes a folder below src, or anywhere by its whole path.
func (m *computer) folder(name string) *workspace {
	if !filepath.IsAbs(name) {
		name = filepath.Join(m.src, name)
	}
	must(m.t, os.MkdirAll(name, 0o755))
	return &workspace{t: m.t, dir: name, env: m.env}
}

func (m *computer) repository(name string) *workspace {
	w := m.folder(name)
	w.write("README.md", "A project.\n")
	w.git("init", "-q")
	w.git("add", ".")
	w.git("commit", "-qm", "Begin")
	return w
}

// keptChat is a conversation of Claude Code whose transcript is where that client keeps them.
func (m *computer) keptChat(w *workspace) *chat {
	c := w.chat("claude")
	folder := m.folder(filepath.Join(m.dir, ".claude", "projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(w.dir, "-")))
	c.transcript = filepath.Join(folder.dir, c.id+".jsonl")
	return c
}

// pastChat leaves the transcript of a conversation that no hook followed.
func (m *computer) pastChat(w *workspace, prompt, reply string) {
	c := m.keptChat(w)
	c.log("user", prompt)
	c.log("assistant", reply)
}

func (c *chat) meetLimit() {
	c.t.Helper()
	c.hook("StopFailure", object{"error": "rate_limit", "last_assistant_message": "You've hit your limit"})
}

func (w *workspace) has(name string) bool {
	_, err := os.Stat(filepath.Join(w.dir, name))
	return err == nil
}

// refusal runs a command that must fail, and returns all that it said.
func (w *workspace) refusal(args ...string) string {
	w.t.Helper()
	out, err := w.command(program, args...).CombinedOutput()
	if err == nil {
		w.t.Errorf("%v did not fail: %s", args, out)
	}
	return string(out)
}

func TestOneSetupRecordsEveryRepository(t *testing.T) {
	t.Parallel()
	m := newComputer(t)
	says(t, m.stateport("setup", "claude", "--everywhere"), "any git repository", ".stateport", "setup --off")
	shop := m.repository("shop")

	says(t, shop.stateport("doctor"), "store-to-come")
	first := m.folder("shop/pay").chat("claude")
	silent(t, first.start("startup"))
	if shop.has(".stateport") {
		t.Error("a store was made before the first prompt")
	}
	first.ask("Fix the double charge")
	shop.git("clean", "-xdfq")
	m.folder("shop/pay")
	first.meetLimit()
	says(t, strings.Join(first.shown, "\n"), "recording this repository", "your work is saved")
	second := shop.chat("claude")
	says(t, second.open("continue"), "# Continue: Fix the double charge", "usage limit")
	second.reply("It is mended.")
	if len(second.shown) != 1 || !strings.Contains(second.shown[0], "Fix the double charge") {
		t.Errorf("the person was shown %q", second.shown)
	}

	blog := m.repository("blog")
	blog.git("worktree", "add", "-q", "../blog-feed")
	feed := m.folder("blog-feed")
	feed.chat("claude").open("Add an RSS feed")
	says(t, blog.stateport("list", "ports"), "Add an RSS feed", "!double charge")
	silent(t, shop.git("status", "--porcelain"), blog.git("status", "--porcelain"), feed.git("status", "--porcelain"))
}

func TestWhereNoStoreIsMade(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	m.git("init", "-q") // as for dotfiles
	m.git("commit", "-q", "--allow-empty", "-m", "Begin")
	m.git("worktree", "add", "-q", filepath.Join(m.src, "dotfiles"))
	for _, w := range []*workspace{m.workspace, m.folder(filepath.Join(m.dir, "Downloads")), m.folder("dotfiles"), m.folder("loose")} {
		c := w.chat("claude")
		silent(t, c.open("What is in this folder?"), strings.Join(c.shown, ""))
		w.connectMCP("claude-code").refused("start", `{"title":"Look round"}`, "keeps nothing here")
		if w.has(".stateport") || m.has(".stateport") {
			t.Errorf("work in %s made a store", w.dir)
		}
	}

	clone := m.repository("clone")
	clone.write(".stateport/config.toml", "budget = 900\n")
	clone.git("add", ".")
	clone.git("commit", "-qm", "Share the settings")
	before, c := filesBelow(t, filepath.Join(clone.dir, ".stateport")), clone.chat("claude")
	silent(t, c.open("Read the code"), c.ask("And the tests"), cmp.Diff(before, filesBelow(t, filepath.Join(clone.dir, ".stateport"))))
	if len(c.shown) != 1 || !strings.HasSuffix(c.shown[0], "stateport setup") {
		t.Errorf("the person was shown %q", c.shown)
	}
	clone.stateport("setup")
	c.ask("And the docs")
	says(t, clone.stateport("timeline"), "And the docs")
	silent(t, clone.git("status", "--porcelain"))
}

func TestACopiedProjectIsRecordedOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	m := newComputer(t)
	shop := m.repository("shop")
	shop.stateport("setup", "claude")
	shop.chat("claude").open("Fix the double charge")
	copied := m.folder("copy")
	must(t, os.CopyFS(copied.dir, os.DirFS(shop.dir)))

	c := copied.chat("claude")
	says(t, c.open("Add jitter"), "nothing is being recorded", "!double charge")
	says(t, strings.Join(c.shown, "\n"), "not recording", "doctor --trust")
	m.stateport("setup", "claude", "--everywhere")
	c.ask("Cap the retries")
	says(t, copied.stateport("timeline"), "Cap the retries")
}

func TestTheUserScopeAloneMakesNoStore(t *testing.T) {
	t.Parallel()
	m := newComputer(t)
	m.stateport("setup", "claude", "--scope", "user")
	shop := m.repository("shop")
	c := shop.chat("claude")
	silent(t, c.open("Fix the double charge"), strings.Join(c.shown, ""))
	if shop.has(".stateport") {
		t.Error("a store was made")
	}
}

func TestRemovingEverywhereGivesBackTheHomeFolder(t *testing.T) {
	t.Parallel()
	m := newComputer(t)
	m.write(".claude/settings.json", "{\r\n  \"model\": \"opus\" // mine\r\n}\r\n")
	m.stateport("setup", "claude", "--scope", "user")
	names := func() (all []string) {
		must(t, fs.WalkDir(os.DirFS(m.dir), ".", func(path string, _ fs.DirEntry, err error) error {
			all = append(all, path)
			return err
		}))
		return all
	}
	before, folders := filesBelow(t, m.dir), names()

	everywhere := []string{"setup", "claude", "codex", "gemini", "copilot", "opencode", "pi", "qwen", "--everywhere"}
	says(t, m.stateport(slices.Concat(everywhere, []string{"--dry-run"})...), "everywhere.json")
	silent(t, cmp.Diff(before, filesBelow(t, m.dir)))
	m.stateport(everywhere...)
	says(t, m.stateport(everywhere...), "unchanged", "!created", "!updated")
	shop := m.repository("shop")
	shop.chat("claude").open("Fix the double charge")

	says(t, m.stateport("setup", "--everywhere", "--remove"), "Recorded work is still in", shop.dir)
	silent(t, cmp.Diff(before, filesBelow(t, m.dir)), cmp.Diff(folders, names()))
	blog := m.repository("blog")
	if blog.chat("claude").open("Add an RSS feed"); blog.has(".stateport") {
		t.Error("a store was still made")
	}
}

func TestLeavingARepositoryOut(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	deal := m.repository("deal")
	c := m.keptChat(deal)
	c.open("Tidy the templates")
	says(t, deal.stateport("setup", "--off"), "Recorded work is still in .stateport", filepath.Join(".git", "stateport"))

	// Not by a hook, a tool, a command that catches up on transcripts, or an import.
	silent(t, c.ask("Draft the merger letter"))
	c.reply("The merger letter is drafted.")
	deal.connectMCP("claude-code").refused("mark", `{"text":"The merger is on Friday"}`, "left this repository out")
	deal.stateport("mark", "By hand")
	says(t, deal.refusal("import"), "left out")
	m.stateport("setup", "claude", "--everywhere", "--import")
	deal.git("worktree", "add", "-q", "../deal-2")
	inner := m.repository("deal/vendor/lib")
	for _, w := range []*workspace{m.folder("deal-2"), inner} {
		silent(t, m.keptChat(w).open("Price the merger"))
	}
	for path, content := range filesBelow(t, m.src) {
		if strings.Contains(content, "merger") {
			t.Errorf("%s tells of it", path)
		}
	}

	must(t, errors.Join(os.RemoveAll(filepath.Join(deal.dir, ".stateport")), os.RemoveAll(filepath.Join(deal.dir, ".git", "stateport"))))
	deal.git("clean", "-xdffq")
	if deal.chat("claude").open("Sign it"); deal.has(".stateport") {
		t.Error("it came back in by itself")
	}
	says(t, deal.stateport("doctor"), "left-out")
	says(t, deal.refusal("status"), "left out", "stateport setup")
	says(t, deal.stateport("setup"), "no longer left out")
	deal.chat("claude").open("Publish the notice")
	says(t, deal.stateport("timeline"), "Publish the notice")
	silent(t, deal.git("status", "--porcelain"))
}

func TestAPluginSaysOnceWhatToRun(t *testing.T) {
	t.Parallel()
	m := newComputer(t)
	var shown []string
	prompt := func(w *workspace) {
		c := w.chat("claude")
		c.send(c.payload("UserPromptSubmit", object{"prompt": "Fix the double charge"}), "--plugin")
		shown = append(shown, c.shown...)
	}
	shop := m.repository("shop")
	prompt(shop)
	prompt(m.repository("blog"))
	if len(shown) != 1 || !strings.HasSuffix(shown[0], "stateport setup --everywhere") || shop.has(".stateport") {
		t.Errorf("the person was shown %q", shown)
	}
	m.stateport("setup", "claude", "--everywhere")
	prompt(shop)
	shop.connectMCP("claude-code").call("mark", `{"text":"Reuse the key"}`)
	says(t, shop.stateport("timeline"), "Fix the double charge", "Reuse the key")
}

func TestSetupImportsEveryProject(t *testing.T) {
	t.Parallel()
	m := newComputer(t)
	shop, blog, secret := m.repository("shop"), m.repository("blog"), m.repository("secret")
	secret.stateport("setup", "--off")
	shop.git("worktree", "add", "-q", "../shop-retry")
	m.pastChat(m.folder("shop/pay"), "Why is the charge doubled?", "The retry makes a new idempotency key.")
	m.pastChat(m.folder("shop-retry"), "Add jitter", "The back-off has jitter now.")
	m.pastChat(blog, "Add an RSS feed", "It uses Atom.")
	m.pastChat(secret, "Draft the merger letter", "Drafted.")
	loose := m.folder("loose")
	m.pastChat(loose, "What is this?", "A folder.")

	says(t, blog.refusal("status"), "Claude Code last worked here", "stateport import", "setup --everywhere", "!stateport start")
	m.stateport("setup", "claude", "--everywhere")
	if shop.has(".stateport") {
		t.Error("a script's setup imported unasked")
	}
	says(t, m.stateport("setup", "claude", "--everywhere", "--import"), "imported 2 conversations", "imported 1 conversation\n", "!secret", "!loose")
	says(t, shop.stateport("search", "idempotency"), "makes a new idempotency key")
	says(t, shop.stateport("list", "ports"), "Add jitter", "shop-retry", "!RSS")
	says(t, m.stateport("import", "--everywhere"), "no new conversation")
	if secret.has(".stateport") || loose.has(".stateport") || m.has(".stateport") {
		t.Error("a store was made where none belongs")
	}
	silent(t, shop.git("status", "--porcelain"))
}

func TestImportTakesAllOfAProjectsConversations(t *testing.T) {
	t.Parallel()
	m := newComputer(t)
	shop := m.repository("shop")
	for n := range 25 {
		m.pastChat(shop, fmt.Sprint("Explain module number ", n), "It is simple.")
	}
	transcripts, _ := filepath.Glob(filepath.Join(m.dir, ".claude", "projects", "*", "*"))
	longAgo := time.Now().AddDate(-1, 0, 0)
	must(t, os.Chtimes(transcripts[0], longAgo, longAgo))
	if told := shop.stateport("import"); strings.Count(told, ": added ") != 25 {
		t.Errorf("it said:\n%s", told)
	}
}

func TestSetupOffersToImportOnATerminal(t *testing.T) {
	t.Parallel()
	m := newComputer(t)
	shop := m.repository("shop")
	m.pastChat(shop, "Why is the charge doubled?", "The retry makes a new key.")
	m.pastChat(shop, "Add jitter", "Done.")
	tty := newTerminal(m.workspace, 160, "sh")
	tty.press("stateport setup claude --everywhere", "Enter")
	tty.expect(`have 2 conversations(?s:.*) 2 .*shop\nImport them now\? \[Y/n\]`)
	tty.press("n", "Enter")
	tty.expect(`later: stateport import --everywhere`)
	if shop.has(".stateport") {
		t.Error("it imported after a no")
	}
	tty.press("clear; stateport setup codex --everywhere", "Enter")
	tty.expect(`\Acodex(?s:.*)Import them now`)
	tty.press("", "Enter")
	tty.expect(`Reading conversation 2 of 2(?s:.*)shop +imported 2 conversations`)
}

func TestWhatWasSaidWhileLeftOutStaysUnrecorded(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	shop, diary := m.repository("shop"), m.repository("diary")
	c := shop.begin("Round the totals")
	c.reply("Rounded.")
	for _, w := range []*workspace{shop, diary} {
		w.stateport("setup", "--off")
	}
	c.ask("Draft the merger letter")
	c.reply("The merger letter is drafted.")
	shop.stateport("setup", "--off")
	shop.stateport("setup", "claude")
	c.ask("Now the refunds")
	c.reply("Refunded.")

	moved := diary.begin("Plan the merger dinner")
	moved.reply("The merger dinner is planned.")
	moved.cwd = shop.dir
	moved.ask("Now the taxes")
	moved.reply("Taxed.")

	says(t, shop.output("sh", "-c", "cat .stateport/ports/*.json"), "Rounded.", "Now the refunds", "Refunded.", "Now the taxes", "Taxed.", "!merger")
}

func TestLeavingOutTheRepositoriesInsideOne(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	deal, known, unknown := m.repository("deal"), m.repository("deal/api"), m.repository("deal/web")
	c := known.chat("claude")
	c.open("Tidy the templates")
	c.meetLimit()
	deal.stateport("setup", "--off")

	silent(t, c.ask("Draft the merger letter"))
	says(t, known.stateport("timeline"), "!merger")
	says(t, m.stateport("status", "--everywhere"), "!templates")
	m.pastChat(unknown, "Price the merger", "Priced.")
	agent := &workspace{t: t, dir: unknown.dir, env: append(slices.Clone(m.env), "CLAUDECODE=1")}
	says(t, agent.refusal("start", "Price the merger"), "left this repository out")
	says(t, unknown.refusal("import"), "left out")

	says(t, unknown.stateport("setup"), "no longer left out")
	unknown.chat("claude").open("Publish the notice")
	says(t, unknown.stateport("timeline"), "Publish the notice")
	says(t, deal.stateport("doctor"), "left-out")
	unknown.stateport("setup", "--off")
	deal.stateport("setup")
	says(t, unknown.stateport("doctor"), "left-out")
	says(t, known.stateport("doctor"), "!left-out")
}

func TestARemovalThatFailedCanBeRunAgain(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	const settings = ".claude/settings.json"
	whole := m.read(settings)
	m.write(settings, whole+"}")
	says(t, m.refusal("setup", "--everywhere", "--remove"), "run this again")
	m.write(settings, whole)
	m.stateport("setup", "--everywhere", "--remove")
	if left := filesBelow(t, m.dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
