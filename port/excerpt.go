package port

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/stateport/stateport/timeline"
)

// Excerpt is a port, or its newest events, on the way to the same user's store
// on another machine. It is JSON as stored, so keys from a later version travel too.
type Excerpt struct {
	PortID string          `json:"port_id"`
	Header json.RawMessage `json:"header"`
	// Continues says that Events is only the end of the port. The first of them
	// was sent before, and shows where the rest belong.
	Continues bool              `json:"continues,omitempty"`
	Events    []json.RawMessage `json:"events"`
}

// Changes is what has been written to a store since an earlier call of [Store.Changes].
type Changes struct {
	Excerpts []Excerpt
	// Bookmarks, by port id, are for the next call. Their content is private.
	Bookmarks map[string]string
	// Withdrawn says that something which was given before has since been forgotten or deleted.
	Withdrawn bool
	Problems  []*Problem
}

// Changes returns what the user's own ports hold beyond the bookmarks: with
// none, everything. It opens only files that have changed, and takes no lock.
func (s *Store) Changes(since map[string]string) (*Changes, error) {
	files, unlisted := s.Files()
	for _, problem := range unlisted {
		if strings.HasPrefix(problem.Path, s.path(portsDir)) {
			return nil, problem // what it hides must not pass for deleted
		}
	}
	changes := &Changes{Bookmarks: make(map[string]string, len(files))}
	for _, file := range files {
		if file.Shared {
			continue
		}
		if err := changes.add(s, file, since[file.ID]); err != nil {
			changes.Problems = append(changes.Problems, asProblem(file.Path, err))
			if bookmark, wasSent := since[file.ID]; wasSent {
				changes.Bookmarks[file.ID] = bookmark // the good copy is worth keeping
			}
		}
	}
	for id := range since {
		if _, kept := changes.Bookmarks[id]; !kept {
			changes.Withdrawn = true
		}
	}
	return changes, nil
}

// bookmark is how a port stood. Stamp is the file's size and time, and Length and Sum are of the timeline's text.
type bookmark struct {
	stamp             string
	length, forgotten int
	sum, headerSum    uint32
}

func (b bookmark) String() string {
	return fmt.Sprint(b.stamp, " ", b.length, b.forgotten, b.sum, b.headerSum)
}

func (c *Changes) add(s *Store, file File, since string) error {
	id := file.ID
	now := bookmark{stamp: strconv.FormatInt(file.Size, 36) + "@" + strconv.FormatInt(file.Modified.UnixNano(), 36)}
	if strings.HasPrefix(since, now.stamp+" ") {
		c.Bookmarks[id] = since
		return nil
	}
	if !file.IsSettled() {
		now.stamp = "new"
	}
	doc, head, err := openPort(file.Path, id)
	if err != nil {
		return err
	}
	var then bookmark
	_, _ = fmt.Sscan(since, &then.stamp, &then.length, &then.forgotten, &then.sum, &then.headerSum) // without one, all is new
	if then.length > len(doc.events) || then.sum != crc32.ChecksumIEEE(doc.events[:then.length]) {
		then = bookmark{forgotten: then.forgotten}
	}
	fresh := doc.events[then.length:]
	now.length, now.sum = len(doc.events), crc32.Update(then.sum, crc32.IEEETable, fresh)
	now.headerSum, now.forgotten = crc32.ChecksumIEEE(encode(doc.header)), bytes.Count(fresh, []byte(`"forgotten":true`))
	if then.length > 0 {
		now.forgotten += then.forgotten
	} else {
		c.Withdrawn = c.Withdrawn || since != "" && now.forgotten > then.forgotten
		if head.Parent != nil {
			s.pinParent(doc, head.Parent)
		}
	}
	c.Bookmarks[id] = now.String()
	if len(fresh) == 0 && now.headerSum == then.headerSum {
		return nil
	}

	withoutLocalPaths(&doc.header)
	excerpt := Excerpt{PortID: id, Header: encode(doc.header), Continues: then.length > 0}
	lastSent := bytes.LastIndexByte(doc.events[:then.length], '\n') + 1
	for line := range bytes.SplitSeq(doc.events[lastSent:], []byte(eventSeparator)) {
		excerpt.Events = append(excerpt.Events, bytes.TrimSpace(line))
	}
	c.Excerpts = append(c.Excerpts, excerpt)
	return nil
}

// withoutLocalPaths takes out the transcripts' paths, which mean nothing
// elsewhere. How far a transcript was read travels only from the machine that has it.
func withoutLocalPaths(header *object) {
	var sessions []object
	if !header.get("agent_sessions", &sessions) {
		return
	}
	for i := range sessions {
		if sessions[i].index("transcript") < 0 {
			sessions[i].remove("offset")
			sessions[i].remove("revision")
		}
		sessions[i].remove("transcript")
	}
	header.set("agent_sessions", sessions)
}

// pinParent adds the UID of the parent event to a port's header, and reports
// whether that was missing. A merge can renumber events, and their UIDs stay.
func (s *Store) pinParent(doc *document, parent *timeline.Parent) bool {
	var link object
	if !doc.header.get("parent", &link) || link.index("event_uid") >= 0 {
		return false
	}
	from, _, err := openPort(s.path(portsDir, fileName(parent.PortID)), parent.PortID)
	if err != nil {
		return false // a shared parent is never renumbered
	}
	event, found := from.find("event_id", parent.EventID)
	if found {
		link.set("event_uid", event.UID)
		doc.header.set("parent", link)
	}
	return found
}

// find returns the event that has that value under a key which only an event's top level has.
func (d *document) find(key, value string) (event timeline.Event, found bool) {
	at := bytes.Index(d.events, fmt.Appendf(nil, "%q:%q", key, value))
	if at < 0 {
		return event, false
	}
	line, _, _ := bytes.Cut(d.events[bytes.LastIndexByte(d.events[:at], '\n')+1:], []byte(eventSeparator))
	return event, json.Unmarshal(line, &event) == nil
}
