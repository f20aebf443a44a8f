//go:build unix

package port

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// sizeAndTime is os.Lstat for a file in an open folder, in half the time. Every request asks it of every port.
func sizeAndTime(folder *os.File, name string) (int64, time.Time, error) {
	var stat unix.Stat_t
	err := unix.Fstatat(int(folder.Fd()), name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	return stat.Size, time.Unix(stat.Mtim.Unix()), err
}
