package workcopy

import (
	"context"
	"maps"
	"slices"
)

// Request asks for one worktree to be given another's code.
type Request struct {
	// Have is what [Read] has just said of the worktree, passing over Except. The repository must hold Want's objects.
	Have, Want *Code
	Except     string
	// Content returns the content that has a sum.
	Content func(sum string) ([]byte, error)
	// Outdated, if set, is code that Want was made from, and none of which was put aside.
	// Given says that it came from another machine, and was not written here.
	Outdated *Code
	Given    bool
	// Undone, if set, is a pull that was taken back, and whose code led to Want. What it replaced may be replaced again.
	Undone *Change
	// Setup recognises the changes that only set Stateport up on this machine, and so are not the user's work.
	Setup Setup
}

// Setup knows the parts of settings files that Stateport's own setup writes.
type Setup interface {
	// IsOnlyChange reports whether a file differs from its commit by nothing else.
	IsOnlyChange(ctx context.Context, path string) bool
	// AddTo returns other content for a file, with the parts that the file has now.
	AddTo(path string, content []byte) []byte
}

// Restoration is a planned restore.
type Restoration struct {
	*Draft
	// Result is the code that the worktree will have.
	Result *Code
	// Removed lists the uncommitted files that will go, and Submodules those whose commit will change.
	Removed, Submodules []Name
}

type restorer struct {
	Request
	Restoration
	// committed is what differs between the two commits.
	committed map[Name]Difference
	// inCommit is what Want's commit has at each path that may need it.
	inCommit map[Name]Entry
	// onlySetup and notSent hold the uncommitted files that the restore leaves alone:
	// those that only setup has changed, and those whose newer form did not travel.
	onlySetup, notSent map[Name]bool
	// index is read when it is first needed. sparse is nil without a sparse checkout.
	index, sparse index
}

// Restore plans to give the worktree the wanted branch, commit, files and index, or returns an [Obstacle].
func (j *Journal) Restore(ctx context.Context, req Request) (*Restoration, error) {
	if err := checkGitIsIdle(j.repo); err != nil {
		return nil, err
	}
	tip, err := CheckBranch(ctx, j.repo, req)
	if err != nil {
		return nil, err
	}
	r, result := &restorer{Request: req}, *req.Want
	if r.Draft, err = j.Draft(Pull); err != nil {
		return nil, err
	}
	result.Files = slices.Clone(result.Files)
	r.Result, r.From, r.To, r.tip = &result, req.Have.position(), req.Want.position(), &tip
	for _, step := range []func(context.Context) error{r.compare, r.planFiles, r.planIndex, r.checkOwnWork, r.checkStaged, r.checkUnseenFiles} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return &r.Restoration, nil
}

func (r *restorer) compare(ctx context.Context) (err error) {
	if r.committed, err = Compare(ctx, r.repo, r.Have.Head, r.Want.Head); err != nil {
		return err
	}
	if r.sparse, err = r.sparseIndex(ctx, r.Want.Head); err != nil {
		return err
	}
	r.onlySetup, r.notSent = map[Name]bool{}, map[Name]bool{}
	for _, name := range slices.Concat(r.Want.TooLarge, r.Want.Ignored) {
		r.notSent[name] = true
	}
	var unknown []Name
	for _, file := range r.Have.Files {
		r.onlySetup[file.Path] = r.Setup.IsOnlyChange(ctx, string(file.Path))
		if _, wanted := r.Want.file(file.Path); !wanted {
			unknown = append(unknown, file.Path)
		}
	}
	for _, entry := range r.Have.Staged {
		unknown = append(unknown, entry.Path)
	}
	r.inCommit, err = entriesIn(ctx, r.repo, r.Want.Head, unknown)
	for name, difference := range r.committed {
		r.inCommit[name] = difference.After
	}
	return err
}

// keeps reports whether an uncommitted file stays as it is, whatever Want has.
func (r *restorer) keeps(name Name) bool {
	wanted, isUncommitted := r.Want.file(name)
	hasContent := wanted.Exists() || !isUncommitted && r.committed[name].After.ID != ""
	return r.notSent[name] || r.onlySetup[name] && !hasContent
}

