package search

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
)

// sizes say how much is indexed and read. Tests lower them.
type sizes struct {
	// worthIndexing is how many bytes of ports are scanned on every search rather than indexed.
	worthIndexing int64
	// full is how many a segment covers, unless it is the last to be made.
	full int64
	// spareCandidates is how many more events than are wanted are read. Only an event
	// that is read can earn the bonus for a phrase, or be seen to have been retired.
	spareCandidates int
}

var usualSizes = sizes{worthIndexing: 512 << 10, full: 24 << 20, spareCandidates: 300}

// maxSmallSegments is how many that are under half full are kept before they are made anew as one.
const maxSmallSegments = 8

// segmentSet is the segments of one folder of ports.
type segmentSet struct {
	store *port.Store
	index *index.Index
	sizes sizes
	// dir is the folder, and prefix begins the names of its segments' files.
	dir, prefix string
	// files are all of the index's, and covered says of each whether a segment has it.
	files    []*port.File
	covered  []bool
	segments []*segment
}

// openSegments returns the segments that are up to date, making what is missing,
// and the ports that none covers. The caller closes the segments.
func openSegments(store *port.Store, x *index.Index, limits sizes) (segments []*segment, uncovered []*port.File) {
	files := x.Files()
	if !store.Trusts(port.Cache) {
		return nil, files
	}
	for _, dir := range x.Folders() {
		s := &segmentSet{store: store, index: x, sizes: limits, dir: dir + string(filepath.Separator), files: files, covered: make([]bool, len(files))}
		s.prefix = fmt.Sprintf("%s-%08x-words-", filepath.Base(dir), crc32.ChecksumIEEE([]byte(s.dir)))
		s.open()
		s.extend()
		segments, uncovered = append(segments, s.segments...), append(uncovered, s.uncovered()...)
	}
	return segments, uncovered
}

// open removes each segment that is damaged, is out of date, or repeats another, as two searches at once can cause.
func (s *segmentSet) open() {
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
		switch size, current := s.cover(seg); {
		case !current:
			seg.remove()
		case size < s.sizes.full/2:
			small = append(small, seg)
		default:
			s.segments = append(s.segments, seg)
		}
	}
	for _, seg := range small {
		if len(small) > maxSmallSegments {
			s.setCovered(seg, false)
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

// cover notes a segment's ports as covered and returns their size, unless one has changed or is covered already.
func (s *segmentSet) cover(seg *segment) (size int64, current bool) {
	var stamps uint64
	seg.places = make([]int, len(seg.Ports))
	for i, id := range seg.Ports {
		at := s.index.Place(id)
		if at < 0 || s.covered[at] || !strings.HasPrefix(s.files[at].Path, s.dir) {
			return 0, false
		}
		seg.places[i], size, stamps = at, size+s.files[at].Size, withStamp(stamps, s.files[at])
	}
	if stamps == seg.Stamps {
		s.setCovered(seg, true)
	}
	return size, stamps == seg.Stamps
}

func (s *segmentSet) setCovered(seg *segment, covered bool) {
	for _, at := range seg.places {
		s.covered[at] = covered
	}
}

func (s *segmentSet) uncovered() (files []*port.File) {
	for at, file := range s.files {
		if !s.covered[at] && strings.HasPrefix(file.Path, s.dir) {
			files = append(files, file)
		}
	}
	return files
}

// extend indexes the paused ports that no segment covers, if there are enough.
// It only saves time, so it reports no failure.
func (s *segmentSet) extend() {
	active := s.index.Where(func(h *index.Head) bool { return h.Active })
	files := slices.DeleteFunc(s.uncovered(), func(file *port.File) bool { return slices.Contains(active, file.ID) })
	slices.Reverse(files) // oldest first
	var groups [][]*port.File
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
	for _, seg := range made {
		if seg != nil {
			s.cover(seg)
			s.segments = append(s.segments, seg)
		}
	}
}
