package cli

import (
	"slices"
	"strings"
	"testing"
)

// FuzzCommandLine holds that no line panics, and that a mark gets only words that were typed.
func FuzzCommandLine(f *testing.F) {
	for _, seed := range []string{
		"mark|a|-t|NEXT|b", "-C|x|mark|--why|-1|--|--json", "mark|-timeout was wrong", "mark|--why|--file", "mark|-tfailed|\xff|", "mark|a,b|\\",
		"run|--file=a|go|test|--|-h", "run|--|--", "capsule|-f=Codex|--budget|-3", "help|end", "-", "--", "mark|-\xe6",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		line, err := readLine(strings.Split(typed, "|"))
		if err != nil || line.command == nil || line.checkComplete() != nil {
			return
		}
		mark, ok := line.command.runner.(*markCommand)
		if ok && (!slices.Equal(mark.Text, line.arguments) || !strings.Contains(typed, mark.Why)) {
			t.Fatalf("%q became %+v", typed, mark)
		}
	})
}
