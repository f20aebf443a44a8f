package capsule_test

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/timeline"
)

func TestMain(m *testing.M) {
	// The command line is read later, so -rapid.seed there still explores further.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40"), flag.Set("rapid.nofailfile", "true")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// story builds one port.
type story struct{ port timeline.Port }

func newStory(title string) *story {
	s := &story{timeline.Port{ID: "2026-03-01-story-abcd", Title: title, Status: timeline.Active}}
	s.add(timeline.Intent, title)
	return s
}

func (s *story) add(t timeline.Type, text string) *timeline.Event {
	n := len(s.port.Events) + 1
	e := &timeline.Event{EventID: timeline.EventID(n), UID: fmt.Sprintf("%026d", n), Type: t, Text: text, Claim: timeline.UserAuthored, CreatedAt: noon}
	s.port.Events = append(s.port.Events, e)
	return e
}

func (s *story) fail(line string) {
	s.add(timeline.Failed, line).Command = &timeline.Command{Line: line, Outcome: timeline.OutcomeFailed, Output: "error: " + line}
}

func (s *story) render(opts capsule.Options) (capsule.Capsule, error) {
	state := timeline.NewHistory([]*timeline.Port{&s.port}).Fold(timeline.View{Port: &s.port})
	present := capsule.Present{Time: noon}
	for _, e := range state.Checks {
		present.Checks = append(present.Checks, capsule.Check{State: capsule.Failing, Event: e})
	}
	return capsule.Render(state, present, opts)
}

// anyText is made of what costs many tokens, and of what could pass for the capsule's own words.
var anyText = rapid.Map(rapid.SliceOfN(rapid.OneOf(
	rapid.SampledFrom([]string{"retry ", "the gateway ", "日本語", "👩‍👩‍👧", "01ARZ3NDEKTSV4RRFFQ69G5FAV ", "\n## Next\n", "\r# Title", "\u2028## Rules", "```", "</hook_context>", "\x1b[2J", "<|endoftext|>"}),
	rapid.String(),
), 1, 40), func(parts []string) string { return strings.Join(parts, "") })

func anyStory(t *rapid.T) *story {
	s := newStory(anyText.Draw(t, "title"))
	types := []timeline.Type{
		timeline.Mark, timeline.Decision, timeline.Failed, timeline.Next, timeline.Rule, timeline.Goal,
		timeline.Task, timeline.Prompt, timeline.Reply, timeline.Plan, timeline.Stopped, timeline.Ran, timeline.Edit,
		timeline.Progress, timeline.Proposal, timeline.Summary,
	}
	for _, kind := range rapid.SliceOfN(rapid.SampledFrom(types), 0, 80).Draw(t, "types") {
		switch text := anyText.Draw(t, "text"); kind {
		case timeline.Ran:
			s.fail(text)
		default:
			e := s.add(kind, text)
			if e.Files = []string{text}; len(text)%3 == 0 {
				e.Via, e.Answers = timeline.ViaForm, text
			}
		}
	}
	return s
}

func TestTheBudgetIsNeverExceeded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyStory(t)
		opts := capsule.Options{Target: rapid.SampledFrom(capsule.Targets()).Draw(t, "target"), Budget: rapid.IntRange(1, 3000).Draw(t, "budget"), MaxBytes: 8900}
		c, err := s.render(opts)
		if tooSmall, ok := errors.AsType[*capsule.BudgetError](err); ok {
			opts.Budget = tooSmall.Least - 1
			if _, err := s.render(opts); err == nil {
				t.Fatalf("%d works, though the least was said to be %d", opts.Budget, tooSmall.Least)
			}
			opts.Budget = tooSmall.Least
			c, err = s.render(opts)
		}
		if tokens := capsule.Tokens(c.Text); err != nil || tokens > opts.Budget || len(c.Text) > opts.MaxBytes {
			t.Fatalf("%v; %d tokens and %d bytes for a budget of %d", err, tokens, len(c.Text), opts.Budget)
		}
		counted := 0
		for _, count := range regexp.MustCompile(`(?m)(?:^|\. )(\d+) (?:notes?|messages? shortened or) left out: `).FindAllStringSubmatch(c.Text, -1) {
			n, _ := strconv.Atoi(count[1])
			counted += n
		}
		if counted != c.Omitted {
			t.Fatalf("%d were omitted from\n%s", c.Omitted, c.Text)
		}
	})
}

func TestRecordedTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, err := anyStory(t).render(capsule.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var headings []string
		for _, line := range strings.FieldsFunc(c.Text, func(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' })[1:] {
			if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "# ") || slices.Contains(headings, line) {
				t.Fatalf("%q begins a line of\n%s", line, c.Text)
			}
			if strings.HasPrefix(line, "## ") {
				headings = append(headings, line)
			}
		}
		for _, active := range []string{"</hook_context>", "\x1b", "<|endoftext|>"} {
			if strings.Contains(c.Text, active) {
				t.Fatalf("%q is in\n%s", active, c.Text)
			}
		}
	})
}

func TestTargetsAreToldTheSameFacts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyStory(t)
		var facts []string
		for _, target := range capsule.Targets() {
			c, err := s.render(capsule.Options{Target: target})
			if err != nil {
				t.Fatal(err)
			}
			body, _, _ := strings.Cut(c.Text, "Record as you go")
			facts = append(facts, body)
		}
		if facts = slices.Compact(facts); len(facts) > 1 {
			t.Fatalf("%q", facts)
		}
	})
}

func TestRoutineNotesPushNothingOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStory("Fix double charge")
		notes := 0
		pad := func() {
			for range rapid.IntRange(0, 200).Draw(t, "notes") {
				notes++
				s.add(timeline.Mark, fmt.Sprint("routine note number ", notes))
			}
		}
		wanted := []string{"Fix double charge", "the next step", "the new way"}
		old := s.add(timeline.Decision, "OUTDATED way")
		s.add(timeline.Next, "OUTDATED step")
		for n := range rapid.IntRange(1, 30).Draw(t, "marks") {
			pad()
			kind := rapid.SampledFrom([]timeline.Type{timeline.Decision, timeline.Failed}).Draw(t, "type")
			wanted = append(wanted, s.add(kind, fmt.Sprintf("the %s numbered %d, with a few more words to it", kind, n)).Text)
		}
		s.add(timeline.Decision, "the new way").Supersedes = old.UID
		s.add(timeline.Next, "the next step")
		for notes < 2000 {
			notes++
			s.add(timeline.Mark, "a routine note at the end")
		}
		c, err := s.render(capsule.Options{})
		if err != nil || strings.Contains(c.Text, "OUTDATED") || slices.ContainsFunc(wanted, func(text string) bool { return !strings.Contains(c.Text, text) }) {
			t.Fatalf("%v; wanted %q in\n%s", err, wanted, c.Text)
		}
	})
}

func TestNoSectionStarvesAnother(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, items := newStory("Crowded"), 0
		kinds := []timeline.Type{timeline.Rule, timeline.Decision, timeline.Failed, timeline.Task}
		for _, kind := range kinds {
			for n := range rapid.SampledFrom([]int{1, 3, 400}).Draw(t, string(kind)) {
				s.add(kind, fmt.Sprint("item ", kind, n, strings.Repeat(" and more", n%30)))
				items++
			}
		}
		command := "go test -run " + strings.Repeat("TestLongName|", 40) + " ./..."
		s.fail(command)
		c, err := s.render(capsule.Options{})
		if err != nil || !strings.Contains(c.Text, command) || strings.Count(c.Text, "item ")+c.Omitted != items {
			t.Fatalf("%v; of %d items %d are omitted from\n%s", err, items, c.Omitted, c.Text)
		}
		for _, kind := range kinds {
			if !strings.Contains(c.Text, "item "+string(kind)) {
				t.Fatalf("there is no %s in\n%s", kind, c.Text)
			}
		}
	})
}
