package engine

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Shared is what Share has made ready to commit.
type Shared struct {
	Files []string
	// Commands are the command lines in those files. A check's line travels though nobody chose to record it.
	Commands []string
}

func (s *Shared) add(file string, p *timeline.Port) {
	s.Files = append(s.Files, file)
	for _, event := range p.Events {
		if c := event.Command; c != nil && event.Claim != timeline.Inferred && event.Type.IsMark() && !slices.Contains(s.Commands, c.Line) {
			s.Commands = append(s.Commands, c.Line)
		}
	}
}

// Share copies paused ports to where git carries them, along with the records
// made between ports. With no names it takes the
// latest port, and with all every paused one.
func (e *Engine) Share(ctx context.Context, names []string, all bool) (*Shared, error) {
	history, err := e.Read(Everything)
	if err != nil {
		return nil, err
	}
	ids, err := e.portsToShare(history, names, all)
	if err != nil {
		return nil, err
	}
	e.warnOfPrivateAncestors(history, ids)
	e.warnOfUntitled(history, ids)
	if err := e.Store.Claim(); err != nil {
		return nil, err
	}
	for _, id := range ids {
		if err := e.checkNotIgnored(ctx, e.Store.SharedPath(id)); err != nil {
			return nil, err
		}
	}
	shared := &Shared{}
	seal := &timeline.Event{Type: timeline.Closed, Text: "Sealed for sharing.", Claim: timeline.Confirmed}
	err = e.Write(ctx, []*timeline.Event{seal}, func(w *port.Writer) error {
		notes, err := w.Notes()
		if err != nil {
			return err
		}
		if notes != nil {
			if err := w.Append(notes.ID, port.Addition{Events: []*timeline.Event{seal}, End: true}); err != nil {
				return err
			}
			history, _ = e.Store.Read() // its problems have been reported
		}
		for _, id := range ids {
			p := history.Port(id)
			e.redactAgain(p)
			if p.Notes {
				p = e.withoutPrivateTitles(history, p, ids)
			}
			written, err := w.Share(p)
			if err != nil {
				return err
			}
			if written {
				shared.add(e.Store.SharedPath(id), p)
			}
		}
		return nil
	})
	return shared, err
}

func (e *Engine) portsToShare(history *timeline.History, names []string, all bool) (ids []string, err error) {
	for _, p := range slices.Backward(history.Ports()) {
		if !p.Shared && (p.Notes || all && p.Status == timeline.Paused) {
			ids = append(ids, p.ID)
		}
	}
	if names == nil && !all && (ids == nil || history.Latest(e.Worktree, e.Branch()) != nil) {
		names = []string{""}
	}
	for _, name := range names {
		p, err := e.Port(history, name)
		switch {
		case err != nil:
			return nil, err
		case p.Status == timeline.Active && !p.Notes:
			return nil, fault.New(fault.SharingActivePort, "port %s is active, and a shared copy never changes", p.ID)
		case !p.Shared && !slices.Contains(ids, p.ID):
			ids = append(ids, p.ID)
		}
	}
	return ids, nil
}

func (e *Engine) warnOfPrivateAncestors(history *timeline.History, ids []string) {
	var private []string
	seen := map[string]bool{}
	for _, id := range ids {
		for p := history.Port(id); p != nil && p.Parent != nil && !seen[p.ID]; p = history.Port(p.Parent.PortID) {
			seen[p.ID] = true
			parent := history.Port(p.Parent.PortID)
			if parent != nil && !e.isShared(parent) && !slices.Contains(ids, parent.ID) {
				private = append(private, parent.ID)
			}
		}
	}
	if private != nil {
		e.Warn("%v", fault.New(fault.AncestorsPrivate, "what this work inherits from %s stays private", prose.List(private, 3)))
	}
}

// isShared reports whether a port came through git or has a shared copy already.
func (e *Engine) isShared(p *timeline.Port) bool {
	_, err := os.Lstat(e.Store.SharedPath(p.ID))
	return err == nil || p.Shared
}

// warnOfUntitled names the ports whose titles were drawn from a prompt, and so stay private.
func (e *Engine) warnOfUntitled(history *timeline.History, ids []string) {
	untitled := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		p := history.Port(id)
		return p.TitleClaim() != timeline.Inferred || e.isShared(p)
	})
	if len(untitled) > 0 {
		e.Warn("%v", fault.New(fault.SharedUntitled, "%s will travel as %q, because a title drawn from a prompt stays private",
			prose.List(untitled, 3), "Untitled work").About(untitled[0], ""))
	}
}

// withoutPrivateTitles returns the notes port less the renamings of ports that
// stay private. Such a port takes its title along if it is shared later.
func (e *Engine) withoutPrivateTitles(history *timeline.History, notes *timeline.Port, sharing []string) *timeline.Port {
	public := *notes
	public.Events = slices.DeleteFunc(slices.Clone(notes.Events), func(event *timeline.Event) bool {
		if event.Update == nil || event.Fields.Value("text") == "" {
			return false
		}
		target := history.Event(event.Update.Target)
		return target != nil && target.Type == timeline.Intent && !slices.Contains(sharing, target.PortID) && !e.isShared(history.Port(target.PortID))
	})
	return &public
}

func (e *Engine) checkNotIgnored(ctx context.Context, path string) error {
	if e.Repo == nil {
		return nil
	}
	repo := e.Repo.With("GIT_LITERAL_PATHSPECS=0") // check-ignore refuses it, and a port id is no pattern
	if _, err := repo.Output(ctx, "check-ignore", "--quiet", "--", path); err != nil {
		return nil // it fails for a path that is not ignored
	}
	rule, _ := repo.Output(ctx, "check-ignore", "--verbose", "--", path) // it has just succeeded
	return fmt.Errorf("nothing was shared, because git would ignore the copy (%s); remove that rule, since .stateport hides its private files by itself", rule)
}

// redactAgain covers a version 1 port, and patterns that were added after a port was written.
func (e *Engine) redactAgain(p *timeline.Port) {
	p.Title = e.Redact(p.Title)
	for _, event := range p.Events {
		for _, text := range event.Texts() {
			*text = e.Redact(*text)
		}
	}
}
