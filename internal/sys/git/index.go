package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// IndexEntry is one tracked file, or one side of a conflict in it.
type IndexEntry struct {
	// ID holds the bytes of the object's id, not its hexadecimal form.
	Path, ID string
	// Mode is as a tree has it.
	Mode uint32
	// Size, Seconds and Nanoseconds are the file's when git last read it, in the 32 bits that the index keeps of each.
	Size, Seconds, Nanoseconds uint32
	// AssumeUnchanged and SkipWorktree each keep git from looking at the file.
	AssumeUnchanged, SkipWorktree bool
}

// ErrPartialIndex is the failure to parse an index that is split or sparse, and so does not list every file itself.
var ErrPartialIndex = errors.New("git's index does not list every file")

var errBadIndex = errors.New("git's index is damaged, or of a version that is not known")

// ParseIndex returns the entries of an index file in git's order, as gitformat-index(5) describes
// it. They share memory with the content. An empty content is the index of a new repository.
func ParseIndex(content string, idSize int) ([]IndexEntry, error) {
	const secondsAt, modeAt, sizeAt, idAt, firstEntry = 8, 24, 36, 40, 12
	const assumeUnchanged, extended, skipWorktree = 0x80, 0x40, 0x40
	if content == "" {
		return nil, nil
	}
	if len(content) < firstEntry+idSize || !strings.HasPrefix(content, "DIRC") || number(content[4:]) < 2 || number(content[4:]) > 4 {
		return nil, errBadIndex
	}
	abbreviates, count, rest := number(content[4:]) == 4, int(number(content[8:])), content[firstEntry:len(content)-idSize]
	entries, previous := make([]IndexEntry, 0, min(max(count, 0), len(rest)/idAt)), ""
	for range count {
		flagsAt := idAt + idSize
		if len(rest) < flagsAt+4 {
			return nil, errBadIndex
		}
		entry := IndexEntry{
			ID: rest[idAt:flagsAt], Mode: number(rest[modeAt:]), Size: number(rest[sizeAt:]),
			Seconds: number(rest[secondsAt:]), Nanoseconds: number(rest[secondsAt+4:]), AssumeUnchanged: rest[flagsAt]&assumeUnchanged != 0,
		}
		pathAt, kept := flagsAt+2, ""
		if rest[flagsAt]&extended != 0 {
			entry.SkipWorktree, pathAt = rest[pathAt]&skipWorktree != 0, pathAt+2
		}
		if abbreviates { // the path is the one before it, less so many bytes, and then the text
			dropped, length := offsetNumber(rest[pathAt:])
			kept, pathAt = previous[:len(previous)-min(dropped, len(previous))], pathAt+length
		}
		length := strings.IndexByte(rest[pathAt:], 0)
		end := pathAt + length + 1
		if !abbreviates {
			end = (end + 7) &^ 7
		}
		if length < 0 || end > len(rest) {
			return nil, errBadIndex
		}
		entry.Path = kept + rest[pathAt:pathAt+length]
		entries, previous, rest = append(entries, entry), entry.Path, rest[end:]
	}
	// An extension has a name of four letters, a length and its data. One whose name begins with a capital may be passed over.
	for len(rest) >= 8 && 'A' <= rest[0] && rest[0] <= 'Z' {
		rest = rest[min(8+int64(number(rest[4:])), int64(len(rest))):]
	}
	if rest != "" {
		return nil, ErrPartialIndex
	}
	return entries, nil
}

func number(text string) uint32 {
	return uint32(text[0])<<24 | uint32(text[1])<<16 | uint32(text[2])<<8 | uint32(text[3])
}

// offsetNumber reads a number of variable length in git's own encoding, and returns how many bytes it took.
func offsetNumber(text string) (value, length int) {
	const mostBytes = 4
	for value = -1; length < min(len(text), mostBytes); {
		c := text[length]
		value, length = (value+1)<<7|int(c&0x7f), length+1
		if c&0x80 == 0 {
			break
		}
	}
	return max(value, 0), length
}

// IDSize returns how many bytes the repository's object ids have.
func (r *Repo) IDSize() int {
	if r.configSays("objectformat=sha256") {
		return sha256.Size
	}
	return sha1.Size
}

// SeesModes reports whether git notices when a file gains or loses its executable bit.
func (r *Repo) SeesModes() bool {
	return r.configSays("filemode=true") && !r.configSays("filemode=false")
}

// configSays looks for a setting that `git init` writes in the repository's own file. It starts no process.
func (r *Repo) configSays(setting string) bool {
	config, _ := os.ReadFile(filepath.Join(r.CommonDir, "config")) // without one, git's defaults hold
	return strings.Contains(strings.ToLower(strings.Join(strings.Fields(string(config)), "")), setting)
}
