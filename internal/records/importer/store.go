package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/timeline"
)

// A Store is what another tool knew about one project.
type Store struct {
	Tool string
	// Path is the file that was read, and Root the folder that the items' files are relative to.
	Path, Root string
	// Items each come after those that they refer to.
	Items []Item
	// Unmapped says, a sentence each, what was left out or changed.
	Unmapped []string

	keys map[string]int // how many items were given each key
}

// An Item is one record. Its Goal and After hold the keys of other items.
type Item struct {
	// Key is the same whenever the store is read, and holds none of the item's text.
	Key  string
	Type timeline.Type
	timeline.Fields
}

func (s *Store) report(format string, args ...any) {
	s.Unmapped = append(s.Unmapped, fmt.Sprintf(format, args...))
}

// key names an item by its id in the other tool or, failing that, by its text.
func key(t timeline.Type, name string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(strings.Join(strings.Fields(name), " "))))
	return fmt.Sprintf("%s-%x", t, sum[:8])
}

// add appends an item, with the fields that Stateport requires of its status.
func (s *Store) add(t timeline.Type, name string, f timeline.Fields) {
	if f.Text = strings.TrimSpace(f.Text); f.Text == "" {
		s.report("a %s with no text was left out", t)
		return
	}
	item := Item{Key: key(t, name), Type: t, Fields: f}
	s.keys[item.Key]++
	if s.keys[item.Key] > 1 {
		item.Key += fmt.Sprint("-", s.keys[item.Key])
	}
	switch {
	case t != timeline.Task:
		if !item.Status.Ended() {
			item.Status = timeline.Open
		}
	case item.Status == timeline.Done:
		item.NoEvidence = "marked done in " + s.Tool
	case item.Status == timeline.Blocked || item.Status == timeline.Deferred:
		item.Reason = cmp.Or(item.Reason, "no reason was given in "+s.Tool)
	}
	s.Items = append(s.Items, item)
}

// link puts every item after those it refers to, and drops the references that
// lead nowhere or in a circle.
func (s *Store) link() {
	index := make(map[string]int, len(s.Items))
	for i, item := range s.Items {
		index[item.Key] = i
	}
	ordered := make([]Item, 0, len(s.Items))
	placed := map[string]bool{} // false while its references are being placed
	var place func(key string) bool
	place = func(key string) bool {
		i, exists := index[key]
		if done, seen := placed[key]; seen || !exists {
			return done
		}
		placed[key] = false
		item := s.Items[i]
		if item.Goal != "" && !place(item.Goal) {
			s.report("%q belongs to a milestone that is not in the store", item.Text)
			item.Goal = ""
		}
		count := len(item.After)
		if item.After = slices.DeleteFunc(item.After, func(key string) bool { return !place(key) }); len(item.After) < count {
			s.report("%q depends on a task that is missing or depends on it in turn; that link was left out", item.Text)
		}
		ordered, placed[key] = append(ordered, item), true
		return true
	}
	for _, item := range s.Items {
		place(item.Key)
	}
	s.Items = ordered
}

// beside returns the text of a file in the folder of the store's main one, or ""
// if there is none. One that cannot be read is reported.
func (s *Store) beside(name string) string {
	path := lookUp(filepath.Dir(s.Path), name)
	if path == "" {
		return ""
	}
	text, err := readText(path)
	if err != nil {
		s.report("%v", err)
	}
	return text
}
