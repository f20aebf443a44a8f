package redact_test

import (
	"cmp"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stateport/stateport/internal/text/redact"
)

// readForms returns the lines of a file in testdata, where ⏎ stands for a line break.
func readForms(t *testing.T, name string) (forms []string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && !strings.HasPrefix(line, "## ") {
			forms = append(forms, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return forms
}

// makeUp returns a value of the kind that a form's «mark» names, or the mark itself.
func makeUp(random *rand.Rand, kind string) string {
	const lower, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"
	draw := func(alphabet string, length int) string {
		value := make([]byte, length)
		for i := range value {
			value[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(value)
	}
	switch letters := lower + strings.ToUpper(lower); kind {
	case "key":
		return draw(letters+digits, 32)
	case "hex":
		return draw(digits+"abcdef", 32)
	case "base64":
		return draw(letters+digits, 1) + draw(letters+digits+"+/", 39)
	case "lower":
		return draw(lower+digits, 24)
	}
	return kind
}

func TestEverydayForms(t *testing.T) {
	const draws = 200
	random := rand.New(rand.NewPCG(1, 2))
	forms, missed := readForms(t, "secrets.txt"), 0
	for _, form := range forms {
		before, rest, _ := strings.Cut(form, "«")
		kind, after, _ := strings.Cut(rest, "»")
		misses, example := 0, ""
		for range draws {
			if got := builtIn.Text(before + makeUp(random, kind) + after); got != before+"[redacted]"+after {
				misses, example = misses+1, got
			}
		}
		// Now and then a random value reads like words, or has no digit.
		if missed += misses; misses > draws/25 {
			t.Errorf("%q: wrong %d times of %d, as in %q", form, misses, draws, example)
		}
	}
	t.Logf("%d forms, %d of %d texts wrong", len(forms), missed, draws*len(forms))
}

func TestTrickyHarmlessLines(t *testing.T) {
	lines := readForms(t, "harmless.txt")
	for _, line := range lines {
		if got := builtIn.Text(line); got != line {
			t.Errorf("got  %q\nwant %q", got, line)
		}
	}
	t.Logf("%d lines", len(lines))
}

// TestFreshLines measures the rules on lines that they were not tuned on.
func TestFreshLines(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var secrets, missed, others, changed int
	for _, line := range readForms(t, "fresh.txt") {
		before, rest, isSecret := strings.Cut(line, "«")
		if !isSecret {
			if others++; builtIn.Text(line) != line {
				changed++
			}
			continue
		}
		kind, after, _ := strings.Cut(rest, "»")
		value := makeUp(random, kind)
		if secrets++; strings.Contains(builtIn.Text(before+value+after), value) {
			missed++
		}
	}
	t.Logf("%d of %d secrets got through, and %d of %d harmless lines were changed", missed, secrets, changed, others)
	if missed > 5 || changed > 0 {
		t.Error("that is worse than docs/sharing.md says")
	}
}

func TestAnAnswerThatIsASecret(t *testing.T) {
	for _, c := range []struct{ question, answer, want string }{
		{"What is the database password?", "plum7orchard", redact.Mask},
		{"Which API key shall I use?", "Other\n`" + strings.ToLower(noise[:24]) + "`", "Other\n`" + redact.Mask + "`"},
		{"数据库密码是什么？", "plum7orchard", redact.Mask},
		{"", noise[:32], redact.Mask},
		{"Which password hash?", "argon2id", ""},
		{"Where is the password kept?", "DB_PASSWORD_2", ""},
		{"Where is the password kept?", "In secrets2.yaml", ""},
		{"Which kind of token?", "OAuth2", ""},
		{"Which branch?", "plum7orchard", ""},
		{"", "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b", ""},
		{"", "TestRefundsAreRoundedTo2Places", ""},
	} {
		if got, want := redact.Answer(c.question, c.answer), cmp.Or(c.want, c.answer); got != want {
			t.Errorf("Answer(%q, %q) = %q, want %q", c.question, c.answer, got, want)
		}
	}
}
