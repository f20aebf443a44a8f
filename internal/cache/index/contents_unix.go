//go:build unix

package index

import (
	"os"
	"sync/atomic"
	"syscall"
)

// mappings counts the files that this process has mapped. None is ever unmapped,
// since texts point into them, so a server that runs for days soon reads instead.
var mappings atomic.Int32

// contents returns a file's bytes, which must not be changed. Mapping a large file takes
// a fraction of the time of reading it. It is safe because the cache's files are only ever replaced whole.
func contents(path string) ([]byte, error) {
	const worthMapping, mostMappings = 256 << 10, 8
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() >= worthMapping && mappings.Add(1) <= mostMappings {
		if data, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED); err == nil {
			return data, nil
		}
	}
	return os.ReadFile(path)
}
