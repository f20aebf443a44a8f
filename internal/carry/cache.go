package carry

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/atomicfile"
	"github.com/stateport/stateport/port"
)

// maxUses is how many pushes and pulls a cache serves. The next push then sends
// everything anew, which drops outdated code from the remote and bounds the cache.
const maxUses = 200

// cache is a folder for one remote: our repository, and what has been sent and taken through it.
// Its name says whether it is in use, so the folder of a killed process is never trusted.
type cache struct {
	parent, dir string
	uses        int
}

const restingName = "ready"

// openCache returns the remote's folder, which is empty if there was no sound one.
func openCache(store *port.Store, t target) (*cache, error) {
	parent, err := store.Folder(port.Cache, "carry", t.id())
	if err != nil {
		return nil, err
	}
	c := &cache{parent: parent, dir: filepath.Join(parent, randomName(8))}
	entries, _ := os.ReadDir(parent) // litter can wait
	for _, entry := range entries {
		if entry.Name() != restingName {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	if os.Rename(filepath.Join(parent, restingName), c.dir) != nil || !c.load("uses", &c.uses) || c.uses >= maxUses {
		return c, c.clear()
	}
	return c, nil
}

func (c *cache) clear() error {
	c.uses = 0
	if err := os.RemoveAll(c.dir); err != nil {
		return err
	}
	return os.Mkdir(c.dir, 0o700)
}

// close puts the folder by for the next use. A failure only costs time then.
func (c *cache) close() {
	c.store("uses", c.uses+1)
	_ = os.Rename(c.dir, filepath.Join(c.parent, restingName))
}

func (c *cache) repository() string { return filepath.Join(c.dir, "git") }

func (c *cache) load(name string, into any) bool { return readJSON(filepath.Join(c.dir, name), into) }

// store drops the whole cache if it fails, since an older value would be wrong.
func (c *cache) store(name string, value any) {
	data, err := json.Marshal(value)
	if err != nil || atomicfile.WriteUnsynced(filepath.Join(c.dir, name), c.dir, data) != nil {
		_ = os.RemoveAll(c.dir)
	}
}

// keyed gives each key its own values.
func keyed(name string, key Key) string {
	return name + "-" + strings.Trim(strings.TrimPrefix(key.refPrefix(), refRoot), "/")
}
