//go:build !unix

package port

import (
	"os"
	"path/filepath"
	"time"
)

// sizeAndTime is os.Lstat for a file in an open folder.
func sizeAndTime(folder *os.File, name string) (int64, time.Time, error) {
	info, err := os.Lstat(filepath.Join(folder.Name(), name))
	if err != nil {
		return 0, time.Time{}, err
	}
	return info.Size(), info.ModTime(), nil
}
