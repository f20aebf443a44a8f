package workcopy

import (
	"context"
	"os"
)

// Kept is a file that a reversal had to leave as it is now. Copy is where the
// content that it would have been given lies, or "" if it would have been removed.
type Kept struct {
	Path Name
	Copy string
}

// Reverse plans to take back a change, byte for byte. It leaves the files and staged entries that
// have changed since. It moves no branch, but goes back to the one that the change switched from.
func (j *Journal) Reverse(ctx context.Context, c *Change, kind Kind) (*Draft, []Kept, error) {
	d, kept, err := j.reverse(ctx, c, kind)
	if err != nil || c.To == (Position{}) {
		return d, kept, err
	}
	now := positionOf(ctx, j.repo)
	d.From, d.To = now, now
	switch branch := string(c.From.Branch); {
	case branch != "" && c.From.Branch == c.To.Branch && (now.Branch == c.To.Branch || now.Commit == c.To.Commit):
		// The change switched no branch, so HEAD stays.
	case now != c.To:
		return nil, nil, Obstacle("HEAD has moved since")
	case branch != "" && commitOf(ctx, j.repo, "refs/heads/"+branch) != c.From.Commit:
		return nil, nil, Obstacle("the branch " + branch + " has moved since")
	case branch != "" && Checkouts(ctx, j.repo)[branch] != nil:
		return nil, nil, Obstacle("the branch " + branch + " is now checked out in another worktree")
	default:
		d.To = c.From
	}
	return d, kept, checkGitIsIdle(j.repo)
}

func (j *Journal) reverse(ctx context.Context, c *Change, kind Kind) (d *Draft, kept []Kept, err error) {
	if d, err = j.Draft(kind); err != nil {
		return nil, nil, err
	}
	d.Reverses = c.ID
	files, err := j.Look(c.Paths())
	if err != nil {
		return nil, nil, err
	}
	copies := map[Name]string{}
	for i, swap := range c.Files {
		now := files[swap.After.Path]
		if swap.Before.Exists() {
			copies[now.Path] = c.saved(i)
		}
		if !now.same(swap.After) {
			if !now.same(swap.Before) {
				kept = append(kept, Kept{now.Path, copies[now.Path]})
			}
			continue
		}
		var former Staged
		if swap.Before.Exists() {
			content, err := os.ReadFile(c.saved(i))
			if os.IsNotExist(err) && kind == rollback {
				continue // the change did not get this far, and the user has since done the same
			} else if err != nil {
				return nil, nil, err
			}
			if former, err = d.Stage(swap.Before, content); err != nil {
				return nil, nil, err
			}
		}
		d.Replace(now, former)
	}
	for _, name := range d.DropBlocked() {
		kept = append(kept, Kept{name, copies[name]})
	}
	return d, kept, d.reverseIndex(ctx, c)
}

// wasApplied reports whether nothing that a change was to do is still undone.
func (j *Journal) wasApplied(ctx context.Context, c *Change) (bool, error) {
	if c.To != (Position{}) && positionOf(ctx, j.repo) != c.To {
		return false, nil
	}
	files, err := j.Look(c.Paths())
	for i, swap := range c.Files {
		now := files[swap.After.Path]
		if _, unsaved := os.Lstat(c.saved(i)); now.same(swap.Before) || unsaved != nil && swap.Before.Exists() {
			return false, err
		}
	}
	if err != nil || len(c.Index) == 0 {
		return err == nil, err
	}
	index, err := readIndex(ctx, j.repo)
	for _, swap := range c.Index {
		if !index.holds(swap.After) {
			return false, err
		}
	}
	return true, err
}

// rollBack may itself be interrupted, and is then done again. Like any change, it saves what it replaces.
// If the user has committed or switched since, the files are theirs, and stay.
func (j *Journal) rollBack(ctx context.Context, c *Change) error {
	if c.From == (Position{}) || positionOf(ctx, j.repo) == c.From {
		d, _, err := j.reverse(ctx, c, rollback)
		if err == nil && !d.IsEmpty() {
			if err = d.begin(); err == nil {
				err = d.apply(ctx)
			}
		}
		if err != nil {
			return err
		}
	}
	return c.rename(abandonedRecord)
}
