package agent

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// CompressedSuffix ends the name of a transcript that is compressed with Zstandard, as Codex's older ones are.
const CompressedSuffix = ".zst"

func isCompressed(file io.ReaderAt) bool {
	const zstandard = "\x28\xb5\x2f\xfd"
	head := make([]byte, len(zstandard))
	_, err := file.ReadAt(head, 0)
	return err == nil && string(head) == zstandard
}

// eachCompressedRecord is eachRecord for a compressed file. Its offsets are those of the
// text, so a reading that began before the file was compressed goes on where it was.
func eachCompressedRecord(file io.Reader, offset int64, visit func(record lazyjson.Object, next int64) bool) error {
	text, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer text.Close()
	if _, err := io.CopyN(io.Discard, text, offset); err != nil {
		return err
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxRecord)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		length, line, err := bufio.ScanLines(data, atEOF)
		offset += int64(length)
		return length, line, err
	})
	for lines.Scan() {
		if !visit(recordIn(lines.Bytes()), offset) {
			return nil
		}
	}
	return lines.Err()
}
