package port

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/timeline"
)

const schemaVersion = 2

// ErrNewer is the cause of a Problem with a port that a later Stateport wrote.
var ErrNewer = errors.New("a newer Stateport wrote it; upgrade Stateport to use it")

var errTooManyEvents = errors.New("it is over the limit of 100,000 events")

// The fixed text of a port file. No event holds a line break, so these find its parts without decoding any.
const (
	timelineOpening = "  \"timeline\": [\n    "
	eventSeparator  = ",\n    "
	timelineClosing = "\n  ],\n"
	trailerFormat   = "  \"checksum\": \"%08x\"\n}\n"
	trailerLength   = len(trailerFormat) + 4
)

// document is a port file, taken apart only as far as appending needs.
type document struct {
	header object
	// events is the lines of the timeline, joined by eventSeparator.
	events []byte
}

// parseDocument takes over the content of a port file of any version. The checksum shows whether it
// is just as Stateport wrote it; if not, it is decoded and checked in full.
func parseDocument(data []byte) (doc *document, intact bool, err error) {
	if doc = splitDocument(data); doc != nil {
		return doc, true, doc.checkVersion()
	}
	doc = &document{}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &doc.header); err != nil {
		return nil, false, fmt.Errorf("it is not a whole JSON document: %w", err)
	}
	if err := doc.checkVersion(); err != nil {
		return nil, false, err
	}
	if err = doc.takeTimeline(); err == nil && doc.version() == 1 {
		err = doc.upgrade()
	}
	return doc, false, err
}

// takeTimeline moves the events out of the header, one at a time so that too many cost little.
func (d *document) takeTimeline() error {
	at := d.header.index("timeline")
	if at < 0 {
		return errors.New("it has no timeline")
	}
	decoder := json.NewDecoder(bytes.NewReader(d.header[at].value))
	if open, _ := decoder.Token(); open != json.Delim('[') {
		return errors.New("its timeline is not a list")
	}
	var line json.RawMessage
	for count := 0; decoder.More(); count++ {
		if count == maxEvents+endingEvents {
			return errTooManyEvents
		}
		if err := decoder.Decode(&line); err != nil {
			return err
		}
		d.append(line)
	}
	d.header.remove("timeline")
	d.header.remove("checksum")
	return nil
}

// splitFile returns the header, as a JSON object, and the lines of the timeline. It reports
// false unless the checksum shows the file to be just as Stateport wrote it.
func splitFile(data []byte) (head, events []byte, intact bool) {
	end := len(data) - trailerLength
	if end < 0 || string(data[end:]) != fmt.Sprintf(trailerFormat, crc32.ChecksumIEEE(data[:end])) {
		return nil, nil, false
	}
	head, rest, opened := bytes.Cut(data[:end], []byte(",\n"+timelineOpening))
	events, closed := bytes.CutSuffix(rest, []byte(timelineClosing))
	if !opened || !closed {
		return nil, nil, false
	}
	return append(slices.Clip(head), '}'), events, true
}

func splitDocument(data []byte) *document {
	head, events, intact := splitFile(data)
	doc := &document{events: events}
	if !intact || json.Unmarshal(head, &doc.header) != nil || doc.version() < schemaVersion {
		return nil
	}
	return doc
}

func (d *document) version() (version int) {
	d.header.get("schema_version", &version)
	return version
}

func (d *document) checkVersion() error {
	switch version := d.version(); {
	case version > schemaVersion:
		return fmt.Errorf("its schema version is %d: %w", version, ErrNewer)
	case version < 1:
		return errors.New("it has no schema version")
	}
	return nil
}

// parts returns the file's content, in pieces so that the timeline is not copied.
func (d *document) parts() [][]byte {
	head := []byte("{\n")
	for _, m := range d.header {
		head = fmt.Appendf(head, "  %s: %s,\n", encode(m.key), m.value)
	}
	parts := [][]byte{append(head, timelineOpening...), d.events, []byte(timelineClosing)}
	var sum uint32
	for _, part := range parts {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return append(parts, fmt.Appendf(nil, trailerFormat, sum))
}

func (d *document) lines() [][]byte {
	if len(d.events) == 0 {
		return nil
	}
	return bytes.Split(d.events, []byte(eventSeparator))
}

func (d *document) append(line []byte) {
	if len(d.events) > 0 {
		d.events = append(d.events, eventSeparator...)
	}
	d.events = append(d.events, line...)
}

// rewrite replaces each event with what change makes of it.
func (d *document) rewrite(change func(index int, event *object) error) error {
	lines := d.lines()
	d.events = nil
	for i, line := range lines {
		var event object
		if err := errors.Join(json.Unmarshal(line, &event), change(i, &event)); err != nil {
			return fmt.Errorf("event %d: %w", i+1, err)
		}
		d.append(encode(event))
	}
	return nil
}

// head decodes the port without its events.
func (d *document) head(id string) (*timeline.Port, error) {
	var p timeline.Port
	if err := json.Unmarshal(encode(d.header), &p); err != nil {
		return nil, err
	}
	p.Shared = false
	return &p, validatePort(&p, id)
}

// last decodes the newest event.
func (d *document) last() (*timeline.Event, error) {
	var e timeline.Event
	return &e, json.Unmarshal(d.events[bytes.LastIndexByte(d.events, '\n')+1:], &e)
}

// decode returns the whole port, checked.
func (d *document) decode(id string) (*timeline.Port, error) { return d.decodeWith(id, json.Unmarshal) }

func (d *document) decodeWith(id string, unmarshal func([]byte, any) error) (*timeline.Port, error) {
	p, err := d.head(id)
	if err == nil {
		p.Events, err = decodeEvents(d.events, unmarshal)
	}
	return p, err
}

// decodeEvents checks the events of a timeline's text.
func decodeEvents(text []byte, unmarshal func([]byte, any) error) ([]*timeline.Event, error) {
	if bytes.Count(text, []byte("\n")) >= maxEvents+endingEvents {
		return nil, errTooManyEvents
	} else if len(text) == 0 {
		return nil, errors.New("its timeline is empty")
	}
	const inOneGo = 256 // so that only a long port is shared among the processors
	lines := bytes.Split(text, []byte(eventSeparator))
	events, errs := make([]*timeline.Event, len(lines)), make([]error, len(lines))
	parallel.Each((len(lines)+inOneGo-1)/inOneGo, func(part int) {
		for i := part * inOneGo; i < min((part+1)*inOneGo, len(lines)); i++ {
			events[i] = &timeline.Event{}
			if errs[i] = cmp.Or(unmarshal(lines[i], events[i]), validateEvent(events[i], 0)); errs[i] != nil {
				return
			}
		}
	})
	for i, e := range events {
		if errs[i] == nil && i > 0 {
			errs[i] = checkFollows(e, timeline.EventNumber(events[i-1].EventID))
		}
		if errs[i] != nil {
			return nil, fmt.Errorf("event %d: %w", i+1, errs[i])
		}
	}
	return events, nil
}

// storedHeader is what a port's file has before its timeline.
type storedHeader struct {
	SchemaVersion int `json:"schema_version"`
	*timeline.Port
}

// newDocument returns a document with the port's header and no events.
func newDocument(p *timeline.Port) (*document, error) {
	head, err := marshal(storedHeader{schemaVersion, p})
	if err != nil {
		return nil, err
	}
	doc := &document{}
	return doc, json.Unmarshal(head, &doc.header)
}

// encodeEvent returns the event's line, without what readers fill in.
func encodeEvent(e timeline.Event) ([]byte, error) {
	e.ID, e.PortID, e.Shared = "", "", false
	return marshal(e)
}
