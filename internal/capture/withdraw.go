package capture

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/timeline"
)

const (
	// hookLag is how far apart a hook and the transcript may date one prompt.
	hookLag = 2 * time.Second
	// hooksTime is how long the hooks of a prompt may hold up its record in the transcript.
	hooksTime = time.Minute
)

// withdrawals is what is needed to say which events a reading's withdrawals name.
type withdrawals struct {
	// facts holds the fact that each withdrawal was made of.
	facts map[*timeline.Event]agent.Fact
	// held is what has been recorded of the conversation, and gone is the part of it that is withdrawn.
	held []*timeline.Event
	gone map[*timeline.Event]bool
}

// resolve fills in Withdraws for the withdrawals among new events, and drops those that change
// nothing. It takes from ahead the fingerprints of the prompts that turn out not to be the user's.
func (w withdrawals) resolve(events []*timeline.Event, ahead []string) ([]*timeline.Event, []string) {
	if w.facts == nil {
		return events, ahead
	}
	all, gone := slices.Clone(w.held), map[*timeline.Event]bool{}
	maps.Copy(gone, w.gone)
	standing := func() []*timeline.Event {
		return slices.DeleteFunc(slices.Clone(all), func(e *timeline.Event) bool { return gone[e] })
	}
	events = slices.DeleteFunc(events, func(event *timeline.Event) bool {
		if event.Type != timeline.Withdrawal {
			all = append(all, event)
			return false
		}
		var named map[*timeline.Event]bool
		switch fact := w.facts[event]; {
		case fact.Kind == agent.Return:
			named = regained(all, gone, fact.Withdrawn)
		case fact.Kind == agent.Withdrawal:
			named = takenBack(standing(), fact.Withdrawn)
		case fact.Withdrawn != nil:
			candidates := standing()
			if at := findPrompt(candidates, fact.Withdrawn[0]); at >= 0 {
				named = map[*timeline.Event]bool{candidates[at]: true}
			}
		default:
			prompt := mistakenFor(fact, w.held, func(e *timeline.Event) bool { return !gone[e] && slices.Contains(ahead, contentKey(e)) })
			if prompt == nil {
				return true
			}
			at := slices.Index(ahead, contentKey(prompt))
			named, ahead = map[*timeline.Event]bool{prompt: true}, slices.Delete(ahead, at, at+1)
		}
		event.Withdraws = nil
		for _, e := range all {
			if named[e] {
				gone[e], event.Withdraws = event.Via != timeline.ViaReturn, append(event.Withdraws, cmp.Or(e.UID, e.Source))
			}
		}
		return event.Withdraws == nil
	})
	return events, ahead
}

// mistakenFor returns the prompt that a hook recorded for a notice, or nil. It is one
// that the transcript has not confirmed, and has the notice's words or, where the client has
// reworded those or left them out, came just before it. A prompt that is taken
// for a notice in error is recorded again when the transcript shows it.
func mistakenFor(notice agent.Fact, held []*timeline.Event, unconfirmed func(*timeline.Event) bool) (found *timeline.Event) {
	for _, e := range held {
		if e.Type != timeline.Prompt || e.Source != "" {
			continue
		}
		lead := notice.At.Sub(e.CreatedAt)
		reworded := -hookLag < lead && lead < hooksTime && (notice.Text == "" || strings.Contains(notice.Text, e.Text))
		if (e.Text == notice.Text || reworded) && unconfirmed(e) && (found == nil || lead.Abs() <= notice.At.Sub(found.CreatedAt).Abs()) {
			found = e
		}
	}
	return found
}

// regained returns those of the prompts that are gone, and what was said in answer to them.
func regained(all []*timeline.Event, gone map[*timeline.Event]bool, prompts []agent.PromptRef) map[*timeline.Event]bool {
	left := slices.DeleteFunc(slices.Clone(all), func(e *timeline.Event) bool { return !gone[e] })
	back := map[*timeline.Event]bool{}
	for _, prompt := range prompts {
		at := findPrompt(left, prompt)
		for i := at; at >= 0 && i < len(left) && (i == at || left[i].Type != timeline.Prompt); i++ {
			back[left[i]] = true
		}
	}
	return back
}

