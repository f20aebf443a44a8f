package snapshot

import (
	"context"
	"fmt"
	"hash/crc32"
	"io/fs"
	"runtime"
	"strings"
)

// OnDisk returns a digest of what a tree can leave unsaid of the chosen files: the size and the
// executable bit of each that is on the disk. Between two working copies with the same tree it
// differs if git hides a change, as of line ends, a mode, or a submodule that was emptied.
func (c *WorkingCopy) OnDisk(ctx context.Context, chosen func(path string) bool) string {
	s, diff := c.scanner, c.diff
	var sum diskSum
	changed := map[string]bool{}
	for _, change := range diff.changes {
		if path := strings.TrimSuffix(change.Path, "/"); !changed[path] {
			if changed[path] = true; chosen(path) {
				sum.addFromDisk(ctx, s, "", path, false)
			}
		}
	}
	trustsModes := s.repo.SeesModes() || runtime.GOOS == "windows"
	for i := range diff.index.entries {
		switch entry := &diff.index.entries[i]; {
		case changed[entry.Path] || entry.SkipWorktree || s.leavesOut(entry.Path) || !chosen(entry.Path):
		case trustsModes && entry.Size != 0 && entry.Mode != repositoryMode: // git has compared these with the disk; a size of 0 may stand for any
			sum.add(entry.Path, entry.Size, entry.Mode == executableMode, 0)
		default:
			sum.addFromDisk(ctx, s, "", entry.Path, false)
		}
	}
	return fmt.Sprintf("%08x", sum.total)
}

// diskSum adds up a hash of each file, so that their order does not matter.
type diskSum struct {
	total  uint32
	buffer []byte
}

func (d *diskSum) add(path string, size uint32, executable bool, modified int64) {
	d.buffer = append(d.buffer[:0], path...)
	facts := uint64(size)<<1 + uint64(modified)
	if executable && runtime.GOOS != "windows" {
		facts++
	}
	// A checksum alone is linear, so that two files which swapped sizes could cancel out.
	mixed := (uint64(crc32.ChecksumIEEE(d.buffer))<<32 ^ facts) * 0x9e3779b97f4a7c15
	d.total += uint32((mixed ^ mixed>>29) * 0xbf58476d1ce4e5b9 >> 32)
}

// addFromDisk adds a file of the repository in a folder, or all the tracked files of a repository inside it.
func (d *diskSum) addFromDisk(ctx context.Context, s scanner, folder, path string, byTime bool) {
	info, err := s.stat(path)
	if err != nil {
		return
	}
	if !info.IsDir() {
		var modified int64
		if byTime {
			modified = info.ModTime().UnixNano()
		}
		d.add(folder+path, uint32(info.Size()), info.Mode()&fs.ModeSymlink == 0 && info.Mode()&0o100 != 0, modified)
	} else if nested, found := s.nested(path); found {
		index, _ := nested.readIndex(ctx) // one that cannot be read adds nothing, which is a change too
		for _, entry := range index.entries {
			// A file that the nested repository is told not to look at leaves that looking clean.
			d.addFromDisk(ctx, nested, folder+path+"/", entry.Path, entry.AssumeUnchanged || entry.SkipWorktree)
		}
	}
}
