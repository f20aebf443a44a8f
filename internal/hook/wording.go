package hook

import "github.com/stateport/stateport/internal/fault"

// wording has hints for what a hook tells the model, and for the failures that it leaves for doctor.
func wording() fault.Wording {
	return fault.Wording{Hints: map[fault.Kind]string{
		fault.PortSkipped:   "`stateport doctor` says why",
		fault.StoreRestored: "if the hooks' settings went too, `stateport setup` writes them again",
		fault.StoreForeign:  "if it is the user's own work, they can say so with `stateport doctor --trust`",
		fault.PortFull:      "run `stateport end`, then `stateport continue --start`",
	}}
}
