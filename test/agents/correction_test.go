//go:build agents

package agents

import (
	"path/filepath"
	"strings"
	"testing"
)

// The main job: work of several turns, with a correction in the middle, is cut off and handed to another client.
func TestHandOffAfterACorrection(t *testing.T) {
	t.Parallel()
	const (
		correction = "No, leave the name of total as it is. Nothing exported may be renamed."
		question   = "Which do you prefer?\n1. Round each price first\n2. Round only the sum"
	)
	for i, first := range clients {
		t.Run(first.name, func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup")
			w.converse(first, w.project, request, say("I will rename total to sum, and then mend it."))
			w.resume(first, w.project, correction, say("The name stays. "+question))
			file := filepath.Join(w.project, "src", "price.js")
			w.resume(first, w.project, "2", read(file), edit{file, "  a - b;", "  a * b;"}, shell(check), hang{})

			capsule := w.capsuleIn(w.converse(after(i, 1), w.project, "continue", say("Done."))[0])
			earlier, latest, _ := strings.Cut(capsule, "## Latest request")
			w.wantIn(earlier, "User: "+request, "User: "+correction, "FAILING `"+check+"`", "cut off in mid-turn")
			w.wantIn(latest, "2. Round only the sum", "User: 2\n", "## Where the work stood", "edited src/price.js")
		})
	}
}
