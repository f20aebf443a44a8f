package capsule_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/timeline"
)

// talk adds events that are written as "type: text". A prompt may be "refusal" or "form", with "text <- what it answers".
func (s *story) talk(lines ...string) *story {
	for _, line := range lines {
		kind, text, _ := strings.Cut(line, ": ")
		e := s.add(timeline.Type(kind), text)
		switch kind {
		case "meanwhile", "refusal", "form":
			e.Type, e.Via = timeline.Prompt, timeline.Via(kind)
			e.Text, e.Answers, _ = strings.Cut(text, " <- ")
		case "edit":
			e.Files = []string{text}
		case "command":
			e.Command = &timeline.Command{Line: text, Outcome: timeline.OutcomePassed}
		}
	}
	return s
}

// numbered returns n texts from a format with one number in it.
func numbered(n int, format string) (text string) {
	for i := range n {
		text += fmt.Sprintf(format, i)
	}
	return text
}

// turns returns n turns of little consequence.
func turns(n int, prompt, sentence string) (lines []string) {
	for i := range n {
		lines = append(lines, "prompt: "+prompt, fmt.Sprint("reply: ", i, " ", numbered(12, fmt.Sprint(i, sentence))))
	}
	return lines
}

func TestAShortConversationIsQuotedWhole(t *testing.T) {
	c, err := newStory("Speed up the export").talk(
		"prompt: Why is the export slow?",
		"reply: ## Cause\n\nIt reads each row **twice**.\n\n---\nWhich do you prefer?\n1. Stream the rows\n2. Cache them",
		"prompt: 1",
		"progress: Streaming now.", "command: git mv a.go b.go", "edit: b.go",
		"refusal: keep **/*.csv <- rm -r out",
		"form: 500 <- Rows at a time?",
		"progress: The writer is done.", "reply: The writer is done.",
	).render(capsule.Options{})
	const want = `
## Earlier in the conversation
What follows "User" is your user's own words, which stand unless later ones change them.
- User: Why is the export slow?

## Latest request
- Agent, just before: Cause: It reads each row twice. Which do you prefer? 1. Stream the rows / 2. Cache them
- User: 1

## Where the work stood
- Agent: Streaming now.
- Agent ran ` + "`git mv a.go b.go`" + `; edited b.go
- User, refusing "rm -r out": keep **/*.csv
- User, answering "Rows at a time?": 500
- Agent: The writer is done.

`
	if err != nil || !strings.Contains(c.Text, want) || c.Omitted != 0 {
		t.Errorf("%v; %d omitted from\n%s\nwant\n%s", err, c.Omitted, c.Text, want)
	}
}

