package client

import (
	"strings"

	"github.com/stateport/stateport/internal/sys/process"
)

// Runner returns the nearest ancestor that is no shell. For a hook that is the
// client, under whatever name it was installed.
func Runner() Process {
	for _, ancestor := range Ancestors() {
		if !strings.HasSuffix(programName(process.Arguments(ancestor.ID)), "sh") {
			return ancestor
		}
	}
	return Process{}
}
