package carry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/evidence/workcopy"
)

const (
	// Past maxSnapshots only their trees travel, which still show which files changed.
	maxSnapshots = 64 << 20
	maxCommits   = 512 << 20
	// maxSpareCommits bounds a pack that also has commits which the remote holds now, and may not later.
	maxSpareCommits = 32 << 20
)

// errStartAnew means that a push cannot build on the earlier ones.
var errStartAnew = errors.New("the earlier pushes cannot be added to")

// CodeSummary describes the code that was pushed.
type CodeSummary struct {
	Branch string `json:"branch"`
	Head   string `json:"head"`
	// Commits counts the unpushed commits, and Files the uncommitted paths.
	Commits int `json:"commits"`
	Files   int `json:"files"`
	// TooLarge and Nested name the changed files and repositories that did not travel.
	TooLarge []string `json:"too_large"`
	Nested   []string `json:"nested"`
	// Operation names a merge or the like that was under way. Its files travel, and git's notes on it do not.
	Operation string `json:"operation,omitempty"`
}

func (m *manifest) summary() *CodeSummary {
	if m.Work == nil {
		return nil
	}
	code := m.Work.Code
	return &CodeSummary{
		Branch: string(code.Branch), Head: code.Head, Commits: m.Commits, Files: len(code.Files),
		TooLarge: workcopy.Strings(code.TooLarge), Nested: workcopy.Strings(code.Nested), Operation: code.Operation,
	}
}

// sent is what this machine's ref holds. The zero value is nothing.
type sent struct {
	Ref, Commit string
	Manifest    manifest
	Bookmarks   bookmarks
	// Trees are the latest snapshots in it, and Objects the latest commits and staged files.
	Trees, Objects []string
}

// bookmarks are kept as one text, which for thousands of ports is much quicker than a JSON object.
type bookmarks map[string]string

func (b bookmarks) MarshalText() (text []byte, err error) {
	for id, bookmark := range b {
		text = append(text, id+"="+bookmark+"/"...)
	}
	return text, nil
}

func (b *bookmarks) UnmarshalText(text []byte) error {
	*b = make(bookmarks, bytes.Count(text, []byte("/")))
	for entry := range strings.SplitSeq(string(text), "/") {
		if id, bookmark, found := strings.Cut(entry, "="); found {
			(*b)[id] = bookmark
		}
	}
	return nil
}

// pack gathers what is new since the earlier push.
func (p *pusher) pack(ctx context.Context, earlier *sent) (*outgoing, error) {
	next := &outgoing{spools: map[string]*spool{}}
	m, before := &next.Manifest, &earlier.Manifest
	*m = manifest{Version: payloadVersion, ID: randomName(16), Machine: machineName(), PushedAt: p.e.Now().UTC(), Worktree: p.e.Worktree}
	m.Parts = slices.Clone(before.Parts)

	var record, snapshots *spool
	var recordErr error
	var reading sync.WaitGroup
	reading.Go(func() { record, snapshots, recordErr = p.packRecord(ctx, earlier, next) })
	m.Project = describeProject(ctx, p.e, p.target, p.state.Roots)
	codeErr := p.packCode(ctx, earlier, next)
	reading.Wait()
	if err := errors.Join(recordErr, codeErr); err != nil {
		return nil, err
	}
	next.add(snapshotsPart, snapshots)
	next.add(recordPart, record)
	if len(next.Bookmarks) > 0 {
		m.Project.Port = slices.Min(slices.Collect(maps.Keys(next.Bookmarks)))
	}
	p.state.Roots, p.result.Code = m.Project.Roots, m.summary()

	if m.size() > maxPayload && earlier.Commit != "" {
		return nil, errStartAnew
	} else if m.size() > maxPayload {
		return nil, fmt.Errorf("the record and the code together are over the limit of %d GiB", maxPayload>>30)
	}
	next.changed = earlier.Commit == "" || len(next.spools) > 0 || m.Worktree != before.Worktree || m.Work != nil && !before.Work.includes(m.Work)
	if !next.changed {
		next.Manifest = earlier.Manifest
	}
	return next, nil
}

// packRecord returns the new events, and the snapshots that they name.
func (p *pusher) packRecord(ctx context.Context, earlier *sent, next *outgoing) (record, snapshots *spool, err error) {
	p.catchingUp.Wait()
	changes, err := p.e.Store.Changes(earlier.Bookmarks)
	if err != nil {
		return nil, nil, err
	}
	if changes.Withdrawn {
		return nil, nil, errStartAnew
	}
	for _, problem := range changes.Problems {
		p.e.Warn("%v; it was not sent", problem)
	}
	record = p.spools.create(maxPayload)
	summary, err := encodeRecord(record, changes.Excerpts)
	if err != nil {
		return nil, nil, err
	}
	next.Bookmarks, next.holdsForgotten, next.Trees = changes.Bookmarks, summary.forgotten, earlier.Trees
	p.result.Ports, p.result.Events = len(changes.Excerpts), summary.events

	trees := slices.DeleteFunc(summary.trees, func(tree string) bool { return slices.Contains(earlier.Trees, tree) })
	snapshots = p.spools.create(maxSnapshots)
	if err = p.e.Code.Export(ctx, snapshots, trees, earlier.Trees, true); snapshots.overflowed {
		snapshots = p.spools.create(maxSnapshots)
		err = p.e.Code.Export(ctx, snapshots, trees, earlier.Trees, false)
	}
	if err != nil {
		p.e.Warn("the snapshots were not sent, so the other machine cannot say what has changed since a check: %v", err)
		return record, nil, nil
	}
	const compared = 4 // git reads each of them in full
	next.Trees = slices.Concat(earlier.Trees, trees)
	next.Trees = next.Trees[max(0, len(next.Trees)-compared):]
	return record, snapshots, nil
}

