package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stateport/stateport/timeline"
)

// For any interleaving, each briefing is of its own conversation, and each thing is recorded once.
func TestInterleavedConversations(t *testing.T) {
	t.Parallel()
	subjects := []string{"Round the invoice totals", "Translate the settings page", "Upgrade the database driver"}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, w := rand.New(rand.NewPCG(seed, 0)), hookedWorkspace(t)
			chats, inTurn := make([]*chat, len(subjects)), make([]bool, len(subjects))
			want := map[string]string{} // the conversation that each text belongs to
			for step := range 24 {
				i := random.IntN(len(subjects))
				c, name := chats[i], fmt.Sprintf("part%d/step%d", i, step)
				switch action := random.IntN(6); {
				case c == nil:
					chats[i], inTurn[i] = w.begin(subjects[i]), true
					want[subjects[i]] = chats[i].id
				case !inTurn[i]:
					c.ask("Now see to " + name)
					inTurn[i], want["Now see to "+name] = true, c.id
				case action == 0:
					c.edit(name)
					want["Edited "+name] = c.id
				case action == 1:
					c.shell("go test ./"+name, "FAIL")
					want["go test ./"+name] = c.id
				case action == 2:
					c.reply("Finished " + name)
					inTurn[i], want["Finished "+name] = false, c.id
				case action == 3: // killed after an edit that no hook saw, and resumed
					c.logResult(c.logCall("Write", object{"file_path": filepath.Join(w.dir, name)}), "written")
					c.hook("SessionStart", object{"source": "resume", "prompt_id": name})
					inTurn[i], want["Edited "+name] = false, c.id
				default:
					own := ownPart(c.hook("SessionStart", object{"source": "compact", "prompt_id": name}))
					says(t, own, "# Continue: "+subjects[i]+"\n", "!"+subjects[(i+1)%3], "!"+subjects[(i+2)%3])
				}
			}
			w.briefing()
			var ports struct{ Items []timeline.Port }
			w.decode(&ports, "list", "ports", "--json")
			for _, p := range ports.Items {
				_, events := w.history(p.ID)
				for _, event := range events[1:] {
					if event.Type != timeline.Stopped && (want[event.Text] != event.Conversation || event.Conversation != events[0].Conversation) {
						t.Errorf("%q is doubled or in the wrong conversation", event.Text)
					}
					delete(want, event.Text)
				}
			}
			if len(want) > 0 {
				t.Errorf("lost: %v", want)
			}
		})
	}
}
