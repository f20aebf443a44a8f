//go:build browser

package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	// outcomes are the headings of the diffs that stand between messages, and addedLines all the lines that those add.
	outcomes   = ".outcome > summary, p.outcome"
	addedLines = `[...document.querySelectorAll(".outcome .hunks ins")].map(e => e.textContent.trim()).join(" ")`
)

func hookedProject(t *testing.T) (*project, *chat) {
	t.Helper()
	p := newProject(t)
	p.run(program, "setup", "claude")
	return p, p.chat("claude", true)
}

// script runs a command that changes a file in a way that its line does not show.
func (c *chat) script(name, content string) {
	c.t.Helper()
	c.use("Bash", object{"command": "python3 tools/rewrite.py"}, "", func() { c.write(name, content) })
}

// restored runs the panel's command with --worktree, and returns a file of the new worktree.
func (p *project) restored(command, name string) string {
	p.t.Helper()
	dir := filepath.Join(p.t.TempDir(), "again")
	p.run(program, append(strings.Fields(command)[1:], "--worktree", dir)...)
	content, _ := os.ReadFile(filepath.Join(dir, name)) // it may be absent
	return string(content)
}

func (b *tab) adds(lines string) {
	b.t.Helper()
	if got := b.eval(addedLines); got != lines {
		b.t.Errorf("the turns add %q, and not %q", got, lines)
	}
}

func TestAnEditShowsTheCodeThatItsCommandRestores(t *testing.T) {
	p, c := hookedProject(t)
	c.ask("Write the notes")
	c.edit("notes.txt", "first\n")
	c.script("notes.txt", "second\n")
	c.hooked = false // only the transcript tells of this one
	c.edit("notes.txt", "third\n")
	c.hooked = true
	c.reply("Written.")
	page := p.replayPage("latest")

	atEachWidth(t, func(b *tab, _ int64) {
		edits := strings.Fields(b.open(page).eval(`[...document.querySelectorAll(".event[data-tone=edit]")].map(e => e.id).join(" ")`))
		if len(edits) != 3 {
			b.t.Fatalf("the edits are %q", edits)
		}
		for i, want := range []struct{ shown, restored string }{
			{`\+first\z`, "first\n"}, {`-first \+second\z`, "second\n"}, {`No snapshot shows the lines.* from before it, at ` + edits[1], "second\n"},
		} {
			b.eval(`location.hash = "` + edits[i] + `"`)
			b.expect("#diff", want.shown)
			if got := p.restored(b.seen("#command"), "notes.txt"); got != want.restored {
				b.t.Errorf("at %s the worktree has %q", edits[i], got)
			}
		}
	})
}

func TestAKilledTurnHasItsDiffUnderItsAuthor(t *testing.T) {
	p, c := hookedProject(t)
	c.ask("Write the notes on retries")
	c.script("notes.txt", "by claude\n")
	killed := p.field("port_id", "status")
	next := p.chat("codex", true)
	next.hook("SessionStart", object{"source": "startup"})
	next.ask("continue")
	p.write("more.txt", "by codex\n")
	next.reply("Finished.")
	p.dashboardPage() // which gives both a room
	page := p.replayPage(killed)
	if got := p.restored("stateport continue "+killed, "notes.txt"); got != "by claude\n" {
		t.Errorf("the killed port's command gives %q", got)
	}

	atEachWidth(t, func(b *tab, _ int64) {
		b.open(page).adds("+by claude")
		b.expect("#ahead", `\ALeft unfinished: Write the notes`)
		b.inView("#ahead")
		b.expect(".agent text", `\AClaude Code\z`)
		b.expect("nav p", `\A→ Continued by Codex on `)
		b.follow("nav a")
		b.adds("+by codex")
		b.expect(outcomes, `\AThis turn's diff 1 file \+1 −0\z`)
	})
}

func TestOtherPeoplesLinesAreNotInATurnsDiff(t *testing.T) {
	p, c := hookedProject(t)
	c.ask("Write the notes")
	port := p.field("port_id", "status")
	c.edit("notes.txt", "agent\n")
	p.write("notes.txt", "agent\nperson\n")
	p.run("git", "add", "notes.txt")
	p.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Notes")
	c.hook("SessionStart", object{"source": "resume"})
	c.ask("Go on")
	neighbour := p.chat("claude", true)
	neighbour.ask("Add a dark theme to the settings page")
	neighbour.edit("theme.css", "neighbour\n")
	c.edit("more.txt", "again\n")
	c.reply("Written.")
	page := p.replayPage(port)

	atEachWidth(t, func(b *tab, _ int64) {
		b.open(page).expect(outcomes, `\AThis turn's diff 1 file \+1 −0\nChanged outside the conversation 1 file \+1 −0\nThis turn's diff 1 file \+1 −0\z`)
		b.adds("+agent +person +again")
	})
}

func TestATurnThatRepeatsAChangeHasItsDiff(t *testing.T) {
	p, c := hookedProject(t)
	for _, key := range []string{"order.Key()", "newKey()", "order.Key()"} {
		c.ask("Use " + key + " in the retry loop")
		c.edit("pay/retry.go", retry(key, "delay"))
		c.reply("It uses " + key)
	}
	page := p.replayPage("latest")
	atEachWidth(t, func(b *tab, _ int64) {
		b.open(page).expect(outcomes, `\A(This turn's diff 1 file \+1 −1\n?){3}\z`)
	})
}

func TestNothingIsFreshAfterACommandThatNoSnapshotFollowed(t *testing.T) {
	p, c := hookedProject(t)
	c.ask("Run the tests, and rewrite the loop")
	c.shell("go test ./...", "")
	c.shell("cat pay/retry.go", "")
	c.hooked = false // the client dies before any hook runs
	c.script("pay/retry.go", "package pay\n")
	page := p.replayPage("latest")
	atEachWidth(t, func(b *tab, _ int64) {
		b.open(page).expect(checks, `\Apassed go test .*A command has run since`)
		b.holds(`[...document.querySelectorAll("svg.check rect")].map(r => r.dataset.tone).join() == "fresh,passed"`)
	})
}
