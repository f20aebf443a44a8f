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
	Manifest    *manifest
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

// packed is a push that is ready to go: a payload that holds only the new parts.
type packed struct {
	sent
	payload *payload
	// dropped are the earlier parts that nothing needs any more.
	dropped        []part
	changed        bool
	holdsForgotten bool
}

// pack gathers what is new since the earlier push.
func (p *pusher) pack(ctx context.Context, earlier *sent) (*packed, error) {
	m := &manifest{Version: payloadVersion, ID: randomName(16), Machine: machineName(), PushedAt: p.e.Now().UTC(), Worktree: p.e.Worktree()}
	before := earlier.Manifest
	if before == nil {
		before = &manifest{}
	}
	m.Parts = slices.Clone(before.Parts)
	next := &packed{sent: sent{Manifest: m}, payload: &payload{manifest: m, held: map[string][]byte{}}}

	var record, snapshots []byte
	var recordErr error
	var reading sync.WaitGroup
	reading.Go(func() { record, snapshots, recordErr = p.packRecord(ctx, earlier, next) })
	m.Project = describeProject(ctx, p.e, p.target, p.state.Roots)
	codeErr := p.packCode(ctx, earlier, before, next)
	reading.Wait()
	if err := errors.Join(recordErr, codeErr); err != nil {
		return nil, err
	}
	next.payload.add(snapshotsPart, snapshots)
	next.payload.add(recordPart, record)
	if len(next.Bookmarks) > 0 {
		m.Project.Port = slices.Min(slices.Collect(maps.Keys(next.Bookmarks)))
	}
	p.state.Roots, p.result.Code = m.Project.Roots, m.summary()

	if m.size() > maxPayload && earlier.Manifest != nil {
		return nil, errStartAnew
	} else if m.size() > maxPayload {
		return nil, fmt.Errorf("the record and the code together are over the limit of %d GiB", maxPayload>>30)
	}
	next.changed = earlier.Manifest == nil || len(next.payload.held) > 0 || m.Worktree != before.Worktree || m.Work != nil && !before.Work.includes(m.Work)
	if !next.changed {
		next.Manifest = before
	}
	return next, nil
}

// packRecord returns the new events, and the snapshots that they name.
func (p *pusher) packRecord(ctx context.Context, earlier *sent, next *packed) (record, snapshots []byte, err error) {
	<-p.caughtUp
	changes, err := p.e.Store().Changes(earlier.Bookmarks)
	if err != nil {
		return nil, nil, err
	}
	if changes.Withdrawn {
		return nil, nil, errStartAnew
	}
	for _, problem := range changes.Problems {
		p.e.Warn("%v; it was not sent", problem)
	}
	record, summary, err := encodeRecord(changes.Excerpts)
	if err != nil {
		return nil, nil, err
	}
	next.Bookmarks, next.holdsForgotten, next.Trees = changes.Bookmarks, summary.forgotten, earlier.Trees
	p.result.Ports, p.result.Events = len(changes.Excerpts), summary.events

	trees := slices.DeleteFunc(summary.trees, func(tree string) bool { return slices.Contains(earlier.Trees, tree) })
	if snapshots, err = p.e.Code().Export(ctx, trees, earlier.Trees); err != nil {
		p.e.Warn("the snapshots were not sent, so the other machine cannot say what has changed since a check: %v", err)
		return record, nil, nil
	}
	const compared = 4 // git reads each of them in full
	next.Trees = slices.Concat(earlier.Trees, trees)
	next.Trees = next.Trees[max(0, len(next.Trees)-compared):]
	return record, snapshots, nil
}

// packCode describes the worktree in the manifest, and adds the files and commits that are new.
func (p *pusher) packCode(ctx context.Context, earlier *sent, before *manifest, next *packed) error {
	if p.repo == nil {
		return nil
	}
	if home, err := os.UserHomeDir(); err == nil && withoutLinks(home) == p.repo.Root {
		p.e.Warn("this repository is your home folder, so only the record is sent")
		return nil
	}
	m := next.Manifest
	m.Contents = map[string]location{}
	var files []byte
	code, err := workcopy.Read(ctx, p.repo, p.target.file, func(sum string, content []byte) {
		if at, wasSent := before.Contents[sum]; wasSent {
			m.Contents[sum] = at
		} else if _, isTwin := m.Contents[sum]; !isTwin {
			m.Contents[sum], files = location{Offset: len(files), Size: len(content)}, append(files, content...)
		}
	})
	if err != nil {
		return err
	}
	name, needed := next.payload.add(filesPart, files), map[string]bool{}
	for sum, at := range m.Contents {
		if at.Part == "" {
			at.Part = name
		}
		m.Contents[sum], needed[at.Part] = at, true
	}
	m.Parts = slices.DeleteFunc(m.Parts, func(one part) bool {
		outdated := one.Kind == filesPart && !needed[one.Name]
		if outdated {
			next.dropped = append(next.dropped, one)
		}
		return outdated
	})
	m.Work = p.versionOf(ctx, code)
	return p.packCommits(ctx, earlier, before, next)
}

// versionOf gives the code a new version, unless it is what the worktree last pushed or was given.
func (p *pusher) versionOf(ctx context.Context, code *workcopy.Code) *version {
	v := &version{ID: randomName(16), Code: code}
	if held := p.state.Held[p.e.Worktree()]; held != nil {
		code.NoteIgnored(ctx, p.repo, held.Code)
		if code.Same(held.Code) {
			v.ID, v.After = held.ID, held.After
		} else {
			v.After = appendRecent(held.After, held.ID)
		}
	}
	p.state.Held[p.e.Worktree()] = v
	return v
}

func (p *pusher) packCommits(ctx context.Context, earlier *sent, before *manifest, next *packed) (err error) {
	m, code := next.Manifest, next.Manifest.Work.Code
	if before.Work != nil && before.Work.Code.Head == code.Head && before.Commits == 0 {
		m.Bases = before.Bases
	} else if m.Commits, m.Bases, err = workcopy.Unpushed(ctx, p.repo, code, p.target.namedRemote()); err != nil {
		return err
	}
	known := slices.Concat(earlier.Objects, m.Bases)
	objects := slices.DeleteFunc(code.Objects(), func(id string) bool { return slices.Contains(known, id) })
	next.Objects = appendRecent(earlier.Objects, objects...)
	if len(objects) == 0 {
		return nil
	}
	pack, err := workcopy.Pack(ctx, p.repo, objects, known)
	next.payload.add(commitsPart, pack)
	return err
}
