package snapshot

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// project is a real repository with a store.
type project struct {
	*Worktree
	t *testing.T
}

func newProject(t *testing.T, initFlags ...string) project {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	_, err = (&git.Repo{Root: root}).Output(t.Context(), append([]string{"init", "-q"}, initFlags...)...)
	must(t, err)
	store, err := port.Find(root)
	must(t, err)
	p := project{New(git.At(root), store), t}
	p.write("README.md", "A project.\n")
	p.git("add", ".")
	p.commit()
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p project) git(args ...string) string {
	p.t.Helper()
	out, err := p.Trees().git.Output(p.t.Context(), args...)
	must(p.t, err)
	return out
}

func (p project) commit() {
	_, err := p.repo.Output(p.t.Context(), "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Go on", "--allow-empty")
	must(p.t, err)
}

// clear makes way for a file, where there may be a folder, or a file in place of one of its folders.
func (p project) clear(name string) (path string) {
	path = filepath.Join(p.repo.Root, name)
	for dir := filepath.Dir(path); dir != p.repo.Root; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			must(p.t, os.Remove(dir))
		}
	}
	must(p.t, errors.Join(os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o755)))
	return path
}

func (p project) write(name, content string) {
	must(p.t, os.WriteFile(p.clear(name), []byte(content), 0o644))
}

// takeBothWays returns the snapshot's tree, and whether it was written without git. It fails unless git writes the same.
func (p project) takeBothWays() (tree string, direct bool) {
	p.t.Helper()
	taken, err := p.Save(p.t.Context())
	must(p.t, err)
	index, err := taken.scanner.parseIndex(filepath.Join(p.repo.GitDir, "index"))
	if !errors.Is(err, git.ErrPartialIndex) {
		must(p.t, err)
	}
	scratch := p.t.TempDir()
	must(p.t, index.writeTo(filepath.Join(scratch, "index")))
	other := p.repo.With("GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_OBJECT_DIRECTORY="+scratch, alternates(objectsOf(p.repo)))
	var byGit string
	for _, command := range []string{"update-index --no-assume-unchanged README.md", "add -A --ignore-errors", "rm -rqf --cached --ignore-unmatch .stateport", "write-tree"} {
		byGit, _ = other.Output(p.t.Context(), slices.Concat(indexSettings, strings.Fields(command))...) // it may refuse a name
	}
	if taken.Tree != byGit {
		p.t.Fatalf("the tree is not git's, for %+v:\n%s", taken.Status.Changes, p.git("ls-tree", "-r", taken.Tree))
	}
	return taken.Tree, taken.scanner.hashDirectly(taken.diff) != nil
}

var names = []string{"a", "a.b", "a0", "a/b", "a/b/c", "a/b.c", "a-b/c", "b/ü n", "b/c/d/e", "ignored.log", ".stateport/config.toml"}

func (p project) changeAtRandom(random *rand.Rand) {
	name, content := names[random.IntN(len(names))], fmt.Sprintln(random.IntN(4))
	switch random.IntN(14) {
	case 0, 1:
		p.clear(name)
	case 2:
		must(p.t, os.WriteFile(p.clear(name), []byte(content), 0o755))
		_, _ = p.repo.Output(p.t.Context(), "add", name) // it refuses an ignored one
	case 3:
		_ = os.Symlink("README.md", p.clear(name)) // Windows may not allow it
		_, _ = p.repo.Output(p.t.Context(), "add", name)
		p.commit()
	case 4, 5:
		_, _ = p.repo.Output(p.t.Context(), "add", "-A")
	case 6:
		p.commit()
	case 7:
		_, _ = p.repo.Output(p.t.Context(), "rm", "-rqf", "--cached", name) // it may not be tracked
	default:
		p.write(name, content)
	}
}

