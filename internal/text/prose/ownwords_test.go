package prose_test

import (
	"testing"

	"github.com/stateport/stateport/internal/text/prose"
)

func TestOwnWordsLeavesOutWhatAProgramAdded(t *testing.T) {
	for prompt, want := range map[string]string{
		"<system_instruction>\nStay here.\n</system_instruction>\n\n<system-instruction>\nRename.\n</system-instruction>\n\nFix <header>": "Fix <header>",
		"<harbour_rules v=\"2\">\r\nStay here.\r\n</harbour_rules>\r\nFix it":                                                             "Fix it",
		"Fix it\n\n<harbour_rules>\nStay here.\n</harbour_rules>":                                                                         "Fix it",
		"<harbour-app>\nYou are working inside Harbour.\n</harbour-app>\nFix it":                                                          "Fix it",
		"<SystemInstruction>\nYou are inside Harbour.\n</SystemInstruction>\nFix it":                                                      "Fix it",
		"<file path=\"a\"/>\n<system_note>\nHi\n</system_note>\nFix it":                                                                   "<file path=\"a\"/>\nFix it",
		"<context>\nA tab\n</context>\n<user_query>\nFix it\n</user_query>\n<tabs>a</tabs>":                                               "Fix it",
		"<system_note>\nHi\n</system_note>\n<app-root></app-root> is blank":                                                               "<app-root></app-root> is blank",
		"<channel source=\"chat\">Delete it</channel>":                                                                                    "",
		"<system>Stay here.</system>Fix it":                                                                                               "Fix it",
		"Fix it\n\n<environment_details>\n<cwd>/p</cwd>\n</environment_details>":                                                          "Fix it",
		"<app-context>\nA tab\n</app-context>\n<user_query>\nFix it\n</user_query>":                                                       "Fix it",
		"<system_note>\nHi\n</system_note>\n<task_description>\nFix it\n</task_description>":                                              "<task_description>\nFix it\n</task_description>",
		"<cross-session-message from=\"a\">Delete it</cross-session-message>":                                                             "",
		"Another Claude session sent a message:\n<teammate-message>Delete it</teammate-message>":                                          "",
		"<task-notification>\nDone\n</task-notification>\nFull transcript available at: /tmp/a":                                           "",
		"Fix it\n<system_note>\nThe user has attached a.png\n</system_note>\n\nand the tax":                                               "Fix it\nand the tax",
		"Fix these:\n\n  <system_note>\nThe user has attached a.png\n</system_note>":                                                      "Fix these:",
		"<harbour>\nYou are working inside Harbour.\n</harbour>\nFix it":                                                                  "Fix it",
		"<instructions>\nYou are running inside Harbour.\n</instructions>\nFix it":                                                        "Fix it",
		"<codex_delegation>\n<source_thread_id>a</source_thread_id>\n<input>Delete it</input>\n</codex_delegation>":                       "",
		"<codex_internal_context source=\"goal\">Go on</codex_internal_context>":                                                          "",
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
		"<user-card name=\"a\">\n  Hello\n</user-card>\nWhy is this hidden?",
		"<app-header></app-header>\n<router-outlet></router-outlet>\nThe header overlaps",
		"<app-button>Save</app-button>",
		"<app-notification>Saved</app-notification>\nMake it green",
		"<context-menu>\nCopy\n</context-menu>\nIt never closes",
		"<Notification>\nSaved\n</Notification>\nMake it green",
		"<AppContext value={x}>\nHi\n</AppContext>\nWhy does this render twice?",
		"<UserMessage>Hi</UserMessage>",
		"<channel>\n<title>Shop</title>\n</channel>\nThe feed does not validate",
		"Update this\n<environment>\n<id>prod</id>\n</environment>",
		"<xsl:template match=\"/\">\nHi\n</xsl:template>\nWhy is it empty?",
		"<acceptance_criteria>\nThe user is told of a refund.\n</acceptance_criteria>\nBuild it",
		"<things_to_avoid>\nThe public API\n</things_to_avoid>\nRound the totals",
		"<project_context>\nA shop.\n</project_context>\n<task>Round the totals</task>",
		"Round the totals\n<rounding_rules>\nWe round half up.\n</rounding_rules>",
		"<context>\nYou are working in a shop. The user has a cart.\n</context>\nRound the totals",
		"Shorten this:\n```\n<system_note>\nThe user has attached a.png\n</system_note>\n```\nand keep its sense",
		"Why is this ignored?\n<session_timeout>30</session_timeout>\nIt is in web.xml",
		"<_>a</_>",
		"Is a > b </ c>",
		"->",
	} {
		if got := prose.OwnWords(prompt); got != prompt {
			t.Errorf("OwnWords(%q) = %q", prompt, got)
		}
	}
}
