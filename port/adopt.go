package port

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/timeline"
)

// AdoptRedacted copies in the ports of the store in another folder, as version 1 left one in
// each worktree, and returns the ids of those that were new. They arrive paused and upgraded,
// with every text passed through redact; the source is not changed.
func (w *Writer) AdoptRedacted(dir string, redact func(string) string) (adopted []string, problems []*Problem, err error) {
	source, err := At(dir, ".")
	if err != nil {
		return nil, nil, err
	}
	ids, err := listPorts(source.path(portsDir))
	if err != nil {
		return nil, nil, err
	}
	for _, id := range ids {
		path := filepath.Join(source.dir, portsDir, fileName(id))
		doc, _, err := openPort(path, id)
		if problem, ok := errors.AsType[*Problem](err); ok {
			problems = append(problems, problem)
			continue
		}
		original := doc.lines()[0]
		refusal := doc.redact(redact)
		if source.cameThroughGit(portsDir, fileName(id)) {
			refusal = errors.New("git tracks it, and a copy would make someone else's word your own")
		} else if source.isForeign(id) {
			refusal = fault.New(fault.StoreForeign, "it came from elsewhere, and a copy would make someone else's word your own")
		} else if mine, _, err := w.open(id); err == nil && (bytes.Equal(mine.lines()[0], doc.lines()[0]) || bytes.Equal(mine.lines()[0], original)) {
			if len(doc.lines()) <= len(mine.lines()) {
				continue
			}
			refusal = errors.New("it has grown since it was copied, and a paused port is not written again; to copy it anew, delete " + w.path(id))
		} else if _, err := os.Lstat(w.path(id)); err == nil {
			refusal = errors.New("a different port here has the same id; rename the file and its port_id")
		}
		if refusal != nil {
			problems = append(problems, &Problem{Path: path, Err: refusal})
			continue
		}
		doc.header.set("status", timeline.Paused)
		if err := w.save(id, doc); err != nil {
			return adopted, problems, err
		}
		adopted = append(adopted, id)
	}
	return adopted, problems, nil
}
