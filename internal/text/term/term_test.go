package term

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestLineAndBlock(t *testing.T) {
	tests := []struct{ text, line, block string }{
		{"größe 支払い", "größe 支払い", "größe 支払い"},
		{"one\r\n\r\n\ttwo\n", "one two", "one\n\n\ttwo\n"},
		{"\x1b[31mred\a", `\x1b[31mred\a`, `\x1b[31mred\a`},
		{"safe\rnot", "safe not", `safe\rnot`},
		{"a\u202eb\u009b", `a\u202eb\u009b`, `a\u202eb\u009b`},
		{"\x9b", "\ufffd", "\ufffd"},
		{"👩\u200d💻", "👩\u200d💻", "👩\u200d💻"},
	}
	for _, tt := range tests {
		if line, block := Line(tt.text), Block(tt.text); line != tt.line || block != tt.block {
			t.Errorf("%q: got line %q and block %q, want %q and %q", tt.text, line, block, tt.line, tt.block)
		}
	}
}

func TestWidth(t *testing.T) {
	for text, want := range map[string]int{
		"": 0, "retry": 5, "支払い": 6, "ｶﾅ": 2, "e\u0301": 1, "\u1112\u1161\u11ab": 2,
		"✅": 2, "⚠\ufe0f": 2, "👍🏽": 2, "👩\u200d💻": 2, "🇯🇵🇩🇪": 4,
	} {
		if got := Width(text); got != want {
			t.Errorf("Width(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestFit(t *testing.T) {
	tests := []struct {
		text  string
		width int
		want  string
	}{
		{"retry", 5, "retry"},
		{"retry", 4, "ret…"},
		{"cap the retries", 5, "cap…"},
		{"支払い", 4, "支…"},
		{"e\u0301e\u0301e\u0301", 2, "e\u0301…"},
		{"👩\u200d💻👩\u200d💻", 3, "👩\u200d💻…"},
		{"retry", 1, "…"},
		{"retry", 0, ""},
	}
	for _, tt := range tests {
		if got := Fit(tt.text, tt.width); got != tt.want {
			t.Errorf("Fit(%q, %d) = %q, want %q", tt.text, tt.width, got, tt.want)
		}
	}
}

func FuzzLineFits(f *testing.F) {
	f.Add("支払い \x1b[2J 👩\u200d💻\n🇯🇵", uint8(9))
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		got := Fit(Line(text), int(width))
		if Width(got) > int(width) || strings.ContainsFunc(got, isCommand) || !utf8.ValidString(got) {
			t.Errorf("got %q for width %d", got, width)
		}
	})
}

func environment(name, value string) func(string) string {
	return func(asked string) string { return map[string]string{name: value}[asked] }
}

func TestColour(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/out")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	tests := map[string]struct {
		screen *Screen
		want   string
	}{
		"terminal": {newTerminal(file, 80, environment("TERM", "xterm")), "\x1b[31mno\x1b[0m"},
		"NO_COLOR": {newTerminal(file, 80, environment("NO_COLOR", "1")), "no"},
		"dumb":     {newTerminal(file, 80, environment("TERM", "dumb")), "no"},
		"file":     {NewScreen(file, environment("TERM", "xterm")), "no"},
	}
	for name, tt := range tests {
		if got := tt.screen.Paint(Red, "no"); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestTable(t *testing.T) {
	rows := [][]Cell{
		{{Text: "7k3qx2"}, {}, {Text: "Reuse one idempotency key\nper order"}, {Text: "open"}},
		{{Text: "m81"}, {}, {Text: "再試行は三回までにする"}, {Text: "done"}},
		{{Text: "c0w9ha"}, {}, {Text: "Short"}, {}},
	}
	var piped, narrow strings.Builder
	NewScreen(&piped, environment("COLUMNS", "30")).Table(rows)
	want := `7k3qx2  Reuse one idempotency key per order  open
m81     再試行は三回までにする               done
c0w9ha  Short
`
	if piped.String() != want {
		t.Errorf("piped:\n%swant:\n%s", &piped, want)
	}
	newTerminal(&narrow, 100, environment("COLUMNS", "30")).Table(rows)
	want = `7k3qx2  Reuse one idemp…  open
m81     再試行は三回ま…   done
c0w9ha  Short
`
	if narrow.String() != want {
		t.Errorf("on a terminal:\n%swant:\n%s", &narrow, want)
	}
}

func TestWrap(t *testing.T) {
	for line, want := range map[string]string{
		"one two  three unbreakable-word a": "one two|three|unbreakable-word|a",
		"  a  b":                            "  a  b",
		"id 支付重试重试重。再来":                     "id 支付重|试重试|重。再来",
	} {
		if got := strings.Join(Wrap(line, 9), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