// takenBack returns the prompts and all that was said after them. A hook records
// the prompt that replaces them before the transcript shows the withdrawal, so
// of the events that are held, those from the next prompt on are spared.
func takenBack(standing []*timeline.Event, prompts []agent.PromptRef) map[*timeline.Event]bool {
	taken := map[*timeline.Event]bool{}
	first, last := len(standing), -1
	for _, prompt := range slices.Backward(prompts) {
		if at := findPrompt(standing[:first], prompt); at >= 0 {
			first, last = at, max(last, at)
		}
	}
	replaced := false
	for i := first; i < len(standing); i++ {
		e := standing[i]
		replaced = replaced || i > last && e.Type == timeline.Prompt
		taken[e] = (e.Type.IsSpeech() || e.Type == timeline.Stopped) && (!replaced || e.UID == "" && e.Source != "")
	}
	return taken
}

// findPrompt returns the place of the event for a prompt, or -1. It is the
// nearest in time of those that begin alike or, since redaction or forgetting
// may have changed the text, of those within hookLag.
func findPrompt(events []*timeline.Event, prompt agent.PromptRef) int {
	for _, alike := range []bool{true, false} {
		found, nearest := -1, time.Duration(0)
		for i, e := range events {
			distance := prompt.At.Sub(e.CreatedAt)
			if e.Type != timeline.Prompt || alike && agent.PromptSum(e.Text) != prompt.Sum || !alike && distance.Abs() > hookLag {
				continue
			}
			if distance < 0 {
				distance = -4 * max(distance, -24*time.Hour) // a later one may be the same prompt, edited and sent again
			}
			if found < 0 || distance <= nearest {
				found, nearest = i, distance
			}
		}
		if found >= 0 {
			return found
		}
	}
	return -1
}

// noteWithdrawal loads the conversation's events for the first withdrawal of a reading.
func (r *recorder) noteWithdrawal(read *reading, withdrawal *timeline.Event, fact agent.Fact) {
	w := &read.withdrawals
	if w.facts == nil {
		w.facts = map[*timeline.Event]agent.Fact{}
		w.held, w.gone = r.heldOf(read.from)
	}
	w.facts[withdrawal] = fact
}

// heldOf returns what has been recorded of a conversation, and which of it is withdrawn.
func (r *recorder) heldOf(session timeline.Session) (held []*timeline.Event, gone map[*timeline.Event]bool) {
	history, err := r.eventsOf(session.ID)
	if err != nil {
		return nil, nil // without a store nothing is held
	}
	gone = map[*timeline.Event]bool{}
	for _, e := range history.Events() {
		// An event from before conversations had ids has only its port to go by.
		inPort := e.Conversation == "" && slices.ContainsFunc(history.Port(e.PortID).Sessions, sameSession(session))
		if e.Author == session.Host && (e.Conversation == session.ID || inPort) {
			held, gone[e] = append(held, e), history.WithdrawnBy(e) != nil
		}
	}
	return held, gone
}

// withErasures adds to a reading what the lost cursor of an [agent.Eraser] would have
// shown, by comparing the prompts that the transcript now has with those that are recorded.
func (r transcriptReader) withErasures(ctx context.Context, host agent.Host, read *reading, file agent.Reading) (_ agent.Reading, err error) {
	held, gone := r.heldOf(read.from)
	present, now := map[*timeline.Event]bool{}, file.Cursor
	var back, erased []agent.PromptRef
	for i, prompt := range slices.Concat(now.Prompts, now.Left) {
		at := findPrompt(held, prompt)
		// A prompt that begins otherwise, and came after the next event, is a new one.
		if at < 0 || agent.PromptSum(held[at].Text) != prompt.Sum && at+1 < len(held) && prompt.At.After(held[at+1].CreatedAt) {
			continue
		}
		present[held[at]] = true
		if gone[held[at]] && i < len(now.Prompts) && prompt.At.Sub(held[at].CreatedAt) < hookLag {
			back = append(back, prompt)
		}
	}
	for _, e := range slices.Backward(held) { // only the latest prompts can be taken back
		if e.Type != timeline.Prompt || gone[e] || e.Forgotten || slices.Contains(read.from.Ahead, contentKey(e)) {
			continue
		}
		if present[e] {
			break
		}
		erased = slices.Insert(erased, 0, agent.Fact{Key: e.UID, At: e.CreatedAt, Text: e.Text}.Ref())
	}
	if erased != nil && !file.Restarted { // other messages have taken their places
		file, err = r.readFile(ctx, host, read, read.from.Transcript, 0)
	}
	if erased != nil {
		file.Facts = slices.Insert(file.Facts, 0, agent.NewWithdrawal(erased, now.Session.Updated))
	}
	if back != nil {
		file.Facts = slices.Insert(file.Facts, 0, agent.NewReturn(back, now.Session.Updated))
	}
	if erased != nil || back != nil {
		delete(read.rebuilt, read.from.Transcript) // if this reading is not written, the next must compare again
	}
	return file, err
}
