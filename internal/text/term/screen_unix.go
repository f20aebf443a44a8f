//go:build !windows

package term

import "os"

// enableEscapes has nothing to do: these terminals always obey them.
func enableEscapes(*os.File) bool { return true }
