package agent

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"

	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Parser is a host whose transcripts are files of JSON: one record a line, or one document.
type Parser interface {
	// Recognises reports whether only this host writes such a record.
	Recognises(record lazyjson.Object) bool
	// Parse hands what one record says to the builder.
	Parse(record lazyjson.Object, b *Builder)
}

// maxRecord is the size past which a record is skipped unread.
const maxRecord = 64 << 20

// ReadLines is [Reader.Read] for a file of JSON, with parse as its [Parser.Parse]. Its
// offsets are in bytes of text, and a torn last line is left for next time.
func ReadLines(parse func(lazyjson.Object, *Builder), path string, from Cursor, progress ProgressFunc) (Reading, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return Reading{}, err
	}
	defer file.Close()

	compressed := isCompressed(file) // and so never changed again
	restarted := from.Offset == 0 || !compressed && (from.Offset > size || from.Head != headSum(file, from.Offset))
	if restarted {
		from = Cursor{}
	}
	b := Resume(from)
	err = eachRecord(file, from.Offset, size, func(record lazyjson.Object, next int64) bool {
		if record != nil {
			parse(record, b)
		}
		b.Offset = next
		return progress == nil || progress(next, max(size, next))
	})
	if err != nil {
		return Reading{}, fmt.Errorf("read %s: %w", path, err)
	}
	b.Head = headSum(file, b.Offset)
	return b.Reading(restarted), nil
}

// Scan visits every record of a file, or as many as can be read.
func Scan(path string, visit func(lazyjson.Object)) { scanEnd(path, math.MaxInt64, visit) }

// LastRecords is Scan for the records near the end of a file.
func LastRecords(path string, visit func(lazyjson.Object)) { scanEnd(path, 64<<10, visit) }

// scanEnd is Scan for the last window bytes of a file.
func scanEnd(path string, window int64, visit func(lazyjson.Object)) {
	file, size, err := openRegular(path)
	if err != nil {
		return
	}
	defer file.Close()
	_ = eachRecord(file, max(size-window, 0), size, func(record lazyjson.Object, _ int64) bool {
		visit(record)
		return true
	}) // only ReadLines reports a file that cannot be read
}

// Finished looks for the command with that key near the end of a file of JSON Lines.
func Finished(host Host, path, key string) (command Command, found bool) {
	parser, ok := host.(Parser)
	if !ok {
		return Command{}, false
	}
	for _, window := range []int64{256 << 10, 16 << 20} {
		var b Builder
		scanEnd(path, window, func(record lazyjson.Object) { parser.Parse(record, &b) })
		for _, fact := range b.facts {
			if fact.Kind == Ran && fact.Key == key {
				return fact.Command, true
			}
		}
	}
	return Command{}, false
}

// openRegular refuses a pipe or a device, on which a hook could wait for ever.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s: %w", path, ErrNotTranscript)
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

// headSum is a [Cursor.Head].
func headSum(file io.ReaderAt, offset int64) (sum uint32) {
	part := make([]byte, min(max(offset, 0), 1024))
	for _, start := range []int64{0, offset - int64(len(part))} {
		n, _ := file.ReadAt(part, start) // a short read gives another sum, as it should
		sum = crc32.Update(sum, crc32.IEEETable, part[:n])
	}
	return sum
}

// eachRecord visits each line, as nil if it is not an object, with the offset
// to go on from. A file that is one indented document is a single record.
func eachRecord(file io.ReaderAt, offset, size int64, visit func(record lazyjson.Object, next int64) bool) error {
	if isCompressed(file) {
		return eachCompressedRecord(io.NewSectionReader(file, 0, size), offset, visit)
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(file, offset, size-offset), int(min(size-offset+1, 256<<10)))
	for offset < size {
		line, length, ended, err := nextLine(lines, file, offset)
		if err != nil || length == 0 {
			return err
		}
		if offset == 0 {
			line = withoutBOM(line)
			if string(bytes.TrimSpace(line)) == "{" {
				return visitDocument(file, size, visit)
			}
		}
		if !ended && lazyjson.Value(line).Object() == nil {
			return nil
		}
		offset += length
		if !visit(recordIn(line), offset) {
			return nil
		}
	}
	return nil
}

// recordIn returns the object that a line begins with, or else the one that it ends with:
// a client that was killed in the middle of a record writes its next one on the same line.
func recordIn(line []byte) lazyjson.Object {
	if record := lazyjson.Value(line).Object(); record != nil {
		return record
	}
	line = bytes.TrimSpace(line)
	if !bytes.HasSuffix(line, []byte("}")) {
		return nil
	}
	depth, inString := 0, false
	for i := len(line) - 1; i > 0; i-- {
		switch c := line[i]; {
		case c == '"':
			if backslashes := i - len(bytes.TrimRight(line[:i], `\`)); backslashes%2 == 0 {
				inString = !inString
			}
		case inString:
		case c == '}':
			depth++
		case c == '{':
			if depth--; depth == 0 {
				return lazyjson.Value(line[i:]).Object()
			}
		}
	}
	return nil
}

// nextLine measures a line longer than the buffer before it reads it, so that
// it costs its own size in memory, or nothing if it is past the limit.
func nextLine(lines *bufio.Reader, file io.ReaderAt, offset int64) (line []byte, length int64, ended bool, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); length += int64(len(line)) {
		line, err = lines.ReadSlice('\n')
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, 0, false, err
	}
	ended = err == nil
	switch {
	case length == int64(len(line)):
		return line, length, ended, nil
	case length > maxRecord:
		return nil, length, ended, nil
	}
	line = make([]byte, length)
	_, err = file.ReadAt(line, offset)
	return line, length, ended, err
}

// visitDocument gives no offset to go on from: such a file is rewritten whole.
func visitDocument(file io.ReaderAt, size int64, visit func(lazyjson.Object, int64) bool) error {
	if size > maxRecord {
		return fmt.Errorf("a transcript that is one JSON document may be %d MB at most", maxRecord>>20)
	}
	document := make([]byte, size)
	if _, err := file.ReadAt(document, 0); err != nil {
		return err
	}
	visit(lazyjson.Value(withoutBOM(document)).Object(), 0)
	return nil
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }
