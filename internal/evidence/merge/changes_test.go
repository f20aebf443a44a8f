package merge

import (
	"strings"
	"testing"
)

// patch writes the patch of one file, which ends up with the content result.
func patch(file, result string, lines ...string) string {
	return "diff --git a/" + file + " b/" + file + "\nindex 0.." + result + " 100644\n--- a/" + file + "\n+++ b/" + file + "\n@@ -1 +1 @@\n" + strings.Join(lines, "\n") + "\n"
}

func TestCover(t *testing.T) {
	for _, test := range []struct {
		name, wanted, made string
		covered            bool
	}{
		{"the same lines on another base", patch("a", "1", "-old", "+new"), patch("a", "2", "-old", "+new"), true},
		{"with a reviewer's line added", patch("a", "1", "+new"), patch("a", "2", "+new", "+more"), true},
		{"with other blank lines", patch("a", "1", "+", "+new"), patch("a", "2", "+new"), true},
		{"a line missing", patch("a", "1", "+new", "+more"), patch("a", "2", "+new"), false},
		{"a line too seldom", patch("a", "1", "+new", "+new"), patch("a", "2", "+new"), false},
		{"a removal missing", patch("a", "1", "-old", "+new"), patch("a", "2", "+new"), false},
		{"in another file", patch("a", "1", "+new"), patch("b", "1", "+new"), false},
		{"a file missing", patch("a", "1", "+new") + patch("b", "2", "+new"), patch("a", "1", "+new"), false},
		{"lines that look like headers", patch("a", "1", "+++ x", "--- y"), patch("a", "2", "+++ x"), false},
		{"moved lines with the same result", patch("a", "1", "-x", "+x"), patch("a", "1", "-y", "+y"), true},
		{"moved lines with another result", patch("a", "1", "-x", "+x"), patch("a", "2", "+y"), false},
		{"the same binary file", patch("a", "1"), patch("a", "1"), true},
		{"another binary file", patch("a", "1"), patch("a", "2"), false},
	} {
		if got := parsePatch(test.made).cover(parsePatch(test.wanted)); got != test.covered {
			t.Errorf("%s: covered is %v", test.name, got)
		}
	}
}
