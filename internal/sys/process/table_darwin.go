package process

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptOrphans cannot be done here, so they are found by their mark alone.
func adoptOrphans() {}

func table() (all []Entry) {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // what cannot be seen cannot be ended
	for i := range infos {
		if p, lives := entryOf(&infos[i]); lives {
			all = append(all, p)
		}
	}
	return all
}

func lookUp(id int) (p Entry, lives bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	if err != nil {
		return Entry{}, false
	}
	return entryOf(info)
}

func entryOf(info *unix.KinfoProc) (p Entry, lives bool) {
	const stopped, zombie = 4, 5
	p.ID, p.Started = int(info.Proc.P_pid), info.Proc.P_starttime.Nano()
	p.Parent, p.Stopped = int(info.Eproc.Ppid), info.Proc.P_stat == stopped
	return p, p.ID > 0 && info.Proc.P_stat != zombie
}

func arguments(id int) []string {
	words, count := startWords(id)
	return words[:count]
}

func environment(id int) []string {
	words, count := startWords(id)
	return words[count:]
}

// startWords returns a process's arguments followed by its environment, and how many are arguments.
func startWords(id int) (words []string, count int) {
	const countSize = 4
	raw, err := unix.SysctlRaw("kern.procargs2", id)
	if err != nil || len(raw) < countSize {
		return nil, 0
	}
	_, padded, _ := strings.Cut(string(raw[countSize:]), "\x00") // the executable's path comes first
	words = strings.Split(strings.TrimLeft(padded, "\x00"), "\x00")
	return words, min(int(binary.NativeEndian.Uint32(raw)), len(words))
}
