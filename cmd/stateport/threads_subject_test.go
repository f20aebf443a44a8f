package main

import "testing"

func TestWhatFollowsEarlierWork(t *testing.T) {
	t.Parallel()
	cutOff := func(w *workspace) {
		c := w.begin("Fix the double charge", "pay.go")
		c.append([]byte(`{"type":"assistant","isApiErrorMessage":true,"error":"rate_limit","message":{"content":"Limit reached."}}` + "\n"))
	}
	answered := func(w *workspace) { w.begin("Fix the double charge", "pay.go").reply("Nothing remains.") }
	for name, c := range map[string]struct {
		first, then func(*workspace)
		want        []string
	}{
		"a longer chat does not displace a cut-off": {cutOff, func(w *workspace) {
			c := w.begin("How do maps and slices differ?")
			c.reply("In several ways.")
			c.ask("And which is faster?")
			c.reply("It depends.")
		}, []string{"# Continue: Fix the double charge\n"}},
		"nor does a question that takes a check": {answered, func(w *workspace) {
			c := w.begin("Is the build green today?")
			c.shell("go test ./...", "")
			c.reply("Yes.")
		}, []string{"# Continue: Fix the double charge\n"}},
		"going on in other files keeps both": {cutOff, func(w *workspace) {
			w.begin("It ran out of tokens, please finish what it was doing", "refund.go")
		}, []string{"# Continue: Fix the double charge; then"}},
		"a new request after a finished turn": {answered, func(w *workspace) {
			w.begin("Add retries to the uploader")
		}, []string{"# Continue: Add retries", "!Nothing remains", "- Fix the double charge ("}},
		"finished work after committed work": {func(w *workspace) {
			c := w.begin("Fix the double charge", "pay.go")
			w.git("add", ".")
			w.git("commit", "-qm", "Charge once")
			c.reply("Committed.")
		}, func(w *workspace) {
			w.begin("Add retries to the uploader", "upload/retry.go").reply("Added.")
			w.stateport("end", "--done")
		}, []string{"# Finished: Add retries", "!double charge"}},
		"the same file after the user's commit": {answered, func(w *workspace) {
			w.git("add", ".")
			w.git("commit", "-qm", "Charge once")
			w.begin("Add retries to the uploader", "pay.go")
		}, []string{"# Continue: Add retries", "!double charge"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := hookedWorkspace(t)
			c.first(w)
			c.then(w)
			says(t, w.briefing(), c.want...)
		})
	}
}

func TestHandOverThatNobodyTookUpStaysListed(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.stateport("start", "Invoices")
	w.write("invoice.go", "")
	w.stateport("end", "--next", "Round the totals")
	w.begin("Translate the settings page into Welsh", "web/settings.html").reply("Translated.")
	briefing := w.briefing()
	says(t, ownPart(briefing), "# Continue: Translate", "!Round the totals")
	says(t, briefing, "- Invoices (")
}
