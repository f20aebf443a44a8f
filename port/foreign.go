package port

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/internal/sys/git"
)

const (
	unprovenMark = "?"
	// mostWitnesses is how many of the newest ports are asked whether a store without a seal was written here.
	mostWitnesses = 20
)

// provenance is where the content of a store came from.
type provenance struct {
	sealed bool
	// owned says that the user has written this store, so that its areas can be believed.
	owned bool
	// strange says that the store came from elsewhere and has not been claimed since.
	strange bool
	// foreign holds the ids of the ports that are someone else's word, whether or not git tracks them now.
	// An id with unprovenMark before it is of a port that reads as the user's own, but may be a copy.
	foreign map[string]bool
}

// provenance is worked out once, and again after the store has been claimed or brought back.
func (s *Store) provenance() *provenance {
	s.examining.Lock()
	defer s.examining.Unlock()
	if s.examined == nil {
		s.examined = s.examine()
	}
	return s.examined
}

func (s *Store) examineAgain() {
	s.examining.Lock()
	defer s.examining.Unlock()
	s.examined = nil
}

func (s *Store) examine() *provenance {
	if state := readSeals(s.dir, ownerPrefix); state != sealed {
		p := s.examineUnsealed(state == copied)
		// What another process has claimed and written meanwhile must not be taken for a stranger's.
		if readSeals(s.dir, ownerPrefix) != sealed {
			return p
		}
	}
	return &provenance{sealed: true, owned: true, foreign: s.readForeign()}
}

// examineUnsealed judges by the files themselves. The store may be the user's own from an earlier
// release, or one that was brought back, for which a sealed second copy vouches.
func (s *Store) examineUnsealed(isCopy bool) *provenance {
	p := &provenance{foreign: s.readForeign()}
	backup := s.backupDir()
	vouched := backup != "" && readSeals(backup, backupSealPrefix) == sealed
	ids, _ := listPorts(s.path(portsDir)) // Read reports what cannot be listed
	if isCopy && !vouched && backup != "" {
		copies, _ := listPorts(filepath.Join(backup, portsDir))
		ids = append(ids, copies...)
	}
	hasMarker := slices.ContainsFunc(namesWith(s.dir, ownerPrefix), func(name string) bool {
		return !s.cameThroughGit(name) && (vouched || wasWrittenHere(s.path(name)))
	})
	var plausible []string
	for _, id := range ids {
		// Linking a port into the second copy changes its times, so that a system without birth times cannot tell.
		backedUp := backup != "" && exists(filepath.Join(backup, portsDir, fileName(id)))
		switch path := s.path(portsDir, fileName(id)); {
		case s.cameThroughGit(portsDir, fileName(id)), vouched && backedUp:
		case isCopy || !wasWrittenHere(path) && exists(path) && (!hasMarker || !backedUp):
			p.foreign[id], p.strange = true, true
		default:
			plausible = append(plausible, id)
		}
	}
	for _, id := range s.checkedOut(plausible) {
		p.foreign[id], p.strange = true, true
	}
	if !vouched && !slices.ContainsFunc(plausible[max(0, len(plausible)-mostWitnesses):], s.showsOwnWriting) {
		for _, id := range plausible {
			p.foreign[unprovenMark+id] = true
		}
	}
	hasOnlyAreas := plausible == nil && !hasMarker && slices.ContainsFunc(privateAreas, func(a Area) bool { return exists(s.Path(a)) })
	p.strange = p.strange || !vouched && (isCopy || hasOnlyAreas)
	p.owned = hasMarker && !p.strange
	return p
}

// showsOwnWriting reports whether a port's file was written when its last event happened, in
// a store that had its owner by then. A plain copy gives every file the time of the copying.
func (s *Store) showsOwnWriting(portID string) bool {
	path := s.path(portsDir, fileName(portID))
	doc, _, err := openPort(path, portID)
	if err != nil {
		return false
	}
	last, err := doc.last()
	if err != nil || modTime(path).Sub(last.CreatedAt).Abs() > time.Minute {
		return false
	}
	owners := namesWith(s.dir, ownerPrefix)
	return owners == nil || slices.ContainsFunc(owners, func(name string) bool { return !modTime(s.path(name)).After(last.CreatedAt) })
}

// MayBeCopied reports whether a port is from a store without a seal that nothing showed to have been written here.
func (s *Store) MayBeCopied(portID string) bool { return s.provenance().foreign[unprovenMark+portID] }

// checkedOut returns those of the ports whose very content the repository holds, as after
// a clone and `git rm --cached`. A file that only its owner may read is not one that git wrote.
func (s *Store) checkedOut(ids []string) (found []string) {
	var suspects, paths []string
	for _, id := range ids {
		path := s.path(portsDir, fileName(id))
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Mode().Perm() != privateFile && validPortID(id) {
			suspects, paths = append(suspects, id), append(paths, path)
		}
	}
	repo := git.Discover(s.dir)
	if repo == nil || suspects == nil {
		return nil
	}
	ctx := context.Background()
	blobs, _ := repo.Feed(ctx, strings.Join(paths, "\n")+"\n", "hash-object", "--stdin-paths") // without git, nothing came through it
	answers, _ := repo.Feed(ctx, blobs+"\n", "cat-file", "--batch-check=%(objecttype)")
	for i, answer := range strings.Split(answers, "\n") {
		if answer == "blob" {
			found = append(found, suspects[i])
		}
	}
	return found
}

