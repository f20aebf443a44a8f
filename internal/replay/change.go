package replay

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/internal/snapshot"
	"github.com/stateport/stateport/internal/term"
	"github.com/stateport/stateport/timeline"
)

// The caps on diffs. The newest are served first.
const (
	mostChanges    = 200
	mostChangeSize = 100 << 10
	mostTotalSize  = 1 << 20
	mostPatches    = 40
	mostLines      = 300
	longestLine    = 400
)

// moment is the code at an event.
type moment struct {
	// tree is that of the newest snapshot so far, and since the index of the first event in a row to have it.
	tree  string
	since int
	// before is the tree that the event's own snapshot replaced, if it is another.
	before string
}

func (in Input) codeAtEachEvent() []moment {
	var now moment
	latest := "" // unlike now.tree, it outlasts a snapshot that failed
	code := make([]moment, len(in.State.Port.Events))
	inherited := in.inherited()
	for i, e := range slices.Concat(inherited, in.State.Port.Events) {
		i -= len(inherited)
		now.before = ""
		if s := e.Snapshot; s != nil && (s.Tree != "" || s.Head != "") && s.Tree != now.tree {
			now = moment{tree: s.Tree, since: max(i, 0)}
			if s.Tree != "" && s.Tree != latest {
				now.before, latest = latest, s.Tree
			}
		}
		if i >= 0 {
			code[i] = now
		}
	}
	return code
}

// change is the diff between an event's snapshot and the one before it.
type change struct {
	Patches []patch
	// Files counts the patches and those left out. Added and Removed count lines.
	Files, Added, Removed int
	Note                  string
}

type patch struct {
	Path, Note     string
	Added, Removed int
	Blocks         []block
}

// block is lines that follow each other and begin with the same sign.
type block struct{ Sign, Text string }

// changes returns the diffs by the index of their events, and whether any is incomplete.
func (in Input) changes(ctx context.Context, code []moment) (changes map[int]*change, capped bool) {
	var steps []snapshot.Step
	for _, at := range slices.Backward(code) {
		if at.before != "" && len(steps) < mostChanges {
			steps = append(steps, snapshot.Step{From: at.before, To: at.tree})
		}
	}
	patches := in.Code.Patches(ctx, steps, unstored(slices.Concat(in.inherited(), in.State.Port.Events)))
	changes, room := map[int]*change{}, mostTotalSize
	for i, at := range slices.Backward(code) {
		switch files, known := patches[snapshot.Step{From: at.before, To: at.tree}]; {
		case at.before == "":
		case len(changes) >= mostChanges:
			changes[i], capped = &change{Note: "The code changed, but only the newest diffs are on this page."}, true
		case !known:
			changes[i] = &change{Note: "The code changed, but the snapshots have expired, are on another machine or are too large to compare."}
		default:
			w := patchWriter{Input: in, room: min(room, mostChangeSize)}
			changes[i] = w.change(files)
			room, capped = room-w.used, capped || w.capped
		}
	}
	return changes, capped
}

// unstored lists what some snapshot holds by fingerprint only, which git cannot open.
func unstored(events []*timeline.Event) []string {
	const most = 200 // each is an argument to git
	paths := map[string]bool{}
	for _, e := range slices.Backward(events) {
		for i := 0; e.Snapshot != nil && i < len(e.Snapshot.Unstored) && len(paths) < most; i++ {
			paths[e.Snapshot.Unstored[i]] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// patchWriter spends one change's share of the page.
type patchWriter struct {
	Input
	room, used int
	capped     bool
}

func (w *patchWriter) change(files []snapshot.Patch) *change {
	c := &change{Files: len(files)}
	for i, file := range files {
		added, removed := strings.Count(file.Hunks, "\n+"), strings.Count(file.Hunks, "\n-")
		c.Added, c.Removed = c.Added+added, c.Removed+removed
		if i < mostPatches {
			p := patch{Path: w.Redact.Name(file.Path), Added: added, Removed: removed}
			p.Blocks, p.Note = w.lines(file)
			c.Patches = append(c.Patches, p)
		}
	}
	if more := len(files) - mostPatches; more > 0 {
		c.Note, w.capped = prose.Count(more, "more file")+" left out.", true
	}
	return c
}

func (w *patchWriter) lines(file snapshot.Patch) (blocks []block, note string) {
	switch {
	case holdsSecrets(file.Path):
		return nil, "Not shown, since such a file holds secrets."
	case file.Hunks == "":
		return nil, "No lines to show: it is binary, empty or too large, or only its mode changed."
	case w.used >= w.room:
		w.capped = true
		return nil, "Left out, to keep the page small."
	}
	// The whole patch is redacted before it is cut, since a secret may span lines.
	lines := strings.Split(strings.TrimSuffix(w.Redact(file.Hunks), "\n"), "\n")
	for i, line := range lines {
		if i == mostLines || w.used >= w.room {
			w.capped = true
			return blocks, prose.Count(len(lines)-i, "more line") + " left out."
		}
		w.capped = w.capped || len(line) > longestLine
		line = term.Block(prose.Clip(strings.TrimSuffix(line, "\r"), longestLine)) + "\n"
		if last := len(blocks) - 1; last >= 0 && blocks[last].Sign == line[:1] {
			blocks[last].Text += line
		} else {
			blocks = append(blocks, block{Sign: line[:1], Text: line})
		}
		w.used += len(line)
	}
	return blocks, ""
}

// holdsSecrets goes by the name, since a few lines from the middle of such a file do not look like a secret.
func holdsSecrets(file string) bool {
	return slices.ContainsFunc([]string{".env", ".env.*", "*.env", "*.pem", "*.key", "id_rsa", "id_ecdsa", "id_ed25519", ".netrc", ".pgpass"}, func(pattern string) bool {
		matches, _ := path.Match(pattern, strings.ToLower(path.Base(file))) // the patterns are sound
		return matches
	})
}
