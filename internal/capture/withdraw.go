package capture

import (
	"cmp"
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

// noteWithdrawal is the one thing that makes a reading load the conversation's events.
func (r *recorder) noteWithdrawal(read *reading, withdrawal *timeline.Event, fact agent.Fact) {
	w := &read.withdrawals
	if w.facts != nil {
		w.facts[withdrawal] = fact
		return
	}
	w.facts, w.gone = map[*timeline.Event]agent.Fact{withdrawal: fact}, map[*timeline.Event]bool{}
	history, err := r.eventsOf(read.from.ID)
	if err != nil {
		return // without a store nothing is held
	}
	for _, e := range history.Events() {
		// An event from before conversations had ids has only its port to go by.
		inPort := e.Conversation == "" && slices.ContainsFunc(history.Port(e.PortID).Sessions, sameSession(read.from))
		if e.Author == read.from.Host && (e.Conversation == read.from.ID || inPort) {
			w.held, w.gone[e] = append(w.held, e), history.WithdrawnBy(e) != nil
		}
	}
}
