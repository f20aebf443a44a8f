package port

import "time"

// origin is what a file system knows of a file that no copy, archive or checkout carries along.
// What the system does not tell is zero.
type origin struct {
	Inode uint64 `json:"inode"`
	// Born is when the file was made, and Changed when it or its owner, mode or links last changed, in nanoseconds.
	Born    int64 `json:"born"`
	Changed int64 `json:"changed"`
}

// sameFile reports whether two origins are one file's. Either half may move by itself: a
// container's mount can renumber the inodes, and chown or chmod counts as a change.
func (o origin) sameFile(other origin) bool {
	return o.Changed != 0 && o.Changed == other.Changed || o.Inode != 0 && o.Inode == other.Inode && o.Born == other.Born
}

// wasWrittenHere reports whether a file got its time by being written on this file system.
// Unpacking an archive gives a file the time that it had elsewhere, before it was born here.
func (o origin) wasWrittenHere(modified time.Time) bool {
	at := modified.UnixNano()
	if o.Born != 0 {
		return o.Born <= at && (o.Changed == 0 || at <= o.Changed)
	}
	lostItsFraction := modified.Nanosecond() == 0 && o.Changed%int64(time.Second) != 0 // as in most archives
	return at <= o.Changed && o.Changed-at < int64(time.Minute) && !lostItsFraction
}

func wasWrittenHere(path string) bool {
	o, err := originOf(path)
	return err == nil && o.wasWrittenHere(modTime(path))
}
