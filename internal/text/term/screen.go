package term

import (
	"io"
	"os"
	"strconv"

	xterm "golang.org/x/term"
)

// defaultWidth is assumed of a terminal that does not give its size.
const defaultWidth = 80

// A Colour is a way to make text stand out.
type Colour int

// The colours, numbered as terminals know them.
const (
	Plain   Colour = 0
	Bold    Colour = 1
	Dim     Colour = 2
	Red     Colour = 31
	Green   Colour = 32
	Yellow  Colour = 33
	Magenta Colour = 35
	Cyan    Colour = 36
)

// A Screen is an output stream that knows what its reader can show.
type Screen struct {
	io.Writer
	width  int // 0 unless it is a terminal
	colour bool
}

// NewScreen returns a Screen that writes to w. It colours only a terminal, and
// not if NO_COLOR is set or TERM is dumb. COLUMNS overrides a terminal's width.
func NewScreen(w io.Writer, getenv func(string) string) *Screen {
	file, ok := w.(*os.File)
	if !ok || !IsTerminal(file) {
		return &Screen{Writer: w}
	}
	columns, _, _ := xterm.GetSize(int(file.Fd())) // 0 on failure
	s := newTerminal(w, columns, getenv)
	s.colour = s.colour && enableEscapes(file)
	return s
}

func newTerminal(w io.Writer, columns int, getenv func(string) string) *Screen {
	if n, err := strconv.Atoi(getenv("COLUMNS")); err == nil && n > 0 {
		columns = n
	}
	if columns <= 0 {
		columns = defaultWidth
	}
	return &Screen{Writer: w, width: columns, colour: getenv("NO_COLOR") == "" && getenv("TERM") != "dumb"}
}

// IsTerminal reports whether a stream, for input or output, is a terminal.
func IsTerminal(stream any) bool {
	switch stream := stream.(type) {
	case *Screen:
		return stream.width > 0
	case *os.File:
		return xterm.IsTerminal(int(stream.Fd()))
	}
	return false
}

// Width returns the terminal's width in columns, or 0 for a pipe or a file.
func (s *Screen) Width() int { return s.width }

// Paint returns text in a colour, if the screen shows colours. It does not
// clean the text: pass a user's through [Line] or [Block] first.
func (s *Screen) Paint(colour Colour, text string) string {
	if !s.colour || colour == Plain || text == "" {
		return text
	}
	return "\x1b[" + strconv.Itoa(int(colour)) + "m" + text + "\x1b[0m"
}
