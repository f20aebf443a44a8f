package room

import (
	"slices"
	"strings"
	"testing"

	"github.com/stateport/stateport/timeline"
)

func TestEveryFileIsNamedAndRedacted(t *testing.T) {
	const secret = "hunter2"
	p := &timeline.Port{ID: "port", Title: secret, Branch: secret}
	for i, kind := range []timeline.Type{timeline.Intent, timeline.Decision, timeline.Edit, timeline.Failed, timeline.Next, secret} {
		e := &timeline.Event{
			EventID: timeline.EventID(i + 1), UID: strings.Repeat(string(rune('0'+i)), 26),
			Type: kind, Text: secret, Why: secret, Files: []string{secret}, Author: secret, Claim: secret,
		}
		if kind == timeline.Failed {
			e.Command = &timeline.Command{Line: secret, Dir: secret, Output: secret, Outcome: secret}
		}
		p.Events = append(p.Events, e)
	}
	history := timeline.NewHistory([]*timeline.Port{p})
	files, err := Render(Input{State: history.Fold(timeline.View{Port: p}), Redact: strings.NewReplacer(secret, "[redacted]").Replace})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
		if strings.Contains(file.Content, secret) {
			t.Errorf("%s holds the secret:\n%s", file.Name, file.Content)
		}
	}
	if !slices.Equal(names, Names()) {
		t.Errorf("the files are %q, and Names gives %q", names, Names())
	}
}
