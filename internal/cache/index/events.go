package index

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Files returns the file of each port that can be read, the one that ended last first.
func (x *Index) Files() []*port.File {
	files := make([]*port.File, len(x.ordered))
	for i, e := range x.ordered {
		files[i] = e.file
	}
	return files
}

// Place returns where Files has the port with that id, or -1.
func (x *Index) Place(id string) int {
	if e := x.find(id); e != nil {
		return e.place
	}
	return -1
}

// Folders returns the folders that the files lie in.
func (x *Index) Folders() (dirs []string) {
	for _, f := range x.folders {
		dirs = append(dirs, f.dir)
	}
	return dirs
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
		e, r := x.find(portIDs[i]), parseRow(string(at))
		places[place{e, r.uid}], rows[e] = i, append(rows[e], r)
	}
	entries := slices.Collect(maps.Keys(rows))
	events, errs := make([]*timeline.Event, len(locations)), make([]error, len(entries))
	parallel.Each(len(entries), func(i int) {
		from := entries[i]
		var found []looseEvent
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

// Recorded returns the sources of those events that some recorded event has too.
func (x *Index) Recorded(events []*timeline.Event) map[string]bool {
	asked, recorded := make(map[uint64]string, len(events)), map[string]bool{}
	// Most fingerprints are told from those asked for by their low bits, without the map.
	var lowBits [1 << 16]bool
	for _, e := range events {
		n := fingerprint(e.Source)
		asked[n], lowBits[uint16(n)] = e.Source, true
	}
	x.loadDetails()
	for _, e := range x.ordered {
		for n := range e.details.fingerprints(sourcePrints) {
			if lowBits[uint16(n)] && asked[n] != "" {
				recorded[asked[n]] = true
			}
		}
	}
	return recorded
}

// PortsWithPrompt returns the ids of the ports that have a prompt with the same
// text, those that ended nearest to its time first.
func (x *Index) PortsWithPrompt(prompt *timeline.Event) (ids []string) {
	x.loadDetails()
	wanted := fingerprint(prompt.Text)
	for _, e := range x.ordered {
		for n := range e.details.fingerprints(promptPrints) {
			if n == wanted {
				ids = append(ids, e.file.ID)
				break
			}
		}
	}
	distance := func(id string) time.Duration { return prompt.CreatedAt.Sub(x.find(id).Ended()).Abs() }
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return ids
}

// PortsWithCheck returns the ids of the ports that may have a check with that command line, up to that many of the latest.
func (x *Index) PortsWithCheck(line string, most int) (ids []string) {
	x.loadDetails()
	wanted := hash(line)
	for _, e := range x.ordered {
		for r := range e.details.rows(checks) {
			if r.key == wanted {
				ids = append(ids, e.file.ID)
				break
			}
		}
		if len(ids) == most {
			break
		}
	}
	return ids
}

func (d details) fingerprints(k kind) iter.Seq[uint64] {
	const size = 8
	return func(yield func(uint64) bool) {
		for text := d.section(k); text != "" && yield(binary.LittleEndian.Uint64([]byte(text[:size]))); {
			text = text[size:]
		}
	}
}

// fingerprint is long enough that two texts of one store never share one.
func fingerprint(text string) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(text)) // a hash takes everything
	return sum.Sum64()
}
