package carry

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/port"
)

// maxUses is how many pushes and pulls a cache serves. The next push then sends
// everything anew, which drops outdated code from the remote and bounds the cache.
const maxUses = 200

// cache is a folder for one remote: a bare repository, and notes of what was pushed and pulled through it.
// It is renamed while in use, so the folder that a killed process leaves is never read again.
type cache struct {
	parent, dir string
	uses        int
}

// idleName is the name of a cache that was closed properly. One that is in use has a random name.
const idleName = "idle"

// openCache returns the remote's folder, which is empty if none was closed properly.
func openCache(store *port.Store, t target) (*cache, error) {
	parent, err := store.Folder(port.Cache, "carry", t.id())
	if err != nil {
		return nil, err
	}
	c := &cache{parent: parent, dir: filepath.Join(parent, randomName(8))}
	entries, _ := os.ReadDir(parent) // what killed processes left can be removed next time
	for _, entry := range entries {
		if entry.Name() != idleName {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	if os.Rename(filepath.Join(parent, idleName), c.dir) != nil || !c.load("uses", &c.uses) || c.uses >= maxUses {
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

// close keeps the folder for the next use. If that fails, the next use starts with an empty one.
func (c *cache) close() {
	c.store("uses", c.uses+1)
	_ = os.Rename(c.dir, filepath.Join(c.parent, idleName))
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
