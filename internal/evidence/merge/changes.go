package merge

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
)

const (
	// maxPatchBytes bounds each patch or log that is read. A larger branch is
	// recognised only if its own commits were merged.
	maxPatchBytes = 16 << 20
	// maxPaths is how many paths a log is narrowed to. With more it is read whole.
	maxPaths = 200
)

// changes are the effect of some commits, keyed by the header of each file's
// patch. Line numbers and context are left out, since they differ between a
// change and its copy on another base.
type changes map[string]*fileChange

type fileChange struct {
	// result is the id of the file's content afterwards.
	result string
	// lines gives how many more times each line is in the file than before.
	lines map[string]int
}

func (c changes) file(header string) *fileChange {
	if c[header] == nil {
		c[header] = &fileChange{lines: map[string]int{}}
	}
	return c[header]
}

// addEarlier adds the effect of a commit that came before those in c.
func (c changes) addEarlier(earlier changes) {
	for header, change := range earlier {
		sum := c.file(header)
		if sum.result == "" {
			sum.result = change.result
		}
		for line, n := range change.lines {
			sum.lines[line] += n
		}
	}
}

// include makes c name every file and line that other does, as unchanged if it did not yet.
func (c changes) include(other changes) {
	for header, change := range other {
		file := c.file(header)
		for line := range change.lines {
			file.lines[line] += 0
		}
	}
}

// cover reports whether c makes all the wanted changes. It may make others too.
func (c changes) cover(wanted changes) bool {
	for header, want := range wanted {
		got := c[header]
		if got == nil {
			got = &fileChange{}
		}
		if !got.covers(want) {
			return false
		}
	}
	return true
}

func (f *fileChange) covers(want *fileChange) bool {
	if f.result == want.result && f.result != "" {
		return true
	}
	// Counting lines cannot show a change to a binary file, or one that only moves lines.
	shown := want.result == ""
	for line, n := range want.lines {
		got := f.lines[line]
		if n > 0 && got < n || n < 0 && got > n || n == 0 && got != 0 {
			return false
		}
		shown = shown || n != 0
	}
	return shown
}

type commit struct {
	hash  string
	time  time.Time
	files changes
}

// patchOptions override whatever the user's settings say about patches.
var patchOptions = []string{
	"-p", "-U0", "--full-index", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv",
	"--src-prefix=a/", "--dst-prefix=b/", "--diff-algorithm=myers", "--submodule=short", "--ignore-submodules=none",
}

// readLog returns the commits in a range, oldest first and without merges. With
// paths it may leave out what concerns none of them. It reports whether that is all.
func readLog(ctx context.Context, repo *git.Repo, revisions string, paths []string) (commits []commit, whole bool) {
	options := []string{"-c", "log.follow=false", "log", "--reverse", "--topo-order", "--no-merges", "--full-history", "--no-show-signature", "--format=%x00%H %ct"}
	if len(paths) > maxPaths {
		paths = nil
	}
	log, whole := repo.FeedUpTo(ctx, maxPatchBytes, "", slices.Concat(options, patchOptions, []string{revisions, "--"}, paths)...)
	entries := strings.Split("\n"+log, "\n\x00")[1:]
	if !whole && len(entries) > 0 {
		entries = entries[:len(entries)-1] // it was cut short
	}
	for _, entry := range entries {
		header, patch, _ := strings.Cut(entry, "\n")
		hash, date, _ := strings.Cut(header, " ")
		commits = append(commits, commit{hash: hash, time: unixTime(date), files: parsePatch(patch)})
	}
	return commits, whole
}

// readDiff returns the changes between two trees, to the paths if there are any, and whether it could read them all.
func readDiff(ctx context.Context, repo *git.Repo, from, to string, paths []string) (changes, bool) {
	if len(paths) > maxPaths {
		paths = nil
	}
	patch, whole := repo.FeedUpTo(ctx, maxPatchBytes, "", slices.Concat([]string{"diff-tree", "-r"}, patchOptions, []string{from, to, "--"}, paths)...)
	return parsePatch(patch), whole
}

func parsePatch(patch string) changes {
	all := changes{}
	var file *fileChange
	inHunk := false
	for line := range strings.SplitSeq(patch, "\n") {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			file, inHunk = all.file(line), false
		case file == nil || line == "":
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case strings.HasPrefix(line, "index "):
			_, after, _ := strings.Cut(line, "..")
			file.result, _, _ = strings.Cut(after, " ")
		case strings.HasPrefix(line, "new mode "):
			file.lines["\x00"+line]++
		case !inHunk || strings.TrimSpace(line[1:]) == "":
		case line[0] == '+':
			file.lines[line[1:]]++
		case line[0] == '-':
			file.lines[line[1:]]--
		}
	}
	return all
}
