package evidence

import (
	"context"
	"fmt"
	"hash/crc32"
	"io/fs"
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
	// maxIgnored is how many ignored paths a run notes: local settings, and then those nearest the root.
	maxIgnored = 64
	// maxIgnoredBelow is how many entries of an ignored folder are looked at, level by level.
	maxIgnoredBelow = 256
	// fileClockLag is how far the time that a file is given may be behind the clock.
	fileClockLag = 10 * time.Millisecond
)

// incidental has patterns for what tools write for themselves, and no check reads.
var incidental = strings.Fields(`*.log *.log.* log logs nohup.out *.pid *.sock *.tmp tmp temp .DS_Store Thumbs.db .git .stateport
	.*.sw? *.swp *.swo *~ .#* #*# *.orig *.rej *.bak *.iml tags TAGS .idea .vscode .vs .zed .fleet .history .cursor .aider* .ruby-lsp .metals .bloop
	.*cache* __pycache__ *.pyc *.o *.class *.tsbuildinfo .vite* .next .nuxt .turbo .gradle .hypothesis .angular .astro .docusaurus
	.coverage* coverage coverage.* cover.out *.lcov lcov.info *.prof junit.xml htmlcov .nyc_output test-results playwright-report
	.claude .codex .gemini .qwen .opencode .pi .github .mcp.json opencode.json *.local.md`)

// buildFolders are made from the code alone, so a build that writes one makes up for whatever was done to it.
var buildFolders = strings.Fields("dist build out target bin obj _build .build")

// localSettings has patterns for files that a program reads as soon as they are there.
var localSettings = strings.Fields(".env .env.* *.env .envrc *.local *.local.* local.* *.override.* go.work .npmrc")

func isIncidental(name string) bool { return matchesAny(incidental, name) }

func isWatched(name string) bool { return !slices.ContainsFunc(strings.Split(name, "/"), isIncidental) }

func isBuildFolder(name string) bool { return slices.Contains(buildFolders, path.Base(name)) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the patterns are sound
		return matches
	})
}

