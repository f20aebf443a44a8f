package port

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oklog/ulid/v2"

	"github.com/stateport/stateport/timeline"
)

// Ports are checked on the way in and on the way out. Some are other people's
// files, and their ids and paths end up in file names and git's arguments.

func validatePort(p *timeline.Port, id string) error {
	switch {
	case !validPortID(p.ID):
		return fmt.Errorf("%q is not a port id", p.ID)
	case p.ID != id:
		return fmt.Errorf("it holds port %s, which is not its name", p.ID)
	case p.Status != timeline.Active && p.Status != timeline.Paused:
		return fmt.Errorf("%q is not a port's status", p.Status)
	case p.Parent != nil && (!validPortID(p.Parent.PortID) || timeline.EventNumber(p.Parent.EventID) == 0):
		return errors.New("its parent is not a port and an event")
	}
	return nil
}

func checkFollows(e *timeline.Event, previous int) error {
	if timeline.EventNumber(e.EventID) <= previous {
		return fmt.Errorf("its event id %q does not follow the one before", e.EventID)
	}
	return nil
}

func validateEvent(e *timeline.Event, previous int) error {
	if err := checkFollows(e, previous); err != nil {
		return err
	}
	if _, err := ulid.ParseStrict(e.UID); err != nil || e.UID != strings.ToUpper(e.UID) {
		return fmt.Errorf("its uid %q is not a ULID", e.UID)
	}
	if e.Type == "" {
		return errors.New("it has no type")
	}
	err := checkPaths(e.Files...)
	if e.Fields != nil {
		err = cmp.Or(err, checkPaths(e.Fields.Files...))
	}
	if c := e.Command; c != nil {
		err = cmp.Or(err, checkPaths(cmp.Or(c.Dir, ".")), checkObjectIDs(c.TreeAfter))
		for _, ignored := range c.Ignored {
			err = cmp.Or(err, checkPaths(ignored.Path))
		}
	}
	if s := e.Snapshot; s != nil {
		err = cmp.Or(err, checkObjectIDs(s.Tree, s.Head), checkPaths(s.Unstored...))
		if len(s.Blobs) > 0 {
			err = cmp.Or(err, checkObjectIDs(slices.Collect(maps.Values(s.Blobs))...))
		}
	}
	return err
}

func checkPaths(paths ...string) error {
	for _, path := range paths {
		if !filepath.IsLocal(path) || strings.ContainsRune(path, 0) {
			return fmt.Errorf("the path %q is not inside the project", path)
		}
	}
	return nil
}

func checkObjectIDs(ids ...string) error {
	for _, id := range ids {
		isHex := strings.TrimLeft(id, "0123456789abcdef") == ""
		if id != "" && (!isHex || len(id) != 40 && len(id) != 64) {
			return fmt.Errorf("%q is not a git object id", id)
		}
	}
	return nil
}
