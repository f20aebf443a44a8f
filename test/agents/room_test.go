//go:build agents

package agents

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stateport/stateport/internal/agent/roster"
)

// inBrowser returns a page's document after its script has run in Chromium.
func (w *world) inBrowser(path string) string {
	w.Helper()
	args := []string{"--headless", "--disable-gpu", "--disable-background-networking", "--user-data-dir=" + filepath.Join(w.tmp, "browser"), "--dump-dom"}
	if os.Geteuid() == 0 { // Chromium does not start as root with its sandbox
		args = append(args, "--no-sandbox")
	}
	cmd := exec.Command("chromium", append(args, "file://"+path)...)
	cmd.Env = w.env
	document, err := cmd.Output()
	w.check(err)
	return string(document)
}

func TestRoomOfAClientKilledAfterAnEdit(t *testing.T) {
	t.Parallel()
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			file := filepath.Join(w.project, "src", "price.js")
			w.write(file, "exports.total = (a, b) =>\n  a + b;\n")
			w.run(w.project, "stateport", "setup")
			w.converse(c, w.project, request, shell(check), read(file), edit{file, "  a + b;", "  a * b;"}, hang{})

			var rendered struct{ Room string }
			w.ask(&rendered, w.project, "room")
			page := filepath.Join(rendered.Room, "replay.html")
			conversation, _, _ := strings.Cut(w.inBrowser(page), "<aside")
			w.wantIn(conversation, "<cite>User</cite>", request, "cut off in mid-turn")

			// standing gives the state that the panel shows for the check at the first event that matches.
			standing := func(event string) (state, panel string) {
				id := regexp.MustCompile(`id="(evt-\d+)"[^>]* data-tone="` + event + `"`).FindStringSubmatch(conversation)
				if id == nil {
					t.Fatalf("the room has no %s event; the timeline is:\n%s", event, w.run(w.project, "stateport", "timeline", "--all"))
				}
				_, panel, _ = strings.Cut(w.inBrowser(page+"#"+id[1]), "<aside")
				for _, shown := range regexp.MustCompile(`data-to="\d+"><b class="tag" data-tone="(\w+)"`).FindAllStringSubmatch(panel, -1) {
					state += shown[1]
				}
				return state, panel
			}
			if state, _ := standing("verified"); state != "fresh" {
				t.Errorf("when it ran the check is %q", state)
			}
			state, panel := standing("edit")
			if state != "stale" {
				t.Errorf("at the edit the check is %q", state)
			}
			w.wantIn(panel, "Changed since it passed: src/price.js")
		})
	}
}

func TestRoomsShowEachChangeOnceUnderItsAuthor(t *testing.T) {
	t.Parallel()
	for i, first := range clients {
		t.Run(first.name, func(t *testing.T) {
			w, second := newWorld(t), after(i, 1)
			w.run(w.project, "stateport", "setup")
			// Nothing in these lines shows which file they write.
			appends := func(word string) step {
				return shell(`node -e "fs.appendFileSync('src/price.js', '// ' + '` + word + `\n')"`)
			}
			var status struct {
				PortID string `json:"port_id"`
			}
			w.converse(first, w.project, request, appends("first"), hang{})
			w.ask(&status, w.project, "status")
			killed := status.PortID
			w.converse(second, w.project, "continue", appends("second"), say("Done."))
			w.ask(&status, w.project, "status")

			for _, want := range []struct{ port, author, line string }{{killed, first.name, "first"}, {status.PortID, second.name, "second"}} {
				var rendered struct{ Room string }
				w.ask(&rendered, w.project, "room", want.port)
				conversation, _, _ := strings.Cut(w.inBrowser(filepath.Join(rendered.Room, "replay.html")), "<aside")
				added := regexp.MustCompile(`(?s)<summary>(This turn|Changed)[^<]*<span class="delta">.*?<ins>\+// (\w+)\n</ins>`).FindAllStringSubmatch(conversation, -1)
				if len(added) != 1 || added[0][1] != "This turn" || added[0][2] != want.line || strings.Count(conversation, "<ins>+// ") != 1 {
					t.Errorf("the room of %s does not show its one line in its turn; the timeline is:\n%s", want.author, w.run(w.project, "stateport", "timeline", want.port, "--all"))
				}
				_, edit, _ := strings.Cut(conversation, `data-tone="edit"`)
				edit, _, _ = strings.Cut(edit, "</a>")
				w.wantIn(edit, "src/price.js", "<cite>"+roster.Title(want.author)+"</cite>")
			}
		})
	}
}
