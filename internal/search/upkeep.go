package search

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/atomicfile"
	"github.com/stateport/stateport/internal/index"
	"github.com/stateport/stateport/internal/parallel"
	"github.com/stateport/stateport/port"
)

// sizes are in bytes of ports.
type sizes struct {
	// worthIndexing is how much is scanned on every search rather than indexed.
	worthIndexing int64
	// full is how much a segment covers, unless it is the last to be made.
	full int64
}

var usualSizes = sizes{worthIndexing: 512 << 10, full: 24 << 20}

// maxSmallSegments is how many that are under half full are kept before they are made anew as one.
const maxSmallSegments = 8

// segmentSet is the segments of one folder of ports.
type segmentSet struct {
	store *port.Store
	sizes sizes
	// prefix begins the names of its files in the cache.
	prefix   string
	files    []port.File
	segments []*segment
}

// openSegments returns the segments that are up to date, making what is missing,
// and the ports that none covers. The caller closes the segments.
func openSegments(store *port.Store, x *index.Index, limits sizes) (segments []*segment, uncovered []port.File) {
	if !store.Trusts(port.Cache) {
		return nil, x.Files()
	}
	byFolder := map[string][]port.File{}
	for _, file := range x.Files() {
		dir := strings.TrimSuffix(file.Path, filepath.Base(file.Path))
		byFolder[dir] = append(byFolder[dir], file)
	}
	for dir, files := range byFolder {
		s := &segmentSet{store: store, sizes: limits, prefix: fmt.Sprintf("%s-%08x-words-", filepath.Base(dir), hashID(dir)), files: files}
		s.open()
		s.extend(x)
		segments, uncovered = append(segments, s.segments...), append(uncovered, s.uncovered()...)
	}
	return segments, uncovered
}

// open removes each segment that is damaged, is out of date, or repeats another, as two searches at once can cause.
func (s *segmentSet) open() {
	uncovered := make(map[string]*port.File, len(s.files))
	for i := range s.files {
		uncovered[s.files[i].ID] = &s.files[i]
	}
	entries, _ := os.ReadDir(s.store.Path(port.Cache, index.Folder)) // there may be none yet
	var small []*segment
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), s.prefix) || !entry.Type().IsRegular() {
			continue
		}
		path := s.store.Path(port.Cache, index.Folder, entry.Name())
		seg, err := openSegment(path)
		if err != nil {
			_ = os.Remove(path) // it is passed over in any case
			continue
		}
		if slices.ContainsFunc(seg.Ports, func(p coveredPort) bool { return uncovered[p.ID] == nil || !p.Stamp.Matches(*uncovered[p.ID]) }) {
			seg.remove()
			continue
		}
		var size int64
		for _, p := range seg.Ports {
			size += p.Stamp.Size
			delete(uncovered, p.ID)
		}
		if size < s.sizes.full/2 {
			small = append(small, seg)
		} else {
			s.segments = append(s.segments, seg)
		}
	}
	for _, seg := range small {
		if len(small) > maxSmallSegments {
			seg.remove()
		} else {
			s.segments = append(s.segments, seg)
		}
	}
}

func (s *segment) close() { s.blocks.file.Close() }

func (s *segment) remove() {
	s.close()
	_ = os.Remove(s.blocks.file.Name()) // the next search tries again
}

func (s *segmentSet) uncovered() []port.File {
	covered := make(map[string]bool, len(s.files))
	for _, seg := range s.segments {
		for _, p := range seg.Ports {
			covered[p.ID] = true
		}
	}
	var files []port.File
	for _, file := range s.files {
		if !covered[file.ID] {
			files = append(files, file)
		}
	}
	return files
}

// extend indexes the paused ports that no segment covers, if there are enough.
// It only saves time, so it reports no failure.
func (s *segmentSet) extend(x *index.Index) {
	active := x.Where(func(h *index.Head) bool { return h.Active })
	files := slices.DeleteFunc(s.uncovered(), func(file port.File) bool { return slices.Contains(active, file.ID) })
	slices.Reverse(files) // oldest first
	var groups [][]port.File
	var total, room int64
	for _, file := range files {
		if room <= 0 {
			groups, room = append(groups, nil), s.sizes.full
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], file)
		total, room = total+file.Size, room-file.Size
	}
	if total < s.sizes.worthIndexing {
		return
	}
	dir, err := s.store.Folder(port.Cache, index.Folder)
	if err != nil {
		return
	}
	made := make([]*segment, len(groups))
	parallel.Each(len(groups), func(i int) {
		b := &builder{words: map[string]*postings{}}
		for _, file := range groups[i] {
			b.add(file)
		}
		// Names sort by age, which decides between events that match equally well.
		last := groups[i][len(groups[i])-1]
		path := filepath.Join(dir, s.prefix+last.ID[:min(len(last.ID), len(time.DateOnly))]+"-"+strings.ToLower(rand.Text()[:8]))
		if b.Ports != nil && atomicfile.WriteUnsynced(path, dir, b.file()) == nil {
			made[i], _ = openSegment(path)
		}
	})
	s.segments = append(s.segments, slices.DeleteFunc(made, func(seg *segment) bool { return seg == nil })...)
}
