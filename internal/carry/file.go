package carry

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/sys/atomicfile"
)

// A file is one sealed text: the manifest on a line, and then each part's content.

// writeFile returns the file's size.
func writeFile(key Key, path string, p *payload) (int, error) {
	line, err := json.Marshal(p.manifest)
	if err != nil {
		return 0, err
	}
	pieces := [][]byte{line, []byte("\n")}
	for _, one := range p.Parts {
		pieces = append(pieces, p.held[one.Name])
	}
	sealed, err := key.seal(pieces...)
	if err != nil {
		return 0, err
	}
	return len(sealed), atomicfile.Write(path, 0o600, sealed)
}

// readFile returns the whole payload, once all of the file is seen to be as it was written.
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
	p := &payload{manifest: m, held: map[string][]byte{}}
	for _, one := range m.Parts {
		content := make([]byte, one.Size)
		if _, err := io.ReadFull(rest, content); err != nil || workcopy.Sum(content) != one.Sum {
			return nil, ErrDamaged
		}
		p.held[one.Name] = content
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
	m, err := parseManifest(line)
	return m, rest, err
}
