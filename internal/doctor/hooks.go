package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/heartbeat"
	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// recentlyGone is how long the doctor still mentions a removed hook or a restored store.
const recentlyGone = 7 * 24 * time.Hour

// Hook is how one host stands, if it is registered or has lately run the hook here.
type Hook struct {
	Host       string    `json:"host"`
	Registered bool      `json:"registered"`
	LastRun    time.Time `json:"last_run,omitzero"`

	summary string
}

// isLeftOut reports, and notes, that no hook is meant to act here.
func (x *examination) isLeftOut() bool {
	out := projects.IsLeftOut(x.engine.Repo)
	if out {
		x.find(Info, "left-out", "This repository is left out, so no agent is recorded here.", "none is needed; stateport setup takes it back in")
	}
	return out
}

func (x *examination) examineHooks(ctx context.Context, machine setup.Machine) {
	if x.isLeftOut() {
		return
	}
	store := x.engine.Store
	gaps := machine.Gaps(ctx, store.Root())
	x.examineGaps(gaps)
	var installed []string
	for _, host := range machine.Inspect(store.Root()) {
		run, failure := heartbeat.Last(store, host.Host)
		if run.At.IsZero() {
			run.At = x.lastHookBeforeRestore(host.Host)
		}
		if host.Installed {
			installed = append(installed, host.Host)
		}
		lacksHere := slices.ContainsFunc(gaps, func(gap setup.Gap) bool { return gap.Host == host.Host && gap.Dir == store.Root() })
		if lacksHere || host.Scopes == nil && host.Partial == "" && x.now.Sub(run.At) > recentlyGone {
			continue
		}
		ran := "never ran here"
		if !run.At.IsZero() {
			ran = "last ran " + prose.Ago(run.At, x.now) + layout.Aside(layout.Clip(run.Event, 40))
		}
		indirect := host.Scopes == nil && run.Through != ""
		if indirect {
			ran += ", through " + layout.Clip(run.Through, 40)
		}
		x.Hooks = append(x.Hooks, Hook{Host: host.Host, Registered: host.Scopes != nil || indirect, LastRun: run.At, summary: "The " + host.Host + " hook " + ran + "."})
		if file := machine.HooksDisabledIn(host.Host, store.Root()); file != "" {
			x.find(Error, "hook-disabled", fmt.Sprintf("%s runs no hooks, because %s sets disableAllHooks. Its hook %s.", host.Host, x.relative(file), ran),
				"remove that setting, and restart "+host.Host)
		} else if !indirect || host.Partial != "" {
			x.examineHost(host, run, ran)
		}
		if host.Outdated != "" {
			x.find(Info, "hook-outdated", host.Host+"'s script is not the one that this version writes. An earlier version's still records, but reports less.",
				"stateport setup "+host.Host+" --scope "+string(host.Outdated))
		}
		if age := x.now.Sub(failure.At); run.Error != "" || failure.Error != "" && age < 24*time.Hour {
			severity, fix := Info, "none is needed unless it comes back; the hook has worked since"
			if run.Error != "" {
				severity, fix = Warning, "mend that cause; the hook catches up at its next run"
			}
			x.find(severity, "hook-failed", fmt.Sprintf("The %s hook failed %s: %s", host.Host, prose.Ago(failure.At, x.now), layout.Clip(failure.Error, 500)), fix)
		}
	}
	switch registered := slices.ContainsFunc(x.Hooks, func(h Hook) bool { return h.Registered }); {
	case registered && !machine.OnPath(agent.Program):
		x.find(Error, "hook-not-on-path", "stateport is not on PATH, so no agent can run its hooks or its MCP server.", "put the folder that holds stateport on the PATH that your agents start with")
	case len(x.Hooks) == 0 && gaps == nil && installed != nil:
		x.find(Info, "hook-not-set-up", "No agent records here by itself, though this machine has "+prose.List(installed, 3)+".", "stateport setup")
	}
}

