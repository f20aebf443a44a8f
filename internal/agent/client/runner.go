package client

import "strings"

// Runner returns the nearest ancestor that is no shell. For a hook that is the
// client, under whatever name it was installed.
func Runner() Process {
	for _, ancestor := range Ancestors() {
		if !strings.HasSuffix(programName(arguments(ancestor.ID)), "sh") {
			return ancestor
		}
	}
	return Process{}
}
