package capture

import (
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// dropLeftOut takes from a reading what happened while this repository was left out,
// and what the conversation did before it came here from one that is.
func (r *recorder) dropLeftOut(session timeline.Session, file *agent.Reading) {
	periods := projects.WasLeftOut(r.Repo)
	if dir := file.Cursor.Session.Dir; filepath.IsAbs(dir) && projects.IsLeftOut(git.Discover(dir)) && !projects.IsLeftOut(r.Repo) {
		arrived := r.Now()
		if seen, known := r.presence(session.Host, session.ID); known {
			arrived = seen.Since
		}
		periods = append(periods, projects.Period{Until: arrived})
	}
	isLeftOut := func(fact agent.Fact) bool {
		return slices.ContainsFunc(periods, func(p projects.Period) bool { return !fact.At.Before(p.From) && fact.At.Before(p.Until) })
	}
	file.Facts, file.Tail = slices.DeleteFunc(file.Facts, isLeftOut), slices.DeleteFunc(file.Tail, isLeftOut)
}
