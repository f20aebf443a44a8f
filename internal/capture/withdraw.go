package capture

import (
	"cmp"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/timeline"
)

// hookLag is how far apart a hook and the transcript may date one prompt.
const hookLag = 2 * time.Second

// withdrawals is what is needed to say which events a reading's withdrawals take back.
type withdrawals struct {
	// prompts holds those that each withdrawal names.
	prompts map[*timeline.Event][]agent.PromptRef
	// held is what has been recorded of the conversation, and still stands.
	held []*timeline.Event
}

// resolve fills in Withdraws for the withdrawals among new events, and drops those that take nothing back.
func (w withdrawals) resolve(events []*timeline.Event) []*timeline.Event {
	if w.prompts == nil {
		return events
	}
	standing := slices.Clone(w.held)
	return slices.DeleteFunc(events, func(event *timeline.Event) bool {
		if event.Type != timeline.Withdrawal {
			standing = append(standing, event)
			return false
		}
		taken := takenBack(standing, w.prompts[event])
		event.Withdraws = nil
		standing = slices.DeleteFunc(standing, func(e *timeline.Event) bool {
			if taken[e] {
				event.Withdraws = append(event.Withdraws, cmp.Or(e.UID, e.Source))
			}
			return taken[e]
		})
		return event.Withdraws == nil
	})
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
func (r *recorder) noteWithdrawal(read *reading, withdrawal *timeline.Event, prompts []agent.PromptRef) {
	w := &read.withdrawals
	if w.prompts == nil {
		w.prompts = map[*timeline.Event][]agent.PromptRef{}
		if history, err := r.eventsOf(read.from.ID); err == nil { // without a store nothing is held
			w.held = standingEvents(history, read.from)
		}
	}
	w.prompts[withdrawal] = prompts
}

// standingEvents returns what the ports hold of a conversation that has not been withdrawn.
func standingEvents(history *timeline.History, session timeline.Session) (events []*timeline.Event) {
	for _, e := range history.Events() {
		// An event from before conversations had ids has only its port to go by.
		own := e.Author == session.Host && (e.Conversation == session.ID || e.Conversation == "" && slices.ContainsFunc(history.Port(e.PortID).Sessions, sameSession(session)))
		if own && history.WithdrawnBy(e) == nil {
			events = append(events, e)
		}
	}
	return events
}
