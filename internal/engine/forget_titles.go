package engine

import "github.com/stateport/stateport/timeline"

// titleHolders returns the events that must go with one that gives a port a title,
// and none for any other event. They are the port's intent, which a shared copy
// gives the title of that day; its renamings; and the intents that took any of those titles.
func titleHolders(history *timeline.History, event *timeline.Event) map[*timeline.Event]bool {
	intent, _ := titleIn(history, event)
	if intent == nil {
		return nil
	}
	titles := map[string]bool{}
	for _, other := range history.Events() {
		if named, title := titleIn(history, other); named == intent && !other.Forgotten {
			titles[title] = true
		}
	}
	holders := map[*timeline.Event]bool{}
	for _, other := range history.Events() {
		if named, title := titleIn(history, other); titles[title] && !other.Forgotten && (named == intent || named == other) {
			holders[other] = true
		}
	}
	return holders
}

// titleIn returns the title that an intent or a renaming holds, and the intent of the port that it names.
func titleIn(history *timeline.History, event *timeline.Event) (intent *timeline.Event, title string) {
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
