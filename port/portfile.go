package port

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	quickjson "github.com/segmentio/encoding/json"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/timeline"
)

// File is the file of a port, not yet read. It is for callers who keep their own
// account of a store, and read only what has changed.
type File struct {
	ID, Path string
	// Shared says that it came through git, or from elsewhere.
	Shared   bool
	Size     int64
	Modified time.Time

	limit int64
}

// IsSettled is false for a file so new that another write could still be given the same time.
func (f File) IsSettled() bool { return time.Since(f.Modified).Abs() > clockStep(f.Modified) }

// Files lists the store's own ports and then this worktree's shared ones, each
// in order of id, and what it had to pass over.
func (s *Store) Files() ([]File, []*Problem) {
	go s.Owned() // asks git what it tracks, while the folders are listed
	own, problems := listFiles(s.path(portsDir), maxPortSize)
	shared, sharedProblems := listFiles(filepath.Join(s.checkout, sharedDir), maxSharedSize)
	for i := range own {
		own[i].Shared = s.isForeign(own[i].ID)
	}
	for i := range shared {
		shared[i].Shared = true
	}
	return append(own, shared...), append(problems, sharedProblems...)
}

func listFiles(dir string, limit int64) (files []File, problems []*Problem) {
	ids, err := listPorts(dir)
	if err != nil {
		return nil, []*Problem{{Path: dir, Err: err}}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, []*Problem{{Path: dir, Err: err}}
	}
	defer folder.Close()
	files, problems = make([]File, len(ids)), make([]*Problem, len(ids))
	parallel.Each(len(ids), func(i int) {
		path := dir + string(filepath.Separator) + ids[i] + ".json"
		if size, modified, err := sizeAndTime(folder, path[len(dir)+1:]); err != nil {
			problems[i] = &Problem{Path: path, Err: err}
		} else {
			files[i] = File{ID: ids[i], Path: path, Size: size, Modified: modified, limit: limit}
		}
	})
	return slices.DeleteFunc(files, func(f File) bool { return f.Path == "" }), withoutNil(problems)
}

func withoutNil[T any](items []*T) []*T {
	return slices.DeleteFunc(items, func(item *T) bool { return item == nil })
}

// Read returns the port, checked.
func (f File) Read() (*timeline.Port, error) {
	data, err := readFile(f.Path, f.limit)
	if err != nil {
		return nil, err
	}
	doc, intact, err := parseDocument(data)
	if err != nil {
		return nil, err
	}
	if f.Shared {
		doc.header.remove("agent_sessions") // never used, and costly to decode if there are millions
	}
	unmarshal := json.Unmarshal
	if intact && !f.Shared {
		unmarshal = unmarshalOwn
	}
	p, err := doc.decodeWith(f.ID, unmarshal)
	if err != nil {
		return nil, err
	}
	if f.Shared {
		markShared(p)
	}
	return p, nil
}

// unmarshalOwn is several times quicker than encoding/json, and copies no string.
// It sets no limit on nesting, so it is only for what Stateport wrote on this machine.
func unmarshalOwn(data []byte, value any) error {
	_, err := quickjson.Parse(data, value, quickjson.ZeroCopy)
	return err
}
