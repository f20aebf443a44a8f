package index

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// kind sorts the events that a fold may need from a port that it does not otherwise read.
type kind int

const (
	decisions kind = iota
	failures
	notes
	nextSteps
	checks
	// code is the port's last event with a tree.
	code
	// markFiles has a row for each file that a decision or a failure names.
	markFiles
	// edits has the last edit of each file.
	edits
	forgotten
	// The rest have no rows, but the fingerprints of sources and of prompts' texts, and the checks' coverages.
	sourcePrints
	promptPrints
	coverages
	kinds
)

// row says where an event lies in its port's file, and enough about it to tell whether it is needed.
type row struct {
	floor                  int64
	number, offset, length uint32
	// uid is the hash of the event's UID.
	uid uint32
	// key is the hash of a check's command line, or of the file in markFiles.
	key uint32
	// A check also has a variant, which tells apart those with one command line,
	// an outcome, and the time at which it ran, in milliseconds.
	variant uint16
	outcome outcome
	ran     int64
	// coverage is one more than the offset of its coverage among the port's, or zero.
	coverage uint32
}

type outcome uint8

const (
	undecided outcome = iota
	passed
	failed
)

func rowOf(e *timeline.Event, line port.Line, floor int64) row {
	return row{floor: floor, number: uint32(timeline.EventNumber(e.EventID)), offset: uint32(line.Offset), length: uint32(len(line.Text)), uid: hash(e.UID)}
}

const longestRow, keyOffset = 44, 24

// rowSizes says how much of a row each kind keeps.
var rowSizes = [kinds]int{decisions: 24, failures: 24, notes: 24, nextSteps: 24, code: 24, edits: 24, forgotten: 24, markFiles: 28, checks: longestRow}

func (r row) append(to []byte, k kind) []byte {
	end := len(to) + rowSizes[k]
	to = binary.LittleEndian.AppendUint64(to, uint64(r.floor))
	for _, n := range []uint32{r.number, r.offset, r.length, r.uid, r.key, uint32(r.variant)<<8 | uint32(r.outcome)} {
		to = binary.LittleEndian.AppendUint32(to, n)
	}
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(to, uint64(r.ran)), r.coverage)[:end]
}

func parseRow(text string) row {
	r := row{floor: timeAt(text, 0), number: wordAt(text, 8), offset: wordAt(text, 12), length: wordAt(text, 16), uid: wordAt(text, 20)}
	if len(text) > keyOffset {
		r.key = wordAt(text, keyOffset)
	}
	if len(text) == longestRow {
		r.variant, r.outcome, r.ran, r.coverage = uint16(wordAt(text, 28)>>8), outcome(text[28]), timeAt(text, 32), wordAt(text, 40)
	}
	return r
}

func wordAt(text string, at int) uint32 { return binary.LittleEndian.Uint32([]byte(text[at : at+4])) }
func timeAt(text string, at int) int64 {
	return int64(binary.LittleEndian.Uint64([]byte(text[at : at+8])))
}

