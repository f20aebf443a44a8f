package port

import (
	"bytes"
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

// Files lists the store's own ports and then this worktree's shared ones, each
// in order of id, and what it had to pass over. known may be nil, or give for a
// path the size and time of an earlier call, which saves asking the file system about it.
func (s *Store) Files(known func(path string) (File, bool)) ([]File, []*Problem) {
	go s.Owned() // asks git what it tracks, while the folders are listed
	own, problems := listFiles(s.path(portsDir), maxPortSize, known)
	shared, sharedProblems := listFiles(filepath.Join(s.checkout, sharedDir), maxSharedSize, known)
	for i := range own {
		own[i].Shared = s.isForeign(own[i].ID)
	}
	for i := range shared {
		shared[i].Shared = true
	}
	return append(own, shared...), append(problems, sharedProblems...)
}

func listFiles(dir string, limit int64, known func(string) (File, bool)) (files []File, problems []*Problem) {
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
		if known != nil {
			if file, ok := known(path); ok {
				files[i] = File{ID: ids[i], Path: path, Size: file.Size, Modified: file.Modified, limit: limit}
				return
			}
		}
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

// Line is one event as its file holds it.
type Line struct {
	Text []byte
	// Offset is where Text lies in the file. It is zero if the file is not as
	// Stateport writes it now, and Text is then the line that it would write.
	Offset int64
}

// Read returns the port, checked, and the line of each of its events.
func (f File) Read() (*timeline.Port, []Line, error) {
	data, err := readFile(f.Path, f.limit)
	if err != nil {
		return nil, nil, err
	}
	p, events, intact, err := f.decode(data)
	if err != nil {
		return nil, nil, err
	}
	lines, offset := make([]Line, 0, len(p.Events)), len(data)-trailerLength-len(timelineClosing)-len(events)
	for text := range bytes.SplitSeq(events, []byte(eventSeparator)) {
		line := Line{Text: text}
		if intact {
			line.Offset = int64(offset)
		}
		lines, offset = append(lines, line), offset+len(text)+len(eventSeparator)
	}
	return p, lines, nil
}

// decode also returns the text of the timeline, and whether that is the file's own.
func (f File) decode(data []byte) (p *timeline.Port, events []byte, intact bool, err error) {
	doc, intact, err := parseDocument(data)
	if err != nil {
		return nil, nil, false, err
	}
	if f.Shared {
		doc.header.remove("agent_sessions") // never used, and costly to decode if there are millions
	}
	unmarshal := json.Unmarshal
	if intact && !f.Shared {
		unmarshal = unmarshalOwn
	}
	if p, err = doc.decodeWith(f.ID, unmarshal); err == nil && f.Shared {
		markShared(p)
	}
	return p, doc.events, intact, err
}

// Decode returns the event of a line that Read gave. The event may share memory with the line.
func (f File) Decode(line []byte) (*timeline.Event, error) {
	e, unmarshal := &timeline.Event{}, unmarshalOwn
	if f.Shared {
		unmarshal = json.Unmarshal
	}
	if err := unmarshal(line, e); err != nil {
		return nil, err
	}
	if f.Shared {
		distrust(e)
	}
	return e, validateEvent(e, 0)
}

// unmarshalOwn is several times quicker than encoding/json, and copies no string.
// It sets no limit on nesting, so it is only for what Stateport wrote on this machine.
func unmarshalOwn(data []byte, value any) error {
	_, err := quickjson.Parse(data, value, quickjson.ZeroCopy)
	return err
}
