// Package prose sets recorded text, counts and times into sentences that agents
// and people read. Whatever the text holds, it stays text: it cannot begin a
// line, open a section or close the tag that a host wraps it in.
package prose

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/stateport/stateport/internal/text/term"
)

// Text returns recorded text as part of one line of Markdown.
func Text(s string) string {
	s = disarmTags(strings.TrimSpace(term.Line(s)))
	if opensBlock(s) {
		return `\` + s
	}
	return s
}

// opensBlock reports whether Markdown would read a line that begins with s as anything but a paragraph.
func opensBlock(s string) bool {
	marker, _, _ := strings.Cut(s, " ")
	return strings.HasPrefix(s, "```") || strings.HasPrefix(s, "~~~") || strings.HasPrefix(s, ">") ||
		marker != "" && strings.Trim(marker, "#-+*=_") == ""
}

// disarmTags changes the opening bracket of whatever could close a host's wrapper or pass for
// one, and of a model's special tokens. Other brackets, as in <div> and Map<string, T>, stay.
func disarmTags(s string) string {
	var out strings.Builder
	for i := range len(s) {
		if s[i] == '<' && isHostsTag(s[i+1:]) {
			out.WriteString("&lt;")
		} else {
			out.WriteByte(s[i])
		}
	}
	return out.String()
}

// isHostsTag judges what follows a "<". Hosts name their wrappers with several words, such as
// system-reminder and hook_context, or after a role. No element of HTML has such a name.
func isHostsTag(rest string) bool {
	const longestName = 64
	rest, closes := strings.CutPrefix(strings.ToLower(rest[:min(len(rest), longestName)]), "/")
	if closes {
		rest = strings.TrimLeft(rest, " ")
	}
	after := strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz0123456789-_:")
	words := strings.FieldsFunc(rest[:len(rest)-len(after)], func(r rune) bool { return strings.ContainsRune("-_:", r) })
	isAmong := func(names ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) })
	}
	switch {
	case strings.HasPrefix(rest, "|"):
		return true
	case closes:
		return len(words) > 1 || isAmong("system", "context", "instructions", "reminder", "user", "human", "assistant", "developer", "stateport")
	}
	return isAmong("system", "instructions") || len(words) > 1 && isAmong("context", "reminder", "hook", "user")
}

// Code returns a command as a Markdown code span on one line, never shortened.
func Code(s string) string {
	s = disarmTags(term.Line(strings.ReplaceAll(strings.TrimSpace(s), "\n", " ⏎ ")))
	longest, run := 0, 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if longest == 0 {
		return "`" + s + "`"
	}
	fence := strings.Repeat("`", longest+1)
	return fence + " " + s + " " + fence
}

// Clip shortens a text to at most that many bytes, at a space if one is near, and ends it in "…".
func Clip(s string, bytes int) string {
	if len(s) <= bytes {
		return s
	}
	end := max(0, bytes-len("…"))
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	if space := strings.LastIndexByte(s[:end], ' '); space > end*3/4 {
		end = space
	}
	return s[:end] + "…"
}

// Size returns a number of bytes as people read it.
func Size(bytes int64) string {
	switch {
	case bytes < 1e3:
		return Count(int(bytes), "byte")
	case bytes < 1e6:
		return fmt.Sprintf("%d kB", bytes/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// Count returns "1 commit" or "2 commits".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins at most that many items, as Text, and counts the rest.
func List(items []string, most int) string {
	var shown []string
	for _, item := range items[:min(most, len(items))] {
		shown = append(shown, Text(item))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-most)
	}
	return strings.Join(shown, ", ")
}

// Ago says roughly how long before now something happened: "2 h ago".
func Ago(then, now time.Time) string {
	switch age := now.Sub(then); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", int(age.Minutes()))
	case age < 48*time.Hour:
		return fmt.Sprintf("%d h ago", int(age.Hours()))
	default:
		return Count(int(age.Hours()/24), "day") + " ago"
	}
}

// Time returns an absolute time, the same wherever it is read.
func Time(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Lines returns lines that Stateport laid out, with whatever could pass for a host's tag in them disarmed.
func Lines(s string) string { return disarmTags(s) }
