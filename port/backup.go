package port

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/internal/sys/git"
)

// A store lies among ignored files, which `git clean -x` removes. So its ports,
// snapshots and settings have a second name each, in git's own folder. Files there
// are only ever replaced whole, which makes a hard link as good as a copy.
//
// Git removes a store file by file, and other processes may use it meanwhile. So writers
// also take a lock in the copy, a port's new content reaches the copy before the store,
// a port that has only just gone stays in the copy, and a store that was brought back
// is completed again until git must have finished.

const (
	backupName = "stateport"
	// The second copy has a seal and a lock of its own, which no clean can take. Names with a dot are not brought back.
	backupSealPrefix, backupLockFile = ".owner-", ".lock"
	// syncedFile has the time at which an area of the backup was last brought up to date.
	syncedFile = ".synced"
	// notesFolder, in an area, has no copy. behindFile, in there, says that the area's copy lacks something.
	notesFolder, behindFile = "info", "behind"
	// restoredFile, in the cache, has the time at which the store was brought back.
	restoredFile = "restored"
	// restoringFile, in the backup, has the time at which a restore began that is still being repeated.
	restoringFile = ".restoring"
	// cleanTime is longer than git takes to remove a store.
	cleanTime = time.Minute
)

// findBackupDir returns where the second copy belongs, or "" for a store that needs none
// or is not the repository's own.
func (s *Store) findBackupDir() string {
	if filepath.Base(s.dir) != storeName {
		return ""
	}
	repo := git.At(filepath.Dir(s.dir))
	if repo == nil || repo.Worktree() != "" {
		return ""
	}
	return filepath.Join(repo.CommonDir, backupName)
}

// BackUp brings the second copy of an area up to date. It is quiet about failure,
// since a sandbox often lets a process write the store and not git's folder; the
// next call that can write makes up for it.
func (s *Store) BackUp(area Area) {
	backup := s.backupDir()
	if backup == "" || !s.Trusts(area) {
		return
	}
	if behind := s.Path(area, notesFolder, behindFile); s.mirrorChanged(string(area), backup) == nil {
		removeFiles([]string{behind})
	} else {
		_ = os.WriteFile(behind, nil, privateFile) // or else only the next BackUp catches up
	}
}

// BackUpAdded is BackUp for a caller who has only added files, and saves looking for them.
// Their paths are from the area, and each lies in a folder directly below it.
func (s *Store) BackUpAdded(area Area, paths []string) {
	copied := filepath.Join(s.backupDir(), string(area))
	linked := s.backupDir() != "" && s.Trusts(area) && exists(filepath.Join(copied, syncedFile)) && !exists(s.Path(area, notesFolder, behindFile))
	for i := 0; linked && i < len(paths); i++ {
		_ = os.Mkdir(filepath.Join(copied, filepath.Dir(paths[i])), privateDir) // most are there already
		linked = os.Link(s.Path(area, paths[i]), filepath.Join(copied, paths[i])) == nil
	}
	if !linked {
		s.BackUp(area)
	}
}

// mirrorChanged mirrors those folders of an area that have changed since it last did.
func (s *Store) mirrorChanged(area, backup string) error {
	if _, err := makeFolder(filepath.Dir(backup), backupName, area); err != nil {
		return err
	}
	began, stamp := time.Now(), filepath.Join(backup, area, syncedFile)
	var since time.Time
	if last := modTime(stamp); last.Before(began) {
		since = last.Add(-clockStep(last))
	}
	folders, err := os.ReadDir(s.path(area))
	for _, folder := range folders {
		if info, infoErr := folder.Info(); infoErr == nil && info.IsDir() && info.Name() != notesFolder && info.ModTime().After(since) {
			extra, mirrorErr := s.mirror(backup, area, folder.Name())
			err = errors.Join(err, mirrorErr)
			removeFiles(extra)
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(stamp, nil, privateFile), os.Chtimes(stamp, began, began))
}

// mirror gives a folder of the backup the files that the store's has, and clears it of
// temporary files. It returns the paths of the copies whose originals have gone.
func (s *Store) mirror(backup string, names ...string) (extra []string, err error) {
	target, err := makeFolder(filepath.Dir(backup), append([]string{backupName}, names...)...)
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(s.path(names...))
	if err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, file := range files {
		name := file.Name()
		if name[0] != '.' && !strings.HasPrefix(name, "tmp_") && !s.cameThroughGit(append(names, name)...) {
			wanted[name] = true
			// An object never changes, so one that differs from its copy has been damaged.
			if names[0] != objectsDir || !exists(filepath.Join(target, name)) {
				err = errors.Join(err, relink(filepath.Join(s.path(names...), name), filepath.Join(target, name)))
			}
		}
	}
	copies, listErr := os.ReadDir(target)
	var temporary []string
	for _, file := range copies {
		name := file.Name()
		if name[0] == '.' {
			temporary = append(temporary, filepath.Join(target, name))
		} else if !wanted[name] && !exists(filepath.Join(s.path(names...), name)) {
			extra = append(extra, filepath.Join(target, name))
		}
	}
	removeFiles(temporary)
	return extra, errors.Join(err, listErr)
}

// removeFiles is quiet about failure, since what stays in the backup costs only room.
func removeFiles(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path)
	}
}

