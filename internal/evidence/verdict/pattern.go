package verdict

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A pattern is a regular expression that is compiled on first use, since every
// hook pays for what a package does as it starts. A nil pattern matches nothing.
type pattern struct {
	source   string
	once     sync.Once
	compiled *regexp.Regexp
}

// starts returns a pattern for lines that start with one of the alternatives.
func starts(alternatives ...string) *pattern {
	return &pattern{source: `^(?:` + strings.Join(alternatives, "|") + `)`}
}

// ends returns a pattern for text whose last lines are one of the alternatives.
func ends(alternatives ...string) *pattern {
	return &pattern{source: `(?m)^(?:` + strings.Join(alternatives, "|") + `)\z`}
}

func (p *pattern) regexp() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.source) })
	return p.compiled
}

func (p *pattern) matches(text string) bool { return p != nil && p.regexp().MatchString(text) }

func (p *pattern) matchesAny(lines []string) bool {
	return p != nil && slices.ContainsFunc(lines, p.matches)
}

// groups returns the text of the groups that took part in a match, and false if there is no match.
func (p *pattern) groups(text string) ([]string, bool) {
	if !p.matches(text) {
		return nil, false
	}
	return slices.DeleteFunc(p.regexp().FindStringSubmatch(text)[1:], func(group string) bool { return group == "" }), true
}

// lastGroup returns the first group of the last line that matches with one, or "".
func (p *pattern) lastGroup(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if groups, _ := p.groups(line); len(groups) > 0 {
			return groups[0]
		}
	}
	return ""
}
