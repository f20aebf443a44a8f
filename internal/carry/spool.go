package carry

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/stateport/stateport/port"
)

// outgoing is a push that is ready to go.
type outgoing struct {
	// sent is what the ref will hold afterwards.
	sent
	// spools has the content of the new parts by name, and dropped the earlier parts that nothing needs any more.
	spools  map[string]*spool
	dropped []part
	// changed is false if the earlier push has it all already.
	changed bool
	// holdsForgotten says that some of the new events are forgotten ones.
	holdsForgotten bool
}

// add appends a part, unless the spool is nil or was never written to.
func (o *outgoing) add(kind partKind, content *spool) {
	if content != nil && content.file != nil {
		o.Manifest.Parts = append(o.Manifest.Parts, part{Name: content.name, Kind: kind, Size: content.size, Sum: hex.EncodeToString(content.sum.Sum(nil))})
		o.spools[content.name] = content
	}
}

// spools is the folder in which parts wait until they are sent, so that a push need not hold them in memory.
type spools struct {
	dir string
	mu  sync.Mutex
	all []*spool
}

func openSpools(store *port.Store) (*spools, error) {
	dir, err := store.Folder(port.Cache, "carry", "outgoing")
	return &spools{dir: dir}, err
}

// close also removes what a killed push left.
func (s *spools) close() {
	for _, one := range s.all {
		_ = one.file.Close() // it is about to be removed, and may never have been made
	}
	_ = os.RemoveAll(s.dir)
}

// create returns an empty spool that takes up to limit bytes.
func (s *spools) create(limit int) *spool {
	s.mu.Lock()
	defer s.mu.Unlock()
	one := &spool{dir: s.dir, name: randomName(16), limit: limit, sum: sha256.New()}
	s.all = append(s.all, one)
	return one
}

// spool is one part's content. Its file is made by the first write.
type spool struct {
	dir, name   string
	file        *os.File
	sum         hash.Hash
	size, limit int
	overflowed  bool
}

func (s *spool) Write(content []byte) (n int, err error) {
	if s.size+len(content) > s.limit {
		s.overflowed = true
		return 0, fmt.Errorf("a part of the push is over the limit of %d MiB", s.limit>>20)
	}
	if s.file == nil {
		if s.file, err = os.OpenFile(filepath.Join(s.dir, s.name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return 0, err
		}
	}
	s.sum.Write(content)
	s.size += len(content)
	return s.file.Write(content)
}

func (s *spool) reader() io.Reader { return io.NewSectionReader(s.file, 0, int64(s.size)) }
