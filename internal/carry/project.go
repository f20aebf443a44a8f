package carry

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/workcopy"
)

var errOtherProject = errors.New("it is from another project")

// project holds what shows whether two clones are of the same project.
type project struct {
	// Roots are the first commits. A shallow clone cannot know them.
	Roots   []string `json:"roots,omitempty"`
	Shallow bool     `json:"shallow,omitempty"`
	// Origin is the last part of the usual remote's address, and Folder the name of the project's folder.
	Origin string `json:"origin,omitempty"`
	Folder string `json:"folder"`
	// Port is the id of its oldest port.
	Port string `json:"port,omitempty"`
}

// describeProject describes this clone. The caller passes the roots if it knows them, since finding them reads the whole history.
func describeProject(ctx context.Context, e *engine.Engine, t target, roots []string) project {
	p := project{Roots: roots, Folder: filepath.Base(filepath.Dir(e.Store.Dir()))}
	address := strings.TrimSuffix(strings.TrimRight(t.config.urls[t.config.followed], `/\`), ".git")
	p.Origin = strings.ToLower(address[strings.LastIndexAny(address, `/\:`)+1:])
	if repo := e.Repo; repo != nil && roots == nil {
		if _, err := os.Stat(filepath.Join(repo.CommonDir, "shallow")); err == nil {
			p.Shallow = true
			return p
		}
		// HEAD alone may be on a branch with a root of its own.
		roots := slices.Concat([]string{"rev-list", "--max-parents=0", "--ignore-missing", "HEAD", "--branches"}, mainBranches(t.config.followed), []string{"--"})
		if listing, _ := repo.Output(ctx, roots...); listing != "" { // there may be no commit yet
			p.Roots = strings.Fields(listing)
		}
	}
	return p
}

// owns reports whether a manifest is from this project. The cheap evidence comes first.
func (p project) owns(ctx context.Context, e *engine.Engine, m *manifest) bool {
	other := m.Project
	if slices.ContainsFunc(other.Roots, func(root string) bool { return slices.Contains(p.Roots, root) }) {
		return true
	}
	if repo := e.Repo; repo != nil && len(workcopy.Present(ctx, repo, slices.Concat(other.Roots, m.Bases))) > 0 {
		return true
	}
	history, _ := e.Store.Read() // a damaged port is reported where it matters
	if history.Port(other.Port) != nil {
		return true
	}
	switch {
	case p.Shallow || other.Shallow:
		return p.Origin != "" && p.Origin == other.Origin
	case p.Roots == nil && len(history.Ports()) == 0:
		return true // there is nothing here yet
	}
	return (p.Roots == nil || other.Roots == nil) && p.Folder == other.Folder
}
