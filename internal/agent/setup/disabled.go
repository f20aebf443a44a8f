package setup

import (
	"encoding/json"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stateport/stateport/internal/agent/hosts"
)

// HooksDisabledIn returns the file in which disableAllHooks keeps a host from running
// hooks in the worktree at root, or "". The narrowest scope that has the setting decides.
func (m Machine) HooksDisabledIn(hostName, root string) string {
	named, _ := hosts.Named(hostName)
	host, ok := named.(Target)
	if !ok {
		return ""
	}
	for _, at := range m.places(root) {
		for _, file := range host.Registration(at).Files {
			if disabled := readSwitch(file.Path); disabled != nil && *disabled {
				return file.Path
			} else if disabled != nil {
				return ""
			}
		}
	}
	return ""
}

// readSwitch returns nil for a file that is missing, is no JSON or lacks the setting.
func readSwitch(path string) *bool {
	var settings struct {
		DisableAllHooks *bool `json:"disableAllHooks"`
	}
	content, _ := read(path)
	content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	_ = json.Unmarshal(content, &settings)
	return settings.DisableAllHooks
}