// relink makes target the same file as source, or failing that a copy of it. If
// source is missing or no regular file, target is left as it is.
func relink(source, target string) error {
	from, err := os.Lstat(source)
	to, toErr := os.Lstat(target)
	switch {
	case err != nil || !from.Mode().IsRegular():
		return nil
	case toErr == nil && (os.SameFile(from, to) || from.Size() == to.Size() && from.ModTime().Equal(to.ModTime()) && time.Since(from.ModTime()) > time.Minute):
		return nil
	}
	temporary := filepath.Join(filepath.Dir(target), "."+randomName(8))
	if os.Link(source, temporary) != nil {
		return copyFile(source, target, from)
	}
	defer removeFiles([]string{temporary}) // it stays if another process has just made the same link
	return os.Rename(temporary, target)
}

func copyFile(source, target string, info fs.FileInfo) error {
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	if err := atomicfile.WriteUnsynced(target, filepath.Dir(target), content); err != nil {
		return err
	}
	return os.Chtimes(target, info.ModTime(), info.ModTime())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// backUpAround brings the second copy of the ports and settings up to date, and calls change, whose own
// writes keep it so. It compares all the ports only if something else has changed the folder since it last did.
func (w *Writer) backUpAround(change func(*Writer) error) error {
	s := w.store
	backup := s.backupDir()
	if backup == "" {
		return change(w)
	}
	// The copy's folder is given the time of the store's, which any change to either moves.
	ports := filepath.Join(backup, portsDir)
	if !modTime(ports).Equal(modTime(s.path(portsDir))) {
		extra, err := s.mirror(backup, portsDir)
		if isPastClean(modTime(s.path(portsDir))) {
			removeFiles(extra)
			extra = nil
		}
		w.backupIsBehind = err != nil || extra != nil
	}
	s.backUpSettings(backup)
	err := change(w)
	if !w.backupIsBehind {
		_ = os.Chtimes(ports, time.Time{}, modTime(s.path(portsDir))) // else all are compared next time
	}
	return err
}

// backUpSettings is quiet about failure, since every write tries again.
func (s *Store) backUpSettings(backup string) {
	config := filepath.Join(backup, configFile)
	if !exists(s.path(configFile)) && isPastClean(modTime(s.dir)) {
		removeFiles([]string{config})
	} else if !s.cameThroughGit(configFile) {
		_ = relink(s.path(configFile), config)
	}
	// The seal vouches for every port of the copy that is not listed as foreign, so the list comes first.
	if relink(s.path(foreignFile), filepath.Join(backup, foreignFile)) == nil && readSeals(backup, backupSealPrefix) != sealed {
		_ = seal(backup, backupSealPrefix)
	}
}

// backUpPort puts a port's new content, which has yet to get its name in the store, into the second copy.
func (w *Writer) backUpPort(portID, temporary string) {
	if backup := w.store.backupDir(); backup != "" && relink(temporary, filepath.Join(backup, portsDir, fileName(portID))) != nil {
		w.backupIsBehind = true
	}
}

// isPastClean reports whether a git clean that was at work at some time must have finished.
func isPastClean(at time.Time) bool { return !at.IsZero() && time.Since(at).Abs() > cleanTime }

// modTime is the zero time for a path that is not there.
func modTime(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// forgetInBackup replaces the second copy of a port at once, and is not quiet about failure.
func (w *Writer) forgetInBackup(portID string) error {
	backup := w.store.backupDir()
	path := filepath.Join(backup, portsDir, fileName(portID))
	if backup == "" || !exists(path) {
		return nil
	}
	if err := relink(w.path(portID), path); err != nil {
		return fmt.Errorf("the text is still in the store's second copy, %s: %w", path, err)
	}
	_, err := w.store.mirror(backup, portsDir) // for what a killed process left
	return err
}

// Recover brings a store that has gone back from its second copy, and reports whether
// it did. It replaces no file. Writing does the same, so only readers need call it.
func (s *Store) Recover() (recovered bool, err error) {
	backup := s.backupDir()
	if !hasPorts(backup) {
		return false, nil
	}
	// Only a write makes the lock, so finding it saves asking git whether the owner's file came through it.
	gone := namesWith(s.dir, ownerPrefix) == nil || !exists(s.path(lockFile)) && !s.hasOwnerFile()
	if !gone && !exists(filepath.Join(backup, restoringFile)) {
		return false, nil
	}
	return gone, s.Claim()
}

func hasPorts(backup string) bool { return backup != "" && exists(filepath.Join(backup, portsDir)) }

// restoreIfGone brings back a store that has no owner's file, and reports that it did, or completes one
// that was lately brought back. It comes before that file is written, so a restore that is cut short is made again.
func (s *Store) restoreIfGone(hasOwner bool) (restored bool, err error) {
	backup := s.backupDir()
	if !hasPorts(backup) {
		return false, nil
	}
	marker := filepath.Join(backup, restoringFile)
	began := modTime(marker)
	if hasOwner && began.IsZero() {
		return false, nil
	}
	last := hasOwner && isPastClean(began)
	if !hasOwner {
		_ = os.WriteFile(marker, []byte("\n"), privateFile) // a sandbox may forbid it, and one restore is nearly always enough
	}
	if err := s.fillFrom(backup); err != nil {
		return false, fmt.Errorf("cannot bring the store back from %s: %w", backup, err)
	}
	if last {
		removeFiles([]string{marker})
	}
	return !hasOwner, nil
}

func (s *Store) noteRestored() {
	if cache, err := s.Folder(Cache); err == nil {
		_ = os.WriteFile(filepath.Join(cache, restoredFile), nil, privateFile) // it is only for a notice
	}
}

// Mend replaces a damaged file of an area with its second copy, or removes it if that is no other file.
func (s *Store) Mend(area Area, name string) error {
	path, second := s.Path(area, name), filepath.Join(s.backupDir(), string(area), name)
	damaged, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if other, err := os.Lstat(second); s.backupDir() != "" && err == nil {
		if !os.SameFile(damaged, other) {
			return errors.Join(os.Remove(path), relink(second, path))
		}
		removeFiles([]string{second})
	}
	return os.Remove(path)
}

// fillFrom gives the store, or the folder of it that is named, each file of another folder that it lacks.
func (s *Store) fillFrom(source string, names ...string) error {
	return filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name()[0] == '.' {
			return err
		}
		below := slices.Concat(names, strings.Split(path[len(source):], string(filepath.Separator))[1:])
		if entry.IsDir() {
			_, err = makeFolder(s.dir, below...)
			return err
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || exists(s.path(below...)) {
			return nil
		}
		// A link is made in one step and replaces nothing, whatever other processes do meanwhile.
		// If either end has gone, a writer or a clean is at work, and a copy could be of an old version.
		if err := os.Link(path, s.path(below...)); err == nil || errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return copyFile(path, s.path(below...), info)
	})
}

// Restored returns when the store was brought back and from where, or the zero time.
func (s *Store) Restored() (at time.Time, from string) {
	if at = modTime(s.Path(Cache, restoredFile)); at.IsZero() {
		return at, ""
	}
	return at, s.backupDir()
}

// clockStep returns how far behind the clock a file's time may be, judging the file system by one such time.
func clockStep(fileTime time.Time) time.Duration {
	if fileTime.Nanosecond()%int(10*time.Millisecond) == 0 {
		return 3 * time.Second // more than the coarsest that there is
	}
	return 25 * time.Millisecond
}
