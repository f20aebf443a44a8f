package prose

import (
	"strings"
	"testing"
)

func TestSuggest(t *testing.T) {
	names := []string{"start", "status", "set", "setup", "timeline", "in_progress"}
	for typed, want := range map[string]string{
		"tsart": "start", "statsu": "status", "setpu": "setup", "time": "timeline", "timelines": "timeline",
		"In-Progres": "in_progress", "x": "", "deploy": "", "": "", strings.Repeat("start", 1000): "",
	} {
		if got := strings.TrimSuffix(strings.TrimPrefix(Suggest(typed, names), "; did you mean "), "?"); got != want {
			t.Errorf("for %.20q the suggestion is %q, want %q", typed, got, want)
		}
	}
}
