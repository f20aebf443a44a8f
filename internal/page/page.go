// Package page is what Stateport's HTML pages share: one frame, one look, and a
// content security policy that lets nothing run or load but the page's own style
// and script.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"math"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/internal/term"
	"github.com/stateport/stateport/timeline"
)

//go:embed frame.html frame.css
var frame embed.FS

// Design is a page's template, style and script.
type Design struct {
	load func() (*loaded, error)
}

type loaded struct {
	template *template.Template
	Style    template.CSS
	Script   template.JS
	Policy   string
}

// New returns the design in NAME.html, NAME.css and, if there is one, NAME.js.
// The template defines "title" and "body". Nothing is read before the first Render.
func New(files fs.FS, name string) Design {
	return Design{load: sync.OnceValues(func() (*loaded, error) {
		t, err := template.New("frame.html").Funcs(template.FuncMap{"count": prose.Count}).ParseFS(frame, "frame.html")
		if err == nil {
			t, err = t.ParseFS(files, name+".html")
		}
		style, script := read(frame, "frame.css")+read(files, name+".css"), read(files, name+".js")
		policy := "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hashSource(style)
		if script != "" {
			policy += "; script-src " + hashSource(script)
		}
		return &loaded{template: t, Style: template.CSS(style), Script: template.JS(script), Policy: policy}, err
	})}
}

func read(files fs.FS, name string) string {
	content, _ := fs.ReadFile(files, name) // an embedded file can only be absent
	return string(content)
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Render returns the whole document. A good guess at its size saves copying a large one as it grows.
func (d Design) Render(view any, sizeGuess int) (string, error) {
	design, err := d.load()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	out.Grow(sizeGuess)
	err = design.template.Execute(&out, struct {
		*loaded
		View any
	}{design, view})
	return out.String(), err
}

// Redactor removes secrets from a text.
type Redactor func(string) string

// Text returns recorded text as a page may show it: without secrets, cut to that
// many bytes, and with control characters and direction overrides spelled out.
func (redact Redactor) Text(s string, bytes int) string {
	if s == "" {
		return ""
	}
	return term.Block(prose.Clip(redact(s), bytes))
}

// Whole is Text for what is never cut.
func (redact Redactor) Whole(s string) string { return redact.Text(s, math.MaxInt) }

// Name is Text for a word or a path, on one line.
func (redact Redactor) Name(s string) string {
	const longest = 300
	return term.Line(redact.Text(s, longest))
}

// Writer says whose an event is: an agent's or the user's. Nobody knows who wrote another tool's records.
func (redact Redactor) Writer(e *timeline.Event) string {
	if e.Source != "" && (e.Type.IsRecord() || e.Update != nil) {
		return "Imported"
	}
	if e.Type == timeline.Prompt { // its Author is the agent that was spoken to
		return Agent("")
	}
	return Agent(redact(e.Author))
}

// Agent returns the name that people know an event's author by.
func Agent(author string) string {
	switch author {
	case "":
		return "User"
	case "claude":
		return "Claude Code"
	case "codex":
		return "Codex"
	case "gemini":
		return "Gemini CLI"
	}
	return term.Line(prose.Clip(author, 40))
}

// Names joins the first few paths, and counts the rest.
func Names(paths []string) string {
	const most = 3
	if len(paths) <= most {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
}

// Size returns a number of bytes as people read it.
func Size(bytes int64) string {
	switch {
	case bytes < 1e3:
		return prose.Count(int(bytes), "byte")
	case bytes < 1e6:
		return fmt.Sprintf("%d kB", bytes/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
