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
	// addresses are the ways to it, as git takes them. A push uses the first, and a pull the first at which it finds anything.
	addresses []string
	config    gitConfig
}

// findTarget tells a remote from a file. A relative path starts at dir.
func findTarget(ctx context.Context, repo *git.Repo, dir, given string) (target, error) {
	t := target{config: readGitConfig(ctx, repo)}
	path := absolute(dir, given)
	info, statErr := os.Stat(path)
	host, _, hasColon := strings.Cut(given, ":")
	switch {
	case given == "" && t.config.pushedTo == "":
		return t, ErrNoRemote
	case given == "" || t.config.urls[given] != "":
		t.remote = cmp.Or(given, t.config.pushedTo)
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
	t.addresses = []string{t.config.pushAddress(ctx, repo, t.remote), t.remote}
	if given == "" { // the other machine's settings may differ
		t.addresses = append(t.addresses, t.config.named(t.config.followed, "origin")...)
	}
	t.addresses = distinct(t.addresses)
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

// id is the same for a remote's name and its address, and is fit for a file's name.
func (t target) id() string {
	return workcopy.Sum([]byte(cmp.Or(t.config.urls[t.addresses[0]], t.addresses[0])))[:16]
}

// distinct keeps the first of each text.
func distinct(texts []string) (kept []string) {
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
