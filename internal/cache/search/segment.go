package search

import (
	"bytes"
	"encoding/binary"
	"iter"
	"os"
	"slices"
	"strings"

	quickjson "github.com/segmentio/encoding/json"

	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/port"
)

// segmentVersion must rise whenever the same ports would give another segment.
const segmentVersion = 3

// section is a part of a segment's file, which begins with the offset of each and of the end.
type section int

const (
	// manifestSection is a manifest, in JSON.
	manifestSection section = iota
	// eventsSection gives each event's class and the length of its body, in eventSize bytes.
	eventsSection
	// idsSection gives each event's short id, or spaces for one without a body.
	idsSection
	locationsSection
	// wordsSection has a line for each word, which here is whatever stands between spaces.
	wordsSection
	// startsSection gives the offset of each word's postings, and of the end.
	startsSection
	// postingsSection has a varint for each time that a word occurs: twice the
	// number of events since the last time, plus one if it is not in the body.
	postingsSection
	sections
)

const (
	eventSize = 4
	idSize    = 6
	// maxClasses is as many as a byte can number, and maxBodyLength what the three beside it can hold.
	maxClasses    = 1 << 8
	maxBodyLength = 1<<24 - 1
)

// manifest says what a segment covers: all events of some paused ports, but for
// records, whose text changes, and what was forgotten.
type manifest struct {
	// Ports holds their ids, and Ends the number of the segment's events in each and those before it.
	Ports []string
	Ends  []int
	// Stamps is the sum of their stamps.
	Stamps  uint64
	Classes []countedClass
}

type countedClass struct {
	Class
	Count int
}

// withStamp adds a file's size, time and origin to a sum.
func withStamp(sum uint64, file *port.File) uint64 {
	const prime = 1099511628211 // as in the FNV hash
	if file.Shared {
		sum++
	}
	return ((sum^uint64(file.Size))*prime ^ uint64(file.Modified.UnixNano())) * prime
}

// segment is an inverted index of some ports. It is written once and never changed.
type segment struct {
	manifest
	blocks  blockFile
	offsets [sections + 1]int
	// places says where the index has each of its ports.
	places []int
}

func openSegment(path string) (*segment, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &segment{blocks: blockFile{file: file}}
	for i := range s.offsets {
		s.offsets[i] = s.blocks.number(0, i)
	}
	if _, err := quickjson.Parse(slices.Clone(s.read(manifestSection)), &s.manifest, quickjson.ZeroCopy); err != nil {
		file.Close()
		return nil, errDamaged
	}
	return s, nil
}

func (s *segment) read(of section) []byte {
	return s.blocks.read(s.offsets[of], s.offsets[of+1]-s.offsets[of])
}

// use is where a word that matches a term occurs, or the events whose id the term is.
type use struct {
	term     int
	strength float64
	isID     bool
	postings []byte
}

// events yields an event for each time that the word occurs, and whether that is in its body.
func (u use) events() iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		for postings, event := u.postings, 0; len(postings) > 0; {
			n, size := binary.Uvarint(postings)
			postings, event = postings[size:], event+int(n>>1)
			if !yield(event, n&1 == 0) {
				return
			}
		}
	}
}

func (s *segment) usesOf(terms []term) (uses []use) {
	var lines []int
	words := s.read(wordsSection)
	for i, t := range terms {
		for rest, line := words, 0; ; line++ {
			at := bytes.Index(rest, []byte(t.stem))
			if at < 0 {
				break
			}
			start, end := bytes.LastIndexByte(rest[:at], '\n')+1, at+bytes.IndexByte(rest[at:], '\n')
			line += bytes.Count(rest[:start], []byte("\n"))
			if strength := t.strengthIn(string(rest[start:end])); strength > 0 {
				uses, lines = append(uses, use{term: i, strength: strength}), append(lines, line)
			}
			rest = rest[end+1:]
		}
	}
	bounds := make([][2]int, len(lines))
	for i, line := range lines {
		bounds[i] = [2]int{s.blocks.number(s.offsets[startsSection], line), s.blocks.number(s.offsets[startsSection], line+1)}
	}
	for i, at := range bounds {
		uses[i].postings = slices.Clone(s.blocks.read(s.offsets[postingsSection]+at[0], at[1]-at[0]))
	}
	for i, t := range terms {
		if len(t.text) == idSize && !strings.ContainsAny(t.text, "ilou") { // a ULID has none of these
			uses = append(uses, use{term: i, isID: true, postings: s.eventsNamed(t.text)})
		}
	}
	return uses
}

// eventsNamed returns the postings of the events with that short id.
func (s *segment) eventsNamed(id string) []byte {
	var found postings
	for ids, from := s.read(idsSection), 0; ; from++ {
		at := bytes.Index(ids[from:], []byte(id))
		if at < 0 {
			return found.encoded
		}
		if from += at; from%idSize == 0 {
			found.add(from/idSize, 0)
		}
	}
}

// locate returns the port of the segment's nth event, and its place there.
func (s *segment) locate(event int) (portID string, at index.Location) {
	in, _ := slices.BinarySearch(s.Ends, event+1)
	return s.Ports[in], index.Location(s.blocks.read(s.offsets[locationsSection]+event*index.LocationSize, index.LocationSize))
}
