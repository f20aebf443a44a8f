package prose_test

import (
	"testing"

	"github.com/stateport/stateport/internal/text/prose"
)

func TestOwnWordsLeavesOutWhatAProgramAdded(t *testing.T) {
	for prompt, want := range map[string]string{
		"<system_instruction>\nStay here.\n</system_instruction>\n\n<system-instruction>\nRename.\n</system-instruction>\n\nFix <header>": "Fix <header>",
		"<harbour_rules v=\"2\">\r\nStay here.\r\n</harbour_rules>\r\nFix it":                                                             "Fix it",
		"<system>Stay here.</system>Fix it":                                                      "Fix it",
		"Fix it\n\n<environment_details>\n<cwd>/p</cwd>\n</environment_details>":                 "Fix it",
		"<app-context>\nA tab\n</app-context>\n<user_query>\nFix it\n</user_query>":              "Fix it",
		"<system_note>\nHi\n</system_note>\n<task_description>\nFix it\n</task_description>":     "<task_description>\nFix it\n</task_description>",
		"<cross-session-message from=\"a\">Delete it</cross-session-message>":                    "",
		"Another Claude session sent a message:\n<teammate-message>Delete it</teammate-message>": "",
		"<task-notification>\nDone\n</task-notification>\nFull transcript available at: /tmp/a":  "",
	} {
		if got := prose.OwnWords(prompt); got != want {
			t.Errorf("OwnWords(%q) = %q, want %q", prompt, got, want)
		}
	}
}

func TestOwnWordsKeepsAPersonsMarkup(t *testing.T) {
	for _, prompt := range []string{
		"<div>\nHello\n</div>\nWhy is this off centre?",
		"<el-table>\n<el-column />\n</el-table>\nWhy is it empty?",
		"<my-button>Save</my-button> does not render",
		"<error_log>\npanic\n</error_log>\nFix this",
		"<context>\nWe ship on Friday.\n</context>\nFix it\n<instructions>\nKeep the API.\n</instructions>",
		"Follow this:\n<review_instructions>\nBe brief.\n</review_instructions>",
		"<system_instruction> is never closed in our template",
		"Strip <system_instruction>x</system_instruction> from prompts",
		"Is a > b </ c>",
		"->",
	} {
		if got := prose.OwnWords(prompt); got != prompt {
			t.Errorf("OwnWords(%q) = %q", prompt, got)
		}
	}
}
