package relay

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	xterm "golang.org/x/term"

	"github.com/stateport/stateport/internal/text/term"
)

// declineTime is how long the user has to keep an agent that met its limit.
const declineTime = 5 * time.Second

// resetModes undoes what a full-screen program may have left on. None of it moves the cursor or clears the main screen.
const resetModes = "\x1b[?2026l" + // a synchronised update
	"\x1b[<99u\x1b[?1047l\x1b[<99u\x1b[>4m" + // the alternate screen, and extended keys on both screens
	"\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l" + // the mouse
	"\x1b[?1004l\x1b[?2004l\x1b[?2031l" + // reports of focus, pastes and themes
	"\x1b[?1l\x1b>" + // the application keypad
	"\x1b7\x1b[r\x1b8" + // a scrolling region
	"\x1b[?7h\x1b[0m\x1b[0 q\x1b[?25h" // wrapping, colours and the cursor

// terminal is the user's terminal, with its settings from before an agent changed them.
type terminal struct {
	in    *os.File
	out   io.Writer
	saved *xterm.State
}

// saveTerminal returns nil unless both streams are a terminal.
func saveTerminal(in io.Reader, out io.Writer) *terminal {
	file, isFile := in.(*os.File)
	if !isFile || !term.IsTerminal(out) {
		return nil
	}
	saved, err := xterm.GetState(int(file.Fd()))
	if err != nil {
		return nil
	}
	return &terminal{file, out, saved}
}

// restore takes the terminal back from an agent that was ended. Keys that were meant for that agent are dropped.
func (t *terminal) restore() {
	if t == nil {
		return
	}
	fmt.Fprint(t.out, resetModes, "\x1b[999B\r\n")
	if _, err := xterm.MakeRaw(int(t.in.Fd())); err == nil {
		for typed := "?"; typed != ""; {
			typed = t.read(20 * time.Millisecond)
		}
	}
	_ = xterm.Restore(int(t.in.Fd()), t.saved) // it fails only if the terminal has gone
}

// declines counts down on the last line of a paused agent's screen, and reports whether the user chose to stay.
func (t *terminal) declines(news, plan string) bool {
	agents, err := xterm.MakeRaw(int(t.in.Fd()))
	if err != nil {
		return false
	}
	defer func() { _ = xterm.Restore(int(t.in.Fd()), agents) }() // as in restore
	show := func(line string) {
		if width, _, err := xterm.GetSize(int(t.in.Fd())); err == nil && width > 0 && len(line) >= width {
			line = line[len(line)-width+1:] // the keys matter most
		}
		fmt.Fprintf(t.out, "\x1b[?2026l\x1b7\x1b[999B\r\x1b[0m\x1b[K\x1b[7m%s\x1b[0m\x1b8", line)
	}
	defer show("")
	// An agent may have asked for the mouse, and for keys in the form CSI code;modifiers u.
	sequence := regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|O.|[\]P][^\a\x1b]*(\a|\x1b\\))`)
	spelt := strings.NewReplacer("\x1b[27u", "\x03", "\x1b[99;5u", "\x03", "\x1b[27;5;99~", "\x03", "\x1b[13u", "\r")
	for deadline := time.Now().Add(declineTime); time.Until(deadline) > 0; {
		left := time.Until(deadline)
		show(fmt.Sprintf("%s %s in %d s. Esc stays, Enter goes now.", news, plan, int(left.Seconds())+1))
		keys := sequence.ReplaceAllString(spelt.Replace(t.read(min(left, 250*time.Millisecond))), "")
		switch {
		case strings.ContainsAny(keys, "\x1b\x03"):
			return true
		case strings.ContainsAny(keys, "\r\n"):
			return false
		}
	}
	return false
}

// read returns what is typed within a time, or "".
func (t *terminal) read(within time.Duration) string {
	if !hasInput(t.in, within) {
		return ""
	}
	typed := make([]byte, 1024)
	n, _ := t.in.Read(typed) // a terminal that has gone gives nothing
	return string(typed[:n])
}
