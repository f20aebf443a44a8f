package snapshot

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/atomicfile"
)

// object returns the bytes of a git object, whose hash is its id.
func object(kind string, content []byte) []byte {
	return append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)
}

func loosePath(dir, id string) string { return filepath.Join(dir, id[:2], id[2:]) }

// readLoose returns nil for an object that is not loose in that folder, or is damaged or large.
func readLoose(dir, id string) []byte {
	if !isObjectID(id) {
		return nil
	}
	file, err := os.Open(loosePath(dir, id))
	if err != nil {
		return nil
	}
	defer file.Close()
	content, err := zlib.NewReader(file)
	if err != nil {
		return nil
	}
	object, err := io.ReadAll(io.LimitReader(content, largeFile))
	if err != nil || len(object) == largeFile {
		return nil
	}
	return object
}

// isUncompressed reports whether a loose object begins with a block of plain bytes, as all did in an earlier release.
func isUncompressed(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const quickestHeader, blockType = "\x78\x01", 0b110
	var start [3]byte
	_, err = io.ReadFull(file, start[:])
	return err == nil && string(start[:2]) == quickestHeader && start[2]&blockType == 0
}

// objectWriter adds loose objects to a folder. After the first failure it has an err and writes nothing.
type objectWriter struct {
	dir string
	// written holds the paths of the new files from the folder, and bytes is their size.
	written []string
	bytes   int64
	err     error

	// These are nil until they are needed.
	packs      []packIndex
	compressor *zlib.Writer
}

// write stores an object, unless the folder has it.
func (w *objectWriter) write(id string, object []byte) {
	path := loosePath(w.dir, id)
	if w.err != nil || w.isPacked(id) || exists(path) {
		return
	}
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		w.err = err
		return
	}
	w.err = atomicfile.WriteUnsynced(path, filepath.Dir(path), w.compress(object)) // nor does git wait for the disk
	w.written, w.bytes = append(w.written, loosePath("", id)), w.bytes+int64(len(object))
}

func (w *objectWriter) isPacked(id string) bool {
	if w.packs == nil {
		w.packs = []packIndex{}
		entries, _ := os.ReadDir(filepath.Join(w.dir, "pack")) // there is none before the first upkeep
		for _, entry := range entries {
			base, isIndex := strings.CutSuffix(filepath.Join(w.dir, "pack", entry.Name()), ".idx")
			if isIndex && exists(base+".pack") {
				if index, err := readPackIndex(base); err == nil {
					w.packs = append(w.packs, index)
				}
			}
		}
	}
	raw, _ := hex.DecodeString(id) // it was encoded a moment ago
	return slices.ContainsFunc(w.packs, func(index packIndex) bool { return index.has(raw) })
}

// compress must leave no text readable, or a search and replace over the project would change the object too.
func (w *objectWriter) compress(object []byte) []byte {
	if w.compressor == nil {
		const level = 2                                   // the quickest at which Go does not leave a short text as it is
		w.compressor, _ = zlib.NewWriterLevel(nil, level) // only the level can be wrong
	}
	var out bytes.Buffer
	w.compressor.Reset(&out)
	_, _ = w.compressor.Write(object) // a buffer takes everything
	_ = w.compressor.Close()
	return out.Bytes()
}
