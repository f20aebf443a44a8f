package main

import (
	"testing"
	"time"
)

func TestRemarksOnARoutineComeWithTheNextRequestForIt(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.finish("Support vouchers at the checkout", "voucher.go", "Vouchers are deducted before tax.")
	for _, remark := range []string{"those tests are just checking the mock", "draft a message but don't commit it", "keep in mind that a deploy takes the VPN"} {
		c.ask(remark)
		c.reply("Understood.")
	}
	later := w.begin("Give invoices a due date", "invoice.go")
	for _, step := range [][]string{
		{"the tests fail on Windows", "!the mock"},
		{"can we add some tests?", "just checking the mock"},
		{"add tests for leap years too", "!the mock"},
		{"commit this", "!don't commit"},
		{"deploy to staging", "takes the VPN"},
	} {
		later.reply("Done.")
		says(t, later.ask(step[0]), step[1:]...)
	}
}

func TestANumberedStepIsToldThePreviousRequest(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.finish("Fix issue 11, where the logo is blurred", "logo.svg", "It is a vector now.")
	w.finish("Do step 3 of ROADMAP.md and tick it off", "cache.go", "The cache expires hourly.")
	c := w.chat("claude")
	says(t, c.open("Do step 4: stream large exports through a bounded buffer"), "ROADMAP.md and tick it off")
	c.reply("Done.")
	says(t, w.chat("claude").open("Fix issue 12, where large uploads hang behind the proxy"), "!blurred")
}

func TestOutlineIsOfTheLatestDaysWork(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.finish("Add a dark theme to the settings page", "theme.css", "The palette follows the system's preference.")
	after := func(hours time.Duration) {
		w.env = append(w.env, "STATEPORT_NOW="+time.Now().Add(hours*time.Hour).Format(time.RFC3339))
	}
	after(48)
	w.finish(symptom, "day.go", cause)
	after(49)
	w.finish("Support vouchers at the checkout", "voucher.go", "Vouchers are deducted before tax.")
	after(50)
	c := w.chat("claude")
	says(t, c.open("write release notes for the last commit, in two sentences"), "deducted", "!formatDay")
	c.reply("They are written.")
	says(t, w.chat("claude").open("can you review the changes in this branch for mistakes?"), "deducted", "formatDay", "may be separate work", "!palette")
}

func TestAShortOrderIsNoAnswerToAQuestion(t *testing.T) {
	t.Parallel()
	for request, want := range map[string]string{
		"Add a sitemap": "!# Continue", "Upgrade webpack": "!# Continue", "Add French": "# Continue", "yes please": "# Continue", "add tests": "# Continue",
	} {
		w := hookedWorkspace(t)
		w.begin("Translate the about page", "about.html").reply("It is in German now. Do you want French too?")
		says(t, w.chat("claude").open(request), want)
	}
}
