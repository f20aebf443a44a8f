package o200k

import (
	_ "embed" // for the vocabulary
	"hash/fnv"
)

//go:generate go test -run TestTheVocabularyIsTheLibrarys -update

// vocabulary is a hash table of the tokens; LICENSE says whose they are. It
// begins with the offset of each bucket and of the end of the last. A bucket is a
// run of entries, each a token's length in one byte, the token, and its rank.
//
//go:embed vocabulary.bin
var vocabulary string

const (
	buckets = 1 << 15
	// numberSize is the width of an offset or a rank, which are little-endian.
	numberSize = 3
)

// rank returns a token's place in the order of merging, and false if the text is not a token.
func rank(text string) (int, bool) {
	at := bucketOf(text) * numberSize
	entries := vocabulary[number(vocabulary[at:]):number(vocabulary[at+numberSize:])]
	for entries != "" {
		end := 1 + int(entries[0])
		if entries[1:end] == text {
			return number(entries[end:]), true
		}
		entries = entries[end+numberSize:]
	}
	return 0, false
}

func bucketOf(text string) int {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(text)) // a hash takes everything
	return int(hash.Sum32() % buckets)
}

func number(text string) int { return int(text[0]) | int(text[1])<<8 | int(text[2])<<16 }
