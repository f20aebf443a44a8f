package index

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"time"
	"unsafe"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Folder is the folder of the store's cache that holds every index. They repeat recorded text.
const Folder = "index"

// version must rise whenever a summary of the same port would differ.
const version = 8

// folder is the index of one folder of ports. The cache has two files for it,
// "heads" and "details". Each names the stamp of every port that it describes, so
// neither depends on the other.
type folder struct {
	store *port.Store
	dir   string
	// entries are in order of id.
	entries []*entry
	// obsolete says that the cache holds something that no port holds any longer.
	obsolete bool
	// opened says that it has been set against the ports' files, and passedOver has the ids of those that there was no time to read.
	opened     bool
	passedOver map[string]bool
	outOfTime  func() bool
	// detailsFile returns the content of that file. Another goroutine may call it.
	detailsFile func() fields
}

func loadFolder(store *port.Store, dir string) *folder {
	f := &folder{store: store, dir: dir}
	rest := f.load("heads")
	if rest == "" {
		return f
	}
	entries := make([]entry, rest.number())
	f.entries = make([]*entry, len(entries))
	for i := range entries {
		entries[i].saved = true
		entries[i].summary = summary{stamp: rest.stamp(), Head: rest.head(), headerJSON: rest.text(), ends: fields(rest.text()), copies: fields(rest.text())}
		f.entries[i] = &entries[i]
	}
	return f
}

func (e *entry) lacksDetails() bool { return e.details == "" && e.makeDetails == nil }

func (e *entry) finishDetails() {
	if e.makeDetails != nil {
		e.details, e.makeDetails = e.makeDetails(), nil
	}
}

// loadDetails gives every entry its details, and reports whether any had to be read from the port itself.
func (f *folder) loadDetails() (reread bool) {
	for _, e := range f.entries {
		e.finishDetails()
	}
	if !slices.ContainsFunc(f.entries, (*entry).lacksDetails) {
		return false
	}
	entries := f.entries
	for rest := f.detailsFile(); rest != ""; {
		id, self, stamp, text := rest.text(), rest.word(), rest.stamp(), rest.text()
		for len(entries) > 0 && entries[0].self != self && entries[0].ID < id {
			entries = entries[1:]
		}
		if len(entries) > 0 && entries[0].self == self {
			if entries[0].stamp == stamp {
				entries[0].details = details(text)
			}
			entries = entries[1:]
		}
	}
	missing := slices.DeleteFunc(slices.Clone(f.entries), func(e *entry) bool { return !e.lacksDetails() })
	slices.SortFunc(missing, func(a, b *entry) int { return cmp.Compare(b.ended, a.ended) })
	parallel.Each(len(missing), func(i int) {
		e := missing[i]
		if !f.outOfTime() {
			if fresh, err := summarise(e.file, false); err == nil {
				fresh.finishDetails()
				e.details = fresh.details
				return
			}
		}
		// Without a stamp it is not saved, so the next Open reads the port or reports it.
		e.details, e.stamp = detailsOf(nil, nil, nil), Stamp{}
	})
	return len(missing) > 0
}

// worthSaving weighs the cost of rewriting the cache against that of reading, on
// every request, the ports that it lacks.
func (f *folder) worthSaving() bool {
	const worthBytes, openingBytes, stillWritten = 64 << 10, 4 << 10, 10 * time.Minute
	var unsaved int64
	for _, e := range f.entries {
		if !e.saved && e.stamp != (Stamp{}) && (!e.Active || time.Since(e.file.Modified) > stillWritten) {
			unsaved += openingBytes + e.file.Size
		}
	}
	return f.obsolete || len(f.passedOver) > 0 || unsaved >= worthBytes
}

// save only saves time, so it neither waits for the disk nor reports a failure.
func (f *folder) save() {
	if !f.store.Trusts(port.Cache) {
		return
	}
	f.loadDetails()
	stamped := slices.DeleteFunc(slices.Clone(f.entries), func(e *entry) bool { return e.stamp == Stamp{} })
	f.write("details", nil, stamped, func(to []byte, e *entry) []byte {
		return appendText(appendStamp(appendWord(appendText(to, e.ID), e.self), e.stamp), e.details)
	})
	f.write("heads", appendNumber(nil, len(stamped)), stamped, func(to []byte, e *entry) []byte {
		return appendText(appendText(appendText(e.appendHead(appendStamp(to, e.stamp)), e.headerJSON), e.ends), e.copies)
	})
	for _, e := range stamped {
		e.saved = true
	}
	f.obsolete = false
}

func appendStamp(to []byte, s Stamp) []byte {
	return appendFlag(appendWord(appendNumber(to, s.Size), uint64(s.Modified)), s.Shared)
}

func (f *fields) stamp() Stamp {
	return Stamp{Size: f.number(), Modified: int64(f.word()), Shared: f.flag()}
}

// path names a file of the cache after the folder, since each worktree has its own shared ports.
func (f *folder) path(name string) string {
	return f.store.Path(port.Cache, Folder, fmt.Sprintf("%s-%08x-%s", filepath.Base(f.dir), hash(f.dir), name))
}

// load returns the content of a file of the cache, or nothing if it is missing, damaged or not to be trusted.
func (f *folder) load(name string) fields {
	if info, err := os.Lstat(f.path(name)); err != nil || !info.Mode().IsRegular() || !f.store.Trusts(port.Cache) {
		return ""
	}
	data, err := contents(f.path(name))
	end := len(data) - crc32.Size
	if err != nil || end <= 0 || binary.BigEndian.Uint32(data[end:]) != crc32.Update(emptySum(), crc32.IEEETable, data[:end]) {
		return ""
	}
	return fields(unsafe.String(&data[0], end)) // nothing else has the bytes
}

// write replaces a file of the cache with an opening, what describe appends for each entry, and a checksum.
func (f *folder) write(name string, opening []byte, entries []*entry, describe func([]byte, *entry) []byte) {
	const partSize = 256 << 10
	dir, err := f.store.Folder(port.Cache, Folder)
	if err != nil {
		return
	}
	_ = atomicfile.StreamUnsynced(f.path(name), dir, func(yield func([]byte) bool) {
		part, sum := opening, emptySum()
		for _, e := range entries {
			if part = describe(part, e); len(part) >= partSize {
				if !yield(part) {
					return
				}
				part, sum = part[:0], crc32.Update(sum, crc32.IEEETable, part)
			}
		}
		yield(binary.BigEndian.AppendUint32(part, crc32.Update(sum, crc32.IEEETable, part)))
	})
}

// emptySum begins every checksum. It fails a file from another version, or from a build whose ports have other fields.
func emptySum() uint32 {
	return hash(fmt.Sprintf("%d %+v %+v %+v", version, timeline.Port{}, timeline.Parent{}, timeline.Session{}))
}
