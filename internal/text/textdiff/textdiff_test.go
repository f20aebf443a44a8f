package textdiff_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stateport/stateport/internal/text/textdiff"
)

func TestUnified(t *testing.T) {
	tests := []struct{ name, from, to, hunks string }{
		{"new file", "", "a\n", "@@ -0,0 +1 @@\n+a\n"},
		{"emptied file", "a\nb\n", "", "@@ -1,2 +0,0 @@\n-a\n-b\n"},
		{"final newline added", "a", "a\n", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"},
		{
			"changes six lines apart share a hunk",
			"a\n1\n2\n3\n4\n5\n6\nb\n", "1\n2\n3\n4\n5\n6\n",
			"@@ -1,8 +1,6 @@\n-a\n 1\n 2\n 3\n 4\n 5\n 6\n-b\n",
		},
		{
			"changes seven lines apart do not",
			"a\n1\n2\n3\n4\n5\n6\n7\nb\n", "1\n2\n3\n4\n5\n6\n7\n",
			"@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,3 @@\n 5\n 6\n 7\n-b\n",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			want := "--- old\n+++ new\n" + tt.hunks
			if got := textdiff.Unified("old", "new", tt.from, tt.to); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestEqualTextsHaveNoDiff(t *testing.T) {
	if got := textdiff.Unified("old", "new", "a\n", "a\n"); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestGitAppliesTheDiff(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pairs := [][2]string{{numbered("old", 6000), numbered("new", 6000)}} // past the limit
	for range 200 {
		from := randomLines(random, random.IntN(400))
		pairs = append(pairs, [2]string{join(random, from), join(random, mutate(random, from))})
	}

	dir := t.TempDir()
	var patch strings.Builder
	for i, pair := range pairs {
		name := fmt.Sprint(i)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(pair[0]), 0o600); err != nil {
			t.Fatal(err)
		}
		patch.WriteString(textdiff.Unified("a/"+name, "b/"+name, pair[0], pair[1]))
	}
	apply := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	apply.Dir, apply.Stdin = dir, strings.NewReader(patch.String())
	apply.Env = append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	if out, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s", err, out)
	}
	for i, pair := range pairs {
		got, err := os.ReadFile(filepath.Join(dir, fmt.Sprint(i)))
		if err != nil || string(got) != pair[1] {
			t.Errorf("pair %d was not rebuilt (%v)", i, err)
		}
	}
}

func BenchmarkNothingInCommon(b *testing.B) {
	from, to := numbered("old", 5000), numbered("new", 5000)
	for b.Loop() {
		textdiff.Unified("old", "new", from, to)
	}
}

func numbered(word string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, word, i)
	}
	return text.String()
}

func randomLines(random *rand.Rand, n int) []string {
	awkward := []string{"", "}", "支払い", "dos\r", "-- a/x", "@@ -1 +1 @@", "\\ odd", "\xff\xfe"}
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprint("line ", random.IntN(1000))
		if random.IntN(3) == 0 {
			lines[i] = awkward[random.IntN(len(awkward))]
		}
	}
	return lines
}

func mutate(random *rand.Rand, lines []string) []string {
	var changed []string
	for _, line := range lines {
		if random.IntN(20) == 0 {
			changed = append(changed, randomLines(random, random.IntN(4))...)
		} else {
			changed = append(changed, line)
		}
	}
	return changed
}

// join leaves the final newline off one text in four.
func join(random *rand.Rand, lines []string) string {
	if random.IntN(4) == 0 {
		return strings.Join(lines, "\n")
	}
	return strings.Join(lines, "\n") + "\n"
}
