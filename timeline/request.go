package timeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
)

// PointsAt returns the thread that a conversation's first request asks for, or nil
// for new work. It serves the briefing and the link alike: the thread's capsule is
// given in any case, and only with sure is the conversation linked to it at once.
//
// The threads are most recently active first. latest, which may be nil, is the one that "go on" means.
func PointsAt(request string, threads []Thread, latest *Thread) (t *Thread, sure bool) {
	r := prose.ReadRequest(request)
	if t, sure := byReference(r, threads); t != nil {
		return t, sure || r.GoesOn != prose.No
	}
	// "Review the changes in this branch" is worded like many a title, and so is a request about another pull request.
	unnamed := r.GoesOn == prose.No && (r.RefersBack || r.PullRequests != nil)
	if t, sure := byTitle(r, threads); t != nil && !unnamed {
		return t, sure
	}
	if t := byAgent(r, threads); t != nil && r.GoesOn != prose.No {
		latest = t
	}
	switch {
	case latest == nil:
		return nil, false
	case unnamed && r.RefersBack && (latest.Waits() || !isTrunk(latest.Port.Branch) && latest.State != Finished):
		return latest, false // a branch of its own has one piece of work, which a trunk has not
	case unnamed, r.GoesOn == prose.No && (!r.Leans || ordersOtherWork(r, latest)):
		return nil, false
	}
	return latest, r.GoesOn == prose.Only
}

// ordersOtherWork reports whether a request, however short, names a task of which a thread has not spoken.
func ordersOtherWork(r prose.Request, t *Thread) bool {
	spoken := prose.SubjectStems(strings.Join([]string{t.Title, t.request, t.Question, t.Next, t.Port.Activity.LastWords}, "\n"))
	return r.Orders != nil && !slices.ContainsFunc(r.Orders, func(stem string) bool { return slices.Contains(spoken, stem) })
}

// byReference returns the latest thread whose port, pull request or branch a request names.
// A branch is often named as the start of other work, and so is anything in a long request.
func byReference(r prose.Request, threads []Thread) (t *Thread, sure bool) {
	const fewStems = 8
	namesBranch := func(branch string) bool { return !isTrunk(branch) && r.NamesBranch(branch) }
	namesPull := func(number int) bool { return slices.Contains(r.PullRequests, number) }
	for i, t := range threads {
		shortID := t.Port.ID[strings.LastIndexByte(t.Port.ID, '-')+1:]
		if strings.Contains(r.Text, t.Port.ID) || r.GoesOn != prose.No && slices.Contains(r.Words, shortID) || slices.ContainsFunc(t.PullRequests, namesPull) {
			return &threads[i], len(r.Stems) <= fewStems
		}
		if slices.ContainsFunc(t.Branches, namesBranch) {
			return &threads[i], false
		}
	}
	return nil, false
}

// OnBranch returns the latest thread of work on a branch, or nil. A trunk belongs to no thread.
func OnBranch(threads []Thread, branch string) *Thread {
	for i, t := range threads {
		if !isTrunk(branch) && t.State != Chat && slices.Contains(t.Branches, branch) {
			return &threads[i]
		}
	}
	return nil
}

// EarlierOnBranch returns the threads that are over, and that worked on the branch of a port before it did. The port may be nil.
func EarlierOnBranch(threads []Thread, p *Port) (earlier []Thread) {
	if p == nil {
		return nil
	}
	branch := cmp.Or(p.Activity.SideBranch, p.Branch)
	for _, t := range threads {
		if !t.IsOpen() && t.Port != p && t.At.Before(p.Activity.At) && OnBranch([]Thread{t}, branch) != nil {
			earlier = append(earlier, t)
		}
	}
	return earlier
}

// byTitle returns the open thread that has most of a request's words, if just one has. It is sure of a request that adds no
// word of its own, or that says to go on and adds fewer than it shares: the next task of a series is worded much like the last.
func byTitle(r prose.Request, threads []Thread) (found *Thread, sure bool) {
	if r.GoesOn != prose.No {
		if subject := prose.WithoutChores(r.Stems); subject != nil {
			r.Stems = subject // "the login fix" is not "the billing fix"
		}
	}
	most, tied := 0, false
	for i, t := range threads {
		if !t.IsOpen() && (t.State != Committed || r.GoesOn == prose.No) {
			continue
		}
		about := t.Title + "\n" + t.request
		if r.GoesOn != prose.No { // it may name the part that was left
			about += "\n" + t.Next + "\n" + t.Port.Activity.LastWords
		}
		stems, shared := prose.SubjectStems(about), 0
		for _, stem := range r.Stems {
			if slices.Contains(stems, stem) {
				shared++
			}
		}
		enough := shared >= 2 || shared == 1 && r.GoesOn != prose.No
		if !enough || 3*shared < 2*len(r.Stems) && r.GoesOn == prose.No || 2*shared < len(r.Stems) {
			continue
		}
		if tied = tied && shared <= most || shared == most; shared > most {
			found, most = &threads[i], shared
		}
	}
	if tied && r.GoesOn == prose.No {
		return nil, false
	}
	if r.GoesOn != prose.No {
		return found, r.GoesOn == prose.Only || 2*most > len(r.Stems)
	}
	return found, most == len(r.Stems) && !r.Question
}

// byAgent returns the latest open thread whose agent a request names.
func byAgent(r prose.Request, threads []Thread) *Thread {
	for i, t := range threads {
		if t.IsOpen() && t.Agent != "" && slices.Contains(r.Words, t.Agent) {
			return &threads[i]
		}
	}
	return nil
}

func isQuestion(request string) bool { return prose.ReadRequest(request).Question }
