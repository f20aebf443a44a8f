package carry

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/evidence/workcopy"
)

// A file is one sealed text: the manifest on a line, and then each part's content.

// writeFile replaces the file whole, and returns its size.
func writeFile(key Key, path string, out *outgoing) (size int, err error) {
	line, err := key.sign(&out.Manifest)
	if err != nil {
		return 0, err
	}
	pieces := []io.Reader{bytes.NewReader(append(line, '\n'))}
	for _, one := range out.Manifest.Parts {
		pieces = append(pieces, out.spools[one.Name].reader())
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.Remove(file.Name()) }() // it is gone if all went well
	err = key.seal(file, io.MultiReader(pieces...))
	end, seekErr := file.Seek(0, io.SeekCurrent)
	if err := cmp.Or(err, seekErr, file.Sync(), file.Close()); err != nil {
		return 0, err
	}
	return int(end), os.Rename(file.Name(), path)
}

// readFile returns the payload with all its parts loaded and checked.
func readFile(key Key, path string) (*payload, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, rest, err := readManifest(key, file)
	if err != nil {
		return nil, err
	}
	p := &payload{manifest: m, loaded: map[string][]byte{}}
	for _, one := range m.Parts {
		content := make([]byte, one.Size)
		if _, err := io.ReadFull(rest, content); err != nil || workcopy.Sum(content) != one.Sum {
			return nil, ErrDamaged
		}
		p.loaded[one.Name] = content
	}
	if _, err := rest.ReadByte(); !errors.Is(err, io.EOF) {
		return nil, ErrDamaged
	}
	return p, nil
}

// readManifest reads the beginning of a file, and returns a reader of the parts.
func readManifest(key Key, file io.Reader) (*manifest, *bufio.Reader, error) {
	const opening = "age-encryption.org/"
	sealed := bufio.NewReader(file)
	if start, _ := sealed.Peek(len(opening)); !strings.HasPrefix(opening, string(start)) { // a shorter file is judged by what it has
		return nil, nil, errors.New("it is not a file that Stateport pushed")
	}
	plain, err := key.unseal(sealed)
	if err != nil {
		return nil, nil, err
	}
	limited := &io.LimitedReader{R: plain, N: maxManifest}
	rest := bufio.NewReader(limited)
	line, err := rest.ReadBytes('\n')
	if err != nil {
		return nil, nil, ErrDamaged
	}
	limited.N = maxPayload + 1
	m, err := key.parseManifest(line)
	return m, rest, err
}
