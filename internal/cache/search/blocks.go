package search

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"slices"
)

// A file of the index is too large to check as a whole on every search, so it is
// cut into blocks that each end in a checksum. Offsets leave the checksums out.
const (
	blockSize   = 4 << 10
	blockLength = blockSize - crc32.Size
)

var errDamaged = errors.New("the search index is damaged")

func withChecksums(content []byte) []byte {
	file := make([]byte, 0, len(content)/blockLength*blockSize+blockSize)
	for block := range slices.Chunk(content, blockLength) {
		file = binary.LittleEndian.AppendUint32(append(file, block...), checksum(block))
	}
	return file
}

// checksum also fails a block of another version.
func checksum(block []byte) uint32 { return crc32.Update(segmentVersion, crc32.IEEETable, block) }

// blockFile reads such a file. After the first failure it has an err and gives nothing.
type blockFile struct {
	file *os.File
	err  error
	// held is the content of the blocks last read, which begins at start.
	held  []byte
	start int
}

// read returns a part of the content, which is good until the next read.
func (f *blockFile) read(offset, length int) []byte {
	if f.err == nil && (offset < f.start || offset+length > f.start+len(f.held)) {
		first, last := offset/blockLength, (offset+length-1)/blockLength
		raw := slices.Grow(f.held[:0], (last+1-first)*blockSize)[:(last+1-first)*blockSize]
		n, _ := f.file.ReadAt(raw, int64(first)*blockSize) // the last block is short, and any other failure shows below
		f.held, f.start = raw[:0], first*blockLength
		for block := range slices.Chunk(raw[:n], blockSize) {
			end := len(block) - crc32.Size
			if end < 0 || binary.LittleEndian.Uint32(block[end:]) != checksum(block[:end]) {
				break
			}
			f.held = append(f.held, block[:end]...)
		}
		if offset+length > f.start+len(f.held) {
			f.err = errDamaged
		}
	}
	if f.err != nil {
		return nil
	}
	return f.held[offset-f.start:][:length]
}

// number reads the nth of the 32-bit numbers that begin at an offset.
func (f *blockFile) number(offset, n int) int {
	if data := f.read(offset+4*n, 4); data != nil {
		return int(binary.LittleEndian.Uint32(data))
	}
	return 0
}
