// Package replay renders replay.html: a port as the conversation that it was,
// and how things stood at each event. Start with [Render].
//
// The page holds no state for each event, which would grow with the square of
// their number. It lists each decision, check and next step once, with the
// events between which it stood, and its script only shows and hides them.
package replay

import (
	"context"
	"embed"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// FileName is the page's name in a room.
const FileName = "replay.html"

//go:embed replay.html replay.css replay.js
var files embed.FS

var design = sync.OnceValue(func() *page.Design { return page.Load(files, "replay") })

// Input is what the page is made from.
type Input struct {
	Subject
	// State is the fold at the port's last event, and Capsule the text that the next agent is told there.
	State   *timeline.State
	Capsule string
	Code    *evidence.Code
	Zone    *time.Location
	Redact  page.Redactor
}

// view is what the template sees. Its texts are redacted.
type view struct {
	PortID, Title, Branch, Period, Status string
	// Stopped says how the conversation broke off, if it did.
	Stopped string
	// Next is the next step, or else the request or the question that was left unanswered, as NextLabel says.
	NextLabel, Next              string
	Stamp, Dashboard             string
	Shared                       bool
	Count, Turns, Failed, Tokens int
	Transcripts, Capsule         string
	Parent                       *relative
	Children                     []relative

	Strip          strip
	Types, Authors []tally
	Chunks         []chunk
	Panel          []panelList
	// Capped says that some diffs were cut or left out.
	Capped bool
}

// Render returns the page.
func Render(ctx context.Context, in Input) (string, error) {
	v, events := in.header(), in.Port.Events
	code := in.codeAtEachEvent()
	turns := findTurns(events)
	work := in.findWork(turns, code)
	changes := changesAtEachEvent(code, work)

	var diffs *diffs
	var slow sync.WaitGroup
	slow.Go(func() { diffs = in.diffs(ctx, work, changes) })
	var lanes []lane
	v.Panel, lanes = in.panel(ctx, code)
	slow.Wait()

	c := &conversation{Input: in, code: code, turns: turns, work: work, changes: changes, diffs: diffs, handovers: in.handovers(), children: map[string][]relative{}}
	for _, child := range v.Children {
		c.children[child.EventID] = append(c.children[child.EventID], child)
	}
	v.Chunks, v.Turns, v.Capped = c.chunks(), len(turns), diffs.capped
	v.Strip = in.strip(c.handovers, lanes)
	v.Types, v.Authors = tallies(len(events), func(i int) string { return in.typeOf(events[i]) }), tallies(len(events), in.writer)
	return design().Render(v, guessSize(events, v.Panel))
}

func (in Input) header() *view {
	p := in.Port
	v := &view{
		PortID: p.ID, Title: in.Redact.Name(in.History.Title(p)), Branch: in.Redact.Name(page.Branch(p)), Status: page.Status(p, in.Merged), Shared: p.Shared,
		Count: len(p.Events), Period: period(p.Events[0].CreatedAt.In(in.Zone), p.Last().CreatedAt.In(in.Zone)),
		Stamp: in.stamp(), Dashboard: in.Dashboard, Capsule: in.Redact.Whole(in.Capsule), Tokens: capsule.Tokens(in.Capsule),
	}
	if stopped := in.State.Stopped; stopped != nil && !in.isFinished() {
		v.Stopped = in.Redact.Name(stopped.Text)
	}
	if next, prompts := in.State.Next, in.State.Prompts; next != nil && !in.isFinished() {
		v.NextLabel, v.Next = "Next", in.Redact.Text(next.Text, longestItem)
	} else if v.Stopped != "" && len(prompts) > 0 {
		v.NextLabel, v.Next = "Left unfinished", in.Redact.Text(in.withItsQuestion(prompts[len(prompts)-1]), longestItem)
	} else if question := p.Activity.Question; question != "" && !in.isFinished() {
		v.NextLabel, v.Next = "The agent asks", in.Redact.Text(question, longestItem)
	}
	var transcripts int64
	for _, session := range p.Sessions {
		transcripts += session.Offset
	}
	if transcripts > 0 {
		v.Transcripts = prose.Size(transcripts)
	}
	for _, e := range p.Events {
		if failed(e) {
			v.Failed++
		}
	}
	v.Parent, v.Children = in.relatives()
	return v
}

// withItsQuestion returns a prompt's text. One such as "yes" comes with the question that it answers.
func (in Input) withItsQuestion(prompt *timeline.Event) string {
	const bare = 24
	for _, e := range slices.Backward(in.Port.Events) {
		if len(prompt.Text) > bare || !prompt.After(e) || !e.Type.IsSpeech() {
			continue
		}
		if said := capsule.Passages(e.Text); e.Type == timeline.Reply && said != nil && strings.HasSuffix(said[len(said)-1].Text, "?") {
			return "“" + prompt.Text + "”, in answer to “" + said[len(said)-1].Text + "”"
		}
		break
	}
	return prompt.Text
}

// guessSize returns a size in bytes that most such pages stay just under.
// The page of a full port is so large that the copies made as it grows can exhaust the memory.
func guessSize(events []*timeline.Event, lists []panelList) int {
	const markup = 320
	size := 64 << 10
	for _, e := range events {
		size += markup + len(e.Text) + len(e.Why)
		if e.Command != nil {
			size += len(e.Command.Output)
		}
	}
	for _, list := range lists {
		for _, item := range list.Items {
			size += markup + len(item.Text) + len(item.Note)
		}
	}
	return size
}

// inherited returns the parent's events up to the one that the port continues from.
func (in Input) inherited() []*timeline.Event {
	lineage := in.State.Lineage
	if len(lineage) < 2 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(lineage[len(lineage)-2].Events), func(e *timeline.Event) bool {
		return timeline.EventNumber(e.EventID) > timeline.EventNumber(in.Port.Parent.EventID)
	})
}

func period(from, to time.Time) string {
	const whole = "2 Jan 2006, 15:04"
	switch {
	case from.Format(whole) == to.Format(whole):
		return from.Format(whole + " MST")
	case from.Format(time.DateOnly) == to.Format(time.DateOnly):
		return from.Format(whole) + " to " + to.Format("15:04 MST")
	}
	return from.Format(whole) + " to " + to.Format(whole+" MST")
}
