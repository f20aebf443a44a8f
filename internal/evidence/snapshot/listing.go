package snapshot

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// listing is what git's status does not tell of one version of the index.
type listing struct {
	// Index is a digest of the index file.
	Index string
	// Hidden and Sparse hold the entries marked assume-unchanged and skip-worktree, as "mode id<tab>path".
	Hidden, Sparse []string
	// Store holds the paths of the store's own tracked files.
	Store []string
	// Huge holds the entries that are too large to read. Git would read one to the end to
	// learn whether it has changed, so the status leaves them out.
	Huge map[string]fileStamp
}

// fileStamp is a file's size and time, in the 32 bits that the index keeps of each.
type fileStamp struct{ Size, Seconds, Nanoseconds uint32 }

func stampOf(info os.FileInfo) fileStamp {
	return fileStamp{uint32(info.Size()), uint32(info.ModTime().Unix()), uint32(info.ModTime().Nanosecond())}
}

func (s scanner) list(ctx context.Context, digest string) (listing, error) {
	out, err := onIndex(ctx, s.repo, "ls-files", "-z", "-v", "--stage", "--debug")
	l := listing{Index: digest, Huge: map[string]fileStamp{}}
	for out != "" {
		// An entry is "H 100644 <id> 0<tab>path", a zero byte, and indented lines about the file.
		line, rest, _ := strings.Cut(out, "\x00")
		for out = rest; strings.HasPrefix(out, "  "); {
			_, out, _ = strings.Cut(out, "\n")
		}
		about, path, _ := strings.Cut(line, "\t")
		if len(about) < len("H 100644 0") {
			return l, fmt.Errorf("git listed its index in a way that is not known: %.40q", line)
		}
		flag, entry, merged := about[0], about[2:len(about)-2]+"\t"+path, about[len(about)-1] == '0'
		switch {
		case s.leavesOut(path):
			l.Store = append(l.Store, path)
		case strings.HasPrefix(entry, gitlinkMode) || !merged:
		case flag == 'S' || flag == 's':
			l.Sparse = append(l.Sparse, entry)
		case flag != 'H':
			l.Hidden = append(l.Hidden, entry)
		default:
			if stamp := readStamp(rest[:len(rest)-len(out)]); stamp.Size > maxReadFile {
				l.Huge[path] = stamp
			}
		}
	}
	return l, err
}

// listPlain is list for an index with nothing to tell of but the store's files.
func (s scanner) listPlain(entries []git.IndexEntry, digest string) listing {
	l := listing{Index: digest}
	for _, entry := range entries {
		if s.leavesOut(entry.Path) {
			l.Store = append(l.Store, entry.Path)
		}
	}
	return l
}

// readStamp reads the indented lines of an entry. If git ever words them otherwise, no file is huge.
func readStamp(details string) (stamp fileStamp) {
	_, size, _ := strings.Cut(details, "size: ")
	if strings.IndexByte(size, '\t') >= len("10000000") {
		_, mtime, _ := strings.Cut(details, "mtime: ")
		_, _ = fmt.Sscanf(size, "%d", &stamp.Size)
		_, _ = fmt.Sscanf(mtime, "%d:%d", &stamp.Seconds, &stamp.Nanoseconds)
	}
	return stamp
}

func (l listing) hugePaths() []string { return slices.Sorted(maps.Keys(l.Huge)) }

// hugeChanges stands in for git's status of the huge files, judging by size and time alone.
func (l listing) hugeChanges(root string) (changes []git.Change) {
	for _, path := range l.hugePaths() {
		if info, err := os.Lstat(filepath.Join(root, path)); err != nil {
			changes = append(changes, git.Change{Path: path, Staged: '.', Unstaged: 'D'})
		} else if now, then := stampOf(info), l.Huge[path]; now != then && (then.Nanoseconds != 0 || now.Size != then.Size || now.Seconds != then.Seconds) {
			changes = append(changes, git.Change{Path: path, Staged: '.', Unstaged: 'M'})
		}
	}
	return changes
}

// status returns the working copy's status, and the listing of the index. It
// reuses the known listing unless the index has changed.
func (s scanner) status(ctx context.Context, digest string, known listing) (git.Status, listing, error) {
	if known.Index == digest {
		status, err := s.repo.Status(ctx, git.Except(known.hugePaths())...)
		return status, known, err
	}
	// The huge files are seldom other than last time, so the status need not wait for the listing.
	guess, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var fresh listing
	listed := make(chan error)
	go func() {
		var err error
		if fresh, err = s.list(ctx, digest); !slices.Equal(fresh.hugePaths(), known.hugePaths()) {
			giveUp()
		}
		listed <- err
	}()
	status, err := s.repo.Status(guess, git.Except(known.hugePaths())...)
	if err := <-listed; err != nil {
		return status, listing{}, err
	}
	if guess.Err() != nil {
		status, err = s.repo.Status(ctx, git.Except(fresh.hugePaths())...)
	}
	return status, fresh, err
}
