package port

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/timeline"
)

// SharedPath returns where this worktree keeps the shared copy of a port.
func (s *Store) SharedPath(portID string) string {
	return filepath.Join(s.checkout, sharedDir, fileName(portID))
}

// Share writes the shared copy of a paused port, and reports whether it is new.
// A copy that exists is never changed.
func (w *Writer) Share(p *timeline.Port) (written bool, err error) {
	path := w.store.SharedPath(p.ID)
	if _, err := os.Lstat(path); err == nil {
		return false, nil
	}
	public := timeline.Port{
		ID: p.ID, Title: p.Title, Status: timeline.Paused, CreatedAt: p.CreatedAt,
		Branch: p.Branch, Parent: p.Parent, Notes: p.Notes, Automatic: p.Automatic,
	}
	if p.TitleClaim() == timeline.Inferred {
		public.Title = timeline.Untitled
	}
	doc, err := newDocument(&public)
	if err != nil {
		return false, err
	}
	for _, e := range p.Events {
		if !travels(e) {
			continue
		}
		line, err := encodeEvent(publicCopy(*e, public.Title, p.TitleClaim()))
		if err != nil {
			return false, err
		}
		doc.append(line)
	}
	content := bytes.Join(doc.parts(), nil)
	if len(content) > maxSharedSize {
		return false, fmt.Errorf("the shared copy of port %s would be over the limit of %d MiB", p.ID, maxSharedSize>>20)
	}
	if _, err := makeFolder(filepath.Dir(w.store.checkout), filepath.Base(w.store.checkout), sharedDir); err != nil {
		return false, err
	}
	return true, atomicfile.Write(path, 0o644, content)
}

// travels reports whether an event is shared: what was recorded on purpose, and
// nothing that came from a conversation.
func travels(e *timeline.Event) bool {
	switch {
	case e.Type == timeline.Intent, e.Type == timeline.Closed, e.Type == timeline.Handoff:
		return true
	case e.Claim == timeline.Inferred:
		return false
	}
	return e.Type.IsMark() || e.Type.IsRecord() || e.Type == timeline.Update || e.Type == timeline.Change
}

func publicCopy(e timeline.Event, title string, titleClaim timeline.Claim) timeline.Event {
	if e.Type == timeline.Intent {
		e.Text, e.Claim, e.Source = title, titleClaim, ""
	}
	e.Conversation, e.Machine = "", ""
	if c := e.Command; c != nil {
		e.Source = ""
		e.Command = &timeline.Command{Line: c.Line, Outcome: c.Outcome, ExitCode: c.ExitCode, Dir: c.Dir, DurationMS: c.DurationMS, TreeAfter: c.TreeAfter}
	}
	if s := e.Snapshot; s != nil {
		e.Snapshot = &timeline.Snapshot{Tree: s.Tree, Head: s.Head, Branch: s.Branch, Blobs: s.Blobs}
	}
	return e
}
