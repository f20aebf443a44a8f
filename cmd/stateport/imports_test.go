package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers go from the top down. A package imports only its own sub-packages and those of lower layers.
var layers = [][]string{
	{"cmd/stateport"},
	{"internal/cli", "internal/hook", "internal/mcp"},
	{"internal/dashboard"},
	{"internal/doctor"},
	{"internal/project"},
	{"internal/records", "internal/rooms", "internal/capture", "internal/carry"},
	{"internal/engine"},
	{"internal/agent", "internal/commits", "internal/importer", "internal/replay"},
	{"internal/evidence", "internal/search", "room", "internal/config", "internal/page"},
	{"internal/snapshot"},
	{"internal/index", "internal/memo"},
	{"capsule", "port", "internal/layout"},
	{"timeline"},
	{"internal/prose", "internal/process", "internal/settings"},
	{"internal/atomicfile", "internal/calendar", "internal/fault", "internal/git", "internal/o200k", "internal/parallel", "internal/redact", "internal/roster", "internal/term", "internal/textdiff"},
}

// place returns a package's layer, or -1, and the entry that it falls under.
func place(pkg string) (layer int, entry string) {
	for layer, entries := range layers {
		for _, entry := range entries {
			if pkg == entry || strings.HasPrefix(pkg, entry+"/") {
				return layer, entry
			}
		}
	}
	return -1, ""
}

func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/stateport/stateport/"
	listing, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".").Output()
	must(t, err)
	for line := range strings.Lines(string(listing)) {
		imports := strings.Fields(line)
		pkg, ours := strings.CutPrefix(imports[0], module)
		if !ours {
			continue
		}
		layer, entry := place(pkg)
		if layer < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range imports[1:] {
			pure := pkg == "timeline" || pkg == "capsule"
			if imported == "net" || imported == "net/http" || pure && slices.Contains([]string{"os", "os/exec", "io/fs"}, imported) {
				t.Errorf("%s imports %s", pkg, imported)
			}
			if imported, ours := strings.CutPrefix(imported, module); ours {
				if below, other := place(imported); below <= layer && other != entry {
					t.Errorf("%s imports %s, which is not below it", pkg, imported)
				}
			}
		}
	}
}
