package term

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	xterm "golang.org/x/term"
)

// ErrNothingPicked is returned when the user leaves a Picker without choosing.
var ErrNothingPicked = errors.New("nothing was chosen")

// A Picker has the user choose a row of a list, and one of a few things to do with it.
// It fills the terminal, narrows the list as words are typed, and shows a preview beside it.
type Picker struct {
	Rows []PickerRow
	// Verb stands before the Choices, as in "Enter starts".
	Verb    string
	Choices []string
	// Preview returns the text about a row. It is asked once for each that is shown.
	Preview func(row int) string
	// Fold removes the differences that filtering ignores, such as letter case.
	Fold func(string) string

	query string
	// matches holds the rows that have the query's words. at is the chosen one among them, and top the first in view.
	matches []int
	at, top int
	// choice is -1 until the user has changed it.
	choice   int
	scroll   int
	previews map[int]string
}

// A PickerRow is shown as two lines. Its texts may be a user's.
type PickerRow struct {
	Title  string
	Detail Cell
	// Choice is the one to offer for it.
	Choice int
}

// The keys, as terminals send them.
const (
	keyEscape    = "\x1b"
	keyUp        = "\x1b[A"
	keyDown      = "\x1b[B"
	keyRight     = "\x1b[C"
	keyLeft      = "\x1b[D"
	keyShiftTab  = "\x1b[Z"
	keyPageUp    = "\x1b[5~"
	keyPageDown  = "\x1b[6~"
	keyBackspace = "\x7f"
	ctrlC        = "\x03"
	ctrlD        = "\x04"
	ctrlN        = "\x0e"
	ctrlP        = "\x10"
	ctrlU        = "\x15"
)

// Pick returns the places of the chosen row and choice, and leaves the terminal as it found it.
func (s *Screen) Pick(in io.Reader, p *Picker) (row, choice int, err error) {
	keyboard, _ := in.(*os.File) // MakeRaw reports any other
	display, _ := s.Writer.(*os.File)
	before, err := xterm.MakeRaw(int(keyboard.Fd()))
	if err != nil {
		return 0, 0, err
	}
	enableEscapes(display)
	const enter, leave = "\x1b[?1049h\x1b[?7l", "\x1b[?7h\x1b[?1049l" // the alternate screen, without wrapping
	fmt.Fprint(s, enter)
	p.choice, p.previews = -1, map[int]string{}
	p.filter("")

	// Keys are read only here, so none is taken from a program that starts afterwards.
	// Not every system signals a change of size, so a ticker looks for one.
	var mu sync.Mutex
	var drawn string
	draw := func() {
		columns, lines, _ := xterm.GetSize(int(display.Fd())) // 0 on failure
		if frame := p.frame(s, max(columns, 20), max(lines, 8)); frame != drawn {
			drawn = frame
			fmt.Fprint(s, frame)
		}
	}
	var resizing sync.WaitGroup
	done := make(chan struct{})
	resizing.Go(func() {
		for tick := time.Tick(250 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
				mu.Lock()
				draw()
				mu.Unlock()
			}
		}
	})
	defer func() {
		close(done)
		resizing.Wait()
		fmt.Fprint(s, leave)
		err = errors.Join(err, xterm.Restore(int(keyboard.Fd()), before))
	}()

	input := make([]byte, 4096)
	for typed := ""; ; {
		mu.Lock()
		var chosen, left bool
		for typed != "" && utf8.FullRuneInString(typed) && !chosen && !left {
			key := firstKey(typed)
			typed = typed[len(key):]
			chosen, left = p.press(key)
		}
		draw()
		mu.Unlock()
		if chosen {
			return p.matches[p.at], p.chosen(), nil
		}
		n := 0
		if !left {
			n, err = keyboard.Read(input)
		}
		if n == 0 {
			return 0, 0, ErrNothingPicked
		}
		typed += string(input[:n])
	}
}

// firstKey returns the character or the escape sequence that input begins with.
func firstKey(input string) string {
	if strings.HasPrefix(input, "\x1b[") || strings.HasPrefix(input, "\x1bO") {
		if last := strings.IndexFunc(input[2:], func(r rune) bool { return r >= '@' }); last >= 0 {
			return input[:2+last+1]
		}
		return input
	}
	_, size := utf8.DecodeRuneInString(input)
	return input[:size]
}

func (p *Picker) press(key string) (chosen, left bool) {
	const page = 10
	switch r, _ := utf8.DecodeRuneInString(key); strings.Replace(key, "\x1bO", "\x1b[", 1) {
	case "\r", "\n":
		return len(p.matches) > 0, false
	case keyEscape, ctrlC, ctrlD:
		return false, true
	case keyUp, ctrlP:
		p.at, p.scroll = max(p.at-1, 0), 0
	case keyDown, ctrlN:
		p.at, p.scroll = max(min(p.at+1, len(p.matches)-1), 0), 0
	case "\t", keyRight:
		p.choice = (p.chosen() + 1) % len(p.Choices)
	case keyShiftTab, keyLeft:
		p.choice = (p.chosen() + len(p.Choices) - 1) % len(p.Choices)
	case keyPageUp:
		p.scroll = max(p.scroll-page, 0)
	case keyPageDown:
		p.scroll += page
	case keyBackspace, "\b":
		_, size := utf8.DecodeLastRuneInString(p.query)
		p.filter(p.query[:len(p.query)-size])
	case ctrlU:
		p.filter("")
	default:
		if unicode.IsGraphic(r) {
			p.filter(p.query + key)
		}
	}
	return false, false
}

func (p *Picker) chosen() int {
	if p.choice < 0 && len(p.matches) > 0 {
		return p.Rows[p.matches[p.at]].Choice
	}
	return max(p.choice, 0)
}

func (p *Picker) filter(query string) {
	p.query, p.matches, p.at, p.scroll = query, nil, 0, 0
	words := strings.Fields(p.Fold(query))
	for i, row := range p.Rows {
		text := p.Fold(row.Title + " " + row.Detail.Text)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			p.matches = append(p.matches, i)
		}
	}
}
