package carry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/prose"
)

// target is what is pushed to or pulled from: a file, or else a remote.
type target struct {
	file string
	// remote is a remote's name, an address or a repository's path.
	remote string
	config gitConfig
}

// gitConfig is what carrying needs of the repository's configuration.
type gitConfig struct {
	// urls has each remote's address, and usual names the branch's remote, else origin, else the only one.
	urls         map[string]string
	usual        string
	objectFormat string
}

func readGitConfig(ctx context.Context, repo *git.Repo) gitConfig {
	config := gitConfig{urls: map[string]string{}, objectFormat: "sha1"}
	if repo == nil {
		return config
	}
	listing, _ := repo.Output(ctx, "config", "-z", "--get-regexp", `^(remote\..*\.url|branch\..*\.remote|extensions\.objectformat)$`) // it fails if none is set
	ofBranch, branch := "", repo.Branch()
	for _, entry := range git.Split(listing) {
		switch key, value, _ := strings.Cut(entry, "\n"); {
		case key == "extensions.objectformat":
			config.objectFormat = value
		case key == "branch."+branch+".remote":
			ofBranch = value
		case strings.HasPrefix(key, "remote."):
			config.urls[strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".url")] = value
		}
	}
	for name := range config.urls {
		if name == ofBranch || config.usual == "" && (name == "origin" || len(config.urls) == 1) {
			config.usual = name
		}
	}
	return config
}

// findTarget tells a remote from a file. A relative path starts at dir.
func findTarget(ctx context.Context, repo *git.Repo, dir, given string) (target, error) {
	t := target{config: readGitConfig(ctx, repo)}
	path := absolute(dir, given)
	info, statErr := os.Stat(path)
	host, _, hasColon := strings.Cut(given, ":")
	switch {
	case given == "" && t.config.usual == "":
		return t, ErrNoRemote
	case given == "" || t.config.urls[given] != "":
		t.remote = cmp.Or(given, t.config.usual)
	case strings.HasPrefix(given, "-"):
		return t, fmt.Errorf("%q cannot name a remote or a file", given)
	case statErr != nil && hasColon && filepath.VolumeName(given) == "" && !strings.ContainsAny(host, `/\`):
		t.remote = given
	case statErr == nil && info.IsDir() && !isRepository(path):
		return t, fmt.Errorf("%s is a folder and no git repository; name a file in it", given)
	case statErr == nil && info.IsDir(), statErr != nil && strings.HasSuffix(path, ".git"):
		t.remote = path
	case statErr == nil && !info.Mode().IsRegular():
		return t, fmt.Errorf("%s is not a regular file", given)
	case statErr != nil && !strings.ContainsAny(given, `./\`):
		return t, fmt.Errorf("there is no remote named %q%s\nFor a file of that name, write ./%[1]s", given, prose.Suggest(given, slices.Sorted(maps.Keys(t.config.urls))))
	default:
		t.file = path
	}
	if t.remote != "" && repo == nil {
		return t, errors.New("a remote needs git, and this project is not a git repository; name a file")
	}
	return t, nil
}

func isRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "HEAD"))
	return err == nil || git.At(dir) != nil
}

// absolute returns a path that may start at dir in full, and without links.
func absolute(dir, path string) string {
	if !filepath.IsAbs(path) {
		dir, _ = filepath.Abs(dir) // the engine has found it
		path = filepath.Join(withoutLinks(dir), path)
	}
	return withoutLinks(path)
}

// withoutLinks resolves as much of a path as exists.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return cmp.Or(resolved, path)
	}
	return filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path))
}

// String names the target without any password in its address.
func (t target) String() string {
	if address, err := url.Parse(t.remote); err == nil && address.User != nil {
		address.User = nil
		return address.String()
	}
	return cmp.Or(t.file, t.remote)
}

// namedRemote returns the remote's name, or "" for a file or an address.
func (t target) namedRemote() string {
	if t.config.urls[t.remote] == "" {
		return ""
	}
	return t.remote
}

// id is the same for a remote's name and its address, and is fit for a file's name.
func (t target) id() string {
	return workcopy.Sum([]byte(cmp.Or(t.config.urls[t.remote], t.remote)))[:16]
}
