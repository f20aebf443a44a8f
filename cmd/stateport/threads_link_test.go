package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/timeline"
)

const invoiceTask, invoiceRule = "Round the invoice totals to whole cents", "never change the stored amounts"

func (w *workspace) cutOffInvoiceTask() {
	c := w.begin(invoiceTask, "invoice.go")
	c.reply("Begun. Refunds are still to do.")
	c.ask(invoiceRule)
	c.limit()
}

// ownPort returns the conversation's newest port.
func (c *chat) ownPort() timeline.Port {
	c.t.Helper()
	p, _ := c.inShell().history()
	return p
}

func TestWhatLinksAConversationToAThread(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		requests []string
		edit     string
		want     timeline.Reason
	}{
		{[]string{"continue"}, "ledger.go", timeline.Requested},
		{[]string{"Mach bitte dort weiter, wo es aufgehört hat"}, "ledger.go", timeline.Requested},
		{[]string{"继续吧"}, "ledger.go", timeline.Requested},
		{[]string{"take over from Claude and get it finished"}, "ledger.go", timeline.Requested},
		{[]string{"Carry on with the refunds"}, "refund.go", timeline.Requested},
		{[]string{"Carry on with the onboarding page"}, "welcome.html", ""},
		{[]string{"Carry on with the shipping totals"}, "shipping.go", ""},
		{[]string{"Carry on with the refund tests"}, "refund_test.go", timeline.Requested},
		{[]string{"Go ahead and add a dark theme"}, "theme.css", ""},
		{[]string{"Finish rounding the invoice totals"}, "ledger.go", timeline.Requested},
		{[]string{"hi", "keep going"}, "ledger.go", timeline.Requested},
		{[]string{"termine ce qui était en cours"}, "invoice.go", timeline.SharedFiles},
		{[]string{"hi", "Add a dark theme to the settings page"}, "theme.css", ""},
		{[]string{"Add Claude as a model provider"}, "providers.ts", ""},
		{[]string{"The continue button is hidden on small screens"}, "button.css", ""},
		{[]string{"Resume uploads after the network comes back"}, "upload.go", ""},
		{[]string{"Round the tax totals in the yearly report"}, "report.go", ""},
	} {
		t.Run(strings.Join(c.requests, ", "), func(t *testing.T) {
			t.Parallel()
			w := hookedWorkspace(t)
			w.cutOffInvoiceTask()
			next := w.begin(c.requests[0])
			for _, request := range c.requests[1:] {
				next.reply("Hello.")
				next.ask(request)
			}
			next.edit(c.edit)
			next.limit()
			var got timeline.Reason
			if parent := next.ownPort().Parent; parent != nil {
				got = parent.Reason
			}
			if got != c.want {
				t.Errorf("the link is %q, want %q", got, c.want)
			}
			if capsule := w.stateport("capsule"); c.want != "" {
				says(t, capsule, "# Continue: "+invoiceTask+"\n", invoiceRule, "!Other open work")
			} else {
				says(t, capsule, "# Continue: "+c.requests[len(c.requests)-1], "- "+invoiceTask+" (Claude Code, cut off by a usage limit", "!"+invoiceRule)
			}
		})
	}
}

func TestAWordThatAnyTaskHasLinksNothing(t *testing.T) {
	t.Parallel()
	for first, next := range map[string]string{
		"Fix the invoice rounding":       "Continue with the signup fix",
		"Write tests for the tokenizer":  "Keep working on the uploader tests",
		"Migrate the customers database": "Resume the Svelte migration",
	} {
		w := hookedWorkspace(t)
		w.begin(first, "first.go").limit()
		if parent := w.begin(next, "next.go").ownPort().Parent; parent != nil {
			t.Errorf("%q was joined to %q: %+v", next, first, parent)
		}
	}
}

func TestAFileThatAThreadHasCommittedLinksNothing(t *testing.T) {
	t.Parallel()
	for file, linked := range map[string]bool{"invoice.go": false, "refund.go": true} {
		w := hookedWorkspace(t)
		c := w.begin(invoiceTask, "invoice.go")
		w.git("add", ".")
		w.git("commit", "-qm", "Round them")
		c.edit("refund.go")
		c.limit()
		if parent := w.begin("Log each total in the audit trail", file).ownPort().Parent; (parent != nil) != linked {
			t.Errorf("after an edit of %s the link is %+v", file, parent)
		}
	}
}

