package process

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptOrphans cannot be done here, so they are found by their mark alone.
func adoptOrphans() {}

func table() (all []entry) {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // what cannot be seen cannot be ended
	for i := range infos {
		if p, lives := entryOf(&infos[i]); lives {
			all = append(all, p)
		}
	}
	return all
}

func lookUp(id int) (p entry, lives bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	if err != nil {
		return entry{}, false
	}
	return entryOf(info)
}

func entryOf(info *unix.KinfoProc) (p entry, lives bool) {
	const stopped, zombie = 4, 5
	p.id, p.started = int(info.Proc.P_pid), info.Proc.P_starttime.Nano()
	p.parent, p.stopped = int(info.Eproc.Ppid), info.Proc.P_stat == stopped
	return p, p.id > 0 && info.Proc.P_stat != zombie
}

// environment leaves out the count of arguments, the executable's path and the arguments, which come first.
func environment(id int) []string {
	const countSize = 4
	raw, err := unix.SysctlRaw("kern.procargs2", id)
	if err != nil || len(raw) < countSize {
		return nil
	}
	_, padded, _ := strings.Cut(string(raw[countSize:]), "\x00")
	words := strings.Split(strings.TrimLeft(padded, "\x00"), "\x00")
	return words[min(int(binary.NativeEndian.Uint32(raw)), len(words)):]
}
