package undo

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// commandTime is how long a command that was not seen to end is taken to have gone on writing.
const commandTime = time.Minute

var errSnapshotGone = errors.New("its snapshots have expired, or git has pruned what they rest on")

// changes is what one turn did to the code.
type changes struct {
	before, after *timeline.Snapshot
	files         map[workcopy.Name]workcopy.Difference
	// irreversible holds the turn's own changes that cannot be taken back, and others those
	// that someone else made meanwhile. Both give the reason.
	irreversible, others map[workcopy.Name]string
	// formatted has what a file held just after its last edit, if that may be a formatter's work.
	formatted map[workcopy.Name]workcopy.Entry
	// writtenAfter is earlier than the modification time of any file that the turn wrote. It is zero if those times say nothing.
	writtenAfter time.Time
}

// leave notes that the turn's change to a file cannot be taken back, and why.
func (c *changes) leave(name workcopy.Name, reason string) {
	c.irreversible[name] = reason
	delete(c.files, name)
}

// changesOf compares the code before and after a turn, and tells apart what was not the turn's doing.
func (w *worktreeTurns) changesOf(ctx context.Context, t *turn) (*changes, error) {
	c := &changes{before: &timeline.Snapshot{}, after: &timeline.Snapshot{}, irreversible: map[workcopy.Name]string{}, others: map[workcopy.Name]string{}, formatted: map[workcopy.Name]workcopy.Entry{}}
	if t.start == nil {
		if t.lastOf(isEdit) != nil {
			return nil, errors.New("no snapshot was taken before it, as when it ran without Stateport's hooks")
		}
		return c, nil
	}
	last := cmp.Or(t.lastOf(func(e *timeline.Event) bool { return hasSnapshot(e) && e.After(t.start) }), t.start)
	c.before, c.after = t.start.Snapshot, last.Snapshot
	var err error
	if c.files, err = w.compare(ctx, c.before, c.after); err != nil {
		return nil, err
	}
	until := last.CreatedAt
	if !isEnding(last) && last.Machine == "" {
		if until, err = w.addUnrecordedEnd(ctx, t, last, c); err != nil {
			return nil, err
		}
	}
	own := t.edited(t.start.CreatedAt.Add(-time.Second), t.ended())
	w.excludeOthers(ctx, t, until, own, c)
	w.excludeSwitch(ctx, until, c)
	w.excludeUnstored(ctx, own, c)
	w.nameIgnoredRemovals(ctx, t, c)
	clockWentBack := t.start.CreatedAt.After(time.Now())
	if !clockWentBack && t.lastOf(func(e *timeline.Event) bool { return isCommand(e) && keepsTimes().MatchString(e.Command.Line) }) == nil {
		c.writtenAfter = t.start.CreatedAt.Add(-clockSlack)
	}
	return c, nil
}

