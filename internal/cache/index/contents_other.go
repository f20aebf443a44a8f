//go:build !unix

package index

import "os"

// contents returns a file's bytes. Windows cannot replace a file that is mapped, so it is read.
func contents(path string) ([]byte, error) { return os.ReadFile(path) }
