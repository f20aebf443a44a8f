//go:build agents

package agents

import (
	"strings"
	"testing"
)

const correction = "No, leave the test alone and change only the source"

// Each client is corrected, resumed and cut off once, and succeeds another once. Those that
// retry a usage limit for minutes are killed, as are the first three, which meet one in other tests.
func TestRing(t *testing.T) {
	t.Parallel()
	for i, first := range allClients {
		second, ending := allClients[(i+1)%len(allClients)], step(hang{})
		if first == pi || first == opencode2 {
			ending = usageLimit{}
		}
		t.Run(first.String()+"_to_"+second.String(), func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup")
			w.converse(first, w.project, request, say("I will change what the test expects."))
			w.beforeKill = func() { w.wantStillAtWork(first, w.project) }
			w.resume(first, w.project, correction, unfinished(w.project, ending)...)

			briefing := w.converse(second, w.project, "continue", say("Done."))[0]
			w.wantUnfinishedWork(briefing, first, ending)
			w.wantIn(w.capsuleIn(briefing), correction)
			w.wantOnce(first, request, correction, "Edited src/price.js", check)
		})
	}
}

// wantOnce checks that each text is that of just one event, and that the client is its author.
func (w *world) wantOnce(author *client, texts ...string) {
	w.Helper()
	if author == copilot { // on a busy machine it writes its reply after the hook has stopped waiting
		w.run(w.project, "stateport", "room") // which, unlike capsule, records what a transcript has gained
	}
	events := w.allEvents()
	for _, text := range texts {
		var authors []string
		for _, e := range events {
			if e.Text == text && e.Type != "intent" {
				authors = append(authors, e.Author)
			}
		}
		if got := strings.Join(authors, " and "); got != author.name {
			w.Errorf("%q was recorded by %q, want once by %s; the events are %v", text, got, author.name, events)
		}
	}
}
