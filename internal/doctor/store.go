package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/config"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/page/rooms"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/redact"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

const (
	// largeStore is the room that a store may take besides its snapshots.
	largeStore = 250e6
	// longPort is half of the events that a port can hold.
	longPort = 50_000
)

func (x *examination) explainNoStore(machine setup.Machine) {
	switch user, repo := machine.User(), x.engine.Repo; {
	case user.RecordsEverywhere() && user.Covers(repo):
		x.find(Info, "store-to-come", "Recording is on everywhere, and this repository gets its store at the first prompt.", "start an agent here, and approve the hooks if it asks")
	case user.RecordsEverywhere() && repo == nil:
		x.find(Info, "store-to-come", "Recording is on in every git repository, and this folder is in none.", "run "+x.command("doctor")+" in a repository")
	case !x.isLeftOut():
		x.find(Error, "store-missing", "There is no store here, so nothing is recorded and no hook acts.", "stateport setup, or "+x.command(`start "what you are working on"`))
	}
}

func (x *examination) examineStore(ctx context.Context, problems []*port.Problem, fix bool) error {
	store := x.engine.Store
	for _, problem := range problems {
		message := fmt.Sprintf("%s cannot be read, and is skipped: %v.", x.relative(problem.Path), problem.Err)
		if errors.Is(problem, port.ErrNewer) {
			x.find(Error, "port-newer", message, "install a newer stateport")
		} else {
			x.find(Error, "port-damaged", message, "mend the file or restore it from a copy; to give it up, move it out of the store")
		}
	}
	if err := x.examineObjects(fix); err != nil {
		return err
	}
	settings, valid := x.examineConfig()
	// A damaged port's snapshots would look unused, and damaged settings may ask to keep them longer.
	if fix && store.Owned() && len(problems) == 0 && valid {
		freed, err := x.engine.Upkeep(ctx)
		if err != nil {
			return fmt.Errorf("cannot prune the snapshots: %w", err)
		} else if freed > 0 {
			x.Fixed = append(x.Fixed, fmt.Sprintf("Pruned and packed the snapshots, which freed %s.", prose.Size(freed)))
		}
	}

	condition := store.Inspect()
	if condition.Exposed && fix {
		if err := store.Claim(); err != nil {
			return fmt.Errorf("cannot hide the store from git: %w", err)
		}
		x.Fixed = append(x.Fixed, "Wrote the store's .gitignore again.")
	} else if condition.Exposed && x.engine.Repo != nil {
		x.find(Warning, "store-exposed", "The store's .gitignore is gone or changed, so git could take prompts and output into a commit.", x.command("doctor --fix"))
	}
	if condition.Tracked != nil {
		untrack := []string{"git", "rm", "-r", "--cached", "--"}
		for _, entry := range condition.Tracked {
			untrack = append(untrack, x.relative(filepath.Join(store.Dir(), entry)))
		}
		x.find(Warning, "store-tracked", fmt.Sprintf("Git tracks private parts of the store (%s), so they count as someone else's word and are not written.", prose.List(condition.Tracked, 4)),
			"if they are yours: "+shell.Quote(layout.First(untrack, 20))+", then: stateport doctor --trust")
	}
	if foreign := store.Foreign(); len(foreign) > 0 {
		x.find(Warning, "store-foreign", fmt.Sprintf("What came here in a copy, an archive or a clone counts as someone else's word: %s.", prose.List(foreign, 3)),
			"if it is your own work: stateport doctor --trust; if you do not want it, delete those files from "+x.relative(filepath.Join(store.Dir(), "ports")))
	}
	if condition.Bytes > largeStore+int64(settings.SnapshotMB)*1e6 {
		x.find(Warning, "store-large", "The store takes "+prose.Size(condition.Bytes)+".", "lower snapshot_mb in config.toml, then: "+x.command("doctor --fix"))
	}
	for _, id := range condition.Edited {
		if p := x.history.Port(id); p != nil && !p.Shared {
			x.find(Info, "port-edited", "Port "+id+" was changed by hand. It still reads.", "none is needed if you meant it; stateport set and stateport forget change a record without hiding that they did")
		}
	}
	x.examinePlace(ctx)
	x.examinePorts()
	return nil
}

