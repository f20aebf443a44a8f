package port

import (
	"os"
	"syscall"
)

func originOf(path string) (origin, error) {
	file, err := os.Open(path)
	if err != nil {
		return origin{}, err
	}
	defer file.Close()
	var info syscall.ByHandleFileInformation
	err = syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info)
	return origin{Inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow), Born: info.CreationTime.Nanoseconds()}, err
}
