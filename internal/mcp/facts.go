package mcp

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// facts are what a prompt's template can ask for. Each is worked out only if it does.
type facts struct {
	r *request
	// Argument is what the user gave, and may be empty.
	Argument string
	failures []error
}

// keepError returns the text, and keeps the error for [request.fill]. A project with nothing recorded is no failure.
func (f *facts) keepError(text string, err error) string {
	if err != nil && !isEmptyProject(err) {
		f.failures = append(f.failures, err)
	}
	return text
}

// Capsule has a title of its own.
func (f *facts) Capsule() section {
	return section{text: f.keepError(f.r.capsule(capsuleArgs{Budget: min(f.r.Config().Budget, capsuleShare)}))}
}

func (f *facts) Status() section {
	return section{"Status", f.keepError(f.r.status(noArgs{})), "the status tool"}
}

func (f *facts) Doctor() section {
	return section{"What the doctor finds", f.keepError(f.r.doctor(noArgs{})), "the doctor tool"}
}

func (f *facts) Goals() section { return f.listed("Goals", timeline.Goal) }

func (f *facts) Tasks() section { return f.listed("Open tasks", timeline.Task) }

func (f *facts) Risks() section { return f.listed("Risks", timeline.Risk) }

func (f *facts) Questions() section { return f.listed("Open questions", timeline.Question) }

func (f *facts) listed(title string, t timeline.Type) section {
	listing, err := f.open(t)
	if err != nil || len(listing.Items) == 0 {
		return section{text: f.keepError("", err)}
	}
	return section{title, project.Text(listing), "the list tool"}
}

func (f *facts) open(t timeline.Type) (*project.Listing, error) {
	return project.List(f.r.ctx, f.r.Engine, project.Filter{Type: string(t), Status: string(timeline.Open)})
}

// Map is the newest one.
func (f *facts) Map() section {
	listing, err := f.open(timeline.Map)
	if err != nil || len(listing.Items) == 0 {
		return section{text: f.keepError("", err)}
	}
	return section{"The recorded map", f.keepError(f.r.show(showArgs{ID: listing.Items[0].ID})), "the show tool"}
}

// Task is the one that the argument names, or else the best to take.
func (f *facts) Task() section {
	id := f.taskID()
	if id == "" {
		return section{title: "The task", text: "No task is free to take. Use the capsule's next step, or ask the user."}
	}
	return section{"The task", f.keepError(f.r.show(showArgs{ID: id})), "the show tool"}
}

// TaskFiles are those to read for Task.
func (f *facts) TaskFiles() section { return f.files(f.taskID()) }

func (f *facts) taskID() string {
	if f.Argument != "" {
		return f.Argument
	}
	ranked, err := project.Next(f.r.Engine)
	if err != nil || len(ranked.Items) == 0 {
		return f.keepError("", err)
	}
	return ranked.Items[0].ID
}

// PathFiles are those to read for the path that the argument names.
func (f *facts) PathFiles() section { return f.files(f.Argument) }

func (f *facts) files(name string) section {
	if name == "" {
		return section{}
	}
	return section{"Files", f.keepError(f.r.context(contextArgs{For: []string{name}})), "the context tool"}
}

// Related is what a search for the start of the argument finds.
func (f *facts) Related() section {
	const longestQuery, most = 300, 10
	found, err := project.Search(f.r.Engine, prose.Clip(f.Argument, longestQuery), project.Filter{Status: string(timeline.Open), Limit: most})
	if err != nil || len(found.Items) == 0 { // an argument need not have a word to search for
		return section{}
	}
	return section{"Recorded on the same subject", project.Text(found), "the search tool"}
}

// Commits are the latest, and none without git.
func (f *facts) Commits() section {
	const most, mostFiles = 15, 3
	repo := f.r.Repo
	if repo == nil {
		return section{}
	}
	commits, _ := repo.Log(f.r.ctx, "HEAD", most) // it fails before the first commit
	var list strings.Builder
	for _, c := range commits {
		fmt.Fprintf(&list, "- %.7s, %s: %s (%s)\n", c.Hash, prose.Ago(c.Time, f.r.Now()), line(f.r.Redact(c.Subject)), prose.List(c.Files, mostFiles))
	}
	return section{"Recent commits", list.String(), "`git log`"}
}

// Layout counts the tracked files of each folder, two levels deep.
func (f *facts) Layout() section {
	const depth = 2
	repo := f.r.Repo
	if repo == nil {
		return section{}
	}
	files, _ := repo.Tracked(f.r.ctx, repo.Root) // the agent can look for itself
	counts := map[string]int{}
	for _, file := range files {
		folders := strings.Split(path.Dir(file), "/")
		counts[path.Join(folders[:min(len(folders), depth)]...)]++
	}
	var list strings.Builder
	for _, folder := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&list, "- %s/ (%s)\n", line(folder), prose.Count(counts[folder], "file"))
	}
	return section{"Folders", list.String(), "`git ls-files`"}
}
