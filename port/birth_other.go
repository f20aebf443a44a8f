//go:build unix && !linux

package port

// birthTime is of no use on macOS and the BSDs, where giving a file an older time also moves its birth.
func birthTime(string) int64 { return 0 }