// keepsTimes matches the commands that give a new file the modification time of its source.
var keepsTimes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(tar|unzip|gunzip|7z|rsync|wget|cp\s+(-\S+\s+)*--?[a-zA-Z]*[ap][a-z]*)\s`)
})

// excludeSwitch takes out of the changes what came with a switch to another branch, which undo does not leave again.
func (w *worktreeTurns) excludeSwitch(ctx context.Context, until time.Time, c *changes) {
	if c.before.Branch == c.after.Branch || c.after.Branch == "" {
		return
	}
	arrival, _ := w.e.Repo.Output(ctx, "log", "-1", "--walk-reflogs", "--extended-regexp", "--grep-reflog=checkout: moving from .* to "+regexp.QuoteMeta(c.after.Branch)+"$",
		"--until="+strconv.FormatInt(until.Unix(), 10)+" +0000", "--no-show-signature", "--format=%H", "HEAD", "--") // there may be no log
	switched, _ := workcopy.Compare(ctx, w.e.Repo, c.before.Head, cmp.Or(strings.TrimSpace(arrival), c.before.Head)) // without it the whole change is the turn's
	for name, branches := range switched {
		switch difference, changed := c.files[name]; {
		case !changed, difference.Before == branches.After:
		case difference.Before == branches.Before, difference.After == branches.After:
			c.files[name] = workcopy.Difference{Before: branches.After, After: difference.After}
		default:
			c.leave(name, otherBranch)
		}
	}
}

func (w *worktreeTurns) compare(ctx context.Context, from, to *timeline.Snapshot) (map[workcopy.Name]workcopy.Difference, error) {
	differences, err := workcopy.Compare(ctx, w.e.Code.Trees().Git(), from.Tree, to.Tree)
	if err != nil && ctx.Err() == nil {
		err = errSnapshotGone
	}
	return differences, err
}

// addUnrecordedEnd adds what a turn changed after its last snapshot, if it was killed, was interrupted or is
// under way. The next snapshot has those changes mixed with what people did afterwards, and the files'
// modification times tell the two apart. It returns the time of that next snapshot.
func (w *worktreeTurns) addUnrecordedEnd(ctx context.Context, t *turn, last *timeline.Event, c *changes) (time.Time, error) {
	next := &timeline.Event{CreatedAt: w.e.Now()}
	if at := slices.IndexFunc(w.snapshots, func(e *timeline.Event) bool {
		return e.After(last) && e.Type != timeline.Undo && e.Machine == "" && !e.CreatedAt.Before(t.ended())
	}); at >= 0 {
		next = w.snapshots[at]
	} else if next.Snapshot = w.e.Snapshot(ctx, w.e.Code); !hasSnapshot(next) {
		return next.CreatedAt, errors.New("the code cannot be read")
	}
	tail, err := w.compare(ctx, last.Snapshot, next.Snapshot)
	deadline := w.lastSignOfLife(t)
	keptWorking := t.lastOf(func(e *timeline.Event) bool { return isStep(e) && e.After(last) }) != nil || deadline.Sub(t.ended()) >= commandTime
	own := t.edited(t.began(), t.ended())
	for name, difference := range tail {
		earlier, changedBefore := c.files[name]
		written := w.writtenAt(name)
		// The time of a file that is gone, or has been written again since that snapshot, says nothing.
		timed := !written.IsZero() && (next.UID == "" || written.Before(next.CreatedAt.Add(time.Millisecond)))
		switch {
		case timed && !written.After(deadline), !timed && keptWorking:
			if changedBefore {
				difference.Before = earlier.Before
			}
			c.files[name] = difference
		case changedBefore:
		case own[name]:
			c.irreversible[name] = writtenLater
		default:
			c.others[name] = writtenLater
		}
	}
	if keptWorking && next.Snapshot.Branch == c.after.Branch {
		c.after = next.Snapshot
	}
	return next.CreatedAt, err
}

// lastSignOfLife returns the time after which a turn that has no end cannot have written a file.
func (w *worktreeTurns) lastSignOfLife(t *turn) time.Time {
	sign := t.ended().Add(time.Millisecond) // events keep no finer times
	stopped, step := t.lastOf(isEnding), t.lastOf(isStep)
	if stopped != nil && (stopped.Type == timeline.Reply || stopped.Text != timeline.StoppedMidTurn) {
		return sign
	}
	if step == nil && !w.seesTools(t) || step != nil && isCommand(step) && step.Command.ExitCode == nil && step == t.lastOf(isNotStop) && w.mayEdit(step) {
		return sign.Add(commandTime)
	}
	session := w.sessions[t.conversation]
	isLatest := !slices.ContainsFunc(w.turns, func(other *turn) bool { return other.conversation == t.conversation && other.first().After(t.first()) })
	if host, known := hosts.Named(session.Host); known && isLatest {
		if written := agent.Written(host, session.Transcript); written.After(sign) && written.Before(sign.Add(commandTime)) {
			return written
		}
	}
	return sign
}

func isNotStop(e *timeline.Event) bool { return e.Type != timeline.Stopped }

// writtenAt returns when a file first had its present content, which a redo or a rollback may since have written again.
// It is zero if there is no such file.
func (w *worktreeTurns) writtenAt(name workcopy.Name) time.Time {
	info, err := os.Lstat(filepath.Join(w.e.Repo.Root, string(name)))
	if err != nil {
		return time.Time{}
	}
	return w.journal.FirstWritten(name, info.ModTime())
}

// seesTools reports whether the conversation's transcript is known to show what its agent runs and edits.
// If the turn was read to its reply, any conversation of the same host can show that.
func (w *worktreeTurns) seesTools(t *turn) bool {
	session := w.sessions[t.conversation]
	return session.Offset > 0 && slices.ContainsFunc(w.turns, func(other *turn) bool {
		alike := t.last().Type == timeline.Reply && w.sessions[other.conversation].Host == session.Host
		return (other.conversation == t.conversation || alike) && other.lastOf(isStep) != nil
	})
}

// excludeUnstored marks as irreversible the changes to files that the snapshots do not hold.
func (w *worktreeTurns) excludeUnstored(ctx context.Context, own map[workcopy.Name]bool, c *changes) {
	var unchanged []string
	for name := range own {
		if _, changed := c.files[name]; !changed && c.irreversible[name] == "" && !snapshot.Within(string(name), ".git") {
			unchanged = append(unchanged, string(name))
		}
	}
	ids, _ := w.e.Code.Trees().Blobs(ctx, c.after.Tree, unchanged) // the comparison has just read that tree
	for path, id := range ids {
		if _, err := os.Lstat(filepath.Join(w.e.Repo.Root, path)); id == "" && err == nil {
			c.irreversible[workcopy.Name(path)] = ignored
		}
	}
	for name, difference := range c.files {
		switch {
		case difference.IsSubmodule():
			c.leave(name, submodule)
		case slices.Contains(c.before.Unstored, string(name)):
			c.leave(name, fingerprinted)
		case difference.Before == difference.After:
			delete(c.files, name)
		}
	}
}

var removal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[;&|\n(])\s*(?:rm|mv|unlink)\s+([^;&|\n<>)]+)`)
})

// nameIgnoredRemovals names the ignored files and folders that the turn's commands plainly removed, which no snapshot shows.
func (w *worktreeTurns) nameIgnoredRemovals(ctx context.Context, t *turn, c *changes) {
	var gone []string
	for _, e := range t.events {
		if !isCommand(e) || e.Command.Refused {
			continue
		}
		for _, match := range removal().FindAllStringSubmatch(e.Command.Line, -1) {
			for word := range strings.FieldsSeq(match[1]) {
				name := path.Join(e.Command.Dir, strings.Trim(word, `"'`))
				_, changed := c.files[workcopy.Name(name)]
				if !strings.ContainsAny(word[:1], "-/~") && !strings.Contains(word, "$") && filepath.IsLocal(name) && !changed && w.writtenAt(workcopy.Name(name)).IsZero() {
					gone = append(gone, "./"+name+"/") // with the slash, a pattern for folders matches too
				}
			}
		}
	}
	for _, name := range ignoredIn(ctx, w.e.Repo, gone) {
		c.others[name] = removedIgnored
	}
}

// ignoredIn returns those of the paths that git ignores. Each begins with "./".
func ignoredIn(ctx context.Context, repo *git.Repo, paths []string) (names []workcopy.Name) {
	ignored, _ := repo.Ignored(ctx, paths)
	for _, found := range ignored {
		names = append(names, workcopy.Name(path.Clean(found)))
	}
	return names
}
