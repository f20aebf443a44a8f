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
	portID := regexp.MustCompile(`Port \S+`)
	if want := "```markdown\n" + printed.String() + "```\n"; !strings.Contains(portID.ReplaceAllString(string(readme), ""), portID.ReplaceAllString(want, "")) {
		t.Errorf("the README should show:\n%s", want)
	}
}