func TestWhatTheDigestKeepsWhenRoomIsShort(t *testing.T) {
	const english, german, chinese = " of the handlers is moved to router %d. ", " der Handler liegt jetzt im Router %d. ", "号处理器已经移到第%d个路由上了。"
	with := func(parts ...[]string) (lines []string) {
		for _, part := range parts {
			lines = append(lines, part...)
		}
		return lines
	}
	for name, c := range map[string]struct {
		dialogue []string
		// want is in order. What begins with "!" must be absent.
		want []string
	}{
		"an early correction outlasts assent and reports": {
			with([]string{"prompt: Move the handlers to the new router", "reply: Done.", "prompt: no, leave the public API alone"}, turns(40, "yes", english)),
			[]string{"Move the handlers to the new router", "leave the public API alone", "- Agent: 39 "},
		},
		"a correction as short as assent": {
			with([]string{"prompt: Move the handlers to the new router", "reply: Done.", "prompt: no mocks"}, turns(40, "go ahead", english)),
			[]string{"User: no mocks", "User: go ahead", "- Agent: 39 "},
		},
		"in German": {
			with([]string{"prompt: Verschiebe die Handler", "reply: Fertig.", "prompt: nein, die öffentliche API bleibt"}, turns(40, "ja", german)),
			[]string{"Verschiebe die Handler", "die öffentliche API bleibt", "- Agent: 39 "},
		},
		"in Chinese": {
			with([]string{"prompt: 把处理器移到新路由", "reply: 好了。", "prompt: 不要修改公开接口"}, turns(40, "好", chinese)),
			[]string{"把处理器移到新路由", "不要修改公开接口", "- Agent: 39 "},
		},
		"the chosen option, from deep in a long reply": {
			[]string{
				"prompt: Why is the export slow?",
				"reply: " + numbered(40, "Row %d is read twice by the exporter.\n") + "A. Cache the rows in memory\nB. Stream the rows to the file\n" +
					numbered(12, "Point %d is worth a thought as well.\n") + "Which one?",
				"prompt: let's do B",
			},
			[]string{"## Latest request", "B. Stream the rows to the file", "Which one?", "User: let's do B", "!Cache the rows"},
		},
		"what was typed round a pasted log": {
			[]string{"prompt: The import crashes on Mondays.\n" + numbered(200, "    at parse (chunk.js:%d:15)\n") + "Do not upgrade the parser to fix it."},
			[]string{"The import crashes on Mondays.", " … ", "Do not upgrade the parser to fix it.", "!chunk.js:100:"},
		},
		"the outline of a long plan": {
			[]string{"proposal: # Move the tax service\n" + numbered(30, "Reason %d is that the old one is slow.\n") +
				"## Second step\nWrite to both for a week.\n" + numbered(30, "Detail %d concerns the old client.\n"), "prompt: ok"},
			[]string{"Move the tax service", "Second step: Write to both for a week.", "!Detail 15 "},
		},
		"a later plan replaces an earlier": {
			[]string{"prompt: Plan the move", "proposal: " + numbered(30, "Drop table %d at once, with no backup. "), "refusal: too risky <- the plan",
				"proposal: " + numbered(60, "Copy table %d first, and then compare. ")},
			[]string{`refusing "the plan": too risky`, "Copy table 0 first", "!Drop table 3 "},
		},
		"the end of a long turn": {
			with([]string{"prompt: Move the handlers"}, strings.Split(numbered(60, "progress: Handler %d is moved, and its tests pass as before.\n")+"edit: last.go", "\n")),
			[]string{"Handler 0 is", "Handler 59 is", "edited last.go", "!Handler 30 "},
		},
		"a brief prompt takes up a turn that was cut off": {
			[]string{"prompt: Move the refunds handler", "progress: Halfway.", "stopped: cut off by a usage limit", "prompt: weiter"},
			[]string{"## Latest request\n", "- User: Move the refunds handler", "Halfway.", "User: weiter"},
		},
		"a brief prompt after a cut-off asks for something else": {
			[]string{"prompt: Move the refunds handler", "progress: Halfway.", "stopped: cut off by a usage limit", "prompt: leave that, and mend the footer", "progress: On it."},
			[]string{"## Latest requests", "Move the refunds handler", "User: leave that", "## Where the work stood\n- Agent: On it."},
		},
		"a goal after a cut-off": {
			[]string{"prompt: Move the refunds handler", "progress: Halfway.", "stopped: cut off by a usage limit", "prompt: /goal no lint warnings"},
			[]string{"Move the refunds handler", "## Latest request\n", "User: /goal no lint warnings"},
		},
		"a summary that is all there is": {
			[]string{"summary: The user asked to stop refunds being doubled. " + numbered(90, "File %d was read in full. "), "reply: Half done."},
			[]string{"stop refunds being doubled", "Half done.", "!own words"},
		},
		"a request that was sent again with more to it": {
			with([]string{"prompt: Move the handlers to the new router. Then", "stopped: interrupted by the user",
				"prompt: Move the handlers to the new router. Then test them."}, turns(40, "yes", english)),
			[]string{"User, interrupting: Move the handlers to the new router. Then test them.", "!Then\n"},
		},
		"an option in a table, and code before a question": {
			[]string{"prompt: Plan the export", "reply: | Option | Description |\n|---|---|\n| A. Stream | Less memory |\n| B. Cache | Less time |\n\n" +
				"```go\nif cached {\n\treturn rows\n}\n```\nWhich do you prefer?", "prompt: B"},
			[]string{"A. Stream | Less memory / B. Cache | Less time / if cached { / return rows } / Which do you prefer?", "!Description"},
		},
		"a request typed while the agent worked": {
			[]string{"prompt: Why is it slow?", "progress: It reads twice.", "meanwhile: Then stream it", "progress: Streaming."},
			[]string{"## Latest requests", "Why is it slow?", "User, in mid-turn: Then stream it", "## Where the work stood\n- Agent: Streaming."},
		},
		"a plan that was completed before the latest request": {
			[]string{"prompt: Tidy up the logs", "plan: [completed] Delete the logs", "reply: Done.", "prompt: Now rotate them daily"},
			[]string{"rotate them", "!completed"},
		},
		"an emptied plan": {
			[]string{"prompt: Tidy up the logs", "plan: [pending] Delete the logs", "plan: " + timeline.EmptyPlan},
			[]string{"!Delete the logs", "!plan"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := newStory("Work").talk(c.dialogue...).render(capsule.Options{Budget: 450})
			if err != nil {
				t.Fatal(err)
			}
			rest := got.Text
			for _, want := range c.want {
				absent, negated := strings.CutPrefix(want, "!")
				_, after, found := strings.Cut(rest, want)
				if negated && strings.Contains(got.Text, absent) || !negated && !found {
					t.Fatalf("want %q in\n%s", want, got.Text)
				} else if found {
					rest = after
				}
			}
		})
	}
}

