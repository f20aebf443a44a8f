package git

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Commit is one entry of the log.
type Commit struct {
	Hash, Email, Subject string
	Time                 time.Time
	Files                []string
}

// Log returns the newest commits of a revision or range, at most limit of them.
// With paths it returns those that touch one.
func (r *Repo) Log(ctx context.Context, revisions string, limit int, paths ...string) ([]Commit, error) {
	// A header begins with a slash, which no path does.
	args := []string{
		"log", "-z", "--max-count=" + strconv.Itoa(limit), "--name-only", "--no-renames", "--no-show-signature",
		"--format=/%H%x09%ct%x09%ae%x09%s", "--end-of-options", revisions, "--",
	}
	out, err := r.Output(ctx, append(args, paths...)...)
	var commits []Commit
	for _, entry := range Split(out) {
		if header := strings.SplitN(entry, "\t", 4); entry[0] == '/' && len(header) == 4 {
			seconds, _ := strconv.ParseInt(header[1], 10, 64) // git wrote it
			commits = append(commits, Commit{Hash: header[0][1:], Time: time.Unix(seconds, 0), Email: header[2], Subject: header[3]})
		} else if len(commits) > 0 {
			last := &commits[len(commits)-1]
			if last.Files == nil {
				entry = strings.TrimPrefix(entry, "\n")
			}
			last.Files = append(last.Files, entry)
		}
	}
	return commits, err
}