// ChangedDeepDown returns the paths that a shell line names and that have been written or removed since it began.
// It is for what the stamp of a large ignored folder may not reach: a file below the second level, and anything in an
// ignored folder that the line names or puts a wildcard in. Such a folder is returned as a whole.
func (c *Code) ChangedDeepDown(ctx context.Context, line, dir string, began time.Time) (paths []string) {
	const mostWords = 100
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`;|&<>(),=", r) })
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words[:min(len(words), mostWords)]))) {
		if wildcard := strings.IndexAny(word, "*?[{$"); wildcard >= 0 {
			word, _ = path.Split(word[:wildcard])
		}
		if word == "" || !isWatched(strings.TrimPrefix(word, dir)) {
			continue
		}
		name := filepath.Clean(strings.TrimRight(word, `\`))
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		info, err := os.Lstat(name)
		if err == nil && info.IsDir() {
			if c.isChangedIgnoredFolder(ctx, name, began) {
				paths = append(paths, name)
			}
			continue
		}
		if err != nil {
			info, err = os.Lstat(filepath.Dir(name)) // a removal changes the folder
		}
		if err == nil && strings.Count(path.Clean(word), "/") >= 2 && info.ModTime().After(began) {
			paths = append(paths, name)
		}
	}
	return paths
}

// isChangedIgnoredFolder passes over build folders, whose stamps allow for what a later build writes.
func (c *Code) isChangedIgnoredFolder(ctx context.Context, folder string, since time.Time) bool {
	inside, err := filepath.Rel(c.store.Root(), folder)
	if c.repo == nil || err != nil || inside == "." || !filepath.IsLocal(inside) {
		return false
	}
	inside = filepath.ToSlash(inside)
	return !slices.ContainsFunc(strings.Split(inside, "/"), isBuildFolder) && changedBelow(folder, since) && checkIgnore(ctx, c.repo, []string{"./" + inside}) != nil
}

// changedBelow reports whether anything in a folder has been written or removed since a time. It gives up after so many entries.
func changedBelow(folder string, since time.Time) (changed bool) {
	left := 2000
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error { // what cannot be read is passed over
		switch left--; {
		case changed || left < 0:
			return fs.SkipAll
		case err != nil:
		case !isIncidental(entry.Name()):
			info, err := entry.Info()
			changed = err == nil && info.ModTime().After(since)
		case entry.IsDir():
			return fs.SkipDir
		}
		return nil
	})
	return changed
}

// noteIgnored stamps the ignored paths after a run. One that was modified since the run started counts as written
// by it. If other commands of its line may edit (amongEdits), that holds only for a build folder.
func noteIgnored(root string, paths []string, started time.Time, amongEdits bool) (noted []timeline.IgnoredPath) {
	rank := make(map[string]int, len(paths))
	for _, name := range paths {
		if !matchesAny(localSettings, path.Base(name)) {
			rank[name] = 1 + strings.Count(strings.TrimSuffix(name, "/"), "/")
		}
	}
	for _, name := range slices.SortedStableFunc(slices.Values(paths), func(a, b string) int { return rank[a] - rank[b] }) {
		name = strings.TrimSuffix(name, "/")
		if len(noted) == maxIgnored || !isWatched(name) {
			continue
		}
		if stamp, modified := stampOf(filepath.Join(root, name)); stamp != "" {
			written := modified.After(started.Add(-fileClockLag)) && (!amongEdits || isBuildFolder(name))
			noted = append(noted, timeline.IgnoredPath{Path: name, Stamp: stamp, Written: written})
		}
	}
	return noted
}

// stampOf returns a digest of the names, sizes and times of a file or of what a folder holds, and the latest
// of those times. The digest is "" if there is no such path.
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
			if isRepositoryOrCache(queue[i]) {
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

// isRepositoryOrCache reports whether a folder is another repository or worktree, or is tagged as a cache, like
// Cargo's, which an editor writes all the time. A Python environment may have that tag, but is no cache.
func isRepositoryOrCache(folder string) bool {
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder, name))
		return err == nil
	}
	return has(".git") || has("CACHEDIR.TAG") && !has("pyvenv.cfg")
}

// ignoredChanged lists the ignored paths that are no longer as a run left them, and the local settings that are new among those ignored now.
func (v *Version) ignoredChanged(state *timeline.State, run *timeline.Event, ignored []string) (changed []string) {
	noted := run.Command.Ignored
	if run.Command.OnDisk != "" && len(noted) < maxIgnored { // the run noted every ignored path, so any other is new
		for _, name := range ignored {
			isNoted := slices.ContainsFunc(noted, func(then timeline.IgnoredPath) bool { return then.Path == name })
			if !isNoted && !strings.HasSuffix(name, "/") && matchesAny(localSettings, path.Base(name)) && isWatched(name) {
				noted = append(slices.Clip(noted), timeline.IgnoredPath{Path: name})
			}
		}
	}
	for _, then := range noted {
		if !dependsOn(run, then.Path) {
			continue
		}
		now, known := v.stamps[then.Path]
		if !known {
			now, _ = stampOf(filepath.Join(v.code.repo.Root, then.Path))
			v.stamps[then.Path] = now
		}
		if now != then.Stamp && !v.isLaterOutput(state, run, timeline.IgnoredPath{Path: then.Path, Stamp: now, Written: true}) {
			changed = append(changed, then.Path)
		}
	}
	return changed
}

// isLaterOutput reports whether a path is as a later check wrote it. For a folder other than a build's, no
// command that may edit must have run before that check, since the check may have written only part of it.
func (v *Version) isLaterOutput(state *timeline.State, run *timeline.Event, output timeline.IgnoredPath) bool {
	actions := state.ActionsSince(run)
	writer := slices.IndexFunc(actions, func(e *timeline.Event) bool { return e.IsCheck() && slices.Contains(e.Command.Ignored, output) })
	if writer < 0 {
		return false
	}
	info, err := os.Stat(filepath.Join(v.code.repo.Root, output.Path))
	return err == nil && !info.IsDir() || isBuildFolder(output.Path) ||
		!slices.ContainsFunc(actions[writer+1:], func(e *timeline.Event) bool { return e.Type != timeline.Edit && mayEdit(e) })
}
