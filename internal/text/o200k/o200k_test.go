package o200k

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/dlclark/regexp2/v2"
	"github.com/tiktoken-go/tokenizer/codec"
)

var update = flag.Bool("update", false, "write vocabulary.bin anew")

func TestTheVocabularyIsTheLibrarys(t *testing.T) {
	appendNumber := func(to []byte, n int) []byte { return append(to, byte(n), byte(n>>8), byte(n>>16)) }
	library, entries := codec.NewO200kBase(), make([][]byte, buckets)
	for rank := 0; ; rank++ {
		token, err := library.Decode([]uint{uint(rank)})
		if err != nil {
			break
		}
		bucket := &entries[bucketOf(token)]
		*bucket = appendNumber(append(append(*bucket, byte(len(token))), token...), rank)
	}
	var offsets, body []byte
	for _, bucket := range append(entries, nil) {
		offsets, body = appendNumber(offsets, (buckets+1)*numberSize+len(body)), append(body, bucket...)
	}
	table := slices.Concat(offsets, body)
	if *update {
		if err := os.WriteFile("vocabulary.bin", table, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(table) != vocabulary {
		t.Error("vocabulary.bin is not the library's vocabulary; run go generate")
	}
}

// published is the encoding's own expression for cutting a text into pieces.
const published = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?` +
	`|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?` +
	`|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`

// countsAsTheLibrary returns a test of a text's pieces against the published
// expression, and of its count against the library's. The library's precompiled
// matcher departs from the expression in two cases, where only the pieces are
// compared: it loses U+007F, and it cuts at the spaces between two line breaks.
func countsAsTheLibrary(t *testing.T) func(text string) {
	library := codec.NewO200kBase()
	pieces := regexp2.MustCompile("(?:"+published+")", regexp2.None) // the group keeps the precompiled matcher out
	departs := regexp.MustCompile(`\x7f|[\r\n][\t\v\f\x85\pZ]+[\r\n]`)
	return func(text string) {
		t.Helper()
		rest := string([]rune(text))
		for match, _ := pieces.FindStringMatch(rest); match != nil; match, _ = pieces.FindNextMatch(match) {
			piece := rest[:pieceLength(rest)]
			if piece != match.String() {
				t.Fatalf("%.300q has the piece %q where the expression has %q", text, piece, match)
			}
			rest = rest[len(piece):]
		}
		want, err := library.Count(text)
		if got := Count(text); got != want && !departs.MatchString(text) || err != nil {
			t.Fatalf("%.300q has %d tokens, and the library counts %d (%v)", text, got, want, err)
		}
	}
}

func TestProseAndCode(t *testing.T) {
	check := countsAsTheLibrary(t)
	for _, pattern := range []string{"docs/*.md", "capsule/*.go", "go.sum"} {
		paths, _ := filepath.Glob("../../../" + pattern)
		if paths == nil {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			check(string(text))
		}
	}
}

func TestMixturesOfEveryKindOfCharacter(t *testing.T) {
	check, random := countsAsTheLibrary(t), rand.New(rand.NewPCG(1, 2))
	parts := append(strings.Fields(`a b the ing Retry HTTP X ǅ ʰ 中 文 です ー 한 ไทย हिन्दी Привет ß É 1 23 ٣ ½ Ⅷ
		' 's 'S 'ſ 't 'RE 've 'm 'Ll 'd 'l ’s / // . ... - _ ( { " # 😀 👩‍💻 <|endoftext|>`),
		" ", " ", "  ", "\t", "\n", "\n\n", "\r\n", "\r", "\v", "\u00a0", "\u0085", "\u2028", "\u3000", "\u0301", "\u200b", "\ufeff", "\x00", "\x1f", "\ufffd")
	for range 20_000 {
		var text strings.Builder
		for range 1 + random.IntN(12) {
			if random.IntN(10) == 0 {
				text.WriteRune(random.Int32N(unicode.MaxRune >> (4 * random.IntN(4))))
			} else {
				text.WriteString(parts[random.IntN(len(parts))])
			}
		}
		check(text.String())
	}
}

func TestLongPieces(t *testing.T) {
	check := countsAsTheLibrary(t)
	for _, part := range []string{"a", "ab", "A", " ", "\n", "=", "中", "7", "\xff"} {
		check(strings.Repeat(part, 20_000))
	}
}
