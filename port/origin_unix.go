//go:build unix

package port

import "golang.org/x/sys/unix"

func originOf(path string) (origin, error) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	return origin{Inode: stat.Ino, Born: birthTime(path), Changed: stat.Ctim.Nano()}, err
}
