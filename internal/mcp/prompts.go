package mcp

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"text/template"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/stateport/stateport/internal/engine"
)

// Each file is one prompt: its description on the first line, "name: description"
// on the second if it takes an argument, a blank line, and a template of [facts].
//
//go:embed prompts/*.md
var promptFiles embed.FS

func (s *server) addPrompts() {
	files, _ := fs.Glob(promptFiles, "prompts/*.md") // the pattern is sound
	for _, file := range files {
		content, _ := promptFiles.ReadFile(file) // it was just listed
		head, body, _ := strings.Cut(string(content), "\n\n")
		description, argument, _ := strings.Cut(head, "\n")
		prompt := &sdk.Prompt{Name: strings.TrimSuffix(path.Base(file), ".md"), Description: description}
		argument, meaning, takesOne := strings.Cut(argument, ": ")
		if takesOne {
			prompt.Arguments = []*sdk.PromptArgument{{Name: argument, Description: meaning}}
		}
		form := template.Must(template.New(prompt.Name).Funcs(template.FuncMap{"state": withinBudget}).Parse(body))
		s.AddPrompt(prompt, func(ctx context.Context, call *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			r, err := s.open(ctx, call.ClientInfo(), call.Params.Meta, "")
			if err != nil {
				return nil, err
			}
			filled, err := r.fill(form, call.Params.Arguments[argument])
			if err != nil {
				return nil, err
			}
			return &sdk.GetPromptResult{Description: description, Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: filled}}}}, nil
		})
	}
}

func (r *request) fill(form *template.Template, argument string) (string, error) {
	if len(argument) > engine.MaxText {
		return "", fmt.Errorf("an argument of %d bytes is over the limit of 64 KiB; put it in a file and name that", len(argument))
	}
	var filled strings.Builder
	known := &facts{r: r, Argument: strings.TrimSpace(argument)}
	if err := form.Execute(&filled, known); err != nil {
		return "", err
	}
	if len(known.failures) > 0 {
		return "", errors.New(explain(known.failures[0]))
	}
	return r.withWarnings(filled.String()), nil
}
