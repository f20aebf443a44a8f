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
	if at, from := e.store.Restored(); !at.IsZero() && time.Since(at) < restoreTold && !e.recovered {
		lines = append(lines, restoreNotice(from))
	}
	return lines
}

func restoreNotice(from string) string {
	return "The store had been deleted, as by `git clean -x`, and was brought back from " + from +
		". If the hooks' settings went too, `stateport setup` writes them again."
}

// recoverStore brings back a store that has gone.
func (e *Engine) recoverStore() {
	var err error
	if e.recovered, err = e.store.Recover(); err != nil {
		e.Warn("%v", err)
	} else if _, from := e.store.Restored(); e.recovered && e.opts.Notify != nil {
		e.opts.Notify(restoreNotice(from))
	} else if e.recovered {
		e.Warn("%s To delete it for good, remove that folder as well.", restoreNotice(from))
	}
}