// isForeign reports whether a port in ports/ is someone else's word.
func (s *Store) isForeign(portID string) bool {
	return s.provenance().foreign[portID] || s.cameThroughGit(portsDir) && s.cameThroughGit(portsDir, fileName(portID))
}

// Foreign returns the ids of the ports that came from elsewhere and that git does not
// track: those that [Store.Trust] would make the user's own.
func (s *Store) Foreign() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.provenance().foreign)), func(id string) bool {
		return s.cameThroughGit(portsDir, fileName(id)) || !exists(s.path(portsDir, fileName(id)))
	})
}

func (s *Store) readForeign() map[string]bool {
	list, err := readFile(s.path(foreignFile), maxPortSize)
	if backup := s.backupDir(); err != nil && backup != "" { // git clean may have taken it before the ports
		list, _ = readFile(filepath.Join(backup, foreignFile), maxPortSize)
	}
	foreign := map[string]bool{}
	for id := range strings.FieldsSeq(string(list)) {
		foreign[id] = true
	}
	return foreign
}

func (s *Store) writeForeign(foreign map[string]bool) error {
	list := strings.Join(slices.Sorted(maps.Keys(foreign)), "\n") + "\n"
	if err := atomicfile.Write(s.path(foreignFile), privateFile, []byte(list)); err != nil {
		return err
	}
	if backup := s.backupDir(); backup != "" {
		_ = relink(s.path(foreignFile), filepath.Join(backup, foreignFile)) // the next write tries again
	}
	return nil
}

// noteForeign stores which ports are foreign, so that they stay so once the store is sealed or git no longer tracks them.
func (s *Store) noteForeign(p *provenance) error {
	foreign := maps.Clone(p.foreign)
	if s.cameThroughGit(portsDir) {
		ids, _ := listPorts(s.path(portsDir)) // what cannot be listed is not read either
		for _, id := range ids {
			if s.isForeign(id) {
				foreign[id] = true
			}
		}
	}
	if len(foreign) == 0 || p.sealed && len(foreign) == len(p.foreign) {
		return nil
	}
	defer s.examineAgain()
	return s.writeForeign(foreign)
}

// privateAreas are believed without being checked, so a stranger's must not be used.
var privateAreas = []Area{Objects, Carry, Rooms, Cache, Running}

// setAsideAreas clears a store that came from elsewhere of all but its ports and settings.
// What could not be made again is kept for [Store.Trust].
func (s *Store) setAsideAreas() error {
	for _, area := range privateAreas {
		if !exists(s.Path(area)) || s.cameThroughGit(string(area)) {
			continue
		}
		aside, err := makeFolder(s.dir, asideDir)
		if err != nil {
			return err
		}
		if area == Cache || area == Running {
			err = os.RemoveAll(s.Path(area))
		} else if err = os.Rename(s.Path(area), filepath.Join(aside, string(area)+"-"+randomName(8))); errors.Is(err, os.ErrNotExist) {
			err = nil // another process was first
		}
		if err != nil {
			return err
		}
	}
	if backup := s.backupDir(); backup != "" {
		_ = os.RemoveAll(filepath.Join(backup, objectsDir)) // a sandbox may forbid it
	}
	return nil
}

// dropRoomsAside removes the rooms that were set aside, which could repeat a text that is being forgotten.
func (s *Store) dropRoomsAside() (err error) {
	if refuseLink(s.path(asideDir)) != nil {
		return nil
	}
	for _, name := range namesWith(s.path(asideDir), roomsDir) {
		err = errors.Join(err, os.RemoveAll(s.path(asideDir, name)))
	}
	return err
}

// Trust makes the user's own all that came from elsewhere, except what git tracks.
func (s *Store) Trust(ctx context.Context) error {
	return s.Write(ctx, func(w *Writer) error {
		aside, _ := os.ReadDir(s.path(asideDir)) // there is none if nothing was set aside
		for _, entry := range aside {
			area, _, _ := strings.Cut(entry.Name(), "-")
			// A copy of the folder is another clone, and must not push under the first one's name.
			if Area(area) != Carry && slices.Contains(privateAreas, Area(area)) {
				if err := s.fillFrom(s.path(asideDir, entry.Name()), area); err != nil {
					return err
				}
			}
		}
		if err := errors.Join(s.writeForeign(nil), os.RemoveAll(s.path(asideDir)), w.ClearCache()); err != nil {
			return err
		}
		s.examineAgain()
		s.BackUp(Objects)
		w.forgetNewest()
		return nil
	})
}
