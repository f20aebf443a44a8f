package git

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
)

// IndexEntry is one tracked file.
type IndexEntry struct {
	Path string
	// Mode is as a tree has it, and Size is the file's, in the 32 bits that the index keeps.
	Mode, Size uint32
	ID         [sha1.Size]byte
}

// PlainIndexEntries returns those of an index file, in git's order. It returns nil unless
// the file is of the usual kind: version 2, with SHA-1 ids, neither split nor sparse,
// and with no entry that has a conflict or a flag. Ask git about any other.
func PlainIndexEntries(content []byte) []IndexEntry {
	const header, firstEntry = "DIRC\x00\x00\x00\x02", 12
	const modeAt, sizeAt, idAt, lengthAt, pathAt = 24, 36, 40, 60, 62
	const longestPath = 1<<12 - 2 // the bits above the length are flags
	end := len(content) - sha1.Size
	if end < firstEntry || !bytes.HasPrefix(content, []byte(header)) || sha1.Sum(content[:end]) != [sha1.Size]byte(content[end:]) {
		return nil
	}
	number := binary.BigEndian.Uint32
	count, rest := number(content[len(header):]), content[firstEntry:end]
	entries := make([]IndexEntry, 0, min(int(count), len(rest)/pathAt))
	for range count {
		if len(rest) < pathAt {
			return nil
		}
		length := int(binary.BigEndian.Uint16(rest[lengthAt:]))
		padded := (pathAt + length + 8) &^ 7
		if length > longestPath || len(rest) < padded {
			return nil
		}
		entries = append(entries, IndexEntry{
			Path: string(rest[pathAt:][:length]), Mode: number(rest[modeAt:]), Size: number(rest[sizeAt:]), ID: [sha1.Size]byte(rest[idAt:]),
		})
		rest = rest[padded:]
	}
	if !areOptional(rest) {
		return nil
	}
	return entries
}

// areOptional reads an index's extensions. Each has a name of four letters, a length
// and its data, and a reader may pass over one whose name begins with a capital.
func areOptional(extensions []byte) bool {
	const dataAt = 8
	for len(extensions) >= dataAt && 'A' <= extensions[0] && extensions[0] <= 'Z' {
		extensions = extensions[min(dataAt+int64(binary.BigEndian.Uint32(extensions[4:])), int64(len(extensions))):]
	}
	return len(extensions) == 0
}
