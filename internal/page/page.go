// Package page is what Stateport's HTML pages share: one frame, one look, and a
// content security policy that lets nothing run or load but the page's own style
// and script.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
)

//go:embed frame.html frame.css frame.js
var frame embed.FS

// funcs are what the templates may call. The pieces that words returns, joined by spaces, are the text again.
var funcs = template.FuncMap{"count": prose.Count, "words": func(s string) []string { return strings.Split(s, " ") }}

// Design is a page's template, with the style and the script that the frame puts around it.
type Design struct {
	template *template.Template
	Style    template.CSS
	Script   template.JS
	Policy   string
	// Version changes whenever the template, the style or the script does.
	Version string
}

// Load returns the design in the embedded files NAME.html, NAME.css and NAME.js.
// The template defines "title", "body" and perhaps "head". Load panics if it is malformed.
func Load(files embed.FS, name string) *Design {
	t := template.Must(template.New("frame.html").Funcs(funcs).ParseFS(frame, "frame.html"))
	style, script := read(frame, "frame.css")+read(files, name+".css"), read(frame, "frame.js")+read(files, name+".js")
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hashSource(style) + "; script-src " + hashSource(script)
	return &Design{
		template: template.Must(t.ParseFS(files, name+".html")), Style: template.CSS(style), Script: template.JS(script), Policy: policy,
		Version: hashSource(read(frame, "frame.html") + read(files, name+".html") + policy),
	}
}

func read(files embed.FS, name string) string {
	content, _ := files.ReadFile(name) // an embedded file can only be absent
	return string(content)
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Render returns the whole document. A good guess at its size saves copying a large one as it grows.
func (d *Design) Render(view any, sizeGuess int) (string, error) {
	var out strings.Builder
	out.Grow(sizeGuess)
	err := d.template.Execute(&out, struct {
		*Design
		View any
	}{d, view})
	return out.String(), err
}