func hash(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// details holds a table of where each kind's rows end, then those rows, and then the names of the files in markFiles.
type details fields

const tableSize = 4 * int(kinds)

func detailsOf(events []*timeline.Event, lines []port.Line, floors []int64) details {
	var rows [kinds][]byte
	files, covered, last := map[string]bool{}, map[string]uint32{}, lastCode(events)
	lastEdit := map[string]*timeline.Event{}
	for _, e := range events {
		if e.Type == timeline.Edit {
			lastEdit[strings.Join(e.Files, "\n")] = e
		}
	}
	for i, e := range events {
		if e.Source != "" {
			rows[sourcePrints] = binary.LittleEndian.AppendUint64(rows[sourcePrints], fingerprint(e.Source))
		}
		if e.Type == timeline.Prompt {
			rows[promptPrints] = binary.LittleEndian.AppendUint64(rows[promptPrints], fingerprint(e.Text))
		}
		r := rowOf(e, lines[i], floors[i])
		if e.Forgotten {
			rows[forgotten] = r.append(rows[forgotten], forgotten)
		}
		if i == last {
			rows[code] = r.append(rows[code], code)
		}
		k, lasts := kindOf(e)
		if !lasts || k == edits && lastEdit[strings.Join(e.Files, "\n")] != e {
			continue
		}
		if k == checks {
			r.describeCheck(e)
			if text := encodeCoverage(e.Command); text != "" {
				if covered[text] == 0 {
					covered[text], rows[coverages] = uint32(len(rows[coverages])+1), appendText(rows[coverages], text)
				}
				r.coverage = covered[text]
			}
		}
		rows[k] = r.append(rows[k], k)
		if k != decisions && k != failures {
			continue
		}
		for _, path := range e.Files {
			r.key, files[path] = hash(path), true
			rows[markFiles] = r.append(rows[markFiles], markFiles)
		}
	}
	all := make([]byte, tableSize)
	for k, text := range rows {
		all = append(all, text...)
		binary.LittleEndian.PutUint32(all[4*k:], uint32(len(all)))
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		all = appendText(all, path)
	}
	return details(all)
}

func kindOf(e *timeline.Event) (k kind, lasts bool) {
	switch {
	case e.Type == timeline.Next: // even a forgotten one hides the one before
		return nextSteps, true
	case e.Forgotten:
		return 0, false
	case e.IsCheck():
		return checks, true
	case e.Type == timeline.Edit:
		return edits, true
	case e.Type == timeline.Decision:
		return decisions, true
	case e.Type == timeline.Failed:
		return failures, true
	}
	return notes, e.Type == timeline.Mark || e.Type == timeline.Change
}

// rows yields the port's rows of one kind, newest first.
func (d details) rows(k kind) iter.Seq[row] {
	return func(yield func(row) bool) {
		text, size := d.section(k), rowSizes[k]
		for end := len(text); end > 0; end -= size {
			if !yield(parseRow(text[end-size : end])) {
				return
			}
		}
	}
}

func (d details) section(k kind) string {
	if k == 0 {
		return string(d[tableSize:d.endOf(k)])
	}
	return string(d[d.endOf(k-1):d.endOf(k)])
}

func (d details) endOf(k kind) uint32 { return wordAt(string(d), 4*int(k)) }

func (d details) coverage(r row) string {
	f := fields(d.section(coverages)[r.coverage-1:])
	return f.text()
}

func (d details) markedFiles() (paths []string) {
	for f := fields(d[d.endOf(kinds-1):]); f != ""; {
		paths = append(paths, f.text())
	}
	return paths
}

// read returns the events of those rows. It reads the whole port only if the
// file is not as Stateport writes it, or has changed since it was summarised.
func (e *entry) read(rows []row) ([]looseEvent, error) {
	file, err := os.Open(e.file.Path)
	if err != nil {
		return nil, &port.Problem{Path: e.file.Path, Err: err}
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || rows[0].offset == 0 || info.Size() != e.stamp.Size || info.ModTime().UnixNano() != e.stamp.Modified {
		return e.pick(rows)
	}
	events := make([]looseEvent, len(rows))
	for i, r := range rows {
		line := make([]byte, r.length)
		if _, err = file.ReadAt(line, int64(r.offset)); err == nil {
			events[i].Event, err = e.file.Decode(line)
		}
		if err != nil {
			return nil, &port.Problem{Path: e.file.Path, Err: fmt.Errorf("event %d: %w", r.number, err)}
		}
		events[i].floor = r.floor
	}
	return events, nil
}

func (e *entry) pick(rows []row) (picked []looseEvent, err error) {
	wanted := map[uint32]bool{}
	for _, r := range rows {
		wanted[r.uid] = true
	}
	events, err := e.all()
	for i, floor := range floorsOf(events) {
		if wanted[hash(events[i].UID)] {
			picked = append(picked, looseEvent{events[i], floor})
		}
	}
	return picked, err
}
