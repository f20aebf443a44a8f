package prose

import "testing"

func TestTitle(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix the double charge on retry\nIt began on Monday.":                                  "Fix the double charge on retry",
		"Fix this:\npanic: nil map":                                                            "Fix this: panic: nil map",
		"Implement the following plan:\n\n# Retry failed webhooks\n\n## Context":               "Retry failed webhooks",
		"Setze diesen Plan um:\r\n\r\n**Webhooks wiederholen**\r\n":                            "Webhooks wiederholen",
		"Do this:\n# Plan\n## Context\nDeliveries are dropped on a 502.":                       "Deliveries are dropped on a 502.",
		"/fix Refunds are doubled with a coupon":                                               "Refunds are doubled with a coupon",
		"Refunds are doubled whenever a coupon is used. Find out why, mend it and add a test.": "Refunds are doubled whenever a coupon is used",
		"/review": "/review",
		"/etc/hosts is read twice on every start": "/etc/hosts is read twice on every start",
		"修复重复扣款":                                  "修复重复扣款",
		"hi":                                      "",
		"Hallo!":                                  "",
		"继续":                                      "",
		"yes, please go ahead":                    "",
		"":                                        "",
	} {
		if got := Title(prompt); got != want {
			t.Errorf("Title(%q) = %q, want %q", prompt, got, want)
		}
	}
}