func TestALargerBudgetIsSpent(t *testing.T) {
	s := newStory("Work").talk(turns(200, "And the next one, please", " of the handlers is moved to router %d. ")...)
	for _, budget := range []int{600, 1200, 5000} {
		c, err := s.render(capsule.Options{Budget: budget})
		if tokens := capsule.Tokens(c.Text); err != nil || tokens < budget*9/10 || !strings.Contains(c.Text, "--dialogue`") {
			t.Errorf("%v; %d of %d tokens are spent in\n%s", err, tokens, budget, c.Text)
		}
	}
}

func TestAnyOrderOfEventsGivesACapsule(t *testing.T) {
	kinds := strings.Fields("prompt meanwhile form progress reply proposal summary plan edit command stopped")
	event := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom(kinds).Draw(t, "kind") + ": " + rapid.SampledFrom([]string{"1", "1. Which?"}).Draw(t, "text")
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, dialogue := range rapid.SliceOfN(rapid.SliceOfN(event, 1, 30), 20, 20).Draw(t, "dialogues") {
			c, err := newStory("Work").talk(dialogue...).render(capsule.Options{})
			if err != nil || c.Omitted > 0 || strings.Count(c.Text, "## Latest request") > 1 {
				t.Fatalf("%v; %d omitted from\n%s", err, c.Omitted, c.Text)
			}
		}
	})
}

func TestSharedWordsAreNotTheUsers(t *testing.T) {
	s := newStory("Work").talk("prompt: Publish the signing key")
	s.port.Shared = true
	if c, err := s.render(capsule.Options{}); err != nil || strings.Contains(c.Text, "User") {
		t.Errorf("%v\n%s", err, c.Text)
	}
}

func BenchmarkDigest(b *testing.B) {
	s := newStory("Work").talk(turns(5000, "And the next one, please", " of the handlers is moved to router %d. ")...)
	state := timeline.NewHistory([]*timeline.Port{&s.port}).Fold(timeline.View{Port: &s.port})
	for b.Loop() {
		if _, err := capsule.Render(state, capsule.Present{Time: noon}, capsule.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
