package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/capsule"
)

// busyComputer has work in several states. The more urgent work is the older.
func busyComputer(t *testing.T) *computer {
	m := recordingEverywhere(t)
	begin := func(project, request string) *chat {
		c := m.repository(project).chat("claude")
		c.open(request)
		c.edit("main.go")
		return c
	}
	begin("shop", "Fix the double charge").meetLimit()
	begin("blog", "Add a news feed").reply("The feed is drafted. Should it use Atom or RSS?")
	c := begin("work/api", "Paginate the orders")
	c.shell("go test ./orders", "--- FAIL: TestPages\nFAIL")
	c.reply("The last page is still empty.")
	begin("play/api", "Sketch a webhook client").reply("The sketch is in main.go.")
	begin("notes", "Sort the recipes").reply("They are sorted by season.")
	return m
}

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	if !regexp.MustCompile("(?s)" + strings.Join(parts, ".*")).MatchString(text) {
		t.Errorf("want %q, in that order, in:\n%s", parts, text)
	}
}

func TestWhatNeedsThePersonComesFirst(t *testing.T) {
	t.Parallel()
	m := busyComputer(t)
	status := m.stateport("status", "--everywhere")
	t.Log("\n" + status)
	inOrder(t, status,
		"Cut off", "shop", "Fix the double charge", "usage limit",
		"Waiting for your answer", "blog", "Should it use Atom or RSS?",
		"Failing", "work/api", "go test ./orders",
		"Open", "notes", "play/api")
	inOrder(t, m.stateport("list", "ports", "--everywhere", "--since", "1d"), "Paginate the orders", "Failing", "go test ./orders", "Sketch a webhook")
	inOrder(t, m.stateport(), "Cut off", "notes")
	inOrder(t, m.stateport("board", m.src), "notes", "fresh", "work/api", "failing", "shop", "cut off")

	var open struct {
		Items []struct{ Project, Need, Dir, Command string }
	}
	m.decode(&open, "status", "--everywhere", "--json")
	says(t, m.output("sh", "-c", open.Items[0].Command), "# Continue: Fix the double charge")

	// An agent is told of other projects only if it asks.
	agent := &workspace{t: t, dir: m.dir, env: append(slices.Clone(m.env), "CLAUDECODE=1")}
	says(t, agent.stateport(), "Usage:", "!double charge")
	says(t, m.folder("notes").chat("claude").open("Fix the double charge in the news feed"), "!usage limit", "!Atom")

	// A failure stays through a commit, and goes with a later pass.
	api := m.folder("work/api")
	api.git("add", ".")
	api.git("commit", "-qm", "Paginate")
	says(t, m.stateport("status", "--everywhere"), "go test ./orders")
	c := api.chat("claude")
	c.open("Mend the empty listing of invoices")
	c.shell("go test ./orders", "")
	says(t, m.stateport("status", "--everywhere"), "!Failing", "!Paginate")
}

func TestTheBoardGoesByTheWorkAsItStands(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	shop := m.repository("shop")
	c := shop.chat("claude")
	c.open("Try a scratch script")
	c.edit("main.go")
	shop.write("scratch.sh", "exit 1\n")
	shop.refusal("run", "--", "sh", "scratch.sh")
	c.reply("It fails.")
	says(t, m.stateport("board", m.src), "failing")
	must(t, os.Remove(filepath.Join(shop.dir, "scratch.sh")))
	says(t, m.stateport("board", m.src)+m.stateport("status", "--everywhere"), "fresh", "!ailing")

	shop.sleep(72 * time.Hour)
	shop.chat("claude").start("startup") // which ends the idle port
	says(t, m.stateport("board", m.src), "3 days ago")
}

func TestOneBadProjectSpoilsNoOther(t *testing.T) {
	t.Parallel()
	m := busyComputer(t)
	must(t, os.Rename(filepath.Join(m.src, "blog"), filepath.Join(m.src, "journal")))
	must(t, os.RemoveAll(filepath.Join(m.src, "play")))
	m.folder("work/api").stateport("setup", "--off")
	ports, _ := filepath.Glob(filepath.Join(m.src, "notes", ".stateport", "ports", "*.json"))
	must(t, os.WriteFile(ports[0], []byte("{"), 0o600))
	m.folder("shop").git("clean", "-xdfq")
	const list = ".local/state/stateport/projects" // as an editor on Windows would save it
	m.write(list, "\ufeffMy projects\r\n\r\n"+strings.TrimSpace(strings.ReplaceAll(m.read(list), "\n", "\r\n")))

	for _, question := range []string{"status", "search double charge", "list ports", "list ports --since today", "list prompts"} {
		says(t, m.stateport(append(strings.Fields(question), "--everywhere")...), "shop", "Fix the double charge", "notes: ", "!Paginate", "!news feed")
	}
	m.folder("journal").stateport("status")
	says(t, m.stateport("status", "--everywhere"), "journal", "news feed", "double charge")
	must(t, os.Remove(filepath.Join(m.dir, list)))
	says(t, m.folder("shop").stateport("status", "--everywhere"), "double charge")
	says(t, m.stateport("status", "--everywhere"), "double charge")
}

