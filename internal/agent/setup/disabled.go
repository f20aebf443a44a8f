package setup

import (
	"encoding/json"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stateport/stateport/internal/agent"
)

// HooksDisabledIn returns the file in which disableAllHooks keeps a host from running
// hooks in the worktree at root, or "". The narrowest scope that has the setting decides.
func (m Machine) HooksDisabledIn(hostName, root string) string {
	places := []agent.Place{m.place(agent.LocalScope, root), m.place(agent.ProjectScope, root)}
	if m.Home != "" {
		places = append(places, m.place(agent.UserScope, m.Home))
	}
	for _, host := range installables() {
		if host.Name() != hostName {
			continue
		}
		for _, at := range places {
			for _, file := range host.Registration(at).Files {
				if disabled := readSwitch(file.Path); disabled != nil && *disabled {
					return file.Path
				} else if disabled != nil {
					return ""
				}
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
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil
	}
	content, _ := os.ReadFile(path)
	content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	_ = json.Unmarshal(content, &settings)
	return settings.DisableAllHooks
}
