package index

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/stateport/stateport/internal/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Files returns the file of each port that can be read.
func (x *Index) Files() []port.File {
	files := make([]port.File, len(x.ordered))
	for i, e := range x.ordered {
		files[i] = e.file
	}
	return files
}

// Location is where an event lies in its port's file, for another index to keep.
type Location string

// LocationSize is the length of every Location.
const LocationSize = 24

// Locate returns the location of each event that [port.File.Read] gave.
func Locate(events []*timeline.Event, lines []port.Line) []Location {
	locations := make([]Location, len(events))
	for i, floor := range floorsOf(events) {
		locations[i] = Location(rowOf(events[i], lines[i], floor).append(nil, code))
	}
	return locations
}

// Time returns the time by which a History orders the event, in milliseconds.
func (l Location) Time() int64 { return parseRow(string(l)).floor }

// Events reads the event at each location, in the port with the id at the same
// place. One is nil if its port no longer has it.
func (x *Index) Events(portIDs []string, locations []Location) ([]*timeline.Event, error) {
	type place struct {
		port *entry
		uid  uint32
	}
	places, rows := map[place]int{}, map[*entry][]row{}
	for i, at := range locations {
		e, r := x.entries[portIDs[i]], parseRow(string(at))
		places[place{e, r.uid}], rows[e] = i, append(rows[e], r)
	}
	entries := slices.Collect(maps.Keys(rows))
	events, errs := make([]*timeline.Event, len(locations)), make([]error, len(entries))
	parallel.Each(len(entries), func(i int) {
		from := entries[i]
		var found []placed
		found, errs[i] = from.read(rows[from])
		for _, e := range found {
			e.ID, e.PortID, e.Shared = timeline.ShortID(e.UID), from.file.ID, from.file.Shared
			events[places[place{from, hash(e.UID)}]] = e.Event
		}
	})
	return events, errors.Join(errs...)
}

// Forgotten returns the events whose content was erased, in no order.
func (x *Index) Forgotten() (events []*timeline.Event, err error) {
	x.loadDetails()
	for _, e := range x.ordered {
		rows := slices.Collect(e.details.rows(forgotten))
		if rows == nil {
			continue
		}
		found, err := e.read(rows)
		if err != nil {
			return nil, err
		}
		for _, event := range found {
			events = append(events, event.Event)
		}
	}
	return events, nil
}

// Recorded returns those of the sources that some event has.
func (x *Index) Recorded(sources []string) map[string]bool {
	asked, recorded := make(map[uint64]string, len(sources)), map[string]bool{}
	// Most fingerprints are told from those asked for by their low bits, without the map.
	var lowBits [1 << 16]bool
	for _, source := range sources {
		asked[fingerprint(source)], lowBits[uint16(fingerprint(source))] = source, true
	}
	x.loadDetails()
	for _, e := range x.ordered {
		for text := e.details.section(fingerprints); text != ""; text = text[rowSizes[fingerprints]:] {
			if n := binary.LittleEndian.Uint64([]byte(text[:8])); lowBits[uint16(n)] && asked[n] != "" {
				recorded[asked[n]] = true
			}
		}
	}
	return recorded
}

// fingerprint is long enough that two sources of one store never share one.
func fingerprint(source string) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(source)) // a hash takes everything
	return sum.Sum64()
}