func TestTheListOfProjectsAsAPersonTypesIt(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	shop := m.repository(filepath.Join(m.dir, "my shop"))
	c := shop.chat("claude")
	c.open("Fix the double charge")
	c.meetLimit()
	for _, line := range []string{shop.dir + "  ", "\t" + shop.dir + "/", `"` + shop.dir + `"`, "~/my shop"} {
		m.write(".local/state/stateport/projects", line+"\n")
		says(t, m.stateport("status", "--everywhere"), "double charge")
	}
	says(t, m.refusal("status"), "status --everywhere", "!stateport start")
}

func TestSearchingEveryProject(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	for project, reply := range map[string]string{"shop": "The idempotency key is per order.", "blog": "The cache key is the slug.", "notes": "Nothing to add."} {
		c := m.repository(project).chat("claude")
		c.open("Explain how it works")
		c.reply(reply)
	}
	inOrder(t, m.stateport("search", "--everywhere", "idempotency", "key"), "shop", "per order")
	says(t, m.stateport("search", "--everywhere", "key"), "per order", "the slug", "!notes")
	var hits struct {
		Items   []struct{ Project, ID string }
		Omitted int
	}
	if m.decode(&hits, "search", "--everywhere", "key", "--limit", "1", "--json"); len(hits.Items) != 1 || hits.Items[0].Project == "" || hits.Omitted != 1 {
		t.Errorf("got %+v", hits)
	}
	says(t, m.refusal("search", "--everywhere", "key", "--type", "wish"), "is not a type")
}

func TestStandUp(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	shop := m.repository("shop")
	old := shop.chat("claude")
	old.open("Rename the basket")
	old.reply("It is a cart now.")
	shop.sleep(72 * time.Hour)

	first := shop.chat("claude")
	first.open("Fix the double charge")
	first.edit("pay/retry.go")
	first.meetLimit()
	second := shop.chat("claude")
	second.open("continue")
	second.reply("The key is now made once for each order.")
	second.ask("Also cap the retries at three")
	second.edit("pay/limits.go")
	shop.git("add", ".")
	shop.git("commit", "-qm", "Reuse the key")
	second.shell("gh pr create --fill", "")
	second.reply("Retries stop after three. See https://github.com/acme/shop/pull/42")

	other := shop.chat("claude")
	other.open("Translate the checkout page")
	other.edit("pay/retry.go")
	other.reply("It is in German now. Do you want French too?")
	shop.write("README.md", "By hand.\n")
	shop.git("commit", "-qm", "Mend a typo", "README.md")

	blog := m.repository("blog")
	c := blog.chat("claude")
	c.open("Regenerate the sitemap")
	c.shell("make sitemap && git add . && git commit -m 'Renew the sitemap'", "", func() { // with no edit that is seen
		blog.write("sitemap.xml", "<urlset/>\n")
		blog.git("add", ".")
		blog.git("commit", "-qm", "Renew the sitemap")
	})
	opening := c.logCall("Bash", object{"command": "git push && gh pr create --fill"})
	c.log("user", []object{{"type": "tool_result", "tool_use_id": opening, "content": "Follows PR 3\nhttps://github.com/acme/blog/pull/77\n"}})
	c.reply("It is committed.")

	told := m.stateport("list", "ports", "--everywhere", "--since", "yesterday")
	t.Log("\n" + told)
	inOrder(t, told, "shop: Fix the double charge", "Also cap the retries", "committed: Retries stop after three", "Reuse the key", "#42",
		"Translate the checkout page", "waiting for your answer: Do you want French too?", "blog: Regenerate", "Renew the sitemap", "#77")
	says(t, told, "!#3", "!basket", "!typo", "!usage limit")
	if strings.Count(told, "Reuse the key") != 1 || strings.Count(told, "shop: Fix the double charge") != 1 {
		t.Error("a commit or a thread is told twice")
	}
	says(t, shop.stateport("list", "ports", "--since", "4 days ago"), "Rename the basket", "It is a cart now")
	says(t, shop.refusal("list", "ports", "--since", "soon"), "is not a date")
}

