package process

// Entry is a line of the system's table of living processes.
type Entry struct {
	Identity
	Parent  int
	Stopped bool
}

// Identity tells a process from a later one with the same id. Started is in the system's own units.
type Identity struct {
	ID      int
	Started int64
}

// LookUp finds a living process. It finds none on a system other than Linux and macOS.
func LookUp(id int) (p Entry, lives bool) { return lookUp(id) }

// Arguments returns a process's command line, or nil if that cannot be seen.
func Arguments(id int) []string { return arguments(id) }
