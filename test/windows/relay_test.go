//go:build wine

package windows

import "testing"

func TestRelayRefusesClearly(t *testing.T) {
	p := newProject(t)
	_, err := p.try("", "relay", "claude", "codex")
	if err == nil {
		t.Fatal("the relay ended well")
	}
	p.wantIn(err.Error(), "relay needs Linux or macOS", "--launch")
}