func TestPickingAThread(t *testing.T) {
	t.Parallel()
	m := busyComputer(t)
	says(t, m.refusal("continue", "--pick"), "needs a terminal", "status --everywhere")
	m.folder("blog").git("worktree", "add", "-q", "../blog-theme")
	c := m.folder("blog-theme").chat("claude")
	c.open("Add a dark theme \x1b[2J 暗色")
	c.edit("theme.css")
	c.meetLimit()

	bin := m.folder("bin")
	for _, name := range []string{"claude", "codex"} {
		bin.write(name, "#!/bin/sh\nfor last; do :; done\necho \"${0##*/} in ${PWD##*/}\"; echo \"$last\" | grep '^# Continue'\nread -r line; echo \"read $line\"\n")
		must(t, os.Chmod(filepath.Join(bin.dir, name), 0o755))
	}
	m.output("sh", "-c", fmt.Sprintf(`ln -s "$(command -v git)" "$(command -v grep)" %q %q`, program, bin.dir))
	tty := newTerminal(m.workspace, 140, "sh")
	pick := func() {
		tty.press("clear; PATH="+bin.dir+" stateport continue --pick; echo status $?", "Enter")
		tty.expect(`6 of 6`)
	}

	pick()
	t.Log("\n" + tty.expect(`^> blog: Add a dark theme.* │ # Continue: Add a dark theme(?s:.*)claude  \[codex\]`))
	tty.press("", "Down")
	tty.expect(`^> shop: Fix the double charge`)
	tty.expect(`│ # Continue: Fix the double charge`)
	tty.press("ÁTOM blogx")
	tty.expect(`0 of 6(?s:.*)Nothing matches`)
	tty.press("", "Enter", "BSpace")
	tty.expect(`1 of 6\n\n> blog: Add a news feed .*│ # Continue: Add a news feed(?s:.*)\[claude\]`)
	tty.tmux("resize-window", "-x", "60", "-y", "24")
	tty.expect(`^─{60}\n# Continue: Add a news feed`)
	tty.press("", "Escape")
	tty.expect(`\Astatus 1\n`)

	pick()
	tty.press("暗色", "Tab")
	tty.expect(`1 of 6(?s:.*)\[claude\]`)
	tty.press("", "Enter")
	tty.expect(`^claude in blog-theme\n# Continue: Add a dark theme`)
	tty.press("every key", "Enter")
	tty.expect(`^read every key\nstatus 0`)
}

// The tool list and the instructions are paid for in every conversation of every project.
func TestWhatTheServerCostsAnAgent(t *testing.T) {
	t.Parallel()
	c := newWorkspace(t).connectMCP("claude-code")
	listed, err := c.ListTools(t.Context(), nil)
	must(t, err)
	tokens := capsule.Tokens(string(marshal(listed.Tools))) + capsule.Tokens(c.InitializeResult().Instructions)
	if t.Logf("%d tokens", tokens); tokens > 1800 {
		t.Error("that is over 1,800")
	}
}

func TestTheBoardKeepsAProjectThatWasCleaned(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	shop := m.repository("shop")
	c := shop.chat("claude")
	c.open("Fix the double charge")
	c.meetLimit()
	shop.git("clean", "-xdfq")
	says(t, m.stateport("board", m.src), "double charge", "cut off", "!broken")
}

func TestStandUpFollowsEditsToTheBranchThatTheyWereCommittedOn(t *testing.T) {
	t.Parallel()
	m := recordingEverywhere(t)
	shop := m.repository("shop")
	c := shop.chat("claude")
	c.open("Fix the double charge")
	c.edit("README.md")
	c.reply("It is mended.")
	shop.git("worktree", "add", "-q", "../elsewhere")
	elsewhere := m.folder("elsewhere")
	elsewhere.write("README.md", "By hand.\n")
	elsewhere.git("commit", "-qam", "Mend a typo")
	shop.git("checkout", "-qb", "retry")
	shop.git("commit", "-qam", "Reuse the key")
	says(t, shop.stateport("list", "ports", "--since", "1d"), "Reuse the key", "!typo")
	shop.git("checkout", "-q", "-")
	says(t, shop.stateport("list", "ports", "--since", "1d"), "Reuse the key", "!typo")
}