// examineGaps gives one finding for each worktree that setup has not reached.
func (x *examination) examineGaps(gaps []setup.Gap) {
	seen := map[string]bool{}
	for _, gap := range gaps {
		if seen[gap.Dir] {
			continue
		}
		seen[gap.Dir] = true
		hosts, silent := HostsLacking(gaps, gap.Dir)
		where := "the worktree " + gap.Dir
		if gap.Dir == x.engine.Store.Root() {
			where = "this worktree"
		}
		fix := "stateport setup " + strings.Join(hosts, " ")
		if silent != nil {
			x.find(Warning, "hook-worktree", "Setup has not reached "+where+", so nothing is recorded there for "+prose.List(silent, 5)+".", fix)
		} else {
			x.find(Info, "hook-worktree", "Setup has not reached "+where+", so it has no MCP server for "+prose.List(hosts, 5)+". Work there is still recorded.", fix)
		}
	}
}

// HostsLacking returns the hosts that have a gap in a worktree, and those of them that record nothing there.
func HostsLacking(gaps []setup.Gap, dir string) (hosts, silent []string) {
	for _, gap := range gaps {
		if gap.Dir != dir {
			continue
		}
		hosts = append(hosts, gap.Host)
		if !gap.Records {
			silent = append(silent, gap.Host)
		}
	}
	return hosts, silent
}

func (x *examination) examineHost(host setup.Status, run heartbeat.Beat, ran string) {
	const longestSilence = 24 * time.Hour
	again := "stateport setup " + host.Host
	switch {
	case host.Partial != "" && !x.engine.Store.Owned():
		x.find(Info, "hook-not-set-up", host.Host+" does not record here: this clone has only the part of its setup that came through git.", again)
	case host.Partial != "":
		var lacks []string
		for _, change := range host.Missing {
			lack := x.relative(change.Path) + " lacks some of its part" + layout.Aside(change.Holds)
			if change.Problem != nil {
				lack = fmt.Sprintf("%s cannot be read (%v)", x.relative(change.Path), change.Problem)
			}
			lacks = append(lacks, lack)
		}
		x.find(Error, "hook-incomplete", fmt.Sprintf("%s is only partly set up: %s. Its hook %s.", host.Host, layout.Join("; ", lacks...), ran), again+" --scope "+string(host.Partial))
	case host.Scopes == nil:
		x.find(Warning, "hook-removed", fmt.Sprintf("%s is no longer set up here. Its hook %s.", host.Host, ran), again+"; if you meant it, this goes by itself in a week")
	case !x.engine.Store.Owned():
		x.find(Warning, "hook-unclaimed", host.Host+" is set up, but hooks do not act in a store that only came through git.", again+" --scope "+string(host.Scopes[0]))
	case x.lastWritten(host.Host).Sub(run.At) > longestSilence:
		x.find(Warning, "hook-silent", fmt.Sprintf("%s worked here %s, but its hook %s.", host.Host, prose.Ago(x.lastWritten(host.Host), x.now), ran),
			"restart "+host.Host+" and approve the hooks if it asks; "+again+" says how")
	case run.At.IsZero():
		x.find(Info, "hook-never-ran", host.Host+" is set up, but its hook has not run here yet.", "start "+host.Host+" in this project, and approve the hooks if it asks")
	}
}

// lastWritten returns when a host last recorded something on purpose, or the zero time.
func (x *examination) lastWritten(host string) time.Time {
	return x.lastTime(func(e *timeline.Event) bool {
		return e.Author == host && !e.Shared && e.Source == "" && e.Claim == timeline.AgentAuthored
	})
}

// lastHookBeforeRestore stands in for a heartbeat that was deleted with the store. It returns when the host's
// hook last took a snapshot on this machine, or the zero time if the store was never brought back.
func (x *examination) lastHookBeforeRestore(host string) time.Time {
	restored, _ := x.engine.Store.Restored()
	return x.lastTime(func(e *timeline.Event) bool {
		byHook := e.Author == host && e.Claim == timeline.Inferred && e.Snapshot != nil
		return byHook && !e.Shared && e.Machine == "" && e.CreatedAt.Before(restored)
	})
}
