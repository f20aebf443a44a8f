package engine

import "github.com/stateport/stateport/timeline"

// eventsWithTitle returns what else must be erased with an event that gives a port a
// title: the port's intent, since a shared copy puts the current title there, its
// renamings, and other ports' intents with any of those titles. For other events it is nil.
func eventsWithTitle(history *timeline.History, event *timeline.Event) map[*timeline.Event]bool {
	intent, _ := titleGivenBy(history, event)
	if intent == nil {
		return nil
	}
	titles := map[string]bool{}
	for _, other := range history.Events() {
		if named, title := titleGivenBy(history, other); named == intent && !other.Forgotten {
			titles[title] = true
		}
	}
	holders := map[*timeline.Event]bool{}
	for _, other := range history.Events() {
		if named, title := titleGivenBy(history, other); titles[title] && !other.Forgotten && (named == intent || named == other) {
			holders[other] = true
		}
	}
	return holders
}

// titleGivenBy returns the title that an intent or a renaming holds, and the intent of the port that it names.
func titleGivenBy(history *timeline.History, event *timeline.Event) (intent *timeline.Event, title string) {
	if event.Type == timeline.Intent {
		return event, event.Text
	}
	if title = event.Fields.Value("text"); title != "" && event.Update != nil {
		if target := history.Event(event.Update.Target); target != nil && target.Type == timeline.Intent {
			return target, title
		}
	}
	return nil, ""
}
