//go:build !unix

package relay

import (
	"os"
	"time"
)

// hasInput is never reached, since no agent can be started here.
func hasInput(*os.File, time.Duration) bool { return false }