// packCode describes the worktree in the manifest, and adds the files and commits that are new.
func (p *pusher) packCode(ctx context.Context, earlier *sent, next *outgoing) error {
	if p.repo == nil {
		return nil
	}
	if home, err := os.UserHomeDir(); err == nil && withoutLinks(home) == p.repo.Root {
		p.e.Warn("this repository is your home folder, so only the record is sent")
		return nil
	}
	journal, err := workcopy.OpenJournal(ctx, p.repo, p.e.Store, p.e.Now())
	if err != nil {
		return err
	}
	defer journal.Close()
	if journal.Interrupted() != nil {
		p.e.Warn("a pull or an undo was interrupted in this worktree, so its code may be a mixture; run that again, and then push")
	}
	code, err := workcopy.Read(ctx, p.repo, p.target.file)
	if err == nil {
		err = p.packFiles(code, earlier, next)
	}
	if err != nil {
		return err
	}
	now := p.state.heldIn(p.e.Worktree, journal).afterPush(ctx, p.repo, code, next.Manifest.PushedAt)
	p.state.Held[p.e.Worktree], next.Manifest.Work = now, &now.version
	return p.packCommits(ctx, earlier, next)
}

// packFiles adds the content that no earlier part has, and drops the parts that nothing needs any more.
func (p *pusher) packFiles(code *workcopy.Code, earlier *sent, next *outgoing) error {
	m := &next.Manifest
	m.Contents = map[string]location{}
	files := p.spools.create(maxPayload)
	needed := map[string]bool{}
	for i, file := range code.Files {
		if _, isDuplicate := m.Contents[file.Sum]; isDuplicate || !file.Exists() {
			continue
		}
		at, wasSent := earlier.Manifest.Contents[file.Sum]
		if !wasSent {
			at = location{Part: files.name, Offset: files.size}
			copied, err := workcopy.Copy(files, p.repo.Root, file.Path)
			if err != nil {
				return err
			}
			copied.IntentToAdd, at.Size = file.IntentToAdd, files.size-at.Offset
			code.Files[i], file = copied, copied // it may have been saved since it was read
		}
		m.Contents[file.Sum], needed[at.Part] = at, true
	}
	m.Parts = slices.DeleteFunc(m.Parts, func(one part) bool {
		outdated := one.Kind == filesPart && !needed[one.Name]
		if outdated {
			next.dropped = append(next.dropped, one)
		}
		return outdated
	})
	next.add(filesPart, files)
	return nil
}

// packCommits adds the commits and staged files that the other machine cannot fetch. A remote
// may delete any branch but its main one, so what only other branches have goes along if it is small.
func (p *pusher) packCommits(ctx context.Context, earlier *sent, next *outgoing) (err error) {
	m, before := &next.Manifest, &earlier.Manifest
	code := m.Work.Code
	sameHead := before.Work != nil && before.Work.Code.Head == code.Head
	if !sameHead || before.Commits > 0 {
		if m.Commits, m.Bases, err = workcopy.Unpushed(ctx, p.repo, code.Head, p.pushedRefs(ctx)); err != nil {
			return err
		}
	}
	add := func(bases []string, limit int) (*spool, error) {
		known := slices.Concat(earlier.Objects, bases)
		objects := slices.DeleteFunc(code.Objects(), func(id string) bool { return slices.Contains(known, id) })
		next.Objects = appendRecent(earlier.Objects, objects...)
		pack := p.spools.create(limit)
		if len(objects) > 0 {
			if err := workcopy.Pack(ctx, p.repo, pack, objects, known); err != nil {
				return pack, err
			}
		}
		next.add(commitsPart, pack)
		return pack, nil
	}
	if sameHead {
		m.Bases = before.Bases
	} else {
		mains := slices.Concat([]string{"--ignore-missing"}, mainBranches(p.target.config.named(p.target.remote, p.target.config.followed)...))
		if _, onMain, _ := workcopy.Unpushed(ctx, p.repo, code.Head, mains...); onMain != nil && !slices.Equal(onMain, m.Bases) {
			if _, err := add(onMain, maxSpareCommits); err == nil {
				m.Bases = distinct(append(onMain, m.Bases...))
				return nil
			}
		}
	}
	pack, err := add(m.Bases, maxCommits)
	if pack.overflowed {
		return fmt.Errorf("the unpushed commits are over the limit of %d MiB; push some of them with git first", maxCommits>>20)
	}
	return err
}

// pushedRefs names the remote's branches for git. If none are known here, any remote's count.
func (p *pusher) pushedRefs(ctx context.Context) string {
	for _, remote := range p.target.config.named(p.target.remote) {
		if tips, _ := p.repo.Output(ctx, "rev-parse", "--remotes="+remote); tips != "" { // a failure shows in the next command
			return "--remotes=" + remote
		}
	}
	return "--remotes"
}
