package snapshot

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// Trees reads snapshots and commits alike.
type Trees struct {
	git *git.Repo
	// objectDirs are the folders that git reads objects from.
	objectDirs []string
	// held has, by id, the objects that a [Worktree.Read] made and did not store, so that git cannot
	// see them, and the trees that were fetched from git to compare them with. It is nil otherwise.
	held map[string][]byte
}

// Git returns the worktree, set up so that its commands can read the snapshots too.
func (t *Trees) Git() *git.Repo { return t.git }

// Trees returns a reader of the stored snapshots, or nil without git.
func (w *Worktree) Trees() *Trees {
	if w.repo == nil {
		return nil
	}
	dirs := w.storedObjects()
	return &Trees{git: w.repo.With(alternates(dirs...)), objectDirs: append(dirs, objectsOf(w.repo))}
}

// storedObjects returns the store's object folder, unless it came through git.
func (w *Worktree) storedObjects() []string {
	if _, err := os.Stat(w.store.Path(port.Objects)); err != nil || !w.store.Trusts(port.Objects) {
		return nil
	}
	return []string{w.store.Path(port.Objects)}
}

// onStoredObjects returns the worktree, set up so that its commands read and write the store's objects alone.
func (w *Worktree) onStoredObjects() *git.Repo {
	return w.repo.With("GIT_OBJECT_DIRECTORY=" + w.store.Path(port.Objects))
}

func objectsOf(repo *git.Repo) string { return filepath.Join(repo.CommonDir, "objects") }

// alternates quotes each folder, since one may hold the list's separator.
func alternates(dirs ...string) string {
	quoted := make([]string, len(dirs))
	for i, dir := range dirs {
		quoted[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir) + `"`
	}
	return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(quoted, string(os.PathListSeparator))
}

// Difference is a path that two trees disagree on.
type Difference struct {
	Path string
	// Status is git's letter: A, D, M or T.
	Status byte
}

// Diff lists what differs between two trees or commits. It fails if either is gone.
func (t *Trees) Diff(ctx context.Context, from, to string) ([]Difference, error) {
	if from == to {
		return nil, nil
	}
	for from != "" && to != "" {
		differences, missing := t.compare(from, to)
		if missing == nil {
			return differences, nil
		}
		if t.held[from] == nil && t.held[to] == nil {
			break
		}
		if err := t.fetch(ctx, missing); err != nil {
			return nil, err
		}
	}
	out, err := t.git.Output(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", "--name-status", from, to)
	var differences []Difference
	for pair := range slices.Chunk(git.Split(out), 2) {
		differences = append(differences, Difference{Status: pair[0][0], Path: pair[len(pair)-1]})
	}
	return differences, err
}

// Paths returns the paths of the differences.
func Paths(differences []Difference) []string {
	paths := make([]string, len(differences))
	for i, d := range differences {
		paths[i] = d.Path
	}
	return paths
}

// Blobs returns the object id that each file or folder has in a tree, "" if it has none.
func (t *Trees) Blobs(ctx context.Context, tree string, paths []string) (map[string]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	if blobs, ok := t.lookUp(tree, paths); ok && tree != "" {
		return blobs, nil
	}
	const mostArguments = 100
	args := []string{"ls-tree", "-z", "-t", tree, "--"}
	if len(paths) > mostArguments {
		args = slices.Insert(args, 1, "-r")
	} else {
		args = append(args, paths...)
	}
	out, err := t.git.Output(ctx, args...)
	if err != nil {
		return nil, err
	}
	blobs := make(map[string]string, len(paths))
	for _, path := range paths {
		blobs[path] = ""
		if path == "." {
			blobs[path] = tree
		}
	}
	for _, line := range git.Split(out) {
		about, path, _ := strings.Cut(line, "\t")
		if _, wanted := blobs[path]; wanted {
			blobs[path] = about[strings.LastIndexByte(about, ' ')+1:]
		}
	}
	return blobs, nil
}

// Within reports whether a file is the path or lies below it.
func Within(file, scope string) bool {
	rest, begins := strings.CutPrefix(file, path.Clean(scope))
	return scope == "." || file == scope || begins && strings.HasPrefix(rest, "/")
}

// Overlap reports whether two paths are the same, or one lies below the other.
func Overlap(a, b string) bool { return Within(a, b) || Within(b, a) }