func TestPortsJoinedToOneMakeOneThread(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	var ids []string
	for i, request := range []string{invoiceTask, "Quote every cell of the report", "Add a header row to the sheet"} {
		c := w.begin(request, fmt.Sprint(i, ".go"))
		c.reply("Begun.")
		ids = append(ids, c.ownPort().ID)
	}
	for _, id := range []string{ids[1], ids[2], ids[2]} {
		w.stateport("set", id, "--parent", ids[0])
	}
	says(t, w.stateport("capsule"), "# Continue: "+invoiceTask+"\n", "Quote every cell", "Add a header row", "!Other open work")
}

func TestAPortThatIsPartedLosesItsThreadsTitle(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.cutOffInvoiceTask()
	c := w.begin("continue")
	c.reply("With what?")
	c.ask("Build the welcome screen")
	c.inShell().stateport("end", "--next", "Style it")
	id := c.ownPort().ID
	w.stateport("set", id, "--parent", "")
	for _, args := range [][]string{{"search", "welcome"}, {"timeline", id}} {
		heading, _, _ := strings.Cut(w.stateport(args...), "\n")
		says(t, heading, "Build the welcome screen")
	}
}

func TestBoardNamesTheWorkThatWasCutOff(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.cutOffInvoiceTask()
	w.begin("Add a dark theme to the settings page", "theme.css").reply("Which shade?")
	says(t, w.stateport("board"), invoiceTask, "cut off", "!dark theme")
}

func TestTheLatestThread(t *testing.T) {
	t.Parallel()
	answered := func(w *workspace) { w.begin(invoiceTask, "invoice.go").reply("Nothing remains.") }
	commit := func(w *workspace) {
		w.git("add", ".")
		w.git("commit", "-qm", "Commit it")
	}
	const theme = "Add a dark theme to the settings page"
	for name, c := range map[string]struct {
		first, then func(*workspace)
		want        []string
	}{
		"a side question": {(*workspace).cutOffInvoiceTask, func(w *workspace) {
			w.begin("What does EINTR mean here?").reply("An interrupted call. Shall I retry it?")
		}, []string{"# Continue: " + invoiceTask + "\n", invoiceRule, "usage limit", "!EINTR"}},
		"a longer chat": {(*workspace).cutOffInvoiceTask, func(w *workspace) {
			c := w.begin("How do maps and slices differ?")
			c.reply("In several ways.")
			c.ask("And which is faster?")
			c.reply("It depends.")
		}, []string{"# Continue: " + invoiceTask + "\n"}},
		"a question that takes a check": {answered, func(w *workspace) {
			c := w.begin("Is the build green today?")
			c.shell("go test ./...", "")
			c.reply("Yes.")
		}, []string{"# Continue: " + invoiceTask + "\n"}},
		"other work that is still going on": {(*workspace).cutOffInvoiceTask, func(w *workspace) {
			w.begin(theme, "theme.css")
		}, []string{"# Continue: " + invoiceTask + "\n", invoiceRule, "- " + theme}},
		"other work that was committed": {(*workspace).cutOffInvoiceTask, func(w *workspace) {
			c := w.begin(theme, "theme.css")
			w.git("add", "theme.css")
			w.git("commit", "-qm", "Add a theme")
			c.reply("Committed.")
		}, []string{"# Continue: " + invoiceTask + "\n", invoiceRule, "!Other open work"}},
		"a new request after a finished turn": {answered, func(w *workspace) {
			w.begin(theme)
		}, []string{"# Continue: " + theme, "!Nothing remains", "- " + invoiceTask + " ("}},
		"finished work after committed work": {answered, func(w *workspace) {
			commit(w)
			w.begin(theme, "theme.css").reply("Added.")
			w.stateport("end", "--done")
		}, []string{"# Finished: " + theme, "!invoice totals"}},
		"the same file after the user's commit": {answered, func(w *workspace) {
			commit(w)
			w.begin(theme, "invoice.go")
		}, []string{"# Continue: " + theme, "!invoice totals"}},
		"other work after a hand-over": {func(w *workspace) {
			w.stateport("start", "Invoices")
			w.stateport("end", "--next", "Round the totals")
		}, func(w *workspace) {
			w.begin(theme, "theme.css").reply("Added.")
		}, []string{"# Continue: " + theme, "!Round the totals", "- Invoices (ended with a next step"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := hookedWorkspace(t)
			c.first(w)
			c.then(w)
			says(t, w.stateport("capsule"), c.want...)
		})
	}
}

