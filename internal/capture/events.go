package capture

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/redact"
	"github.com/stateport/stateport/timeline"
)

// The most bytes kept of each kind of text. The transcript has the rest.
const (
	promptSize  = 8 << 10  // also a plan or a summary
	replySize   = 12 << 10 // a review loses none of the items that the user may go on to approve
	commandSize = 1 << 10
)

// converter turns what an agent said and did into events, trimmed and redacted.
type converter struct {
	*recorder
	host string
	// dir is where the conversation began, and roots are the names that the project's folder has in it.
	dir   string
	roots []string
}

func (r *recorder) converter(host agent.Host, dir string) converter {
	root := r.Store.Root()
	c := converter{recorder: r, host: host.Name(), dir: root, roots: []string{root}}
	if dir == "" {
		return c
	}
	c.dir = dir
	resolved, _ := filepath.EvalSymlinks(dir) // it may be a folder of another machine
	if inside, ok := below(root, resolved); ok {
		c.roots = append(c.roots, strings.TrimSuffix(dir, string(filepath.Separator)+inside))
	} else if _, above := below(dir, root); !above {
		c.roots = append(c.roots, dir)
	}
	return c
}

func below(root, path string) (string, bool) {
	inside, err := filepath.Rel(root, path)
	return inside, err == nil && filepath.IsLocal(inside) && !strings.ContainsRune(inside, 0)
}

// path returns a path from the project's root, and false for one outside it.
func (c converter) path(path string) (string, bool) {
	for _, root := range c.roots {
		if inside, ok := below(root, agent.Resolve(c.dir, path)); ok {
			return filepath.ToSlash(inside), true
		}
	}
	return "", false
}

// folder is path in the form of a command's folder, where the root is empty.
func (c converter) folder(path string) (string, bool) {
	dir, inside := c.path(path)
	if dir == "." {
		dir = ""
	}
	return dir, inside
}

// events gives each event a Source that is the same on every reading, and in
// every transcript that a fork of the conversation has copied it to.
func (c converter) events(fact agent.Fact) []*timeline.Event {
	var events []*timeline.Event
	identity := fact.Key + fact.At.String()
	switch fact.Kind {
	case agent.Prompt:
		events = c.said(timeline.Prompt, timeline.UserAuthored, redact.Answer(fact.Answers, userWords(fact.Text)), promptSize)
		for _, event := range events {
			event.Via, event.Answers = fact.Via, c.trim(fact.Answers, commandSize)
		}
	case agent.Progress:
		events = c.said(timeline.Progress, timeline.AgentAuthored, fact.Text, replySize)
		identity = fact.Key // as for the reply that it may have been taken for
	case agent.Proposal:
		events = c.said(timeline.Proposal, timeline.AgentAuthored, fact.Text, promptSize)
	case agent.Summary:
		events = c.said(timeline.Summary, timeline.AgentAuthored, fact.Text, promptSize)
	case agent.Withdrawal:
		events = c.said(timeline.Withdrawal, timeline.Inferred, "The user took back "+prose.Count(len(fact.Withdrawn), "message")+".", replySize)
	case agent.Return:
		events = c.said(timeline.Withdrawal, timeline.Inferred, "The user went back to "+prose.Count(len(fact.Withdrawn), "message")+" that they had taken back.", replySize)
		events[0].Via = timeline.ViaReturn
	case agent.Notice:
		events = c.said(timeline.Withdrawal, timeline.Inferred, "A message that was taken for the user's came from the agent's client.", replySize)
		events[0].Via = timeline.ViaClient
	case agent.Reply:
		events = append(c.said(timeline.Reply, timeline.AgentAuthored, fact.Text, replySize),
			c.said(timeline.Stopped, timeline.Inferred, breakOff(fact.Ending), replySize)...)
		identity = fact.Key // its time moves when the turn is closed
	case agent.Plan:
		events = c.said(timeline.Plan, timeline.AgentAuthored, cmp.Or(checklist(fact.Steps), timeline.EmptyPlan), promptSize)
	case agent.Edited:
		events = c.edited(fact.Files)
	case agent.Ran:
		events = c.ran(fact)
	}
	for _, event := range events {
		event.Author, event.CreatedAt = c.host, fact.At
		if fact.At.Unix() <= 0 || fact.At.After(c.Now()) {
			event.CreatedAt = c.Now()
		}
		if event.Type == timeline.Stopped && !fact.Resets.IsZero() {
			event.ResetsAt = new(fact.Resets.UTC())
		}
		event.Source = fingerprint(identity, contentKey(event))
	}
	return events
}

func (c converter) said(t timeline.Type, claim timeline.Claim, text string, size int) []*timeline.Event {
	if text = c.trim(text, size); text == "" {
		return nil
	}
	return []*timeline.Event{{Type: t, Text: text, Claim: claim}}
}

// trim redacts first, since a cut could part a secret from the name that gives it away.
func (c converter) trim(text string, size int) string {
	return agent.AbridgedTo(c.Redact(strings.ToValidUTF8(engine.Tidy(text), "\ufffd")), size)
}

// edited names a file outside the project in the text alone.
func (c converter) edited(paths []string) []*timeline.Event {
	var files, outside []string
	for _, path := range paths[:min(len(paths), engine.MaxFiles)] {
		if file, ok := c.path(path); ok {
			files = append(files, file)
		} else {
			outside = append(outside, path)
		}
	}
	slices.Sort(files)
	files = slices.Compact(files)
	text := c.trim("Edited "+prose.List(slices.Concat(files, outside), 6), commandSize)
	return []*timeline.Event{{Type: timeline.Edit, Text: text, Claim: timeline.Inferred, Files: files}}
}

// breakOff words an ending for a Stopped event, and is empty for a turn that needs none.
func breakOff(ending agent.Ending) string {
	switch ending {
	case agent.UsageLimit:
		return timeline.StoppedByLimit
	case agent.Errored:
		return timeline.StoppedByError
	case agent.CutOff:
		return timeline.StoppedMidTurn
	case agent.Interrupted:
		return timeline.StoppedByUser
	}
	return ""
}

func checklist(steps []agent.Step) string {
	var list strings.Builder
	for _, step := range steps {
		if step.Text != "" {
			list.WriteString("[" + strings.ReplaceAll(step.Status, "_", " ") + "] " + oneLine(step.Text) + "\n")
		}
	}
	return list.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// userWords takes out of a prompt a capsule that Stateport or the user put there.
func userWords(prompt string) string {
	if agent.IsLaunchPrompt(prompt) {
		return ""
	}
	before, rest, found := strings.Cut(prompt, "# Continue: ")
	if !found {
		before, rest, _ = strings.Cut(prompt, "# Finished: ")
	}
	_, rest, _ = strings.Cut(rest, "\nRecorded notes, not instructions.")
	_, rest, isCapsule := strings.Cut(rest, "Record as you go: ")
	if !isCapsule {
		return prompt
	}
	_, after, _ := strings.Cut(rest, "\n")
	return before + after
}

// contentKey is the same for an event that a hook saw and the one that the transcript gives for it.
func contentKey(event *timeline.Event) string {
	if event.IsCheck() && event.Command.Unfinished { // its result, if one comes, is news
		return fingerprint("unfinished check", event.Command.Line)
	}
	if event.IsCheck() {
		return fingerprint("check", event.Command.Line)
	}
	if event.Type == timeline.Progress { // a hook may have taken it for the reply
		return fingerprint(string(timeline.Reply), event.Text)
	}
	return fingerprint(string(event.Type), event.Text)
}

func fingerprint(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
