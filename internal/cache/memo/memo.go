// Package memo keeps small values in a store's cache from one process to the
// next. Any of them may be gone when it is next asked for.
package memo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/port"
)

const (
	maxSize = 8 << 20
	// lockWait is far longer than an Update takes, since on a busy machine its process may not be running.
	lockWait = 700 * time.Millisecond
)

// Shelf is a folder of values of one type, each under a key that may be any text.
// Whoever uses one answers for the cache not having come through git.
type Shelf[T any] struct {
	Store *port.Store
	Name  string
	// Area holds the folder, and is the cache if empty.
	Area port.Area
}

// Load returns the zero value and false for one that is missing or damaged.
func (s Shelf[T]) Load(key string) (value T, found bool) {
	path := s.path(key)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return value, false
	}
	var loaded T
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &loaded) != nil {
		return value, false
	}
	return loaded, true
}

// Save replaces a value at once, but does not wait for the disk.
func (s Shelf[T]) Save(key string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	dir, err := s.Store.Folder(s.area(), s.Name)
	if err != nil {
		return err
	}
	return atomicfile.WriteUnsynced(s.path(key), dir, data)
}

// Update changes a value, or the zero value, while no other Update of it does.
func (s Shelf[T]) Update(ctx context.Context, key string, change func(*T)) error {
	dir, err := s.Store.Folder(s.area(), s.Name)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	// The keys share 256 locks, so that conversations side by side seldom wait for one another.
	lock := flock.New(filepath.Join(dir, "lock-"+filepath.Base(s.path(key))[:2]))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	value, _ := s.Load(key)
	change(&value)
	return errors.Join(s.Save(key, value), lock.Unlock())
}

// Remove drops a value, if it can.
func (s Shelf[T]) Remove(key string) { _ = os.Remove(s.path(key)) }

// Expire drops the values that were last saved before a time, as far as it can.
func (s Shelf[T]) Expire(before time.Time) {
	dir, err := s.Store.Folder(s.area(), s.Name)
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !strings.HasPrefix(entry.Name(), "lock") && info.ModTime().Before(before) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func (s Shelf[T]) path(key string) string {
	sum := sha256.Sum256([]byte(key))
	return s.Store.Path(s.area(), s.Name, hex.EncodeToString(sum[:12])+".json")
}

func (s Shelf[T]) area() port.Area { return cmp.Or(s.Area, port.Cache) }
