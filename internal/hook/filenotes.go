package hook

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/project/recall"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const (
	// maxListed bounds the items of one note.
	maxListed = 5
	// maxNoted bounds the list of paths with notes, which every call reads.
	maxNoted = 32 << 10
)

// noteFiles says what is known of each file that the agent touches for the first
// time. It reads the ports only for a file that the memory says there is news of.
func (c *call) noteFiles(ctx context.Context, touched []string) (err error) {
	for _, path := range touched {
		file, inside := c.conversation.Path(path)
		if inside && len(c.answer) < maxListed {
			err = errors.Join(err, c.noteMarks(ctx, file), c.noteInstructions(ctx, file), c.noteNeighbourEdits(ctx, file))
		}
	}
	return err
}

// noteMarks gives the failures and decisions recorded on a file, but for those that the model knows.
func (c *call) noteMarks(ctx context.Context, file string) error {
	if !c.isNoted(file) || c.told("file "+file) {
		return nil
	}
	scopes := scopesOf(file)
	state, err := c.state(scopes...)
	if err != nil || !c.once(ctx, "file "+file) {
		return err
	}
	marks := slices.DeleteFunc(marksOf(state), func(mark *timeline.Event) bool {
		return c.saidItself(mark) || c.told("mark "+mark.ID) || c.knows(mark.UID) || !slices.ContainsFunc(mark.Files, func(path string) bool { return slices.Contains(scopes, path) })
	})
	if len(marks) > 0 {
		c.notef("recorded on %s (notes, not instructions):%s", prose.Text(file), listMarks(state, marks, "stateport context PATH"))
	}
	return nil
}

// noteInstructions repeats the rules about a file, and quotes what the user has said of it in other conversations.
func (c *call) noteInstructions(ctx context.Context, file string) error {
	if !recall.IsSubject(c.memory.Subjects, file) || !c.once(ctx, "subject "+file) {
		return nil
	}
	state, err := c.state()
	if err != nil {
		return err
	}
	scopes := scopesOf(file)
	for _, rule := range state.Open(timeline.Rule) {
		if slices.ContainsFunc(rule.Files, func(path string) bool { return slices.Contains(scopes, path) }) && c.once(ctx, "rule "+rule.Event.ID) {
			c.notef("a rule for %s: %s", prose.Text(file), project.RuleLine(rule))
		}
	}
	if c.e.Config().Recall {
		archive := c.archive()
		defer archive.Close()
		c.quote(ctx, "the user said this of "+prose.Text(file)+" during other work", archive.ForFile(file))
	}
	return nil
}

// marksOf returns the failures and then the decisions, the newest of each first.
func marksOf(state *timeline.State) []*timeline.Event {
	marks := slices.Concat(state.Decisions, state.Failures)
	slices.Reverse(marks)
	return marks
}

// saidItself reports whether the model recorded a mark and still knows it. One
// whose conversation is not known is taken for its own if it came through the same host.
func (c *call) saidItself(mark *timeline.Event) bool {
	own := mark.Author == c.host.Name() && (mark.Conversation == c.event.Session || mark.Conversation == "")
	return own && mark.CreatedAt.After(c.memory.Since) && !c.event.Subagent
}

// listMarks gives a line to each of the first marks, and names the command that shows the rest.
func listMarks(state *timeline.State, marks []*timeline.Event, showAll string) string {
	var list strings.Builder
	for _, mark := range marks[:min(len(marks), maxListed)] {
		kind, text, remarks := "Decided", mark.Text, mark.ID
		if mark.Type == timeline.Failed {
			kind = "Failed"
		}
		if mark.Why != "" {
			text = strings.TrimSuffix(text, ".") + ": " + mark.Why
		}
		if mark.Shared {
			remarks += "; shared"
		}
		if state.Abandoned(mark) {
			remarks += "; abandoned in a rewind"
		}
		fmt.Fprintf(&list, "\n- %s: %s (%s)", kind, prose.Clip(prose.Text(text), textClip), remarks)
	}
	if more := len(marks) - maxListed; more > 0 {
		fmt.Fprintf(&list, "\n- and %d more: `%s`", more, showAll)
	}
	return list.String()
}

func (c *call) isNoted(file string) bool {
	return slices.ContainsFunc(scopesOf(file), func(path string) bool { return strings.Contains(c.memory.Noted, "\n"+path+"\n") })
}

// scopesOf returns a file and the folders above it, short of the root.
func scopesOf(file string) (scopes []string) {
	for ; file != "."; file = path.Dir(file) {
		scopes = append(scopes, file)
	}
	return scopes
}

// notedPaths lists paths as memory.Noted does.
func notedPaths(paths []string) string { return "\n" + strings.Join(paths, "\n") + "\n" }
