package cli

import (
	"testing"

	"github.com/stateport/stateport/internal/fault"
)

func TestEveryKindOfErrorHasAHint(t *testing.T) {
	for kind := fault.Plain + 1; kind < fault.NumKinds; kind++ {
		if wording().Hints[kind] == "" {
			t.Errorf("kind %d has no hint", kind)
		}
	}
}
