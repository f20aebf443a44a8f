package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/port"
)

// Everywhere asks a question of all of a user's projects.
type Everywhere struct {
	// Options are the request's. The project around their Dir is asked too, and joins the list.
	Options engine.Options
	User    projects.User
}

// Origin says which project something is from.
type Origin struct {
	// Project is the name of its folder, with as much of the path as tells it from the others.
	Project     string `json:"project,omitempty"`
	ProjectPath string `json:"project_path,omitempty"`
}

// Problem is what went wrong in one project.
type Problem struct {
	Origin
	Error string `json:"error"`
}

// origins returns the projects that have a store and are not left out. One that has gone is warned of once.
func (w Everywhere) origins() (all []Origin) {
	stores := map[string]bool{}
	for _, dir := range append(w.User.List(), w.Options.Dir) {
		store, err := port.Find(dir)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			if dir != w.Options.Dir && w.User.IsNews("gone "+dir) {
				w.Options.Warn(dir + " has moved or gone; a project is listed again once you work in it")
			}
		case err != nil && dir != w.Options.Dir: // asking it will say what is wrong
			all = append(all, Origin{ProjectPath: dir})
		case err != nil, stores[store.Dir()], projects.IsLeftOut(git.At(store.Root())):
		case store.Exists() || dir != w.Options.Dir: // opening it may bring it back
			if !stores[store.Dir()] && dir == w.Options.Dir {
				w.User.Note(store)
			}
			stores[store.Dir()], all = true, append(all, Origin{ProjectPath: store.Root()})
		}
	}
	nameApart(all)
	return all
}

// nameApart gives each project the shortest end of its path that no other has.
func nameApart(all []Origin) {
	endings, users := make([][]string, len(all)), map[string]int{}
	for i, o := range all {
		parts := strings.Split(filepath.ToSlash(o.ProjectPath), "/")
		for n := range parts {
			ending := strings.Join(parts[len(parts)-1-n:], "/")
			endings[i] = append(endings[i], ending)
			users[ending]++
		}
	}
	for i := range all {
		all[i].Project = endings[i][max(0, slices.IndexFunc(endings[i], func(ending string) bool { return users[ending] == 1 }))]
	}
}

// openProject opens one of several projects, without the request's store, port or caller.
func openProject(dir string, opts engine.Options, warn func(message string)) (*engine.Engine, error) {
	return capture.Open(engine.Options{Dir: dir, Now: opts.Now, Cache: opts.Cache, Wording: opts.Wording, KeepReading: true, Warn: warn, Notify: opts.Warn})
}

// answered is one project's answer.
type answered[T any] struct {
	Origin
	answer T
}

// askEach returns the answers of the projects that gave one. Only a mistake in the question itself is an error.
func askEach[T any](w Everywhere, ask func(*engine.Engine) (T, error)) (answers []answered[T], problems []Problem, err error) {
	origins := w.origins()
	results, failures := make([]T, len(origins)), make([]error, len(origins))
	var mu sync.Mutex
	parallel.Each(len(origins), func(i int) {
		report := func(message string) {
			mu.Lock()
			defer mu.Unlock()
			problems = append(problems, Problem{origins[i], message})
		}
		e, failure := openProject(origins[i].ProjectPath, w.Options, report)
		if failure == nil {
			results[i], failure = ask(e)
		}
		if failures[i] = failure; failure != nil && !errors.Is(failure, engine.ErrNoStore) {
			report(failure.Error())
		}
	})
	for i, failure := range failures {
		if fault.IsBadValue(failure) {
			return nil, nil, failure
		} else if failure == nil {
			answers = append(answers, answered[T]{origins[i], results[i]})
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Project, b.Project) })
	return answers, problems, nil
}

// printProblems gives the first problem of each project.
func printProblems(s *term.Screen, problems []Problem) {
	for _, p := range slices.CompactFunc(slices.Clone(problems), func(a, b Problem) bool { return a.Origin == b.Origin }) {
		layout.Say(s, term.Plain, "\n%s: %s", s.Paint(term.Red, term.Line(p.Project)), layout.Clip(p.Error, 500))
	}
}

// listings is a list over several projects. It prints each project's own list under its name.
type listings struct {
	Items    []any     `json:"items"`
	Omitted  int       `json:"omitted,omitempty"`
	Problems []Problem `json:"problems,omitempty"`

	// lists are those that are not empty.
	lists []answered[projectList]
}

// projectList is one project's part of listings.
type projectList interface {
	Answer
	// itemsFrom returns the items, each with that origin, and how many are past the limit.
	itemsFrom(Origin) (items []any, omitted int)
}

func listEach(w Everywhere, list func(*engine.Engine) (projectList, error)) (Answer, error) {
	answers, problems, err := askEach(w, list)
	all := &listings{Items: []any{}, Problems: problems}
	for _, one := range answers {
		items, omitted := one.answer.itemsFrom(one.Origin)
		all.Items, all.Omitted = append(all.Items, items...), all.Omitted+omitted
		if len(items) > 0 {
			all.lists = append(all.lists, one)
		}
	}
	return all, err
}

// Print implements [Answer].
func (l *listings) Print(s *term.Screen) {
	if len(l.lists) == 0 {
		layout.Say(s, term.Plain, "Nothing matches in any project.")
	}
	for i, list := range l.lists {
		if i > 0 {
			layout.Say(s, term.Plain, "")
		}
		layout.Say(s, term.Plain, "%s  %s", s.Paint(term.Cyan, term.Line(list.Project)), s.Paint(term.Dim, term.Line(list.ProjectPath)))
		list.answer.Print(s)
	}
	printProblems(s, l.Problems)
}

var errOfOneProject = fault.Invalid(fault.Plain, "a goal or an event is of one project; leave out %s", fault.Arg("everywhere"))

// Search is [Search] for all the projects together.
func (w Everywhere) Search(query string, f Filter) (Answer, error) {
	if f.Goal != "" {
		return nil, errOfOneProject
	}
	answers, problems, err := askEach(w, func(e *engine.Engine) (*searcher, error) { return beginSearch(e, query, f) })
	var searchers []*searcher
	for _, one := range answers {
		one.answer.origin, searchers = one.Origin, append(searchers, one.answer)
	}
	hits := bestHits(searchers, f, w.Options.Now())
	hits.Problems = problems
	return hits, err
}

// List is [List] for each project.
func (w Everywhere) List(ctx context.Context, f Filter) (Answer, error) {
	if f.Goal+f.From != "" {
		return nil, errOfOneProject
	}
	return listEach(w, func(e *engine.Engine) (projectList, error) { return List(ctx, e, f) })
}

func (l *Listing) itemsFrom(origin Origin) (items []any, omitted int) {
	for _, item := range l.Items {
		items = append(items, struct {
			Origin
			Item
		}{origin, item})
	}
	return items, l.Omitted
}

// Ports is [Ports] for each project.
func (w Everywhere) Ports(f Filter) (Answer, error) {
	return listEach(w, func(e *engine.Engine) (projectList, error) { return Ports(e, f) })
}

func (l *PortListing) itemsFrom(origin Origin) (items []any, omitted int) {
	for _, item := range l.Items {
		items = append(items, struct {
			Origin
			PortItem
		}{origin, item})
	}
	return items, l.Omitted
}
