// Package page is what Stateport's HTML pages share: one frame, one look, and a
// content security policy that lets nothing run or load but the page's own style
// and script.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io/fs"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/text/prose"
)

//go:embed frame.html frame.css frame.js
var frame embed.FS

// funcs are what the templates may call. The pieces that words returns, joined by spaces, are the text again.
var funcs = template.FuncMap{"count": prose.Count, "words": func(s string) []string { return strings.Split(s, " ") }}

// Design is a page's template, style and script.
type Design struct {
	load func() (*loaded, error)
}

type loaded struct {
	template *template.Template
	Style    template.CSS
	Script   template.JS
	Policy   string
	version  string
}

// New returns the design in NAME.html, NAME.css and NAME.js.
// The template defines "title", "body" and perhaps "head". Nothing is read before the first Render.
func New(files fs.FS, name string) Design {
	return Design{load: sync.OnceValues(func() (*loaded, error) {
		t, err := template.New("frame.html").Funcs(funcs).ParseFS(frame, "frame.html")
		if err == nil {
			t, err = t.ParseFS(files, name+".html")
		}
		style, script := read(frame, "frame.css")+read(files, name+".css"), read(frame, "frame.js")+read(files, name+".js")
		policy := "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hashSource(style) + "; script-src " + hashSource(script)
		version := hashSource(read(frame, "frame.html") + read(files, name+".html") + policy)
		return &loaded{template: t, Style: template.CSS(style), Script: template.JS(script), Policy: policy, version: version}, err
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

// Version changes whenever the template, the style or the script does.
func (d Design) Version() string {
	design, _ := d.load() // Render reports the error
	return design.version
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
