//go:build !windows

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

func replace(path string, mode fs.FileMode, parts [][]byte, ready func(string)) (err error) {
	dir := filepath.Dir(path)
	// Left to itself renameio would pass private content through the system's temporary folder.
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithStaticPermissions(mode))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pending.Cleanup()) }()
	for _, part := range parts {
		if _, err := pending.Write(part); err != nil {
			return err
		}
	}
	if err := pending.Sync(); err != nil {
		return err
	}
	ready(pending.Name())
	if err := pending.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return syncDir(dir)
}

// syncDir makes a rename durable, which renameio does not.
func syncDir(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Sync(); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
