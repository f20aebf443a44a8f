package opencode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// Erases implements agent.Eraser.
func (Host) Erases() {}

// Read implements agent.Reader. In the database, a cursor's offset counts the
// messages that will not change again, and its head is the checksum of the last one's id.
func (h Host) Read(transcript string, from agent.Cursor, progress agent.ProgressFunc) (agent.Reading, error) {
	path, id, ok := split(transcript)
	if !ok {
		return agent.ReadLines(h.Parse, path, from, progress)
	}
	reading, err := readSession(path, id, from, progress)
	if err != nil {
		return agent.Reading{}, fmt.Errorf("read %s: %w", path, err)
	}
	return reading, nil
}

func readSession(path, id string, from agent.Cursor, progress agent.ProgressFunc) (agent.Reading, error) {
	db, err := openDatabase(path)
	if err != nil {
		return agent.Reading{}, err
	}
	defer db.close()
	session, err := db.session(id)
	if err != nil {
		return agent.Reading{}, err
	}
	entries, err := db.entries(session)
	if err != nil {
		return agent.Reading{}, err
	}
	restarted := from.Offset <= 0 || from.Session.ID != id
	if restarted {
		from = agent.Cursor{Session: agent.Session{ID: id, Dir: session.dir, Subagent: session.parent != ""}}
	}
	b := agent.Resume(from)
	if from.Offset > int64(len(entries)) || from.Head != head(entries[:from.Offset]) {
		findPlace(b, entries)
	}

	var open []message // from the first message that may yet change
	settle := func() (more bool) {
		open[0].parse(b)
		open, b.Offset = open[1:], b.Offset+1
		b.Head = head(entries[:b.Offset])
		return progress == nil || progress(b.Offset, int64(len(entries)))
	}
	for _, entry := range entries[b.Offset:] {
		m, err := db.message(session, entry.id)
		if err != nil {
			return agent.Reading{}, err
		}
		// A killed client never finishes its message, but the next answer shows that it is over.
		for open = append(open, m); len(open) > 0 && (open[0].finished() || len(open) > 1 && m.kind == "assistant"); {
			if !settle() {
				return b.Reading(restarted), nil
			}
		}
	}

	if undone := db.undoneFrom(session); undone != "" || len(b.Left) > 0 {
		end := slices.IndexFunc(entries, func(e entry) bool { return e.id == undone })
		if end < 0 {
			end = len(entries)
		} else {
			for _, m := range open { // nothing more is written to a message that is undone
				m.parse(b)
			}
			open, b.Offset, b.Head = nil, int64(len(entries)), head(entries)
		}
		b.Follow(among(entries[:end]))
	}

	reading, rest := b.Reading(restarted), agent.Resume(b.Cursor)
	for _, m := range open {
		m.parse(rest)
	}
	unsettled := rest.Reading(false)
	reading.Tail = slices.Concat(unsettled.Facts, unsettled.Tail)
	return reading, nil
}

// among returns a test of whether a prompt is in one of those messages.
func among(entries []entry) func(agent.PromptRef) bool {
	ids := map[string]bool{}
	for _, e := range entries {
		ids[e.id] = true
	}
	return func(prompt agent.PromptRef) bool {
		message, _, _ := strings.Cut(prompt.Key, "/")
		return ids[message]
	}
}

// findPlace finds the cursor's place again after opencode deleted the messages that the
// user undid, which it does at the next prompt. Until then they can be redone.
func findPlace(b *agent.Builder, entries []entry) {
	b.Follow(among(entries))
	b.Left = nil
	read := slices.IndexFunc(entries, func(e entry) bool { return e.created.After(b.Session.Updated) })
	if read < 0 {
		read = len(entries)
	}
	b.Offset, b.Head = int64(read), head(entries[:read])
}

func head(read []entry) uint32 {
	if len(read) == 0 {
		return 0
	}
	return agent.Checksum(read[len(read)-1].id)
}
