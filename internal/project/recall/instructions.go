package recall

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/cache/search"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// instructionsFor adds to the sources the user's latest instructions that cover much of a request,
// such as "run the linter before you open a pull request" for "open a pull request".
func (a *Archive) instructionsFor(r request, sources []Source) []Source {
	const mostInstructions, leastShare, evenWeight = 2, 0.45, 0.5
	// Every term counts for something here, since an instruction is as a rule about a chore.
	total := r.total + evenWeight*float64(len(r.weights)+1)
	hits := slices.DeleteFunc(slices.Collect(maps.Keys(r.messages)), func(hit search.Hit) bool {
		shared := r.messages[hit]
		return !hit.IsInstruction() || shared.terms < 2 || shared.weight+evenWeight*float64(shared.terms) < leastShare*total
	})
	slices.SortFunc(hits, search.Newer)
	if hits = hits[:min(len(hits), mostInstructions)]; len(hits) == 0 || r.refersBack {
		return sources
	}
	read := a.read(search.PortsOf(hits)...)
	for _, hit := range hits {
		e := hit.In(read.history)
		if read.stands(e) && !a.listener.Knows(e.UID) && r.isTheSubjectOf(hit, e) {
			sources = addWithin(sources, read.sources([]Quote{whole(e)}))
		}
	}
	return sources
}

// isTheSubjectOf reports whether a message adds something to the request, and does more than mention its words in passing.
func (r request) isTheSubjectOf(hit search.Hit, e *timeline.Event) bool {
	own, shared := len(search.Keywords(e.Text)), r.messages[hit].terms
	return own >= shared+2 && own <= 9*shared
}

// routine is a part of any task that users want done their own way. What they say of it shares little more than its name with the next request for it.
type routine struct {
	// names and verbs are phrases as for [prose.HasPhrase]. A request with one of each asks for the routine.
	names, verbs string
}

// A routine without verbs has only remarks that were meant to last: "don't commit it" is for that once.
var routines = []routine{
	{"test|tests", "add|adding|write|writing|create|cover"},
	{"pr|prs|pull request|pull requests|merge request", "create|creating|open a|open the|opening a|raise|submit"},
	{names: "commit|commits"}, {names: "push"}, {names: "release|publish"}, {names: "deploy"},
}

// faultFinding is how users say that something was not done as they want it.
const faultFinding = "don t|dont|didn t|didnt|couldn t|isn t|aren t|not|really|is just|are just|too many|first|before|only|no need|instead"

// remarksFor returns the user's latest remarks on the first routine in a request that has any, such as "those tests only test the mock" for "add tests".
func (a *Archive) remarksFor(r request, opening bool) []Source {
	const longestOpening = 300 // a longer one is a plan, and names every routine
	if len(r.text) > requestSize || opening && len(r.text) > longestOpening {
		return nil
	}
	for _, routine := range routines {
		if prose.HasPhrase(r.text, routine.names) {
			if sources := a.remarksOn(routine, routine.verbs != "" && prose.HasPhrase(r.text, routine.verbs)); sources != nil {
				return sources
			}
		}
	}
	return nil
}

// remarksOn returns what was meant to last and, if the routine is asked for, the faults that the user found with it.
func (a *Archive) remarksOn(routine routine, askedFor bool) (sources []Source) {
	const mostPorts, mostRemarks, longest = 12, 3, 200
	var hits []search.Hit
	for _, term := range search.Keywords(routine.names) {
		hits = append(hits, a.find(term, func(hit search.Hit) bool {
			return hit.Type() == timeline.Prompt && hit.Size() <= longest && (askedFor || hit.IsInstruction())
		})...)
	}
	slices.SortFunc(hits, search.Newer)
	ports, found := search.PortsOf(hits), 0
	for _, p := range ports[:min(len(ports), mostPorts)] {
		read := a.read(p)
		for _, hit := range slices.Compact(slices.DeleteFunc(slices.Clone(hits), func(hit search.Hit) bool { return hit.Port != p })) {
			e := hit.In(read.history)
			if !read.stands(e) || e.Shared || len(e.Text) > longest || !prose.HasPhrase(e.Text, routine.names) {
				continue
			}
			findsFault := askedFor && !opens(read.history.Port(p.ID), e) && !strings.Contains(e.Text, "\n") && prose.HasPhrase(e.Text, faultFinding)
			if !findsFault && !search.SoundsLasting(e.Text) {
				continue
			}
			if !a.listener.Knows(e.UID) {
				sources = Merge(sources, read.sources([]Quote{whole(e)}))
			}
			if found++; found == mostRemarks {
				return sources
			}
		}
	}
	return sources
}

// opens reports whether an event is the port's first request, which is its task.
func opens(p *timeline.Port, e *timeline.Event) bool {
	return p.Events[slices.IndexFunc(p.Events, func(other *timeline.Event) bool { return other.Type == timeline.Prompt })] == e
}

// previousInSeries returns, for a request such as "implement step 4", the request of the last
// day that began in the same words. That one as a rule said where the steps are listed.
func (a *Archive) previousInSeries(r request) []Source {
	const lately = 24 * time.Hour
	series := seriesOf(r.text)
	terms := search.Keywords(series)
	if terms == nil {
		return nil
	}
	hits := a.find(terms[len(terms)-1], func(hit search.Hit) bool {
		return hit.Type() == timeline.Prompt && a.engine.Now().Sub(hit.Port.At) < lately
	})
	slices.SortFunc(hits, search.Newer)
	read := a.read(search.PortsOf(hits)...)
	for _, hit := range hits {
		if e := hit.In(read.history); read.stands(e) && seriesOf(e.Text) == series && !a.listener.Knows(e.UID) {
			return read.sources([]Quote{whole(e)})
		}
	}
	return nil
}

// seriesOf returns the few words with which a request leads up to a number, or "". Issues and the like have numbers, but are no series.
func seriesOf(text string) string {
	const mostWords = 5
	words := prose.Words(prose.Clip(text, 80))
	number := slices.IndexFunc(words, func(word string) bool { return strings.Trim(word, "0123456789") == "" })
	if number < 1 || number > mostWords || len(words[number]) > 2 || search.Keywords(words[number-1]) == nil ||
		slices.Contains(chores, prose.Stem(words[number-1])) || prose.HasPhrase(words[number-1], "issue|bug|ticket|request|line") {
		return ""
	}
	return strings.Join(words[:number], " ")
}
