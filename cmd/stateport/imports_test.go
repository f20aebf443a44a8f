package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers go from the top down. A package imports only those of lower layers, and those that fall under its own entry.
var layers = [][]string{
	{"cmd/stateport"},
	{"internal/cli", "internal/hook", "internal/mcp"},
	{"internal/page/dashboard", "internal/relay"},
	{"internal/doctor"},
	{"internal/project"},
	{"internal/records", "internal/page/rooms", "internal/capture", "internal/carry"},
	{"internal/engine"},
	{"internal/agent", "internal/project/commits", "internal/records/importer", "internal/page/replay"},
	{"internal/evidence", "internal/cache/search", "room", "internal/config", "internal/page"},
	{"internal/evidence/snapshot"},
	{"internal/cache"},
	{"capsule", "port", "internal/text/layout", "internal/text/redact"},
	{"timeline"},
	{"internal/text/prose", "internal/sys/process", "internal/agent/settings"},
	{"internal/text", "internal/sys", "internal/fault", "internal/records/calendar", "internal/agent/roster"},
}

// place returns a package's layer, or -1, and the longest entry that it falls under.
func place(pkg string) (layer int, entry string) {
	layer = -1
	for i, entries := range layers {
		for _, candidate := range entries {
			if len(candidate) > len(entry) && strings.HasPrefix(pkg+"/", candidate+"/") {
				layer, entry = i, candidate
			}
		}
	}
	return layer, entry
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
