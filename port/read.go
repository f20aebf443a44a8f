package port

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/timeline"
)

// Problem is a port file that could not be read. The file is never changed.
type Problem struct {
	Path string
	Err  error
}

func (p *Problem) Error() string { return fmt.Sprintf("cannot read %s: %v", p.Path, p.Err) }

func (p *Problem) Unwrap() error { return p.Err }

// Read returns the store's own ports and this worktree's shared ones, and the
// files that it had to pass over. It takes no lock and changes no data.
func (s *Store) Read() (*timeline.History, []*Problem) {
	ports, problems := s.readEach(true)
	return timeline.NewHistory(ports), problems
}

// Check reads every port, and returns only the files that cannot be read.
func (s *Store) Check() []*Problem {
	_, problems := s.readEach(false)
	return problems
}

func (s *Store) readEach(keep bool) ([]*timeline.Port, []*Problem) {
	files, problems := s.Files()
	ports, unreadable := make([]*timeline.Port, len(files)), make([]*Problem, len(files))
	parallel.Each(len(files), func(i int) {
		if p, err := files[i].Read(); err != nil {
			unreadable[i] = &Problem{Path: files[i].Path, Err: err}
		} else if keep {
			ports[i] = p
		}
	})
	return withoutNil(ports), append(problems, withoutNil(unreadable)...)
}

// ReadPort returns the port with that id: the user's own, or else this worktree's shared one.
func (s *Store) ReadPort(id string) (*timeline.Port, error) {
	own := File{ID: id, Path: s.path(portsDir, fileName(id)), Shared: s.isForeign(id), limit: maxPortSize}
	p, err := own.Read()
	if err != nil {
		p, err = File{ID: id, Path: s.SharedPath(id), Shared: true, limit: maxSharedSize}.Read()
	}
	return p, err
}

// markShared takes from a port what only the user's own may have.
func markShared(p *timeline.Port) {
	p.Shared, p.Status, p.Worktree, p.Sessions = true, timeline.Paused, "", nil
	for _, e := range p.Events {
		distrust(e)
	}
}

func distrust(e *timeline.Event) {
	if e.Claim == timeline.Confirmed {
		e.Claim = timeline.UnknownClaim
	}
}

// openPort reads one of the store's own ports for changing it. Its events are
// decoded only if the file is not as Stateport left it.
func openPort(path, id string) (doc *document, head *timeline.Port, err error) {
	defer func() {
		if err != nil {
			err = &Problem{Path: path, Err: err}
		}
	}()
	data, err := readFile(path, maxPortSize)
	if err != nil {
		return nil, nil, err
	}
	doc, intact, err := parseDocument(data)
	if err != nil {
		return nil, nil, err
	}
	if intact {
		head, err = doc.head(id)
	} else {
		head, err = doc.decode(id)
	}
	return doc, head, err
}

// listPorts returns the ids that the files in a folder are named for, in order.
func listPorts(dir string) ([]string, error) {
	if err := refuseLink(dir); err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	ids := names[:0]
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, ".json"); ok && !strings.HasPrefix(id, ".") {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, err
}

func fileName(portID string) string { return portID + ".json" }
