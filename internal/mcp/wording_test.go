package mcp

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stateport/stateport/internal/fault"
)

func TestEveryKindOfErrorHasAHintWithoutFlags(t *testing.T) {
	// No tool commits, shares, makes a worktree or chooses the store, and the server is outside the sandbox.
	// An empty project has a message of its own.
	unmet := []fault.Kind{
		fault.NoStore, fault.NoPort,
		fault.StoreMisplaced, fault.ReadOnlyForAgent, fault.CommittedButUnset, fault.CodeDiffers, fault.CodeGone,
		fault.SharingActivePort, fault.AncestorsPrivate, fault.SharedUntitled,
	}
	flag := regexp.MustCompile(`--\w`)
	for kind := fault.Plain + 1; kind < fault.NumKinds; kind++ {
		if hint := wording().Hints[kind]; (hint == "") != slices.Contains(unmet, kind) || flag.MatchString(hint) {
			t.Errorf("kind %d has the hint %q", kind, hint)
		}
	}
}

func TestAsToolCall(t *testing.T) {
	for line, want := range map[string]string{
		`end`:                                `the end tool`,
		`set 7k3qx2 --confirm`:               `the set tool with id "7k3qx2", confirm true`,
		`set 7k3qx2 --after ""`:              `the set tool with id "7k3qx2", after ""`,
		`add task "text" --goal 7k3qx2`:      `the add tool with type "task", text "text", goal "7k3qx2"`,
		`mark -t next "what to do" --file P`: `the mark tool with type "next", text "what to do", files "P"`,
		`setup claude`:                       "`stateport setup claude` in a shell",
	} {
		if got := asToolCall(line); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
