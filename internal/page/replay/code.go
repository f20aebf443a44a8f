package replay

import (
	"slices"
	"time"

	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/timeline"
)

// codeState is what is known of the code at an event.
type codeState struct {
	// tree is that of the newest snapshot so far, and edited the files that agents have edited after it.
	tree   string
	edited []string
	// mayDiffer says that since that snapshot an agent has run a command that may have changed the code.
	mayDiffer bool
	// editsAndFailures counts the edits and the failing checks so far.
	editsAndFailures int
	// since is the index of the first event in a row with no new snapshot, edit, such command or failure.
	since int
	// step leads from the previous snapshot to the event's own. It is zero if those are the same or unknown.
	step snapshot.Step
	// hasSnapshot says that the event has a tree of its own, and catchesUp that an agent's work went unseen before it.
	hasSnapshot, catchesUp bool
}

func (in Input) codeAtEachEvent() []codeState {
	inherited := in.inherited()
	events := slices.Concat(inherited, in.Port.Events)
	code := make([]codeState, len(events))
	var now codeState
	var latest string // unlike now.tree, it outlasts a snapshot that failed
	var takenAt time.Time
	isEdited := map[string]bool{}
	for i, e := range events {
		own := max(i-len(inherited), 0)
		now.step, now.hasSnapshot, now.catchesUp = snapshot.Step{}, false, false
		// What is read from a transcript can be recorded after a snapshot that already holds it.
		isNews := now.tree != "" && !e.CreatedAt.Before(takenAt)
		switch s := e.Snapshot; {
		case s != nil && (s.Tree != "" || s.Head != ""):
			if unseen := now.edited != nil || now.mayDiffer; unseen || s.Tree != now.tree {
				now, isEdited = codeState{tree: s.Tree, editsAndFailures: now.editsAndFailures, since: own, catchesUp: unseen}, map[string]bool{}
			}
			if s.Tree != "" {
				now.step, now.hasSnapshot = stepBetween(latest, s.Tree), true
				latest, takenAt = s.Tree, e.CreatedAt
			}
		case e.Type == timeline.Edit && isNews:
			for _, file := range e.Files {
				if !isEdited[file] {
					isEdited[file], now.edited = true, append(now.edited, file)
				}
			}
		case e.Type == timeline.Ran && e.Command != nil && isNews && !now.mayDiffer && shell.Recognise(e.Text, nil).MayEdit:
			now.mayDiffer, now.since = true, own
		}
		if e.Type == timeline.Edit || e.IsCheck() && failed(e) {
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