// planFiles stages all new content before it looks at the worktree, since git may have to fetch some.
func (r *restorer) planFiles(ctx context.Context) error {
	var paths []Name
	var fromCommit []Entry
	for name, entry := range r.inCommit {
		_, uncommitted := r.Want.file(name)
		if !uncommitted && !r.keeps(name) && !r.staysOffDisk(name) {
			paths, fromCommit = append(paths, name), append(fromCommit, entry)
		}
	}
	staged, err := r.CheckOut(ctx, r.repo.Online(), fromCommit) // a partial clone or Git LFS may lack it
	if err != nil {
		return err
	}
	for _, file := range r.Want.Files {
		if now, _ := r.Have.file(file.Path); r.keeps(file.Path) || now.same(file) {
			continue
		}
		paths = append(paths, file.Path)
		if !file.Exists() {
			continue
		}
		content, err := r.Content(file.Sum)
		if err != nil {
			return err
		}
		if staged[file.Path], err = r.Stage(file, content); err != nil {
			return err
		}
	}
	files, err := r.journal.Look(paths)
	slices.Sort(paths)
	for _, name := range paths {
		now, seen := r.Have.file(name)
		if !seen {
			now = files[name]
		}
		if err == nil && r.onlySetup[name] {
			staged[name], err = r.withSetup(staged[name])
		}
		if r.Replace(now, staged[name]); seen && now.Exists() && !staged[name].Exists() {
			r.Removed = append(r.Removed, name)
		}
	}
	return err
}

func (r *restorer) staysOffDisk(name Name) bool {
	_, uncommitted := r.Want.file(name)
	return r.sparse[name].Sparse && !uncommitted && !exists(r.repo.Root, name)
}

func (r *restorer) withSetup(theirs Staged) (Staged, error) {
	content, err := r.Draft.Content(theirs)
	if err != nil || theirs.Link {
		return theirs, err
	}
	merged, err := r.Stage(theirs.File, r.Setup.AddTo(string(theirs.Path), content))
	if at := slices.IndexFunc(r.Result.Files, func(f File) bool { return f.Path == theirs.Path }); at >= 0 {
		r.Result.Files[at] = merged.File
	}
	return merged, err
}

// planIndex makes the index Want's commit, with what was staged there staged here.
func (r *restorer) planIndex(ctx context.Context) error {
	wanted := map[Name]indexEntry{}
	for name, difference := range r.committed {
		wanted[name] = indexEntry{Entry: difference.After, Sparse: r.staysOffDisk(name)}
	}
	for _, entry := range r.Have.Staged {
		if !r.keeps(entry.Path) {
			wanted[entry.Path] = indexEntry{Entry: r.inCommit[entry.Path]}
		}
	}
	for _, file := range r.Have.Files {
		if _, planned := wanted[file.Path]; file.IntentToAdd && !planned && !r.keeps(file.Path) {
			wanted[file.Path] = indexEntry{Entry: Entry{Path: file.Path}}
		}
	}
	for _, file := range r.Want.Files {
		if file.IntentToAdd {
			wanted[file.Path] = indexEntry{Entry: Entry{Path: file.Path}, IntentToAdd: true}
		} else if entry := r.sparse[file.Path]; entry.Sparse { // or git would not show the change
			wanted[file.Path] = indexEntry{Entry: entry.Entry}
		}
	}
	for _, entry := range r.Want.Staged {
		wanted[entry.Path] = indexEntry{Entry: entry}
	}
	if len(wanted) == 0 {
		return nil
	}
	err := r.loadIndex(ctx)
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		before, after := r.index[name], wanted[name]
		before.Path, before.hidden = name, false
		if file, _ := r.Have.file(name); file.IntentToAdd {
			before = indexEntry{Entry: Entry{Path: name}, IntentToAdd: true}
		}
		if before == after {
			continue
		}
		r.Index = append(r.Index, indexSwap{before, after})
		if after.Mode == gitlinkMode && !after.Sparse && exists(r.repo.Root, name+"/.git") {
			r.Submodules = append(r.Submodules, name)
		}
	}
	return err
}

func (r *restorer) loadIndex(ctx context.Context) (err error) {
	if r.index == nil {
		r.index, err = readIndex(ctx, r.repo)
	}
	return err
}
