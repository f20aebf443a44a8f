package term

import (
	"errors"
	"io"
	"os"

	xterm "golang.org/x/term"
)

// An Editor reads lines from a terminal, where the arrow keys and the usual
// control keys edit them.
type Editor struct {
	in       *os.File
	terminal *xterm.Terminal
}

// Editor returns an Editor that reads from in and echoes on the screen.
func (s *Screen) Editor(in io.Reader) *Editor {
	file, _ := in.(*os.File) // ReadLine reports any other
	terminal := xterm.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, s}, "")
	_ = terminal.SetSize(s.width, 1) // it writes nothing before the first prompt
	return &Editor{in: file, terminal: terminal}
}

// ReadLine shows a prompt and returns what is typed. Ctrl-C, and Ctrl-D on an empty line, give io.EOF.
func (e *Editor) ReadLine(prompt string) (line string, err error) {
	before, err := xterm.MakeRaw(int(e.in.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, xterm.Restore(int(e.in.Fd()), before)) }()
	e.terminal.SetPrompt(prompt)
	return e.terminal.ReadLine()
}
