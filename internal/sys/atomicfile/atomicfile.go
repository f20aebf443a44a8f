// Package atomicfile replaces files so that a reader, or a crash, sees either
// the old content or the new and never a mixture.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Write replaces path with the parts, joined, and gives it the mode. Once it
// returns nil the content survives a power cut. A symbolic link at path is
// replaced, not followed. The temporary file is a dot file beside the target.
func Write(path string, mode fs.FileMode, parts ...[]byte) error {
	return WriteAfter(func(string) {}, path, mode, parts...)
}

// WriteAfter is Write that first calls ready with the path of the temporary file, once that is whole and on the disk.
func WriteAfter(ready func(temporary string), path string, mode fs.FileMode, parts ...[]byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file, mode, parts), file.Close()); err == nil {
		ready(file.Name())
		err = rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return syncDir(filepath.Dir(path))
}

// fill gives a new file its mode and content, and waits for the disk.
func fill(file *os.File, mode fs.FileMode, parts [][]byte) error {
	if err := file.Chmod(mode); err != nil {
		return err
	}
	for _, part := range parts {
		if _, err := file.Write(part); err != nil {
			return err
		}
	}
	return file.Sync()
}

// rename tries for a while on Windows, where it fails as long as a reader or a virus scanner has the target open.
func rename(from, to string) error {
	const patience = 2 * time.Second
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if err := os.Rename(from, to); err == nil || runtime.GOOS != "windows" || time.Now().After(deadline) {
			return err
		}
	}
}

// syncDir makes a rename durable, where a folder can be synced.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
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

// WriteUnsynced is Write for a private file that can be made again: it does not
// wait for the disk. The temporary file is a dot file in scratch.
func WriteUnsynced(path, scratch string, data []byte) error {
	file, err := os.CreateTemp(scratch, ".new-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
