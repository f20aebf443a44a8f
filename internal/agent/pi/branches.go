package pi

import (
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Read implements agent.Reader.
func (Host) Read(path string, from agent.Cursor, progress agent.ProgressFunc) (agent.Reading, error) {
	tree := &branches{path: path}
	return agent.ReadLines(tree.parse, path, from, progress)
}

// branches follows the user through a transcript's tree. Each record is a child of the one
// before it, unless the user has gone to another point, which may be on any branch.
type branches struct {
	path string
	// parents gives each record's parent. The file is read for it once the user has moved.
	parents map[string]string
}

// parse follows the user to a record's branch, and then parses it. The records of the first version have no ids.
func (t *branches) parse(record lazyjson.Object, b *agent.Builder) {
	if record.Get("parentId") == nil {
		Host{}.Parse(record, b)
		return
	}
	if parent := record.Text("parentId"); b.Tree.Tip != 0 && b.Tree.Tip != agent.Checksum(parent) {
		b.At(record.Get("timestamp").Time())
		if branch, whole := t.leadingTo(parent); whole {
			b.Follow(func(prompt agent.PromptRef) bool { return branch[prompt.Key] })
		}
	}
	Host{}.Parse(record, b)
	b.Tree.Tip = agent.Checksum(record.Text("id"))
}

// leadingTo returns the ids of a record and its ancestors. whole is false if one of them is missing from the file.
func (t *branches) leadingTo(id string) (branch map[string]bool, whole bool) {
	if t.parents == nil {
		t.parents = map[string]string{}
		agent.Scan(t.path, func(record lazyjson.Object) { t.parents[record.Text("id")] = record.Text("parentId") })
	}
	branch = map[string]bool{}
	for id != "" && !branch[id] {
		branch[id] = true
		if id, whole = t.parents[id]; !whole {
			return nil, false
		}
	}
	return branch, true
}
