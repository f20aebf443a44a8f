package term

import (
	"os"
	"syscall"
)

// enableEscapes asks a console to obey colour escapes, and reports whether it will.
func enableEscapes(console *os.File) bool {
	const virtualTerminalProcessing = 0x4
	var mode uint32
	if syscall.GetConsoleMode(syscall.Handle(console.Fd()), &mode) != nil {
		return false
	}
	setMode := syscall.NewLazyDLL("kernel32.dll").NewProc("SetConsoleMode")
	ok, _, _ := setMode.Call(console.Fd(), uintptr(mode|virtualTerminalProcessing))
	return ok != 0
}
