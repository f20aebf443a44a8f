package snapshot

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/port"
)

// Damaged returns the files of the object folder whose content no longer matches their checksums, by their paths from it.
func (w *Worktree) Damaged() (names []string) {
	for _, dir := range w.storedObjects() {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // upkeep may remove files meanwhile
			if err == nil && entry.Type().IsRegular() && isDamaged(path) {
				names = append(names, path[len(dir)+1:])
			}
			return nil
		})
	}
	return names
}

// Mend replaces damaged files from the store's second copy, and removes those that are damaged there
// too, so that later snapshots store them anew. It returns how many could not be replaced.
func (w *Worktree) Mend(names []string) (lost int, err error) {
	for _, name := range names {
		path := w.store.Path(port.Objects, name)
		err = errors.Join(err, w.store.Mend(port.Objects, name))
		if isDamaged(path) {
			err = errors.Join(err, w.store.Mend(port.Objects, name))
		}
		if !exists(path) {
			lost++
		}
	}
	w.forgetTreesNotIn(selection{})
	return lost, err
}

func isDamaged(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	name, extension := filepath.Base(path), filepath.Ext(path)
	if id := filepath.Base(filepath.Dir(path)) + name; isObjectID(id) {
		sum := newHash(len(id) / 2)
		content, err := zlib.NewReader(file)
		if err == nil {
			_, err = io.Copy(sum, content)
		}
		return err != nil || hex.EncodeToString(sum.Sum(nil)) != id
	}
	id := strings.TrimSuffix(strings.TrimPrefix(name, "pack-"), extension)
	info, err := file.Stat()
	if err != nil || !isObjectID(id) || extension != ".pack" && extension != ".idx" {
		return false
	}
	// A pack and its index each end with the hash of all that comes before.
	sum := newHash(len(id) / 2)
	_, err = io.CopyN(sum, file, info.Size()-int64(sum.Size()))
	trailer, trailerErr := io.ReadAll(file)
	return err != nil || trailerErr != nil || !bytes.Equal(trailer, sum.Sum(nil))
}

// newHash returns the hash by which a repository with ids of that many bytes names its objects.
func newHash(idSize int) hash.Hash {
	if idSize == sha256.Size {
		return sha256.New()
	}
	return sha1.New()
}
