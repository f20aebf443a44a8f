package undo

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/evidence/workcopy"
)

// reverter works out each file's content without the changes of some turns, which it is given newest first.
type reverter struct {
	*undoer
	// draft is made for the first change.
	draft *workcopy.Draft
	files map[workcopy.Name]*file
	// others has the files that someone else changed, each with the reason for thinking so.
	others map[workcopy.Name]string
}

// file is one path, as far as it has been reverted.
type file struct {
	// now is what the worktree has, and next, if set, what is to take its place.
	now  workcopy.File
	next *workcopy.Staged
	// id is git's id for the content so far, if that is known.
	id string
	// made holds the ids that the turns gave it.
	made []string
	// left is the reason why it stays as it is, or "".
	left string
}

func (f *file) current() workcopy.File {
	if f.next != nil {
		return f.next.File
	}
	return f.now
}

// foundChanges reports whether any change of the turns is still in the worktree.
func (r *reverter) foundChanges() bool {
	for _, f := range r.files {
		if f.next != nil || f.left != "" {
			return true
		}
	}
	return false
}

func (r *reverter) revert(ctx context.Context, c *changes) (err error) {
	maps.Copy(r.others, c.others)
	if len(c.files)+len(c.irreversible) == 0 {
		return nil
	}
	if r.draft == nil {
		if r.draft, err = r.journal.Draft(workcopy.Undo); err != nil {
			return err
		}
	}
	former, err := r.checkOut(ctx, c)
	if err != nil {
		return err
	}
	r.excludeFormerlyIgnored(ctx, c, former)
	r.excludeOlder(c)
	found, err := r.journal.Look(slices.Collect(maps.Keys(c.files)))
	if err != nil {
		return err
	}
	for name, reason := range c.irreversible {
		r.files[name] = &file{left: reason}
	}
	for name, now := range found {
		if r.files[name] == nil {
			r.files[name] = &file{now: now}
		}
		f := r.files[name]
		if f.left != "" {
			continue
		}
		untouched, difference := *f, c.files[name]
		err := r.revertFile(ctx, f, difference, former[name])
		// If the edit cannot be taken out alone, try it together with what a formatter made of it.
		if formatted, ok := c.formatted[name]; err == nil && ok && f.left != "" {
			*f, difference.After = untouched, formatted
			err = r.revertFile(ctx, f, difference, former[name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkOut stages what the changed files held before the turn. It excludes those that are no longer stored.
func (r *reverter) checkOut(ctx context.Context, c *changes) (map[workcopy.Name]workcopy.Staged, error) {
	var entries []workcopy.Entry
	var ids []string
	for _, difference := range c.files {
		if difference.Before.ID != "" {
			entries, ids = append(entries, difference.Before), append(ids, difference.Before.ID)
		}
	}
	objects := r.e.Code.Trees().Git()
	if staged, err := r.draft.CheckOut(ctx, objects, entries); err == nil {
		return staged, nil
	}
	present := workcopy.Present(ctx, objects, ids)
	entries = slices.DeleteFunc(entries, func(entry workcopy.Entry) bool {
		if !present[entry.ID] {
			c.leave(entry.Path, pruned)
		}
		return !present[entry.ID]
	})
	return r.draft.CheckOut(ctx, objects, entries)
}

// excludeFormerlyIgnored excludes the files that may look new only because the turn took them out of a .gitignore.
// The earlier .gitignore files are in the staging folder, so git is asked there.
func (r *reverter) excludeFormerlyIgnored(ctx context.Context, c *changes, former map[workcopy.Name]workcopy.Staged) {
	var folder string
	var added []string
	for name, difference := range c.files {
		if difference.Before.ID == "" {
			added = append(added, "./"+string(name))
		} else if path.Base(string(name)) == ".gitignore" {
			folder = strings.TrimSuffix(r.draft.Full(former[name]), filepath.FromSlash(string(name)))
		}
	}
	if folder == "" {
		return
	}
	earlier := r.e.Repo.With("GIT_DIR="+r.e.Repo.GitDir, "GIT_WORK_TREE="+folder)
	earlier.Root = folder
	for _, name := range ignoredIn(ctx, earlier, added) {
		c.leave(name, wasIgnored)
	}
}

// excludeOlder excludes the files that are new only to the snapshots, such as an ignored one that the turn
// renamed. To remove one would remove the only copy, unless its content is restored under another name.
func (r *reverter) excludeOlder(c *changes) {
	restored := map[string]bool{}
	for _, difference := range c.files {
		restored[difference.Before.ID] = true
	}
	for name, difference := range c.files {
		if difference.Before.ID != "" || restored[difference.After.ID] {
			continue
		}
		if info, err := os.Lstat(filepath.Join(r.e.Repo.Root, string(name))); err == nil && info.ModTime().Before(c.writtenAfter) {
			c.leave(name, olderThanTurn)
		}
	}
}

// revertFile takes one turn's change out of a file. former is what it held before that turn.
func (r *reverter) revertFile(ctx context.Context, f *file, d workcopy.Difference, former workcopy.Staged) error {
	content, err := r.content(f)
	if err != nil {
		return err
	}
	now := f.current()
	filtered := r.identify(ctx, f, content, d)
	f.made = append(f.made, d.After.ID)
	switch {
	case f.id == d.Before.ID && (!now.Exists() || now.Mode() == d.Before.Mode || d.Before.Mode == d.After.Mode):
		return nil
	case f.id == d.After.ID && (!now.Exists() || !former.Exists() || now.Link || former.Link):
		f.next, f.id = &former, d.Before.ID
		return nil
	case !now.Exists() || now.Link || former.Link || d.Before.ID == "" || d.After.ID == "" || d.After.Mode == workcopy.LinkMode:
		f.next, f.left = nil, changedSince
		return nil
	}

	if d.Before.ID != d.After.ID && f.id != d.Before.ID {
		earlier, err := r.draft.Content(former)
		if err != nil {
			return err
		}
		if f.id == d.After.ID {
			if f.id = d.Before.ID; filtered {
				earlier = withLineEndsOf(content, earlier)
			}
			content = earlier
		} else if content, f.id = r.merge(ctx, d, content, earlier), ""; content == nil {
			f.next, f.left = nil, changedSince
			return nil
		}
	}
	if d.Before.Mode != d.After.Mode {
		now.Permissions = withMode(now.Permissions, d.Before.Mode)
	}
	next, err := r.draft.Stage(now, content)
	if f.next = &next; next.Sum == f.now.Sum && next.Permissions == f.now.Permissions {
		f.next = nil
	}
	return err
}

// content returns what a file holds so far. It is nil for one that is too large to have been stored.
func (r *reverter) content(f *file) ([]byte, error) {
	const largest = 64 << 20
	if f.next != nil {
		return r.draft.Content(*f.next)
	}
	if info, err := os.Lstat(filepath.Join(r.e.Repo.Root, string(f.now.Path))); err != nil || info.Size() > largest {
		return nil, nil
	}
	return workcopy.ReadContent(r.e.Repo.Root, f.now.Path)
}

// identify sets a file's id, and reports whether git's filters change its bytes. Git is asked only if the bytes alone match neither side.
func (r *reverter) identify(ctx context.Context, f *file, content []byte, d workcopy.Difference) (filtered bool) {
	if !f.current().Exists() {
		f.id = ""
		return false
	}
	plain := workcopy.BlobID(content, max(len(d.Before.ID), len(d.After.ID)))
	if f.id != "" {
		return f.id != plain
	}
	if f.id = plain; plain == d.Before.ID || plain == d.After.ID || f.current().Link {
		return false
	}
	var id strings.Builder
	if r.e.Repo.Stream(ctx, bytes.NewReader(content), &id, "-c", "core.safecrlf=false", "hash-object", "--stdin", "--path="+string(f.now.Path)) == nil {
		f.id = strings.TrimSpace(id.String())
	}
	return f.id != plain
}

// merge returns the content without the turn's change and with all that was written since, or nil if the two overlap.
func (r *reverter) merge(ctx context.Context, d workcopy.Difference, content, earlier []byte) []byte {
	var made bytes.Buffer
	if content == nil || r.e.Code.Trees().Git().Stream(ctx, nil, &made, "cat-file", "--filters", "--path="+string(d.After.Path), d.After.ID) != nil {
		return nil
	}
	args := []string{"merge-file", "--stdout", "--quiet", "--"}
	for _, text := range [][]byte{content, withLineEndsOf(content, made.Bytes()), withLineEndsOf(content, earlier)} {
		staged, err := r.draft.Stage(workcopy.File{Permissions: 0o600}, text)
		if err != nil {
			return nil
		}
		args = append(args, r.draft.Full(staged))
	}
	merged := bytes.NewBuffer([]byte{})
	if r.e.Repo.Stream(ctx, nil, merged, args...) != nil {
		return nil
	}
	return merged.Bytes()
}

// withLineEndsOf converts a text to CRLF if the model has only CRLF and the text has none. A snapshot has LF where git converts.
func withLineEndsOf(model, text []byte) []byte {
	lf, crlf := []byte("\n"), []byte("\r\n")
	if n := bytes.Count(model, crlf); n == 0 || n != bytes.Count(model, lf) || bytes.Contains(text, crlf) || isBinary(text) {
		return text
	}
	return bytes.ReplaceAll(text, lf, crlf)
}

// withMode lets whoever may read a file run it, or nobody.
func withMode(permissions fs.FileMode, mode string) fs.FileMode {
	if mode == workcopy.ExecutableMode {
		return permissions | 0o100 | permissions&0o444>>2
	}
	return permissions &^ 0o111
}

// finish returns the draft, and the files that are left. It also plans to unstage what the turns staged since they began.
func (r *reverter) finish(ctx context.Context, began time.Time) (*workcopy.Draft, []Left, error) {
	reasons := maps.Clone(r.others)
	for name, f := range r.files {
		if delete(reasons, name); f.left != "" {
			reasons[name] = f.left
		} else if f.next != nil {
			r.draft.Replace(f.now, *f.next)
		}
	}
	for _, name := range r.draft.DropBlocked() {
		reasons[name] = blocked
	}
	var left []Left
	for _, name := range slices.Sorted(maps.Keys(reasons)) {
		left = append(left, Left{Path: string(name), Reason: reasons[name]})
	}
	made := map[workcopy.Name][]string{}
	for _, swap := range r.draft.Files {
		made[swap.After.Path] = r.files[swap.After.Path].made
	}
	if index, err := os.Stat(filepath.Join(r.e.Repo.GitDir, "index")); err != nil || index.ModTime().Before(began.Add(-2*time.Second)) {
		return r.draft, left, nil
	}
	return r.draft, left, r.draft.Unstage(ctx, made)
}
