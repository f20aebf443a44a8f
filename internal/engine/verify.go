package engine

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/sys/process"
	"github.com/stateport/stateport/internal/text/redact"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Verification is the checks of a port that are not fresh, or that last ran on another machine.
type Verification struct {
	// Due can be run again; Skipped cannot, each for a reason.
	Due     []capsule.Check
	Skipped []SkippedCheck

	engine    *Engine
	situation *Situation
}

// SkippedCheck is a check that Verification.Run will not run.
type SkippedCheck struct {
	capsule.Check
	Reason string
}

// PlanVerification lists what would be run again, and writes nothing.
func (e *Engine) PlanVerification(ctx context.Context, portName string) (*Verification, error) {
	situation, err := e.situation(ctx, Place{Port: portName}, Scope{}, nil)
	if err != nil {
		return nil, err
	}
	v := &Verification{engine: e, situation: situation}
	for _, check := range situation.Present.Checks {
		if check.State == capsule.Fresh && check.Event.Machine == "" {
			continue
		}
		if reason := e.whyNotRun(check.Event); reason != "" {
			v.Skipped = append(v.Skipped, SkippedCheck{Check: check, Reason: reason})
		} else {
			v.Due = append(v.Due, check)
		}
	}
	return v, nil
}

func (e *Engine) whyNotRun(run *timeline.Event) string {
	switch {
	case run.Command == nil:
		return "it is a claim, not a command"
	case run.Shared || !e.Store.Owned():
		return "it came through git or from elsewhere, and was never run here"
	case e.Store.MayBeCopied(run.PortID):
		return "its store may be a copy of someone else's; if it is your own, run `stateport doctor --trust`"
	case run.Claim != timeline.Confirmed:
		return "it was read from a transcript, not seen to run on this machine"
	case run.Command.Inexact:
		return "its shell line set it up in a way that cannot be repeated"
	case strings.Contains(run.Command.Line, redact.Mask):
		return "a secret was redacted from it"
	}
	if _, err := os.Stat(filepath.Join(e.Store.Root(), run.Command.Dir)); err != nil {
		return "its folder " + run.Command.Dir + " is gone"
	}
	return ""
}

// Run runs the due checks again and records them: in the worktree's active
// port, or else in a new child. It is the only place where a recorded command is
// run. It returns the checks as they then stand, and how many of its runs failed.
func (v *Verification) Run(ctx context.Context, streams process.Streams, announce func(capsule.Check)) (checks []capsule.Check, failed int, err error) {
	e := v.engine
	if len(v.Due) == 0 {
		return v.situation.Present.Checks, 0, nil
	}
	here, err := e.In(e.opts.Dir) // without Options.Port, which may name the paused port
	if err != nil {
		return nil, 0, err
	}
	state := v.situation.State
	if e.Conversations.Active(state.History()) == nil {
		if state.Port == nil {
			return nil, 0, ErrNoPort
		}
		child := &timeline.Port{Title: state.Port.Title, Automatic: true, Parent: &timeline.Parent{PortID: state.Port.ID, EventID: state.Last.EventID, SameWork: true}}
		if err := here.OpenPort(ctx, child, titleClaim(state.Port, e.Claim), func(*port.Writer) error { return nil }); err != nil {
			return nil, 0, err
		}
		here.opts.Port = child.ID
	}
	for _, due := range v.Due {
		announce(due)
		old := due.Event.Command
		ran, err := here.runCheck(ctx, Check{Command: timeline.Command{Line: old.Line, Args: old.Args, Dir: old.Dir}, Files: due.Event.Files}, streams)
		if err != nil {
			e.Warn("%v", err)
		}
		if ran.Unrecorded != nil {
			return nil, failed, ran.Unrecorded
		}
		if ran.ExitCode != 0 || ran.Event != nil && ran.Event.Command.Failing() {
			failed++
		}
		if process.Interrupted(ran.ExitCode) {
			break
		}
	}
	after, err := here.situation(ctx, Place{}, Scope{}, nil)
	if err != nil {
		return nil, failed, err
	}
	return after.Present.Checks, failed, nil
}
