// Package atomicfile replaces files so that a reader, or a crash, sees either
// the old content or the new and never a mixture.
package atomicfile

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
)

// Write replaces path with the parts, joined, and gives it the mode. Once it
// returns nil the content survives a power cut. A symbolic link at path is
// replaced, not followed. The temporary file is a dot file beside the target.
func Write(path string, mode fs.FileMode, parts ...[]byte) error {
	return replace(path, mode, parts, func(string) {})
}

// WriteAfter is Write that first calls ready with the path of the temporary file, once that is whole and on the disk.
func WriteAfter(ready func(temporary string), path string, mode fs.FileMode, parts ...[]byte) error {
	return replace(path, mode, parts, ready)
}

// WriteUnsynced is Write for a private file that can be made again: it does not
// wait for the disk. The temporary file is a dot file in scratch.
func WriteUnsynced(path, scratch string, data []byte) error {
	return StreamUnsynced(path, scratch, slices.Values([][]byte{data}))
}

// StreamUnsynced is WriteUnsynced for content that is made in parts. It keeps none of them.
func StreamUnsynced(path, scratch string, parts iter.Seq[[]byte]) error {
	file, err := os.CreateTemp(scratch, ".new-")
	if err != nil {
		return err
	}
	for part := range parts {
		if _, err = file.Write(part); err != nil {
			break
		}
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
