package capsule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// leastUncommitted is how many uncommitted files a line names when room is short.
const leastUncommitted = 6

// changes tells what has happened to the code since the work stopped.
func (d *draft) changes() *group {
	p := d.present
	var items []line
	if code := d.state.Code; code != nil && p.Git && code.Snapshot.Branch != p.Branch {
		was := branchName(code.Snapshot.Branch)
		if merge, merged := p.Merged[code.PortID]; merged && code.Snapshot.Branch != merge.Into {
			was += ", which was merged into " + branchName(merge.Into)
		}
		items = append(items, plain(fmt.Sprintf("- Branch: now %s; the work was on %s.", branchName(p.Branch), was)))
	}
	if p.LostCommits > 0 {
		items = append(items, plain("- HEAD lacks "+prose.Count(p.LostCommits, "commit")+" that the work stood on."))
	} else if p.LostCommits < 0 {
		items = append(items, plain("- The work stood on commit "+shortHash(d.state.Code.Snapshot.Head)+", which is not in this repository."))
	}
	if len(p.Commits) > 0 {
		items = append(items, d.commits())
	}
	items = append(items, d.uncommitted("- Uncommitted: ", func(file FileChange) bool { return !file.AsLeft })...)
	if len(p.Differing) > 0 {
		items = append(items, plain("- No longer as the work left them: "+prose.List(p.Differing, 6)))
	}
	g := lines(changedSection, essential, items...)
	g.least = len(items)
	return g
}

// undos names each request whose changes were taken back, since the conversation still quotes it.
func (d *draft) undos() *group {
	return newest(undoneSection, essential, d.state.Undos, func(undo *timeline.Event) line {
		first := slices.IndexFunc(d.state.Prompts, func(prompt *timeline.Event) bool { return d.state.UndoneBy(prompt) == undo })
		if first < 0 {
			return quote("- ", undo.Text, "", itemClip)
		}
		return quote("- ", undo.Text, ` The request was "`+short(d.state.Prompts[first].Text)+`".`, itemClip)
	})
}

// changesHeading says since when: the last time that the work's code was recorded.
func (d *draft) changesHeading() string {
	if d.state.Code == nil {
		return "Changed since the last commit"
	}
	return "Changed since the work left off (" + d.when(d.state.Code.CreatedAt) + ")"
}

// files names each file once: those that are uncommitted and as the work left them, and before them the others that
// it edited, latest first. Where other threads share the worktree, only what it was seen to edit is put down to it.
func (d *draft) files() (edited, uncommitted *group) {
	var paths []string
	touched := map[string]bool{}
	for _, e := range slices.Backward(d.state.Touches) {
		for _, path := range e.Files {
			if !touched[path] {
				touched[path], paths = true, append(paths, path)
			}
		}
	}
	if changes := d.present.Uncommitted; len(changes) <= leastUncommitted { // or else their line may not name them all
		paths = slices.DeleteFunc(paths, func(path string) bool {
			return slices.ContainsFunc(changes, func(file FileChange) bool { return file.AsLeft && file.Path == path })
		})
	}
	edited = lines(filesSection, supporting)
	if len(paths) > 0 {
		edited = lines(filesSection, supporting, line{clipped: prose.List(paths, 8), full: prose.List(paths, 30)})
	}
	alone := !slices.ContainsFunc(d.present.Threads, func(t Thread) bool { return t.Dir == "" })
	return edited, lines(filesSection, essential, slices.Concat(
		d.uncommitted("Left uncommitted: ", func(file FileChange) bool { return file.AsLeft && (alone || touched[file.Path]) }),
		d.uncommitted("Uncommitted, perhaps by other work: ", func(file FileChange) bool { return file.AsLeft && !alone && !touched[file.Path] }),
	)...)
}

// uncommitted returns a line for the wanted files, if there are any.
func (d *draft) uncommitted(label string, wanted func(FileChange) bool) []line {
	var files []string
	for _, change := range d.present.Uncommitted {
		if !wanted(change) {
			continue
		}
		if change.Kind != "" {
			change.Path += " (" + change.Kind + ")"
		}
		files = append(files, change.Path)
	}
	if files == nil {
		return nil
	}
	return []line{{clipped: label + prose.List(files, leastUncommitted), full: label + prose.List(files, 20)}}
}

func branchName(branch string) string {
	return cmp.Or(short(branch), "a detached HEAD")
}

func (d *draft) commits() line {
	commits := d.present.Commits
	total, byOthers := len(commits)+d.present.MoreCommits, 0
	for _, c := range commits {
		if c.ByOther {
			byOthers++
		}
	}
	opening := "- " + prose.Count(total, "commit")
	if byOthers == total {
		opening += " by someone else"
	}
	describe := func(most int) string {
		text, shown := opening+":", min(most, len(commits))
		for i, c := range commits[:shown] {
			if i > 0 {
				text += ";"
			}
			text += fmt.Sprintf(` %s "%s"`, shortHash(c.Hash), prose.Clip(prose.Text(c.Subject), 80))
			if c.ByOther && byOthers < total {
				text += " by someone else"
			}
			if len(c.Files) > 0 {
				text += " (" + prose.List(c.Files, 3) + ")"
			}
		}
		if total > shown {
			text += fmt.Sprintf("; %d more in `git log`", total-shown)
		}
		return text
	}
	return line{clipped: describe(3), full: describe(8)}
}
