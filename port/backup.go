package port

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/atomicfile"
	"github.com/stateport/stateport/internal/git"
)

// A store lies among ignored files, which `git clean -x` removes. So its ports,
// snapshots and settings have a second name each, in git's own folder. Files there
// are only ever replaced whole, which makes a hard link as good as a copy.

const (
	backupName = "stateport"
	// syncedFile has the time at which an area of the backup was last brought up to date.
	syncedFile = ".synced"
	// restoredFile, in the cache, has the time at which the store was brought back.
	restoredFile = "restored"
)

// backupDir returns where the second copy belongs, or "" for a store that needs none
// or is not the repository's own.
func (s *Store) backupDir() string {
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
	if backup := s.backupDir(); backup != "" && s.Trusts(area) {
		_ = s.mirrorChanged(string(area), backup)
	}
}

// mirrorChanged mirrors those folders of an area that have changed since it last did.
func (s *Store) mirrorChanged(area, backup string) error {
	if _, err := makeFolder(filepath.Dir(backup), backupName, area); err != nil {
		return err
	}
	const clockStep = 2 * time.Second // the coarsest that file systems have
	began, stamp := time.Now(), filepath.Join(backup, area, syncedFile)
	var since time.Time
	if last := modTime(stamp); last.Before(began) {
		since = last.Add(-clockStep)
	}
	folders, err := os.ReadDir(s.path(area))
	for _, folder := range folders {
		// The folder named info holds only notes and a lock.
		if info, infoErr := folder.Info(); infoErr == nil && info.IsDir() && info.Name() != "info" && info.ModTime().After(since) {
			err = errors.Join(err, s.mirror(backup, area, folder.Name()))
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(stamp, nil, privateFile), os.Chtimes(stamp, began, began))
}

// mirror gives an area of the backup the files that the store's has, and no others.
func (s *Store) mirror(backup string, names ...string) error {
	target, err := makeFolder(filepath.Dir(backup), append([]string{backupName}, names...)...)
	if err != nil {
		return err
	}
	files, err := os.ReadDir(s.path(names...))
	if err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, file := range files {
		name := file.Name()
		if name[0] != '.' && !strings.HasPrefix(name, "tmp_") && !s.cameThroughGit(append(names, name)...) {
			wanted[name] = true
			err = errors.Join(err, relink(filepath.Join(s.path(names...), name), filepath.Join(target, name)))
		}
	}
	copies, listErr := os.ReadDir(target)
	for _, file := range copies {
		if name := file.Name(); !wanted[name] && !exists(filepath.Join(s.path(names...), name)) {
			_ = os.Remove(filepath.Join(target, name)) // it costs only room
		}
	}
	return errors.Join(err, listErr)
}

// relink makes target the same file as source, or failing that a copy of it. If
// source is missing or no regular file, target is removed.
func relink(source, target string) error {
	from, err := os.Lstat(source)
	to, toErr := os.Lstat(target)
	switch {
	case err != nil || !from.Mode().IsRegular():
		if toErr != nil {
			return nil
		}
		return os.Remove(target)
	case toErr == nil && (os.SameFile(from, to) || from.Size() == to.Size() && from.ModTime().Equal(to.ModTime()) && time.Since(from.ModTime()) > time.Minute):
		return nil
	}
	temporary := filepath.Join(filepath.Dir(target), "."+randomName(8))
	if os.Link(source, temporary) != nil {
		return copyFile(source, target, from)
	}
	defer os.Remove(temporary) // it stays if another process has just made the same link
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

// backUpAround calls change and brings the second copy of the ports up to date. It
// compares them all only if something else has changed the folder since it last did.
func (w *Writer) backUpAround(change func(*Writer) error) error {
	s := w.store
	backup := s.backupDir()
	if backup == "" {
		return change(w)
	}
	// The copy's folder is given the time of the store's, which any change to either moves.
	ports := filepath.Join(backup, portsDir)
	current := modTime(ports).Equal(modTime(s.path(portsDir)))
	err := change(w)

	var failure error
	if current {
		for _, id := range w.written {
			if !s.cameThroughGit(portsDir, fileName(id)) {
				failure = errors.Join(failure, relink(w.path(id), filepath.Join(ports, fileName(id))))
			}
		}
	} else {
		failure = s.mirror(backup, portsDir)
	}
	if !s.cameThroughGit(configFile) {
		failure = errors.Join(failure, relink(s.path(configFile), filepath.Join(backup, configFile)))
	}
	if failure == nil {
		_ = os.Chtimes(ports, time.Time{}, modTime(s.path(portsDir))) // else all are compared next time
	}
	return err
}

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
	return w.store.mirror(backup, portsDir) // for what a killed process left
}

// Recover brings a store that has gone back from its second copy, and reports whether
// it did. It replaces no file. Writing does the same, so only readers need call it.
func (s *Store) Recover() (recovered bool, err error) {
	if exists(s.path(lockFile)) || !s.canRecover() {
		return false, nil
	}
	return true, s.Claim()
}

func (s *Store) canRecover() bool {
	backup := s.backupDir()
	return backup != "" && exists(filepath.Join(backup, portsDir)) && !s.hasOwnerFile()
}

// restore comes before the owner's file is written, so that a restore which is cut short is made again.
func (s *Store) restore() error {
	backup := s.backupDir()
	err := filepath.WalkDir(backup, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == backup || entry.Name()[0] == '.' {
			return err
		}
		below := path[len(backup)+1:]
		if entry.IsDir() {
			_, err = makeFolder(s.dir, strings.Split(below, string(filepath.Separator))...)
			return err
		}
		// A link is made in one step and replaces nothing, whatever other processes do meanwhile.
		info, err := entry.Info()
		if err != nil || exists(s.path(below)) || os.Link(path, s.path(below)) == nil || exists(s.path(below)) {
			return nil
		}
		return copyFile(path, s.path(below), info)
	})
	if err != nil {
		return fmt.Errorf("cannot bring the store back from %s: %w", backup, err)
	}
	if cache, err := s.Folder(Cache); err == nil {
		_ = os.WriteFile(filepath.Join(cache, restoredFile), nil, privateFile) // it is only for a notice
	}
	return nil
}

// Restored returns when the store was brought back and from where, or the zero time.
func (s *Store) Restored() (at time.Time, from string) {
	if at = modTime(s.Path(Cache, restoredFile)); at.IsZero() {
		return at, ""
	}
	return at, s.backupDir()
}
