package carry

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// recordSummary is what a push needs to know of the excerpts that it sends.
type recordSummary struct {
	events    int
	forgotten bool
	// trees are the snapshots that the events name, each once.
	trees []string
}

// encodeRecord writes the content of a record part.
func encodeRecord(content io.Writer, excerpts []port.Excerpt) (summary recordSummary, err error) {
	encoder := json.NewEncoder(content)
	encoder.SetEscapeHTML(false)
	named := map[string]bool{"": true}
	for _, excerpt := range excerpts {
		if err := encoder.Encode(excerpt); err != nil {
			return summary, err
		}
		for _, line := range newEvents(excerpt) {
			e := timeline.Event{Snapshot: &timeline.Snapshot{}, Command: &timeline.Command{}}
			if err := json.Unmarshal(line, &e); err != nil || e.Snapshot == nil || e.Command == nil {
				continue
			}
			summary.forgotten = summary.forgotten || e.Forgotten
			for _, tree := range []string{e.Snapshot.Tree, e.Command.TreeAfter} {
				if !named[tree] {
					named[tree], summary.trees = true, append(summary.trees, tree)
				}
			}
		}
		summary.events += len(newEvents(excerpt))
	}
	return summary, nil
}

func newEvents(excerpt port.Excerpt) []json.RawMessage {
	if excerpt.Continues {
		return excerpt.Events[1:]
	}
	return excerpt.Events
}

// readRecord loads the record parts that have not been taken, and joins their excerpts into one for each port.
func (p *payload) readRecord(taken []string) error {
	parts := p.partsOf(recordPart, taken...)
	if err := p.load(parts); err != nil {
		return err
	}
	var excerpts []port.Excerpt
	place := map[string]int{}
	for _, one := range parts {
		for line := range bytes.Lines(p.loaded[one.Name]) {
			var excerpt port.Excerpt
			if json.Unmarshal(line, &excerpt) != nil || len(excerpt.Events) == 0 {
				return ErrDamaged
			}
			at, seen := place[excerpt.PortID]
			switch {
			case !seen:
				place[excerpt.PortID], excerpts = len(excerpts), append(excerpts, excerpt)
			case excerpt.Continues:
				excerpts[at].Header, excerpts[at].Events = excerpt.Header, append(excerpts[at].Events, newEvents(excerpt)...)
			default:
				excerpts[at] = excerpt
			}
		}
	}
	p.excerpts = excerpts
	return nil
}

// placer says which worktree here each of another machine's ports belongs to.
type placer struct {
	ctx  context.Context
	repo *git.Repo
	from *manifest
	// code is the worktree that holds that machine's code, or nil.
	code *git.Repo
	// held has the worktrees that have pushed or been given code. They keep their
	// ports, except the foreign ones, in which this machine has recorded nothing.
	held      map[string]*held
	foreign   map[string]bool
	checkouts map[string]*git.Repo
	// elsewhere gathers the open work of that machine's other worktrees that no worktree here takes.
	elsewhere []OpenWork
}

// worktree returns the worktree for a port: the one that has its code, or one that is on its branch if its code was not
// pushed. Otherwise it returns a name such as "main@laptop", which no worktree here has.
// there is the port as the other machine has it, and here as this one does, or nil if it is new.
func (p *placer) worktree(there, here *timeline.Port) string {
	if p.repo == nil || there.Notes {
		return ""
	}
	settled := here != nil && (here.Status == timeline.Paused && !strings.Contains(here.Worktree, "@") || p.repo.Sibling(here.Worktree) != nil)
	follows := !settled || here.Status == timeline.Active && (p.held[here.Worktree] == nil || p.foreign[here.ID])
	switch {
	case p.code != nil && there.Worktree == p.from.Worktree && follows:
		return p.code.Worktree()
	case settled:
		return here.Worktree
	case there.Branch == "" && p.from.Work == nil:
		return p.repo.Worktree()
	}
	if p.checkouts == nil {
		p.checkouts = workcopy.Checkouts(p.ctx, p.repo)
	}
	codeWasLeft := p.code == nil && p.from.Work != nil && there.Worktree == p.from.Worktree
	if checkout := p.checkouts[there.Branch]; checkout != nil && !codeWasLeft && (p.code == nil || checkout.Root != p.code.Root || there.Status == timeline.Paused) {
		return checkout.Worktree()
	}
	if there.Status == timeline.Active && there.Worktree != p.from.Worktree {
		p.elsewhere = append(p.elsewhere, OpenWork{PortID: there.ID, Title: there.Title, Branch: there.Branch, Machine: p.from.Machine})
	}
	switch {
	case here != nil:
		return here.Worktree
	case strings.Contains(there.Worktree, "@"):
		return there.Worktree
	case there.Worktree == "":
		return "main@" + p.from.Machine
	}
	return there.Worktree + "@" + p.from.Machine
}
