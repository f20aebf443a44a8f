package engine

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/index"
	"github.com/stateport/stateport/internal/prose"
)

// restoreTold is how long the return of a store is spoken of.
const restoreTold = 24 * time.Hour

// Troubles gives a line to each thing that makes the record less than it seems,
// for those who would not see a warning: a briefed agent, or a status line.
func (e *Engine) Troubles() (lines []string) {
	if _, err := e.settings(); err != nil {
		lines = append(lines, "Nothing is being recorded, so the record may be old: "+prose.Clip(e.Redact(err.Error()), 400)+".")
	}
	if x, err := e.Index(); err == nil {
		var unread []string
		for _, problem := range x.Problems {
			if !errors.Is(problem, index.ErrUnfinished) {
				unread = append(unread, filepath.Base(problem.Path))
			}
		}
		if slices.Reverse(unread); unread != nil {
			lines = append(lines, fmt.Sprintf("Some work is left out, because %s cannot be read; `stateport doctor` says why.", prose.List(unread, 2)))
		}
	}
	if at, _ := e.store.Restored(); !at.IsZero() && time.Since(at) < restoreTold {
		lines = append(lines, e.restoreNotice())
	}
	return lines
}

func (e *Engine) restoreNotice() string {
	_, from := e.store.Restored()
	return fmt.Sprintf("The store had been deleted, as `git clean -x` does, and was brought back from %s. "+
		"If the hooks' settings went too, `stateport setup` writes them again. To delete the store for good, remove that folder as well.", from)
}

// recoverStore brings back a store that has gone.
func (e *Engine) recoverStore() {
	switch recovered, err := e.store.Recover(); {
	case err != nil:
		e.Warn("%v", err)
	case recovered && e.opts.Notify != nil:
		e.opts.Notify(e.restoreNotice())
	case recovered:
		e.Warn("%s", e.restoreNotice())
	}
}
