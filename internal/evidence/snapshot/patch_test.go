package snapshot

import (
	"strconv"
	"strings"
	"testing"
)

// FuzzReadPatches holds that no name and no content can move lines into another file's patch.
func FuzzReadPatches(f *testing.F) {
	f.Add("a b.go", "text")
	f.Add("\"quoted\"\n\xff", "diff --git x x\n1 2\n@@")
	f.Fuzz(func(t *testing.T, name, content string) {
		step := Step{From: "1", To: "2"}
		asked := map[string]Step{step.heading(): step}
		readPatches(name+content, asked, true)

		hunk, quoted := "@@ -0,0 +1 @@\n+"+strings.ReplaceAll(content, "\n", "\n+")+"\n", strconv.Quote("d/"+name)
		output := "1 2\ndiff --git " + quoted + " " + quoted + "\n--- x\n" + hunk + "diff --git la st la st\n@@ -1 +0,0 @@\n-gone\n"
		hunks, _ := readPatches(output, asked, true)
		if len(hunks) != 2 || hunks[fileInStep{step, "d/" + name}] != hunk || hunks[fileInStep{step, "la st"}] != "@@ -1 +0,0 @@\n-gone\n" {
			t.Errorf("got %q", hunks)
		}
		if cut, _ := readPatches(output, asked, false); len(cut) != 1 {
			t.Errorf("a patch that may be cut short was kept: %q", cut)
		}
	})
}
