package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// renamePatience covers a reader or a virus scanner that has the target open.
const renamePatience = 2 * time.Second

func replace(path string, mode fs.FileMode, parts [][]byte, ready func(string)) (err error) {
	pending, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			pending.Close()
			err = errors.Join(err, os.Remove(pending.Name()))
		}
	}()
	for _, part := range parts {
		if _, err := pending.Write(part); err != nil {
			return err
		}
	}
	if err := errors.Join(pending.Chmod(mode), pending.Sync(), pending.Close()); err != nil {
		return err
	}
	ready(pending.Name())
	for deadline := time.Now().Add(renamePatience); ; time.Sleep(10 * time.Millisecond) {
		if err := os.Rename(pending.Name(), path); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
