package room

import (
	"bytes"
	"strings"
	"testing"
)

// FuzzMarker checks that a sealed file is untouched, with either line end, until anything is added to it.
func FuzzMarker(f *testing.F) {
	f.Add("# Replay\n\ntext\n", "x")
	f.Add("#!/bin/sh\nexit 0\n", "\n")
	f.Add("", " ")
	f.Add("<!-- Stateport generated: sha256=00 -->\n", "y")
	f.Fuzz(func(t *testing.T, content, added string) {
		sealed := string(bytes.Join(withMarker([]byte(content)), nil))
		if !untouched([]byte(sealed)) {
			t.Fatalf("%q counts as edited", sealed)
		}
		if !strings.Contains(content, "\r") && !untouched([]byte("\ufeff"+strings.ReplaceAll(sealed, "\n", "\r\n"))) {
			t.Errorf("%q counts as edited when saved on Windows", sealed)
		}
		if added != "" && untouched([]byte(sealed+added)) {
			t.Errorf("adding %q to %q goes unnoticed", added, sealed)
		}
	})
}
