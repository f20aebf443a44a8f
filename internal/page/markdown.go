package page

import (
	"bytes"
	"html/template"
	"io"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/stateport/stateport/internal/text/term"
)

// markdown lacks the parsers of raw HTML, autolinks and link definitions, so those stay as they were written.
var markdown = sync.OnceValues(func() (parser.Parser, html.Renderer) {
	p := parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 1),
			util.Prioritized(parser.NewListParser(), 2),
			util.Prioritized(parser.NewListItemParser(), 3),
			util.Prioritized(parser.NewCodeBlockParser(), 4),
			util.Prioritized(parser.NewATXHeadingParser(), 5),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
			util.Prioritized(parser.NewBlockquoteParser(), 7),
			util.Prioritized(parser.NewParagraphParser(), 8),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewEmphasisParser(parser.WithParseDelimiterFunc(onlyAsterisks)), 3),
		),
		parser.WithExtensions(extension.NewTableParser()),
	)
	return p, html.New(
		html.WithNodeRenderer(ast.KindText, html.NodeRendererFunc(renderText)),
		html.WithNodeRenderer(ast.KindLink, html.NodeRendererFunc(renderReference)),
		html.WithNodeRenderer(ast.KindImage, html.NodeRendererFunc(renderReference)),
		html.WithExtensions(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))),
	)
})

// onlyAsterisks takes for emphasis only asterisks at the edge of a word. It leaves
// alone those in src/*.go and 2*n*m, and the underscores in __init__.py.
func onlyAsterisks(block text.Reader, minimum int, processor parser.DelimiterProcessor, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	rest, before := bytes.TrimLeft(line, "*"), block.PrecedingCharacter()
	after, _ := utf8.DecodeRune(rest)
	inName := after == '/' || after == '.' && len(rest) > 1 && isNamePart(rune(rest[1]))
	inWord := isNamePart(before) && isNamePart(after)
	if line[0] == '_' || inWord || inName && len(line)-len(rest) == 1 || before == '/' || after == '/' {
		return nil
	}
	return parser.ParseDelimiter(block, minimum, processor, pc)
}

func isNamePart(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_')
}

// renderText keeps backslashes and entities as they were written, as in C:\Users\dev\.config.
func renderText(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	n := node.(*ast.Text)
	markup := template.HTMLEscapeString(n.Value.Str(source))
	if n.SoftLineBreak() || n.HardLineBreak() {
		markup += "<br>\n"
	}
	_, err := io.WriteString(w, markup)
	return ast.WalkContinue, err
}

// Markdown sets an agent's words as paragraphs, lists, tables and code. Nothing
// in them becomes a link, an image or markup of the writer's own.
func (redact Redactor) Markdown(s string) template.HTML {
	p, r := markdown()
	source := []byte(redact.Whole(s))
	var out strings.Builder
	_ = r.Render(&out, source, p.Parse(source)) // writing to memory cannot fail
	// An entity in a link may have stood for a control character.
	return template.HTML(term.Block(out.String()))
}

// renderReference shows a link or an image as its text. A web address follows
// it, and any other destination, which is nearly always a file that the text names, is its tooltip.
func renderReference(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	var destination string
	switch n := node.(type) {
	case *ast.Link:
		destination = n.Destination.Value(source)
	case *ast.Image:
		destination = n.Destination.Value(source)
	}
	markup := "</u>"
	switch call := isCall(source, node, destination); {
	case call && entering:
		markup = "["
	case call:
		markup = "](" + template.HTMLEscapeString(destination) + ")"
	case entering:
		markup = `<u title="` + template.HTMLEscapeString(destination) + `">`
	case strings.Contains(destination, "://"):
		markup += " (" + template.HTMLEscapeString(destination) + ")"
	}
	_, err := io.WriteString(w, markup)
	return ast.WalkContinue, err
}

// isCall reports whether what reads as a link is code, such as handlers[name](event).
func isCall(source []byte, node ast.Node, destination string) bool {
	if node.Kind() == ast.KindImage {
		return false
	}
	if previous, ok := node.PreviousSibling().(*ast.Text); ok && !previous.SoftLineBreak() && !previous.HardLineBreak() {
		if last, _ := utf8.DecodeLastRune(previous.Value.Bytes(source)); isNamePart(last) || last == ']' || last == ')' {
			return true
		}
	}
	return !strings.ContainsAny(destination, "./#")
}
