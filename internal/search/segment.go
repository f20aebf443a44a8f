package search

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"strings"

	quickjson "github.com/segmentio/encoding/json"

	"github.com/stateport/stateport/internal/index"
	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// segmentVersion must rise whenever the same ports would give another segment.
const segmentVersion = 2

// section is a part of a segment's file, which begins with the offset of each and of the end.
type section int

const (
	// manifestSection is a manifest, in JSON.
	manifestSection section = iota
	// eventsSection gives each event's class, the length of its body and the hash of its id, in eventSize bytes.
	eventsSection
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
	eventSize = 8
	// maxClasses is as many as a byte can number, and maxBodyLength what the three beside it can hold.
	maxClasses    = 1 << 8
	maxBodyLength = 1<<24 - 1
)

// manifest says what a segment covers: all events of some paused ports, but for
// records, whose text changes, and what was forgotten.
type manifest struct {
	Ports   []coveredPort
	Classes []Class
}

type coveredPort struct {
	ID    string
	Stamp index.Stamp
	// End is the number of the segment's events in this port and those before it.
	End int
}

// segment is an inverted index of some ports. It is written once and never changed.
type segment struct {
	manifest
	blocks  blockFile
	offsets [sections + 1]int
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
	if err := quickjson.Unmarshal(s.read(manifestSection), &s.manifest); err != nil {
		file.Close()
		return nil, errDamaged
	}
	return s, nil
}

func (s *segment) read(of section) []byte {
	return s.blocks.read(s.offsets[of], s.offsets[of+1]-s.offsets[of])
}

// occurrences calls add for each time that a word which matches the term occurs.
func (s *segment) occurrences(words []byte, t term, add func(event int, inBody bool, strength float64)) {
	type found struct {
		start, end int
		strength   float64
	}
	var all []found
	for line := 0; ; line++ {
		at := bytes.Index(words, []byte(t.stem))
		if at < 0 {
			break
		}
		start, end := bytes.LastIndexByte(words[:at], '\n')+1, at+bytes.IndexByte(words[at:], '\n')
		line += bytes.Count(words[:start], []byte("\n"))
		if strength := t.strengthIn(string(words[start:end])); strength > 0 {
			all = append(all, found{s.blocks.number(s.offsets[startsSection], line), s.blocks.number(s.offsets[startsSection], line+1), strength})
		}
		words = words[end+1:]
	}
	for _, word := range all {
		postings, event := s.blocks.read(s.offsets[postingsSection]+word.start, word.end-word.start), 0
		for len(postings) > 0 {
			n, size := binary.Uvarint(postings)
			postings, event = postings[size:], event+int(n>>1)
			add(event, n&1 == 0, word.strength)
		}
	}
}

// locate returns the port of the segment's nth event, and its place there.
func (s *segment) locate(event int) (portID string, at index.Location) {
	in, _ := slices.BinarySearchFunc(s.Ports, event+1, func(p coveredPort, end int) int { return p.End - end })
	return s.Ports[in].ID, index.Location(s.blocks.read(s.offsets[locationsSection]+event*index.LocationSize, index.LocationSize))
}

func hashID(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) }

// builder makes a segment.
type builder struct {
	manifest
	parts [sections][]byte
	words map[string]*postings
	count int
}

type postings struct {
	encoded []byte
	last    int
}

// add takes in a port. It leaves out one that cannot be read or stamped, or has too many classes.
func (b *builder) add(file port.File) {
	stamp := index.StampOf(file)
	p, lines, err := file.Read()
	if err != nil || stamp == (index.Stamp{}) {
		return
	}
	classes := slices.Clone(b.Classes)
	for _, e := range p.Events {
		if !slices.Contains(classes, classOf(e)) {
			classes = append(classes, classOf(e))
			if len(classes) > maxClasses {
				return
			}
		}
	}
	b.Classes = classes
	for i, at := range index.Locate(p.Events, lines) {
		e := p.Events[i]
		if e.Forgotten || e.Type.IsRecord() {
			continue
		}
		body, rest := ownTexts(e, p.Notes)
		body = prose.Fold(body)
		b.addWords(body, 0)
		b.addWords(prose.Fold(rest), 1)
		described := uint32(min(len(body), maxBodyLength)<<8 | slices.Index(classes, classOf(e)))
		b.parts[eventsSection] = binary.LittleEndian.AppendUint32(b.parts[eventsSection], described)
		b.parts[eventsSection] = binary.LittleEndian.AppendUint32(b.parts[eventsSection], hashID(timeline.ShortID(e.UID)))
		b.parts[locationsSection] = append(b.parts[locationsSection], at...)
		b.count++
	}
	b.Ports = append(b.Ports, coveredPort{ID: file.ID, Stamp: stamp, End: b.count})
}

func (b *builder) addWords(text string, notInBody int) {
	for word := range strings.FieldsSeq(text) {
		p := b.words[word]
		if p == nil {
			p = &postings{}
			b.words[strings.Clone(word)] = p // so that the port need not stay in memory
		}
		p.encoded, p.last = binary.AppendUvarint(p.encoded, uint64((b.count-p.last)<<1|notInBody)), b.count
	}
}

// file returns the content of the segment's file.
func (b *builder) file() []byte {
	b.parts[manifestSection], _ = quickjson.Marshal(b.manifest) // it holds only texts and numbers
	noteStart := func() {
		b.parts[startsSection] = binary.LittleEndian.AppendUint32(b.parts[startsSection], uint32(len(b.parts[postingsSection])))
	}
	for _, word := range slices.Sorted(maps.Keys(b.words)) {
		noteStart()
		b.parts[wordsSection] = append(append(b.parts[wordsSection], word...), '\n')
		b.parts[postingsSection] = append(b.parts[postingsSection], b.words[word].encoded...)
	}
	noteStart()
	var offsets []byte
	offset := 4 * int(sections+1)
	for _, part := range append(b.parts[:], nil) {
		offsets, offset = binary.LittleEndian.AppendUint32(offsets, uint32(offset)), offset+len(part)
	}
	return withChecksums(slices.Concat(append([][]byte{offsets}, b.parts[:]...)...))
}