func TestALinkIsCorrectedByHand(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.cutOffInvoiceTask()
	first, _ := w.history()
	c := w.begin("Add a dark theme to the settings page", "invoice.go")
	second := c.ownPort().ID
	says(t, w.stateport("capsule", second), invoiceRule)

	says(t, w.stateport("set", second, "--parent", ""), "begins a thread of its own")
	c.edit("invoice.go")
	says(t, w.stateport("capsule", second), "# Continue: Add a dark theme", "!"+invoiceRule, "- "+invoiceTask)

	says(t, w.stateport("set", second, "--parent", first.ID), second+" continues "+first.ID)
	says(t, w.stateport("set", second, "--parent", first.ID), "Nothing changed")
	says(t, w.stateport("capsule", second), "# Continue: "+invoiceTask, invoiceRule, "dark theme", "!Other open work")
	says(t, w.exits(2, "set", first.ID, "--parent", second), "cannot also come before it")
	says(t, w.exits(2, "set", first.ID, "--parent", first.ID), "cannot continue itself")
	says(t, w.exits(2, "set", w.add("task", "Round"), "--parent", first.ID), "only a port has a parent")
}

func TestAnAgentTakesUpAListedThread(t *testing.T) {
	t.Parallel()
	for name, takeUp := range map[string]func(c *chat, portID string) string{
		"from its shell": func(c *chat, _ string) string {
			threads := c.threads()
			return c.inShell().stateport(strings.Fields(threads[len(threads)-1].TakeUp)[1:]...)
		},
		"over MCP": func(c *chat, portID string) string {
			return c.inShell().connectMCP("claude-code").call("start", `{"parent": "`+portID+`"}`)
		},
	} {
		for _, hadOtherWork := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				w := hookedWorkspace(t)
				w.cutOffInvoiceTask()
				first, _ := w.history()
				c := w.begin("The accountant is waiting for her figures")
				if hadOtherWork {
					c.edit("letter.md")
					c.reply("I have written to her.")
					c.ask("Now do what she asked for")
				}
				says(t, takeUp(c, first.ID), invoiceRule)
				c.edit("ledger.go")
				c.limit()
				capsule := ownPart(w.stateport("capsule"))
				says(t, capsule, "# Continue: "+invoiceTask, invoiceRule, "ledger.go")
				if strings.Contains(capsule, "accountant") == hadOtherWork {
					t.Errorf("with other work before (%v) the capsule is\n%s", hadOtherWork, capsule)
				}
				// A port that was started by hand would take this conversation too.
				if later := w.begin("Add a dark theme to the settings page").ownPort(); later.Parent != nil || !later.Automatic {
					t.Errorf("later work went to %+v", later)
				}
			})
		}
	}
}

func TestEveryViewGivesAThreadOneState(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.stateport("start", "Refunds")
	w.stateport("end", "--next", "Write the refund test")
	w.begin("What does EINTR mean here?").reply("An interrupted call.")
	w.begin("Add a dark theme to the settings page", "theme.css").reply("The colours are in.\n\nWhich toggle do you want?\n1. A switch\n2. A menu")
	c := w.begin(invoiceTask, "invoice.go")
	c.append([]byte(`{"type":"assistant","isApiErrorMessage":true,"error":"rate_limit","message":{"content":"Limit reached."}}` + "\n")) // and no hook tells of it

	var listing struct {
		Items []struct {
			Thread *struct{ State timeline.ThreadState }
		}
	}
	w.decode(&listing, "list", "ports", "--json")
	var listed, inStatus []timeline.ThreadState
	for _, item := range listing.Items {
		if item.Thread != nil {
			listed = append(listed, item.Thread.State)
		}
	}
	threads := w.threads()
	for _, thread := range threads {
		inStatus = append(inStatus, thread.State)
	}
	want := []timeline.ThreadState{timeline.CutOff, timeline.AwaitsAnswer, timeline.HasNextStep}
	if !slices.Equal(listed, want) || !slices.Equal(inStatus, want) || threads[1].Question != "Which toggle do you want?" {
		t.Fatalf("list ports has %q, and status %+v", listed, threads)
	}
	for _, view := range []string{"status", "capsule", "list ports"} {
		says(t, w.stateport(strings.Fields(view)...), "cut off by a usage limit", "waiting for an answer", "Refunds")
	}
}

