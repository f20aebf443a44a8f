package engine

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
)

// restoreNoticeTime is how long after a store was brought back Troubles still says so.
const restoreNoticeTime = 24 * time.Hour

// Troubles returns a sentence for each reason why the record may be old or incomplete.
// It is for readers who would not see a warning: a briefed agent, or a status line.
func (e *Engine) Troubles() (lines []string) {
	if _, err := e.settings(); err != nil {
		lines = append(lines, "Nothing is being recorded, so the record may be old: "+prose.Clip(e.Redact(err.Error()), 400)+".")
	}
	if unread := e.unreadablePorts(); unread != nil {
		skipped := fault.New(fault.PortSkipped, "Some work is left out, because %s cannot be read", prose.List(unread, 2))
		lines = append(lines, e.Wording.Explain(skipped)+".")
	}
	if foreign := e.Store.Foreign(); len(foreign) > 0 {
		received := fault.New(fault.StoreForeign, "What came here in a copy, an archive or a clone (%s) counts as someone else's word", prose.Count(len(foreign), "port"))
		lines = append(lines, e.Wording.Explain(received)+".")
	}
	if at, _ := e.Store.Restored(); !at.IsZero() && time.Since(at) < restoreNoticeTime && !e.recovered {
		lines = append(lines, e.restoreNotice())
	}
	return lines
}

// unreadablePorts returns the names of the files that cannot be read, newest first.
func (e *Engine) unreadablePorts() (names []string) {
	_, _ = e.Read(Scope{Skipped: func(problems []*port.Problem) { // without a store there are none
		for _, problem := range slices.Backward(problems) {
			names = append(names, filepath.Base(problem.Path))
		}
	}})
	return names
}

func (e *Engine) restoreNotice() string {
	_, from := e.Store.Restored()
	return e.Wording.Explain(fault.New(fault.StoreRestored, "The store had been deleted, as by `git clean -x`, and was brought back from %s", from)) + "."
}

// recoverStore brings back a store that has gone, and says so.
func (e *Engine) recoverStore() {
	var err error
	e.recovered, err = e.Store.Recover()
	switch {
	case err != nil:
		e.Warn("%v", err)
	case e.recovered && e.opts.Notify != nil:
		e.opts.Notify(e.restoreNotice())
	case e.recovered:
		e.Warn("%s To delete it for good, remove that folder as well.", e.restoreNotice())
	}
}
