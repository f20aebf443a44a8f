package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestReadmeShowsWhatTheDemoPrints(t *testing.T) {
	var printed strings.Builder
	if err := demo(t.Context(), &printed); err != nil {
		t.Fatal(err)
	}
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```markdown\n(.*?)```").FindAllStringSubmatch(string(readme), -1)
	if len(examples) != 2 {
		t.Fatalf("the README has %d examples, and should show a hand-off and a recall", len(examples))
	}
	for _, example := range examples {
		for line := range strings.Lines(example[1]) {
			if !strings.Contains(printed.String(), "\n"+line) {
				t.Errorf("the README shows %q, and the demo prints:\n%s", line, &printed)
			}
		}
	}
}