func TestAThreadIsOpenWhileItsEditsAreUncommitted(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	isListed := func(want bool) {
		t.Helper()
		if threads := w.threads(); (len(threads) == 1) != want {
			t.Fatalf("the threads are %+v", threads)
		}
	}
	w.cutOffInvoiceTask()
	c := w.begin("continue", "ledger.go")
	w.git("add", "ledger.go")
	w.git("commit", "-qm", "Round the ledger")
	c.shell("git commit -m 'Round the ledger' ledger.go", "")
	c.reply("The ledger is committed.")
	isListed(true)

	w.sleep(10 * 24 * time.Hour)
	w.chat("codex").start("startup") // which ends the idle ports
	isListed(true)
	w.git("add", ".")
	w.git("commit", "-qm", "Round the invoices")
	isListed(false)

	w.begin("Add a dark theme to the settings page", "theme.css").reply("Added.")
	w.git("stash", "-qu")
	isListed(true)
}

func TestAnEarlierPortNamesItsWholeThread(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.cutOffInvoiceTask()
	first, _ := w.history()
	w.begin("continue", "ledger.go").reply("The ledger rounds half to even.")
	says(t, w.begin("See to the accountant's figures").inShell().stateport("continue", first.ID, "--start"), "half to even")
	if threads := w.threads(); len(threads) != 1 {
		t.Errorf("the threads are %+v", threads)
	}
	w.stateport("set", first.ID, "--status", "done")
	if threads := w.threads(); len(threads) != 0 {
		t.Errorf("once it is finished the threads are %+v", threads)
	}
}

func TestForgettingChangesNoLink(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.cutOffInvoiceTask()
	first, _ := w.history()
	told := w.chat("claude")
	says(t, told.start("startup"), invoiceTask)
	w.begin("Add a dark theme to the settings page", "theme.css").limit()
	w.stateport("forget", w.add("risk", "A slip"))
	told.ask("continue")
	if parent := told.ownPort().Parent; parent == nil || parent.PortID != first.ID {
		t.Errorf("it goes on from %+v, and was told of %s", parent, first.ID)
	}
}

func TestForgettingTheFirstRequestKeepsItsThreadWhole(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.cutOffInvoiceTask()
	first, _ := w.history()
	w.begin("continue", "ledger.go").reply("The ledger rounds half to even.")
	request := w.port(first.ID).Events[1]
	says(t, w.stateport("timeline", "--all"), "earlier   "+request.ID, "!evt-0002  "+request.ID)
	w.stateport("forget", request.ID)
	if threads := w.threads(); len(threads) != 1 {
		t.Errorf("the threads are %+v", threads)
	}
}

func TestALimitShowsInAPortThatConversationsShare(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.stateport("start", "This week")
	w.cutOffInvoiceTask()
	w.begin("Add a dark theme to the settings page", "theme.css").reply("Added.")
	says(t, w.stateport("status"), invoiceTask+" (Claude Code, cut off by a usage limit")
	w.begin("continue", "ledger.go").reply("Rounded.")
	says(t, w.stateport("status"), "!usage limit")
}

func TestLinksOfAnEarlierReleaseAreJudgedOnce(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.cutOffInvoiceTask()
	first, _ := w.history()
	// That release gave every conversation the port that it was briefed on as its parent.
	asReleased := func(c *chat) (id, content string) {
		id = c.ownPort().ID
		w.stateport("end", "--port", id, "--next", "Go on")
		name := filepath.Join(".stateport", "ports", id+".json")
		lines := slices.DeleteFunc(strings.SplitAfter(w.read(name), "\n"), func(line string) bool { return strings.HasPrefix(line, `  "parent"`) })
		content = strings.Join(slices.Insert(lines, 1, `  "parent": {"port_id":"`+first.ID+`","event_id":"evt-0006"},`+"\n"), "")
		w.write(name, content)
		return id, content
	}
	other, _ := asReleased(w.begin("Add a dark theme to the settings page", "theme.css"))
	same, written := asReleased(w.begin("Continue with the rounding", "ledger.go"))
	wantThreads := func() {
		t.Helper()
		says(t, ownPart(w.stateport("capsule", same)), "# Continue: "+invoiceTask, invoiceRule)
		says(t, ownPart(w.stateport("capsule", other)), "# Continue: Add a dark theme", "!"+invoiceRule)
	}
	wantThreads()

	w.begin("What does EINTR mean here?")
	w.begin("And EAGAIN, what is that?")
	must(t, os.RemoveAll(filepath.Join(w.dir, ".stateport", "cache")))
	wantThreads()
	if notes := w.stateport("timeline", w.portTitled("Notes")); strings.Count(notes, " link ") != 2 {
		t.Errorf("the judgements are not stored once:\n%s", notes)
	}
	if w.read(filepath.Join(".stateport", "ports", same+".json")) != written {
		t.Error("the port's file was rewritten")
	}
}
