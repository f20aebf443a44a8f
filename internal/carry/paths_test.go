package carry

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/workcopy"
)

// Each payload is sealed with the right key, as a faulty or compromised machine of the user's could.
func TestNoPathLeavesTheProject(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	key, top := newKey(t), t.TempDir()
	dir := filepath.Join(top, "shop")
	git := func(input string, args ...string) string {
		cmd := exec.Command("git", slices.Concat([]string{"-C", dir, "-c", "user.name=dev", "-c", "user.email=dev@example.com"}, args)...)
		cmd.Stdin = strings.NewReader(input)
		out, err := cmd.Output()
		must(t, err)
		return strings.TrimSpace(string(out))
	}
	must(t, os.Mkdir(dir, 0o755))
	must(t, os.Symlink("..", filepath.Join(dir, "up")))
	must(t, os.Symlink(".git", filepath.Join(dir, "inside")))
	git("", "init", "-q", "-b", "main")
	git("", "add", ".")
	git("", "commit", "-qm", "Begin")
	head := git("", "rev-parse", "HEAD")
	commitWith := func(folder string) string {
		inner := git("100644 blob "+git("..", "hash-object", "-w", "--stdin")+"\tplanted\n", "mktree")
		return git("", "commit-tree", "-m", "Plant", "-p", head, git("040000 tree "+inner+"\t"+folder+"\n", "mktree"))
	}

	sum := workcopy.Sum([]byte(".."))
	pull := func(code workcopy.Code) (*Pulled, error) {
		m := manifest{Version: payloadVersion, Project: project{Roots: []string{head}}, Work: &version{ID: randomName(8), Code: &code}}
		folder := &spools{dir: t.TempDir()}
		defer folder.close()
		content, p := folder.create(2), &outgoing{sent: sent{Manifest: m}, spools: map[string]*spool{}}
		_, _ = content.Write([]byte(".."))
		p.add(filesPart, content)
		p.Manifest.Contents = map[string]location{sum: {Part: content.name, Size: 2}}
		file := filepath.Join(t.TempDir(), "work.stateport")
		_, err := writeFile(key, file, p)
		must(t, err)
		e, err := engine.Open(engine.Options{Dir: dir, Now: time.Now})
		must(t, err)
		return Pull(t.Context(), e, key, PullRequest{Dir: dir, From: file})
	}
	withFiles := func(paths ...string) workcopy.Code {
		code := workcopy.Code{Branch: "main", Head: head}
		for i, path := range paths {
			code.Files = append(code.Files, workcopy.File{Path: workcopy.Name(path), Sum: sum, Permissions: 0o644, Link: i < len(paths)-1})
		}
		return code
	}
	for _, code := range []workcopy.Code{
		withFiles("../planted"), withFiles(filepath.Join(top, "planted")), withFiles("a/../../planted"),
		withFiles(".git/planted"), withFiles(".GIT/planted"), withFiles("a/.git/planted"), withFiles(".git. /planted"), withFiles(".g\u200cit/planted"),
		withFiles(".stateport/ports/planted"), withFiles("up/planted"), withFiles("inside/planted"), withFiles("link", "link/planted"),
		{Branch: "main", Head: commitWith("..")}, {Branch: "main", Head: commitWith(".git")},
		{Branch: "../../planted", Head: head}, {Branch: "main", Head: "--output=planted"},
		{Branch: "main", Head: head, Staged: []workcopy.Entry{{Path: "../planted", Mode: "100644", ID: head}}},
	} {
		if pulled, err := pull(code); err == nil && pulled.Code.Outcome != Refused {
			t.Errorf("%+v was %s", code, pulled.Code.Outcome)
		}
		must(t, filepath.WalkDir(top, func(path string, _ os.DirEntry, err error) error {
			if filepath.Base(path) == "planted" {
				t.Fatalf("%+v wrote %s", code, path)
			}
			return err
		}))
	}
	if _, err := pull(withFiles("a/planted")); err != nil || git("", "status", "--short", "-uall") != "?? a/planted" {
		t.Errorf("a sound path was not restored: %v", err)
	}
}
