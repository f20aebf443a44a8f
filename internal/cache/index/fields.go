package index

import "encoding/binary"

// fields is a run of numbers and texts, read in the order in which they were
// appended. Reading copies nothing. It expects only what the functions here
// wrote, which a checksum has shown.
type fields string

func appendNumber[N int | int64](to []byte, n N) []byte { return binary.AppendUvarint(to, uint64(n)) }

func appendText[T ~string | ~[]byte](to []byte, text T) []byte {
	return append(appendNumber(to, len(text)), text...)
}

func appendFlag(to []byte, set bool) []byte {
	if set {
		return appendNumber(to, 1)
	}
	return appendNumber(to, 0)
}

// appendWord is for a number that is usually large, and is quicker to read.
func appendWord(to []byte, n uint64) []byte { return binary.LittleEndian.AppendUint64(to, n) }

func (f *fields) word() uint64 {
	n := binary.LittleEndian.Uint64([]byte((*f)[:8]))
	*f = (*f)[8:]
	return n
}

// number is binary.Uvarint for a string.
func (f *fields) number() int64 {
	var n uint64
	for i, text := 0, *f; ; i++ {
		n |= uint64(text[i]&0x7f) << (7 * i)
		if text[i] < 0x80 {
			*f = text[i+1:]
			return int64(n)
		}
	}
}

func (f *fields) text() string {
	length := f.number()
	text := (*f)[:length]
	*f = (*f)[length:]
	return string(text)
}

func (f *fields) flag() bool { return f.number() != 0 }
