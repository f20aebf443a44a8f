package timeline_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/timeline"
)

// runs builds ports out of short notes on their checks.
type runs struct {
	ports []*timeline.Port
	count int
}

// add appends a port whose events are parted by commas. Each is "drop", which retires the
// event before it, or a result and the package that go test ran in: "fail pay", "pass ...".
func (r *runs) add(branch, notes string) *timeline.Port {
	p := &timeline.Port{ID: fmt.Sprint("port-", len(r.ports)), Title: "work", Status: timeline.Paused, Branch: branch}
	for note := range strings.SplitSeq("open,"+notes, ",") {
		r.count++
		e := &timeline.Event{
			EventID: timeline.EventID(len(p.Events) + 1), UID: fmt.Sprintf("%026d", r.count), Text: strings.TrimSpace(note),
			Type: timeline.Intent, CreatedAt: time.Unix(int64(r.count), 0),
		}
		if words := strings.Fields(note); e.Text == "drop" {
			e.Type, e.Update = timeline.Update, &timeline.Revision{Target: p.Last().UID}
			e.Fields = &timeline.Fields{Status: timeline.Dropped}
		} else if len(words) > 1 {
			e.Type, e.Command = timeline.Ran, command(words[0], words[1], strings.Join(words[2:], " "))
		}
		p.Events = append(p.Events, e)
	}
	r.ports = append(r.ports, p)
	return p
}

func command(result, path, setting string) *timeline.Command {
	c := &timeline.Command{Line: "go test " + path, Check: true, Outcome: timeline.OutcomeUnknown}
	c.Coverage = &timeline.Coverage{Runner: "go test", Paths: []string{path}}
	switch result {
	case "pass":
		c.Outcome = timeline.OutcomePassed
	case "fail":
		c.Outcome = timeline.OutcomeFailed
	case "killed":
		c.Outcome, c.ExitCode = timeline.OutcomeFailed, new(137)
	case "line":
		c.LineFailed = true
	}
	switch setting {
	case "inexact":
		c.Inexact = true
	case "-race":
		c.Line, c.Coverage.Settings = c.Line+" -race", setting
	case "key1", "key2":
		c.Variant, c.Coverage = setting, nil
	}
	return c
}

func standing(state *timeline.State) string {
	var texts []string
	for _, e := range state.Checks {
		text := e.Text
		if e.Command.Outcome == timeline.OutcomePassed && state.FailureAgainst(e) != nil {
			text += " doubted"
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ", ")
}

func TestWhichRunsStand(t *testing.T) {
	for notes, want := range map[string]string{
		"fail pay, pass pay":         "pass pay",
		"pass pay, unseen pay":       "unseen pay",
		"fail pay, unseen pay":       "fail pay",
		"line pay, unseen pay":       "line pay",
		"fail pay, killed pay":       "fail pay",
		"pass pay, killed pay":       "killed pay",
		"fail pay, drop, unseen pay": "unseen pay",

		"fail pay, fail web, pass ...": "pass ...",
		"fail pay, pass ..., fail ...": "fail ...",
		"fail ..., pass pay":           "fail ..., pass pay",
		"fail pay, unseen ...":         "fail pay, unseen ...",
		"fail pay -race, pass ...":     "fail pay -race, pass ...",
		"fail pay, pass ... inexact":   "fail pay, pass ... inexact",
		"fail pay inexact, pass pay":   "pass pay",
		"fail pay key1, pass pay key2": "fail pay key1, pass pay key2",
		"fail pay key1, pass pay key1": "pass pay key1",

		"pass ..., fail pay":           "pass ... doubted, fail pay",
		"pass pay, fail pay -race":     "pass pay doubted, fail pay -race",
		"pass pay, line pay inexact":   "pass pay doubted, line pay inexact",
		"pass pay, fail web":           "pass pay, fail web",
		"pass ..., fail pay, pass pay": "pass ..., pass pay",
		"pass ..., fail pay, drop":     "pass ...",
	} {
		var r runs
		p := r.add("main", notes)
		if got := standing(timeline.NewHistory(r.ports).Fold(timeline.View{Port: p})); got != want {
			t.Errorf("%s:\n got %s\nwant %s", notes, got, want)
		}
	}
}

func TestAPassOnAnotherBranch(t *testing.T) {
	for _, tt := range []struct {
		name, failedOn    string
		descends, arrived bool
		want              string
	}{
		{"merged", "fix", false, true, ""},
		{"not merged", "fix", true, false, "fail pay"},
		{"made for a failure here, and merged", "main", true, true, ""},
		{"made for a failure here, and not merged", "main", true, false, "fail pay"},
		{"unrelated", "main", false, true, "fail pay"},
	} {
		var r runs
		failed, fixed, here := r.add(tt.failedOn, "fail pay"), r.add("fix", "pass ..."), r.add("main", "open")
		here.Parent = &timeline.Parent{PortID: failed.ID, EventID: failed.Last().EventID}
		if tt.descends {
			fixed.Parent = here.Parent
		}
		view := timeline.View{
			Port:   here,
			Apart:  func(p *timeline.Port) bool { return p.Branch == "fix" && !tt.arrived },
			Merged: func(p *timeline.Port) bool { return p.Branch == "fix" && tt.arrived },
		}
		if got := standing(timeline.NewHistory(r.ports).Fold(view)); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}
