package replay

import (
	"slices"
	"time"

	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/timeline"
)

// codeState is what is known of the code at an event.
type codeState struct {
	// tree is that of the newest snapshot so far, and edited the files that agents have edited after it.
	tree   string
	edited []string
	// editsAndFailures counts the edits and the failing checks so far.
	editsAndFailures int
	// since is the index of the first event in a row with the same tree and edits, and no new failure.
	since int
	// step leads from the previous snapshot to the event's own. For an edit, which
	// has none, it leads to the next. It is zero if those are the same or unknown.
	step snapshot.Step
	// hasSnapshot says that the event has a tree of its own.
	hasSnapshot bool
}

func (in Input) codeAtEachEvent() []codeState {
	inherited := in.inherited()
	events := slices.Concat(inherited, in.Port.Events)
	code := make([]codeState, len(events))
	var now codeState
	var latest string // unlike now.tree, it outlasts a snapshot that failed
	var takenAt time.Time
	var waiting []int // the edits that no snapshot holds yet
	isEdited := map[string]bool{}
	for i, e := range events {
		own := max(i-len(inherited), 0)
		now.step, now.hasSnapshot = snapshot.Step{}, false
		if s := e.Snapshot; s != nil && (s.Tree != "" || s.Head != "") {
			if s.Tree != now.tree || now.edited != nil {
				now, isEdited = codeState{tree: s.Tree, editsAndFailures: now.editsAndFailures, since: own}, map[string]bool{}
			}
			if s.Tree != "" {
				now.step, now.hasSnapshot = stepBetween(latest, s.Tree), true
				for _, edit := range waiting {
					code[edit].step = now.step
				}
				latest, takenAt, waiting = s.Tree, e.CreatedAt, nil
			}
		} else if e.Type == timeline.Edit && e.Files != nil {
			waiting = append(waiting, i)
			for _, file := range e.Files {
				// An edit read from a transcript can be recorded after a snapshot that already holds it.
				if now.tree != "" && !isEdited[file] && !e.CreatedAt.Before(takenAt) {
					isEdited[file] = true
					now.edited = append(now.edited, file)
					now.since = own
				}
			}
		}
		if e.Type == timeline.Edit {
			now.editsAndFailures++
		} else if e.IsCheck() && failed(e) {
			now.editsAndFailures++
			now.since = own
		}
		code[i] = now
	}
	return code[len(inherited):]
}

// stepBetween returns the zero Step unless both trees are known and differ.
func stepBetween(from, to string) snapshot.Step {
	if from == "" || to == "" || from == to {
		return snapshot.Step{}
	}
	return snapshot.Step{From: from, To: to}
}