func (x *examination) examineObjects(fix bool) error {
	code := x.engine.Code
	damaged := code.Damaged()
	switch count := prose.Count(len(damaged), "file"); {
	case damaged == nil:
	case !fix:
		x.find(Error, "snapshot-damaged", "Something has rewritten "+count+" of the snapshots, so some code cannot be brought back.", x.command("doctor --fix"))
	default:
		lost, err := code.Mend(damaged)
		if err != nil {
			return fmt.Errorf("cannot mend the snapshots: %w", err)
		}
		x.Fixed = append(x.Fixed, fmt.Sprintf("Took out %s of the snapshots that had been rewritten, and brought back %d from the second copy.", count, len(damaged)-lost))
	}
	return nil
}

// examineConfig returns the settings, and whether they are the project's own and not defaults in their place.
func (x *examination) examineConfig() (settings config.Config, valid bool) {
	path, content, err := x.engine.Store.Config()
	var unknown []string
	if err == nil {
		settings, unknown, err = config.Parse(content)
	}
	if err == nil {
		_, err = redact.New(settings.Redact)
	}
	if err != nil {
		x.find(Error, "config-invalid", fmt.Sprintf("%s cannot be used, so nothing can be recorded: %v.", x.relative(path), err), "mend or remove the file")
	} else if unknown != nil {
		x.find(Warning, "config-unknown", fmt.Sprintf("%s names a setting that does not exist: %s.", x.relative(path), prose.List(unknown, 5)), "correct its spelling, or remove it")
	}
	return settings, err == nil
}

// examinePlace finds what is amiss with where the store lies.
func (x *examination) examinePlace(ctx context.Context) {
	store, repo := x.engine.Store, x.engine.Repo
	if at, from := store.Restored(); x.now.Sub(at) < recentlyGone {
		x.find(Info, "store-restored", fmt.Sprintf("The store had been deleted, and was brought back %s from %s.", prose.Ago(at, x.now), from),
			"stateport setup and a restart of the agents, if the hooks' settings went too; to delete the store for good, remove that folder as well")
	}
	if repo == nil {
		return
	}
	if err := x.engine.Code.RefuseHome(ctx); err != nil {
		x.find(Warning, "store-home", "This repository is your home folder, so no snapshots are taken and checks are unknown.",
			"git init in the project's own folder, or: git config stateport.snapshotHome true")
	}
	// Git keeps no way back from a separate folder to the main worktree, so the others use a store inside that folder.
	inGitFolder := filepath.Join(repo.CommonDir, ".stateport")
	_, err := os.Stat(inGitFolder)
	bare, _ := repo.Output(ctx, "config", "--type=bool", "--file", filepath.Join(repo.CommonDir, "config"), "core.bare") // it fails if that is not set
	if err == nil && bare != "true" {
		x.find(Warning, "store-split", fmt.Sprintf("The main worktree and the others have separate stores, because git's folder is apart from them all. The others use %s.", inGitFolder),
			"in the main worktree: git config core.worktree \"$PWD\", then stateport import "+shell.Quote([]string{inGitFolder})+", then remove that folder")
	}
}

func (x *examination) examinePorts() {
	for _, p := range x.history.Ports() {
		if p == x.state.Port && p.Status == timeline.Active && len(p.Events) >= longPort {
			x.find(Warning, "port-large", fmt.Sprintf("Port %s has %d events, and a port can hold 100,000.", p.ID, len(p.Events)), x.command("end")+", then: "+x.command("continue --start"))
		}
		for _, path := range rooms.Edited(x.engine, p.ID) {
			x.find(Warning, "room-edited", x.relative(path)+" was edited by hand. No agent is told of those edits, and the file is no longer renewed.",
				"record what matters with "+x.command("mark")+", then (it keeps a backup): "+x.command("room %s --force", p.ID))
		}
	}
}
