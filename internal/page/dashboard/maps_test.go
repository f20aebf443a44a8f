package dashboard

import "testing"

func TestUnfence(t *testing.T) {
	const chart = "graph LR\na --> b"
	for text, title := range map[string]string{
		"\n" + chart + "\n":                    "",
		"```mermaid\n" + chart + "\n```":       "",
		"# Parts\n\n~~~\n" + chart + "\n~~~\n": "# Parts",
		"# Parts\n\n" + chart:                  "# Parts",
	} {
		if inside, around := unfence(text); inside != chart || around != title {
			t.Errorf("%q gives %q and %q", text, inside, around)
		}
	}
}
