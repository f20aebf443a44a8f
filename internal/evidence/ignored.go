package evidence

import (
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/timeline"
)

// No snapshot holds an ignored file, yet a check may depend on one: .env, a local
// setting, an installed package. So a run notes their sizes and times, and a
// pass is stale once those differ, whichever command changed them.

const (
	// maxIgnored is how many ignored paths a run notes, those nearest the root first.
	maxIgnored = 64
	// maxIgnoredBelow is how many entries of an ignored folder are looked at, level by level.
	maxIgnoredBelow = 256
	// fileClockLag is how far the time that a file is given may be behind the clock.
	fileClockLag = 10 * time.Millisecond
)

// incidental has patterns for what tools write for themselves, and no check reads.
var incidental = strings.Fields(`*.log log logs *.pid *.tmp *.swp *.swo *~ .DS_Store Thumbs.db .git .stateport
	.*cache* __pycache__ *.pyc *.o *.class *.tsbuildinfo .coverage* coverage coverage.* htmlcov .nyc_output test-results playwright-report
	.vite* .next .nuxt .turbo .gradle .hypothesis .idea .vscode
	.claude .codex .gemini .qwen .opencode .pi .github .mcp.json opencode.json *.local.md`)

func isIncidental(name string) bool {
	return slices.ContainsFunc(incidental, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the patterns are sound
		return matches
	})
}

// ChangedDeepDown returns the paths that a shell line names and that have been written or removed since it
// began. It looks only below the second level, where the stamp of a large ignored folder may not reach.
func ChangedDeepDown(line, dir string, began time.Time) (paths []string) {
	const mostWords = 100
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`;|&<>(),=", r) })
	for _, word := range words[:min(len(words), mostWords)] {
		parts := strings.Split(path.Clean(word), "/")
		if len(parts) < 3 || slices.ContainsFunc(parts, isIncidental) || strings.ContainsAny(word, "*$") {
			continue
		}
		name := filepath.Clean(word)
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		info, err := os.Lstat(name)
		if err != nil {
			info, err = os.Lstat(filepath.Dir(name)) // a removal changes the folder
		} else if info.IsDir() {
			continue
		}
		if err == nil && info.ModTime().After(began) {
			paths = append(paths, name)
		}
	}
	return paths
}

// noteIgnored describes the ignored paths as a run that started at some time has left them.
func noteIgnored(root string, paths []string, started time.Time) (noted []timeline.IgnoredPath) {
	depth := func(name string) int { return strings.Count(strings.TrimSuffix(name, "/"), "/") }
	for _, name := range slices.SortedStableFunc(slices.Values(paths), func(a, b string) int { return depth(a) - depth(b) }) {
		name = strings.TrimSuffix(name, "/")
		if len(noted) == maxIgnored || slices.ContainsFunc(strings.Split(name, "/"), isIncidental) {
			continue
		}
		if stamp, modified := stampOf(filepath.Join(root, name)); stamp != "" {
			noted = append(noted, timeline.IgnoredPath{Path: name, Stamp: stamp, Written: modified.After(started.Add(-fileClockLag))})
		}
	}
	return noted
}

// stampOf returns a digest of the names, sizes and times of a file or of what a folder holds, and the latest
// of those times. The digest is "" if there is no such path. Another repository or worktree is not looked into.
func stampOf(name string) (stamp string, modified time.Time) {
	sum, queue := crc32.NewIEEE(), []string{name}
	for i := 0; i < len(queue); i++ {
		info, err := os.Stat(queue[i])
		switch {
		case err != nil && i == 0:
			return "", modified
		case err != nil:
		case !info.IsDir():
			fmt.Fprintln(sum, queue[i][len(name):], info.Size(), info.ModTime().UnixNano(), info.Mode()&0o100)
			if info.ModTime().After(modified) {
				modified = info.ModTime()
			}
		case len(queue) <= maxIgnoredBelow:
			if _, err := os.Lstat(filepath.Join(queue[i], ".git")); err == nil {
				continue
			}
			entries, _ := os.ReadDir(queue[i]) // one that cannot be listed counts as empty
			for _, entry := range entries {
				if isIncidental(entry.Name()) {
					continue
				}
				if fmt.Fprintln(sum, entry.Name()); len(queue) <= maxIgnoredBelow {
					queue = append(queue, filepath.Join(queue[i], entry.Name()))
				}
			}
		}
	}
	return fmt.Sprintf("%08x", sum.Sum32()), modified
}

// ignoredChanged lists the ignored paths that are no longer as a run left them. What
// a later check wrote is that check's output, as a build's is, and does not count.
func (v *Version) ignoredChanged(state *timeline.State, run *timeline.Event) (changed []string) {
	for _, then := range run.Command.Ignored {
		if !dependsOn(run, then.Path) {
			continue
		}
		now, known := v.stamps[then.Path]
		if !known {
			now, _ = stampOf(filepath.Join(v.repo.Root, then.Path))
			v.stamps[then.Path] = now
		}
		output := timeline.IgnoredPath{Path: then.Path, Stamp: now, Written: true}
		if now != then.Stamp && !slices.ContainsFunc(state.ActionsSince(run), func(e *timeline.Event) bool { return e.IsCheck() && slices.Contains(e.Command.Ignored, output) }) {
			changed = append(changed, then.Path)
		}
	}
	return changed
}
