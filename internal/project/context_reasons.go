package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/project/recall"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
)

const (
	// mostExplained is how many of the files and lines that were asked for get their reasons.
	mostExplained = 3
	// largestExplained is the size of a file past which its lines are not traced.
	largestExplained = 8 << 20
)

// Reason is a turn of a conversation that made some code what it is.
type Reason struct {
	Path string `json:"path"`
	// Line is set if it was asked for. Likely says that only the time of the line's commit points at this turn.
	Line   int  `json:"line,omitempty"`
	Likely bool `json:"likely,omitempty"`

	PortID string `json:"port_id"`
	// Conversation is the id that the agent has for it.
	Conversation string    `json:"conversation,omitempty"`
	At           time.Time `json:"at"`
	// Said has the user's request, and what the agent said of the change.
	Said []Message `json:"said"`
}

// place is a file, or with a line one line of it.
type place struct {
	file string
	line int
}

func (p place) String() string {
	if p.line == 0 {
		return p.file
	}
	return p.file + ":" + strconv.Itoa(p.line)
}

// lineNamed reads FILE:LINE, also with the column or the colon that compilers put after it.
func (r *reader) lineNamed(name string) (at place, isLine bool) {
	name = strings.TrimSuffix(name, ":")
	for range 2 {
		colon := strings.LastIndexByte(name, ':')
		line, err := strconv.Atoi(name[colon+1:])
		if colon < 0 || err != nil || line < 1 {
			break
		}
		name = name[:colon]
		if paths, err := r.engine.Paths([]string{name}); err == nil && r.isFile(paths[0]) {
			return place{paths[0], line}, true
		}
	}
	return place{}, false
}

func (r *reader) addReasons(ctx context.Context, archive *recall.Archive, reading *Reading) error {
	for _, at := range layout.First(r.asked, mostExplained) {
		var found []recall.Reason
		if at.line == 0 {
			found = archive.BehindFile(at.file)
		} else {
			content, err := r.contentAt(at)
			if err != nil {
				return err
			}
			found, reading.lines = archive.BehindLine(ctx, at.file, content, at.line), append(reading.lines, at.String())
		}
		for _, f := range found {
			first := f.Quotes[0].Event
			reason := Reason{Path: at.file, Line: at.line, Likely: f.Likely, PortID: f.Port.ID, Conversation: first.Conversation, At: first.CreatedAt}
			for _, q := range f.Quotes {
				reason.Said = append(reason.Said, Message{ID: q.Event.ID, Type: q.Event.Type, Speaker: q.Speaker(), Text: q.Text})
			}
			reading.Reasons = append(reading.Reasons, reason)
		}
	}
	return nil
}

// contentAt returns the whole of a file, if it has that line.
func (r *reader) contentAt(at place) (string, error) {
	path := filepath.Join(r.engine.Store.Root(), at.file)
	if info, err := os.Stat(path); err == nil && info.Size() > largestExplained {
		return "", fault.Invalid(fault.Plain, "%s is over the limit of %s for tracing a line; name the file alone", at.file, prose.Size(largestExplained))
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if lines := strings.Count(strings.TrimSuffix(string(content), "\n"), "\n") + 1; at.line > lines {
		return "", fault.Invalid(fault.Plain, "%s has only %s", at.file, prose.Count(lines, "line"))
	}
	return string(content), nil
}

func (r *Reading) printReasons(s *term.Screen) {
	explained := map[string]bool{}
	for i, reason := range r.Reasons {
		if at := (place{reason.Path, reason.Line}).String(); !explained[at] {
			if explained[at] = true; i > 0 || len(r.About) > 0 {
				fmt.Fprintln(s)
			}
			layout.Say(s, term.Bold, "Behind %s", term.Line(at))
		}
		doubt := ""
		if reason.Likely {
			doubt = ", going by the time of the line's commit"
		}
		layout.Say(s, term.Dim, "%s, %s%s", reason.PortID, prose.Ago(reason.At, r.now), doubt)
		var sheet layout.Sheet
		for _, m := range reason.Said {
			sheet.AddIn(term.Plain, term.Line(m.Speaker)+":", term.Line(m.Text))
		}
		sheet.Print(s)
	}
	for _, line := range r.lines {
		if !explained[line] {
			layout.Say(s, term.Plain, "No recorded conversation wrote %s.", term.Line(line))
		}
	}
}
