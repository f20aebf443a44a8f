package index

import (
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
)

// Open brings the index up to date. Once outOfTime, which may be nil, reports true, the ports
// not yet read are passed over, oldest first, and a later process goes on with them.
func Open(store *port.Store, outOfTime func() bool) *Index {
	return openCached(store, outOfTime, false)
}

// OpenToWrite is Open for a request that needs to know where to write, and quotes no old port. It takes
// those that have lain unchanged for longPause to be as the cache has them. See [Index.Checked].
func OpenToWrite(store *port.Store, outOfTime func() bool) *Index {
	return openCached(store, outOfTime, true)
}

const longPause = 30 * 24 * time.Hour

func openCached(store *port.Store, outOfTime func() bool, trustOld bool) *Index {
	x := newIndex(store, outOfTime)
	own := sync.OnceValue(func() *folder { return loadFolder(store, filepath.Join(store.Dir(), "ports")) })
	var known func(string) (port.File, bool)
	if trustOld {
		old := sync.OnceValue(func() unchanged { return pausedBefore(time.Now().Add(-longPause), own()) })
		known = func(path string) (port.File, bool) { return old().file(path) }
		x.unchecked = true
	}
	var files []port.File
	parallel.All(func() { files, x.Problems = store.Files(known) }, func() { own() })
	x.add(files, []*folder{own()})
	x.saveIfWorthIt()
	return x
}

// Reopen is Open for a request that has just written. It takes the paused ports
// to be as they were a moment ago, since only forgetting and pulling rewrite one.
func (x *Index) Reopen() *Index {
	next := x.again(pausedBefore(time.Now(), x.folders...).file)
	next.unchecked = x.unchecked
	return next
}

// Checked returns an index that has looked at every port's file: x itself, unless it comes from [OpenToWrite].
func (x *Index) Checked() *Index {
	if !x.unchecked {
		return x
	}
	next := x.again(nil)
	next.saveIfWorthIt()
	return next
}

func (x *Index) again(known func(string) (port.File, bool)) *Index {
	next := newIndex(x.store, x.outOfTime)
	var files []port.File
	files, next.Problems = x.store.Files(known)
	next.add(files, x.folders)
	return next
}

func newIndex(store *port.Store, outOfTime func() bool) *Index {
	if outOfTime == nil {
		outOfTime = func() bool { return false }
	}
	return &Index{store: store, outOfTime: outOfTime, pinned: map[*entry]bool{}, limits: usualLimits}
}

func (x *Index) saveIfWorthIt() {
	for _, f := range x.folders {
		if f.worthSaving() {
			f.save()
		}
	}
}

// unchanged holds the stamps of ports that are taken not to have changed, by their folder and the fingerprint of their id.
type unchanged map[string]map[uint64]*Stamp

// pausedBefore returns the paused ports whose files were last written before a time.
func pausedBefore(at time.Time, folders ...*folder) unchanged {
	all := unchanged{}
	for _, f := range folders {
		stamps := make(map[uint64]*Stamp, len(f.entries))
		for _, e := range f.entries {
			if !e.Active && e.stamp != (Stamp{}) && e.stamp.Modified < at.UnixNano() {
				stamps[e.self] = &e.stamp
			}
		}
		all[f.dir+string(filepath.Separator)] = stamps
	}
	return all
}

func (u unchanged) file(path string) (port.File, bool) {
	dir, name := filepath.Split(path)
	if stamp := u[dir][fingerprint(strings.TrimSuffix(name, ".json"))]; stamp != nil {
		return port.File{Size: stamp.Size, Modified: time.Unix(0, stamp.Modified)}, true
	}
	return port.File{}, false
}
