package agent

import (
	_ "embed"

	"github.com/stateport/stateport/internal/agent/settings"
)

//go:embed script.js
var scriptHead string

// Script is the JavaScript file of a host that runs no commands as hooks. The
// body may use the function callHook, which script.js describes.
func Script(body string) settings.Block {
	return settings.Block{Begin: "// stateport:begin", End: "// stateport:end", Body: scriptHead + "\n" + body}
}
