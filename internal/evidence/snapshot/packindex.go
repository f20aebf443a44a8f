package snapshot

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"sort"
	"strings"
)

// packIndex is a pack's index, in version 2 of git's format: a header, 256 running
// counts, and then the objects' ids in order, their checksums and their offsets.
type packIndex struct {
	content       []byte
	count, idSize int
}

const packIndexHeader, packIDsAt = "\xfftOc\x00\x00\x00\x02", 8 + 256*4

// readPackIndex takes the path of a pack without its extension.
func readPackIndex(pack string) (packIndex, error) {
	content, err := os.ReadFile(pack + ".idx")
	if err != nil {
		return packIndex{}, err
	}
	x := packIndex{content: content, idSize: len(strings.TrimPrefix(filepath.Base(pack), "pack-")) / 2}
	if len(content) >= packIDsAt {
		x.count = int(binary.BigEndian.Uint32(content[packIDsAt-4:]))
	}
	if !bytes.HasPrefix(content, []byte(packIndexHeader)) || len(content) < packIDsAt+x.count*(x.idSize+8) {
		return packIndex{}, fmt.Errorf("%s.idx is damaged; remove it and its pack", pack)
	}
	return x, nil
}

func (x packIndex) id(i int) []byte { return x.content[packIDsAt+i*x.idSize:][:x.idSize] }

func (x packIndex) offset(i int) int64 {
	return int64(binary.BigEndian.Uint32(x.content[packIDsAt+x.count*(x.idSize+4)+4*i:]))
}

func (x packIndex) has(id []byte) bool {
	_, found := sort.Find(x.count, func(i int) int { return bytes.Compare(id, x.id(i)) })
	return found
}
