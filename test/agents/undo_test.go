//go:build agents

package agents

import (
	"path/filepath"
	"testing"
)

// Every client is killed in mid-turn, and the first three also end a turn as usual.
func TestUndo(t *testing.T) {
	t.Parallel()
	play := func(c *client, name string, ending step) {
		t.Run(c.String()+"_"+name, func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup")
			file := filepath.Join(w.project, "src", "price.js")
			w.write(filepath.Join(w.project, "notes.txt"), "from before the turn\n")
			code := func() string {
				return w.run(w.project, "git", "status", "--short", "-uall") + w.run(w.project, "git", "diff")
			}
			before := code()
			w.converse(c, w.project, request, read(file), edit{file, "  a - b;", "  a * b;"}, shell("cp src/price.js src/copy.js && mv src/total.test.js src/moved.js"), ending)
			w.wantIn(code(), "+  a * b;", "src/copy.js", "src/moved.js")

			said := w.run(w.project, "stateport", "undo")
			if now := code(); now != before {
				t.Fatalf("after\n%sthe code is\n%swant\n%s", said, now, before)
			}
			w.wantIn(w.resume(c, w.project, "Try it another way", say("Done."))[0], "were undone: src/copy.js, src/moved.js, src/price.js, src/total.test.js")
		})
	}
	for _, c := range allClients {
		play(c, "killed", hang{})
	}
	for _, c := range clients {
		play(c, "ended", say("Done."))
	}
}