func TestTreesAndTheirDifferencesAreGits(t *testing.T) {
	p, random := newProject(t), rand.New(rand.NewPCG(1, 2))
	p.write(".gitignore", "*.log\n")
	trees, directly := []string{p.git("rev-parse", "HEAD")}, 0
	const steps = 120
	for step := range steps {
		p.changeAtRandom(random)
		seen, err := p.Read(t.Context())
		must(t, err)
		earlier := trees[random.IntN(len(trees))]
		differences, err := seen.Trees.Diff(t.Context(), earlier, seen.Tree)
		must(t, err)
		blobs, err := seen.Trees.Blobs(t.Context(), seen.Tree, names)
		must(t, err)

		tree, direct := p.takeBothWays()
		if trees = append(trees, tree); direct {
			directly++
		}
		byGit := &Trees{git: p.Trees().git} // with no folder to read objects from
		wantDifferences, err := byGit.Diff(t.Context(), earlier, tree)
		must(t, err)
		wantBlobs, err := byGit.Blobs(t.Context(), tree, names)
		must(t, err)
		if diff := cmp.Diff([]any{tree, wantDifferences, wantBlobs}, []any{seen.Tree, differences, blobs}); diff != "" {
			t.Fatalf("step %d (-git +ours):\n%s", step, diff)
		}
		if step == steps/2 {
			_, err = p.Upkeep(t.Context(), keepAll())
			must(t, err)
		}
	}
	if directly < steps/2 {
		t.Errorf("only %d of %d trees were written without git", directly, steps)
	}
	stored, err := readInventory(p.store.Path(port.Objects))
	must(t, err)
	if len(stored.packs) != 1 || slices.ContainsFunc(stored.loose, func(file objectFile) bool { return slices.Contains(stored.packs[0].ids, file.ids[0]) }) {
		t.Errorf("there are %d packs, or an object was stored again after it was packed", len(stored.packs))
	}
	// The store has every tree by itself, and git accepts them.
	_, err = p.repo.With("GIT_OBJECT_DIRECTORY="+stored.dir).Feed(t.Context(), strings.Join(trees[1:], "\n")+"\n", "rev-list", "--objects", "--filter=blob:none", "--stdin")
	must(t, err)
}

func keepAll() Policy {
	return Policy{Uses: func() ([]Use, error) { return nil, nil }, Now: time.Now(), MaxBytes: 1 << 30}
}

func TestGitWritesWhatItsSettingsMayChange(t *testing.T) {
	const filter = "[filter \"upper\"]\n\tclean = tr a-z A-Z\n"
	inHome := func(p project, name, content string) {
		path := filepath.Join(os.Getenv("HOME"), name)
		must(p.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
	}
	for name, arrange := range map[string]func(project){
		"line ends": func(p project) { p.git("config", "core.autocrlf", "true"); p.write("a/b", "one\r\n") },
		"ident":     func(p project) { p.write("a/.gitattributes", "* ident\n") },
		"filter":    func(p project) { p.write(".gitattributes", "b filter=upper\n") },
		"info":      func(p project) { p.write(".git/info/attributes", "b filter=upper\n") },
		"user":      func(p project) { inHome(p, ".config/git/attributes", "b filter=upper\n") },
		"named":     func(p project) { p.git("config", "--global", "core.attributesFile", "~/mine") },
		"included":  func(p project) { p.git("config", "include.path", "~/naming") },
		"worktree": func(p project) {
			p.git("config", "extensions.worktreeConfig", "true")
			p.git("config", "--worktree", "core.attributesFile", "~/mine")
		},
		"system": func(p project) {
			p.t.Setenv("GIT_CONFIG_NOSYSTEM", "0")
			p.t.Setenv("GIT_CONFIG_SYSTEM", filepath.Join(os.Getenv("HOME"), "naming"))
		},
		"environment": func(p project) { p.t.Setenv("GIT_CONFIG_PARAMETERS", "'core.attributesFile=~/mine'") },
		"modes": func(p project) {
			p.git("config", "core.fileMode", "false")
			must(p.t, os.Chmod(filepath.Join(p.repo.Root, "a/b"), 0o755))
		},
		"refused name": func(p project) { p.write("git~1/config", "x") },
		"assume unchanged": func(p project) {
			p.git("update-index", "--assume-unchanged", "README.md")
			p.write("README.md", "New.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			inHome(p, ".gitconfig", filter)
			inHome(p, "mine", "b filter=upper\n")
			inHome(p, "naming", "[core]\n\tattributesFile = ~/mine\n")
			p.write("a/b", "$Id: 1 $\n")
			if _, direct := p.takeBothWays(); !direct {
				t.Fatal("an ordinary edit was left to git")
			}
			arrange(p)
			if _, direct := p.takeBothWays(); direct && runtime.GOOS != "windows" {
				t.Error("it was not left to git")
			}
		})
	}
}

func TestEveryKindOfIndexGivesGitsTree(t *testing.T) {
	for _, command := range []string{
		"add -N new", "update-index --split-index", "update-index --index-version=4",
		"sparse-checkout set a", "sparse-checkout set --sparse-index a", "init --object-format=sha256",
	} {
		t.Run(command, func(t *testing.T) {
			var flags []string
			if flag, isInit := strings.CutPrefix(command, "init "); isInit {
				flags = []string{flag}
			}
			p := newProject(t, flags...)
			for _, name := range []string{"a/b", "a/" + strings.Repeat("long", 50), "a/z", "b/c/d"} {
				p.write(name, name)
			}
			_, err := p.repo.Output(t.Context(), "add", "-A")
			must(t, err)
			p.commit()
			p.write("new", "new")
			p.git(strings.Fields(command)...)
			for _, content := range []string{"hashed here\n", "hashed by git\r\n"} {
				p.write("a/b", content)
				p.takeBothWays()
			}
		})
	}
}
