//go:build agents

package agents

import (
	"strings"
	"testing"
)

// One client finds a cause, and some conversations later another is asked about the same symptom.
func TestRecallReachesAnotherClient(t *testing.T) {
	t.Parallel()
	const cause = "rounds each line before it sums them"
	for i, second := range allClients {
		t.Run(second.String(), func(t *testing.T) {
			w, first := newWorld(t), after(i, 1)
			w.run(w.project, "stateport", "setup", first.name, second.name)
			w.converse(first, w.project, "Why are invoice totals a cent too high for Swiss customers?", say("Totals are too high because the exporter "+cause+"."))
			if unrelated := w.converse(second, w.project, "Suggest a name for our dark theme", say("Call it Midnight."))[0]; strings.Contains(unrelated, cause) {
				t.Errorf("an unrelated request was told the cause:\n%s", unrelated[max(len(unrelated)-2000, 0):])
			}
			w.converse(first, w.project, "Which licence would suit this project?", say("The MIT licence would."))
			w.wantIn(w.converse(second, w.project, "Customers report invoice totals that are a cent too high", say("I know why."))[0], cause)
		})
	}
}
