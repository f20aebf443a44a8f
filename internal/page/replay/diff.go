package replay

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// The caps on diffs. The newest are served first.
const (
	mostDiffs     = 200
	mostDiffSize  = 100 << 10
	mostTotalSize = 1 << 20
	mostPatches   = 40
	mostLines     = 300
	longestLine   = 400
)

// diff is what one step did to the code.
type diff struct {
	// ID is that of its element on the page.
	ID      string
	Patches []patch
	// Files counts the patches and those left out. Added and Removed count lines.
	Files, Added, Removed int
	Note                  string

	placed bool
}

type patch struct {
	// From is set for a file that was renamed.
	Path, From, Note string
	Added, Removed   int
	Runs             []lineRun
}

// lineRun is lines that follow each other and begin with the same sign.
type lineRun struct{ Sign, Text string }

// diffs holds the diff of each step on the page.
type diffs struct {
	byStep map[snapshot.Step]*diff
	// capped says that some are incomplete.
	capped bool
}

// placedDiff is one mention of a diff. Only the first holds its lines, and the others point to that.
type placedDiff struct {
	Diff      *diff
	HoldsDiff bool
}

func (d *diffs) place(step snapshot.Step) placedDiff {
	found := d.byStep[step]
	if found == nil {
		return placedDiff{}
	}
	first := !found.placed
	found.placed = true
	return placedDiff{Diff: found, HoldsDiff: first}
}

func (in Input) diffs(ctx context.Context, code []codeState, turns []turn) *diffs {
	steps := newestSteps(code, turns)
	patches := in.Code.Patches(ctx, steps[:min(len(steps), mostDiffs)], unstored(slices.Concat(in.inherited(), in.Port.Events)))
	all := &diffs{byStep: map[snapshot.Step]*diff{}, capped: len(steps) > mostDiffs}
	bytesLeft := mostTotalSize
	for i, step := range steps {
		d := &diff{ID: "diff-" + strconv.Itoa(i)}
		switch files, known := patches[step]; {
		case i >= mostDiffs:
			d.Note = "The code changed, but only the newest diffs are on this page."
		case !known:
			d.Note = "The code changed, but the snapshots have expired, are on another machine or are too large to compare."
		default:
			w := patchWriter{Input: in, limit: min(bytesLeft, mostDiffSize)}
			w.fill(d, files)
			bytesLeft -= w.used
			all.capped = all.capped || w.capped
		}
		all.byStep[step] = d
	}
	return all
}

// newestSteps lists the steps of the turns and of the events, newest first and each once.
func newestSteps(code []codeState, turns []turn) (steps []snapshot.Step) {
	ofTurn := map[int]snapshot.Step{}
	for _, t := range turns {
		ofTurn[t.last] = t.step
	}
	seen := map[snapshot.Step]bool{{}: true}
	for i, at := range slices.Backward(code) {
		for _, step := range []snapshot.Step{ofTurn[i], at.step} {
			if !seen[step] {
				seen[step] = true
				steps = append(steps, step)
			}
		}
	}
	return steps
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

// patchWriter fills one diff with patches, up to a limit in bytes.
type patchWriter struct {
	Input
	limit, used int
	capped      bool
}

func (w *patchWriter) fill(d *diff, files []snapshot.Patch) {
	d.Files = len(files)
	for i, file := range files {
		added, removed := strings.Count(file.Hunks, "\n+"), strings.Count(file.Hunks, "\n-")
		d.Added, d.Removed = d.Added+added, d.Removed+removed
		if i < mostPatches {
			p := patch{Path: w.Redact.Name(file.Path), From: w.Redact.Name(file.From), Added: added, Removed: removed}
			p.Runs, p.Note = w.lines(file)
			d.Patches = append(d.Patches, p)
		}
	}
	if more := len(files) - mostPatches; more > 0 {
		d.Note, w.capped = prose.Count(more, "more file")+" left out.", true
	}
}

func (w *patchWriter) lines(file snapshot.Patch) (runs []lineRun, note string) {
	switch {
	case holdsSecrets(file.Path) || holdsSecrets(file.From):
		return nil, "Not shown, since such a file holds secrets."
	case file.Hunks == "" && file.From != "":
		return nil, "Renamed."
	case file.Hunks == "":
		return nil, "No lines to show: it is binary, empty or too large, or only its mode changed."
	case w.used >= w.limit:
		w.capped = true
		return nil, "Left out, to keep the page small."
	}
	// The whole patch is redacted before it is cut, since a secret may span lines.
	lines := strings.Split(strings.TrimSuffix(w.Redact(file.Hunks), "\n"), "\n")
	for i, line := range lines {
		if i == mostLines || w.used >= w.limit {
			w.capped = true
			return runs, prose.Count(len(lines)-i, "more line") + " left out."
		}
		w.capped = w.capped || len(line) > longestLine
		line = term.Block(prose.Clip(strings.TrimSuffix(line, "\r"), longestLine)) + "\n"
		if last := len(runs) - 1; last >= 0 && runs[last].Sign == line[:1] {
			runs[last].Text += line
		} else {
			runs = append(runs, lineRun{Sign: line[:1], Text: line})
		}
		w.used += len(line)
	}
	return runs, ""
}

// holdsSecrets goes by the name, since a few lines from the middle of such a file do not look like a secret.
func holdsSecrets(file string) bool {
	return slices.ContainsFunc([]string{".env", ".env.*", "*.env", "*.pem", "*.key", "id_rsa", "id_ecdsa", "id_ed25519", ".netrc", ".pgpass"}, func(pattern string) bool {
		matches, _ := path.Match(pattern, strings.ToLower(path.Base(file))) // the patterns are sound
		return matches
	})
}
