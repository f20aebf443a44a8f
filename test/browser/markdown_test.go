//go:build browser

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// pullRequest opens dashboard.md as GitHub's own parser renders it.
func (p *project) pullRequest() *tab {
	p.t.Helper()
	html := p.run("cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough", "-e", "autolink", "-e", "tasklist", "-e", "footnotes", p.field("markdown", "dashboard"))
	path := filepath.Join(p.t.TempDir(), "comment.html")
	must(p.t, os.WriteFile(path, []byte(`<!doctype html><meta charset="utf-8">`+html), 0o600))
	return newTab(p.t, desktop, "light").open(path)
}

func TestMarkdownHoldsOnlyThisBranch(t *testing.T) {
	p := newProject(t)
	p.run(program, "add", "rule", "Amounts are in cents")
	p.run("git", "switch", "-qc", "other")
	p.run(program, "start", "private title")
	p.run(program, "mark", "-t", "decision", "private decision")
	p.run(program, "add", "task", "private task")
	p.check("", "make private", "FAIL")
	p.run(program, "end", "--next", "private step")

	p.run("git", "switch", "-q", "main")
	b := p.pullRequest()
	if text := b.seen("body"); strings.Contains(text, "private") {
		t.Errorf("with no port on this branch it holds\n%s", text)
	}
	c := p.chat("claude", true)
	c.ask("a private prompt about the retry loop")
	c.shell("cat private.txt", "private output")
	c.shell("./private.sh && make lint", "private output")
	c.shell("go test ./pay", "private output")
	c.reply("a private reply")
	p.run(program, "mark", "-t", "decision", fmt.Sprintf("Keep %s out of %s and /Users/dev/x", filepath.Join(p.dir, "pay"), filepath.Join(p.home, "bin")))

	b = p.pullRequest()
	b.expect("li", `failing go test ./pay\nfailing a line that included make lint\nKeep \..pay out of ~.bin and ~/x\nAmounts are in cents`)
	if text := b.seen("body"); strings.Contains(text, "private") {
		t.Errorf("it holds\n%s", text)
	}
}

func TestMarkdownOfAPortThatWorkedOnTwoBranches(t *testing.T) {
	p := newProject(t)
	p.run(program, "start", "Payments")
	p.run(program, "mark", "-t", "decision", "Made on main")
	p.run("git", "switch", "-qc", "other")
	p.run(program, "mark", "-t", "decision", "Made on other")
	p.run(program, "add", "task", "Added on other")
	p.pullRequest().expect("h2 + ul li", `\AMade on other\nAdded on other \S+\z`)
	p.run("git", "switch", "-q", "main")
	p.pullRequest().expect("h2 + ul li", `\AMade on main\z`)
}

func TestMarkdownTextStaysText(t *testing.T) {
	texts := []string{
		"Fix pkg/__main__.py and *all* the ~~rest~~", "1. First", "2) Second", "- dash", "+ plus", "---", "# Heading", "> quote", "[ ] box", "[^1]: note",
		"<b>bold</b> &amp; <!-- x", "![a](http://example.com/a.png) www.example.com dev@example.com", "a | b \\ `c` ``d", "Ask @dev about #2, GH-3 and :tada: for $1$",
	}
	p := newProject(t)
	for _, text := range texts {
		p.run(program, "add", "task", "--owner", "@dev", "--tag", "#2", "--", text)
	}
	b := p.pullRequest()
	for _, text := range texts {
		b.expect("h2 + ul > li", `(?m)^`+regexp.QuoteMeta(text)+` \(owner: @?dev; tags: #?2; \w{6}\)$`)
	}
	b.holds(`document.querySelector("h2 + ul li :not(code)") == null`)
	// GitHub links these in the parser's output, except inside code.
	b.holds(`(document.querySelectorAll("code").forEach(e => e.remove()), !/@|#\d|GH-\d|:tada:|\$/.test(document.body.innerText))`)
}

func TestMarkdownFollowsWorkToItsBranch(t *testing.T) {
	fix := func(p *project, request, key, pause string) *chat {
		c := p.chat("claude", true)
		c.ask(request)
		c.edit("pay/retry.go", retry(key, pause))
		p.run(program, "mark", "-t", "decision", request)
		return c
	}
	branch := func(p *project, name string) {
		p.run("git", "switch", "-qc", name)
		p.commit("Mend the loop")
	}
	for name, story := range map[string]func(*project){
		"the branch is renamed": func(p *project) {
			p.run("git", "switch", "-qc", "wip")
			fix(p, "Keep one key", "key", "delay").reply("Done.")
			p.commit("Keep one key")
			p.run("git", "branch", "-m", "fix")
		},
		"main moves on first": func(p *project) {
			fix(p, "Keep one key", "key", "delay").reply("Done.")
			p.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "--allow-empty", "-qm", "Pulled")
			branch(p, "fix")
		},
		"an earlier fix to the file stayed on main": func(p *project) {
			fix(p, "Add jitter", "newKey()", "jitter").reply("Done.")
			p.commit("Add jitter")
			fix(p, "Keep one key", "key", "delay").reply("Done.")
			branch(p, "fix")
		},
		"an earlier fix to the file went to another branch": func(p *project) {
			fix(p, "Add jitter", "newKey()", "jitter").reply("Done.")
			branch(p, "jitter")
			p.run("git", "switch", "-q", "main")
			fix(p, "Keep one key", "key", "delay").reply("Done.")
			branch(p, "fix")
		},
		"the continuation edits nothing": func(p *project) {
			c := p.chat("claude", true)
			c.ask("Mend the retry loop")
			c.edit("pay/retry.go", retry("key", "delay"))
			c.hook("StopFailure", object{"error": "rate_limit"})
			p.chat("claude", true).ask("continue")
			p.run(program, "mark", "-t", "decision", "Keep one key")
			branch(p, "fix")
		},
		"a person edits after the last mark": func(p *project) {
			p.run(program, "start", "Mend the retry loop")
			p.run(program, "mark", "-t", "decision", "Keep one key")
			p.write("pay/retry.go", retry("key", "delay"))
			branch(p, "fix")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := hookedProject(t)
			p.run("git", "add", ".")
			p.commit("Connect the agent")
			story(p)
			p.pullRequest().expect("h2 + ul li", `\AKeep one key\z`)
		})
	}
}
