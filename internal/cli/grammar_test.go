package cli

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"
)

func TestEveryExampleParses(t *testing.T) {
	for _, c := range commands() {
		example := strings.TrimSuffix(strings.TrimPrefix(c.example, "source <("), ")")
		example, _, _ = strings.Cut(example, " | ")
		words, err := shell.Fields(example, func(string) string { return "" })
		if err != nil || len(words) < 2 || words[1] != c.name || c.help == "" || c.group == "" {
			t.Errorf("%s needs a group, a help and an example of itself, and has %+v (%v)", c.name, c, err)
			continue
		}
		line, err := readLine(words[1:])
		if err == nil {
			err = line.checkComplete()
		}
		if err != nil {
			t.Errorf("%s: %v", c.example, err)
		}
	}
}
