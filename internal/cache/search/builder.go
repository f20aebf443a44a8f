package search

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	quickjson "github.com/segmentio/encoding/json"

	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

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

func (p *postings) add(event, notInBody int) {
	p.encoded, p.last = binary.AppendUvarint(p.encoded, uint64((event-p.last)<<1|notInBody)), event
}

// add takes in a port. It leaves out one that cannot be read or stamped, or has too many classes.
func (b *builder) add(file *port.File) {
	stamp := index.StampOf(*file)
	p, lines, err := file.Read()
	if err != nil || stamp == (index.Stamp{}) {
		return
	}
	classes := slices.Clone(b.Classes)
	for _, e := range p.Events {
		if placeOf(e, classes) < 0 {
			classes = append(classes, countedClass{Class: classOf(e)})
			classes[len(classes)-1].Type = timeline.Type(strings.Clone(string(e.Type))) // so that the port need not stay in memory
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
		class, id := placeOf(e, classes), timeline.ShortID(e.UID)
		if body == "" {
			id = strings.Repeat(" ", idSize)
		}
		classes[class].Count++
		described := uint32(min(len(body), maxBodyLength)<<8 | class)
		b.parts[eventsSection] = binary.LittleEndian.AppendUint32(b.parts[eventsSection], described)
		b.parts[idsSection] = append(b.parts[idsSection], id...)
		b.parts[locationsSection] = append(b.parts[locationsSection], at...)
		b.count++
	}
	b.Ports, b.Ends, b.Stamps = append(b.Ports, file.ID), append(b.Ends, b.count), withStamp(b.Stamps, file)
}

func placeOf(e *timeline.Event, classes []countedClass) int {
	class := classOf(e)
	return slices.IndexFunc(classes, func(c countedClass) bool { return c.Class == class })
}

func (b *builder) addWords(text string, notInBody int) {
	for word := range strings.FieldsSeq(text) {
		p := b.words[word]
		if p == nil {
			p = &postings{}
			b.words[strings.Clone(word)] = p // so that the port need not stay in memory
		}
		p.add(b.count, notInBody)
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
