package agent

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Template is a prompt that a client sends in place of the command with that name.
type Template struct{ Name, Text string }

// Unknown stands in a template for any text.
const Unknown = "!``"

// minTemplate is the least text of its own that a template must have. A person might type less word for word.
const minTemplate = 30

// placeholders finds where a template takes the command's arguments, or a shell command's output.
var placeholders = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\\$(ARGUMENTS|@|[0-9]+|\\{[@0-9][^}]*\\})|!`[^`]*`")
})

// Templates reads the Markdown files in those of the folders that are absolute, without their front matter.
func Templates(folders ...string) (templates []Template) {
	for _, folder := range folders {
		if !filepath.IsAbs(folder) {
			continue
		}
		for _, path := range Glob(folder, "*.md") {
			text := strings.ReplaceAll(string(contentOf(path)), "\r\n", "\n")
			if matter, ok := strings.CutPrefix(text, "---"); ok {
				_, text, _ = strings.Cut(matter, "\n---")
			}
			templates = append(templates, Template{strings.TrimSuffix(filepath.Base(path), ".md"), strings.TrimSpace(text)})
		}
	}
	return templates
}

// Unexpanded returns the command that a prompt was made of, or the prompt if it fits none of
// the templates. It is for a client that keeps no note of what was typed.
func Unexpanded(prompt string, templates []Template) string {
	for _, template := range templates {
		if arguments, fits := template.arguments(strings.ReplaceAll(prompt, "\r\n", "\n")); fits {
			return strings.Join(slices.Insert(arguments, 0, "/"+template.Name), " ")
		}
	}
	return prompt
}

// arguments returns what a prompt has in the template's places for arguments, or after its end.
func (t Template) arguments(prompt string) (arguments []string, fits bool) {
	texts, places := placeholders().Split(t.Text, -1), placeholders().FindAllString(t.Text, -1)
	rest, fits := strings.CutPrefix(prompt, strings.TrimSpace(texts[0]))
	if !fits || len(strings.Join(texts, "")) < minTemplate {
		return nil, false
	}
	note := func(argument string) {
		if argument = strings.TrimSpace(argument); argument != "" && !slices.Contains(arguments, argument) {
			arguments = append(arguments, argument)
		}
	}
	for i, place := range places {
		next, filled := strings.TrimSpace(texts[i+1]), rest
		switch {
		case next == "" && i+1 < len(places):
			continue // the next place takes the text of both
		case next == "":
			rest = ""
		case i+1 == len(places) && strings.HasSuffix(rest, next):
			filled, rest = strings.TrimSuffix(rest, next), ""
		default:
			if filled, rest, fits = strings.Cut(rest, next); !fits {
				return nil, false
			}
		}
		if place[0] == '$' {
			note(filled)
		}
	}
	note(rest)
	return arguments, rest == "" || rest[0] == '\n'
}
