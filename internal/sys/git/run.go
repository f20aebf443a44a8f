package git

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// LittleMemory holds the settings, to go before a subcommand, with which git packs or sends large files in under 100 MB.
var LittleMemory = []string{
	"-c", "core.bigFileThreshold=4m", "-c", "core.packedGitWindowSize=8m", "-c", "core.packedGitLimit=32m",
	"-c", "core.deltaBaseCacheLimit=16m", "-c", "pack.deltaCacheSize=16m", "-c", "pack.windowMemory=8m", "-c", "pack.threads=2",
}

// With returns the same worktree, with variables added to the environment of its commands.
func (r *Repo) With(env ...string) *Repo {
	with := *r
	with.env = slices.Concat(r.env, env)
	return &with
}

// Online returns the same worktree, with commands that may reach a remote.
func (r *Repo) Online() *Repo {
	online := *r
	online.online = true
	return &online
}

// Output runs git in the worktree's root and returns what it printed, less a final line break.
func (r *Repo) Output(ctx context.Context, args ...string) (string, error) {
	return r.Feed(ctx, "", args...)
}

// Feed is Output with standard input.
func (r *Repo) Feed(ctx context.Context, input string, args ...string) (string, error) {
	var stdout strings.Builder
	if err := r.run(ctx, input, &stdout, args); err != nil {
		return "", err
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

func (r *Repo) run(ctx context.Context, input string, stdout io.Writer, args []string) error {
	if input == "" {
		return r.Stream(ctx, nil, stdout, args...)
	}
	return r.Stream(ctx, strings.NewReader(input), stdout, args...)
}

// Stream runs git with input and output of any size, neither of which it keeps. Either may be nil.
func (r *Repo) Stream(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.Root
	cmd.Env = append(slices.DeleteFunc(os.Environ(), redirectsGit), "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1")
	if !r.online {
		cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	}
	cmd.Env = append(cmd.Env, r.env...)
	cmd.WaitDelay = time.Second // a filter may outlive git and keep its pipes open
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git %s: %s (%w)", subcommand(args), bytes.TrimSpace(stderr.Bytes()), err)
	}
	return nil
}

// redirectsGit reports whether a variable would point git away from the worktree,
// as those do that git sets for its own hooks, or change how it reads a path.
func redirectsGit(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES":
		return true
	}
	return strings.HasPrefix(name, "GIT_") && strings.HasSuffix(name, "_PATHSPECS")
}

func subcommand(args []string) string {
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// Split cuts the output of a command run with -z into its entries.
func Split(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Join is the reverse of Split, for a command's input.
func Join(entries []string) string { return strings.Join(entries, "\x00") + "\x00" }
