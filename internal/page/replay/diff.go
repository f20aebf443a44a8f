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

// The caps on diffs. Whole turns are served first, and the newest.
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

// diffs holds the diff of each change on the page.
type diffs struct {
	byChange map[change]*diff
	// capped says that some are incomplete.
	capped bool
}

// placedDiff is one mention of a diff. Only the first holds its lines, and the others point to that.
type placedDiff struct {
	Diff      *diff
	HoldsDiff bool
}

func (d *diffs) place(c change) placedDiff {
	found := d.byChange[c]
	if found == nil {
		return placedDiff{}
	}
	first := !found.placed
	found.placed = true
	return placedDiff{Diff: found, HoldsDiff: first}
}

func (in Input) diffs(ctx context.Context, work []*work, atEvents []change) *diffs {
	changes := byImportance(work, atEvents)
	var steps []snapshot.Step
	for _, c := range changes[:min(len(changes), mostDiffs)] {
		if !slices.Contains(steps, c.Step) {
			steps = append(steps, c.Step)
		}
	}
	patches := in.Code.Patches(ctx, steps, unstored(slices.Concat(in.inherited(), in.Port.Events)))
	all := &diffs{byChange: map[change]*diff{}, capped: len(changes) > mostDiffs}
	bytesLeft := mostTotalSize
	for i, c := range changes {
		d := &diff{ID: "diff-" + strconv.Itoa(i)}
		switch files, known := patches[c.Step]; {
		case i >= mostDiffs:
			d.Note = "The code changed, but only the newest diffs are on this page."
		case !known:
			d.Note = "The code changed, but the snapshots have expired, are on another machine or are too large to compare."
		default:
			files = slices.DeleteFunc(slices.Clone(files), func(file snapshot.Patch) bool { return c.in != nil && slices.Contains(c.in.others, file.Path) })
			if len(files) == 0 {
				continue
			}
			w := patchWriter{Input: in, limit: min(bytesLeft, mostDiffSize)}
			w.fill(d, files)
			bytesLeft -= w.used
			all.capped = all.capped || w.capped
		}
		all.byChange[c] = d
	}
	return all
}

// byImportance lists each change once: the turns' newest first, and then the single events' newest first.
func byImportance(work []*work, atEvents []change) (changes []change) {
	seen := map[change]bool{}
	add := func(c change) {
		if c.Step != (snapshot.Step{}) && !seen[c] {
			seen[c], changes = true, append(changes, c)
		}
	}
	for _, w := range slices.Backward(work) {
		add(change{Step: w.step, in: w})
	}
	for _, c := range slices.Backward(atEvents) {
		add(c)
	}
	return changes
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

var secretFiles = strings.Fields(`.env .env.* *.env .envrc .dev.vars *.tfvars *.tfstate *.pem *.key id_rsa id_dsa id_ecdsa id_ed25519
	.netrc .pgpass .npmrc .pypirc .git-credentials credentials`)

// holdsSecrets goes by the name, since a few lines from the middle of such a file do not look like a secret.
func holdsSecrets(file string) bool {
	return slices.ContainsFunc(secretFiles, func(pattern string) bool {
		matches, _ := path.Match(pattern, strings.ToLower(path.Base(file))) // the patterns are sound
		return matches
	})
}
