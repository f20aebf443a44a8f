package process

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any descendant that loses its own.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) } // without it, they are found by their mark

func table() (all []Entry) {
	files, _ := os.ReadDir("/proc") // what cannot be seen cannot be ended
	for _, file := range files {
		if id, err := strconv.Atoi(file.Name()); err == nil {
			if p, lives := lookUp(id); lives {
				all = append(all, p)
			}
		}
	}
	return all
}

func lookUp(id int) (p Entry, lives bool) {
	// The places in proc_pid_stat(5), counted from after the name, which may hold anything.
	const state, parent, started = 0, 1, 19
	stat := readProc(id, "stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started || fields[state] == "Z" {
		return Entry{}, false
	}
	p.ID, p.Stopped = id, fields[state] == "T"
	p.Parent, _ = strconv.Atoi(fields[parent]) // the kernel writes numbers
	p.Started, _ = strconv.ParseInt(fields[started], 10, 64)
	return p, true
}

func arguments(id int) []string { return strings.Split(string(readProc(id, "cmdline")), "\x00") }

func environment(id int) []string { return strings.Split(string(readProc(id, "environ")), "\x00") }

func readProc(id int, name string) []byte {
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/" + name) // the process may have ended, or be another user's
	return content
}
