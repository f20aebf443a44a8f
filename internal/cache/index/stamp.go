package index

import (
	"time"

	"github.com/stateport/stateport/port"
)

// Stamp tells one state of a port's file from every other. It is zero for a file
// so new that another write could still be given the same time, and then matches nothing.
type Stamp struct {
	Size, Modified int64
	Shared         bool
}

// StampOf must be called before the file is read.
func StampOf(file port.File) Stamp {
	grain := 25 * time.Millisecond
	if file.Modified.Nanosecond()%int(10*time.Millisecond) == 0 { // a file system with a coarse clock
		grain = 3 * time.Second
	}
	if time.Since(file.Modified).Abs() <= grain {
		return Stamp{}
	}
	return Stamp{Size: file.Size, Modified: file.Modified.UnixNano(), Shared: file.Shared}
}

// Matches reports whether the file is still as it was stamped.
func (s Stamp) Matches(file port.File) bool {
	return s != Stamp{} && s == Stamp{Size: file.Size, Modified: file.Modified.UnixNano(), Shared: file.Shared}
}
