package port

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/fault"
)

const (
	maxSmallFile  = 1 << 20
	maxSharedSize = 32 << 20
	maxPortSize   = 256 << 20

	privateFile = 0o600
	privateDir  = 0o700
)

// readFile reads a regular file of at most limit bytes. It follows no link,
// because one that came through git could point at anything.
func readFile(path string, limit int64) ([]byte, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is over the limit of %d MiB", limit>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// The spare room lets an event be appended without copying the rest.
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+info.Size()/16+bytes.MinRead))
	_, err = content.ReadFrom(file)
	return content.Bytes(), err
}

func refuseLink(path string) error {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return fault.New(fault.StoreMisplaced, "%s is a symbolic link, which Stateport does not follow; remove it", path)
	}
	return nil
}

// makeFolder makes each name in turn below dir, which must exist.
func makeFolder(dir string, names ...string) (string, error) {
	for _, name := range names {
		if !filepath.IsLocal(name) || name != filepath.Base(name) {
			return "", fmt.Errorf("%q cannot name a folder of the store", name)
		}
		dir = filepath.Join(dir, name)
		if err := refuseLink(dir); err != nil {
			return "", err
		}
		if err := os.Mkdir(dir, privateDir); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return dir, nil
}
