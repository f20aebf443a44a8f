package port

import (
	"slices"

	"github.com/stateport/stateport/timeline"
)

// mergeHeader takes in the other machine's sessions. If only that machine has
// gone on in the port, it takes the rest of its header too.
func mergeHeader(ours *object, theirs object, onlyTheyWentOn bool) {
	for _, m := range theirs {
		// The title repeats the first event, which may have been forgotten here.
		if onlyTheyWentOn && !slices.Contains([]string{"status", "title", "next_action", "worktree", "parent", "agent_sessions"}, m.key) {
			ours.set(m.key, m.value)
		}
	}
	var held, arrived []object
	ours.get("agent_sessions", &held)
	if !theirs.get("agent_sessions", &arrived) {
		return
	}
	for _, session := range arrived {
		their := readSession(session)
		at := slices.IndexFunc(held, func(o object) bool {
			our := readSession(o)
			return our.Host == their.Host && our.ID == their.ID
		})
		if at < 0 {
			held = append(held, session)
		} else if our := readSession(held[at]); their.Offset > our.Offset {
			session.set("revision", max(our.Revision, their.Revision))
			if our.Transcript != "" {
				session.set("transcript", our.Transcript)
			}
			held[at] = session
		}
	}
	ours.set("agent_sessions", held)
}

func readSession(o object) (s timeline.Session) {
	o.get("host", &s.Host)
	o.get("session_id", &s.ID)
	o.get("transcript", &s.Transcript)
	o.get("offset", &s.Offset)
	o.get("revision", &s.Revision)
	return s
}

func setWorktree(header *object, worktree string) {
	if worktree == "" {
		header.remove("worktree")
	} else {
		header.set("worktree", worktree)
	}
}

// rememberAll brings state.json up to date with ports that a merge opened, moved or ended.
func (w *Writer) rememberAll(ports []*timeline.Port) {
	for _, p := range ports {
		if active, _ := w.LastOpened(p.Worktree); active == nil || !active.CreatedAt.After(p.CreatedAt) { // a damaged one gives way
			w.remember(p)
		}
	}
}

// pinChildren stores in every port the UID of its parent event. It comes before
// any event is renumbered, so that a crash cannot lose what a child continues from.
func (m *merger) pinChildren() error {
	if m.pinned {
		return nil
	}
	m.pinned = true
	return m.rewriteChildren(func(doc *document, parent *timeline.Parent) bool {
		return slices.ContainsFunc(m.Excerpts, func(e Excerpt) bool { return e.PortID == parent.PortID }) && m.store.pinParent(doc, parent)
	})
}

// repointChildren makes the children of interleaved ports name their parent event by its present number.
func (m *merger) repointChildren() error {
	if len(m.interleaved) == 0 {
		return nil
	}
	return m.rewriteChildren(func(doc *document, parent *timeline.Parent) bool {
		return m.interleaved[parent.PortID] && m.store.repoint(doc, parent)
	})
}

// rewriteChildren saves each port that has a parent, if change reports that it changed the header.
func (w *Writer) rewriteChildren(change func(*document, *timeline.Parent) bool) error {
	ids, err := listPorts(w.store.path(portsDir))
	for _, id := range ids {
		doc, head, unreadable := w.open(id)
		if unreadable == nil && head.Parent != nil && !head.Shared && change(doc, head.Parent) {
			if err := w.save(id, doc); err != nil {
				return err
			}
		}
	}
	return err
}

// repoint sets a header's parent event from its UID, and reports whether that changed it.
// A port that continues from a hand-off continues from the end, wherever that now is.
func (s *Store) repoint(doc *document, parent *timeline.Parent) bool {
	var link object
	var uid string
	if parent == nil || !doc.header.get("parent", &link) || !link.get("event_uid", &uid) {
		return false
	}
	from, _, err := openPort(s.path(portsDir, fileName(parent.PortID)), parent.PortID)
	if err != nil {
		return false // it has yet to arrive, and will have the sender's numbers
	}
	event, found := from.find("uid", uid)
	if last, err := from.last(); err == nil && event.Type == timeline.Handoff {
		event = *last
	}
	if !found || event.EventID == parent.EventID {
		return false
	}
	link.set("event_id", event.EventID)
	doc.header.set("parent", link)
	return true
}
