package carry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// gitConfig is what carrying needs of the repository's configuration.
type gitConfig struct {
	settings []setting
	// urls has each remote's address. followed names the branch's remote, else origin,
	// else the only one. pushedTo names the one that `git push` goes to.
	urls               map[string]string
	followed, pushedTo string
	objectFormat       string
}

type setting struct{ scope, key, value string }

func listSettings(ctx context.Context, repo *git.Repo) (settings []setting) {
	listing, _ := repo.Output(ctx, "config", "-z", "--list", "--show-scope") // what git cannot read fails the next command too
	for pair := range slices.Chunk(git.Split(listing), 2) {
		key, value, hasValue := strings.Cut(pair[len(pair)-1], "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, setting{pair[0], key, value})
	}
	return settings
}

func readGitConfig(ctx context.Context, repo *git.Repo) gitConfig {
	c := gitConfig{urls: map[string]string{}}
	if repo == nil {
		return c
	}
	c.settings = listSettings(ctx, repo)
	last, only := map[string]string{}, ""
	for _, s := range c.settings {
		last[s.key] = s.value
		if rest, ofRemote := strings.CutPrefix(s.key, "remote."); ofRemote && strings.HasSuffix(rest, ".url") {
			only = strings.TrimSuffix(rest, ".url")
			c.urls[only] = s.value
		}
	}
	if len(c.urls) > 1 {
		only = ""
	}
	branch := "branch." + repo.Branch()
	c.followed = cmp.Or(c.named(last[branch+".remote"], "origin", only)...)
	c.pushedTo = cmp.Or(c.named(last[branch+".pushremote"], last["remote.pushdefault"], c.followed)...)
	c.objectFormat = cmp.Or(last["extensions.objectformat"], "sha1")
	return c
}

// named returns those of the names that are remotes.
func (c gitConfig) named(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return c.urls[name] == "" })
}

// pushAddress returns where git pushes for a remote, if it has a setting for that, and otherwise the name itself.
func (c gitConfig) pushAddress(ctx context.Context, repo *git.Repo, name string) string {
	redirects := func(s setting) bool {
		return s.key == "remote."+name+".pushurl" || strings.HasSuffix(s.key, ".pushinsteadof")
	}
	if c.urls[name] == "" || !slices.ContainsFunc(c.settings, redirects) {
		return name
	}
	address, _ := repo.Output(ctx, "remote", "get-url", "--push", "--", name) // then the name serves
	return cmp.Or(address, name)
}

// environment returns the variables that give another repository the settings which it does not have by itself.
// They are read anew each time, and no file holds a copy, since some are credentials.
func (c gitConfig) environment(ctx context.Context, other *git.Repo) (env []string) {
	theirs := c.settings
	if slices.ContainsFunc(c.settings, func(s setting) bool { return strings.HasPrefix(s.key, "includeif.") }) {
		theirs = listSettings(ctx, other) // a conditional include may not apply there
	}
	for _, s := range c.settings {
		section, _, _ := strings.Cut(s.key, ".")
		has := (s.scope == "system" || s.scope == "global") && slices.Contains(theirs, s)
		aboutLayout := slices.Contains([]string{"core.bare", "core.worktree", "core.repositoryformatversion"}, s.key)
		if !has && !aboutLayout && !slices.Contains([]string{"include", "includeif", "extensions", "branch"}, section) {
			n := len(env) / 2
			env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, s.value))
		}
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(env)/2))
}

// mainBranches returns the refs, which may not exist, of the branches that those remotes will not delete.
func mainBranches(remotes ...string) (refs []string) {
	for _, remote := range remotes {
		for _, branch := range []string{"HEAD", "main", "master"} {
			refs = append(refs, "refs/remotes/"+remote+"/"+branch)
		}
	}
	return refs
}
