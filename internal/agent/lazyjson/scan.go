package lazyjson

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func (v Value) trimmed() Value {
	for len(v) > 0 && v[0] <= ' ' {
		v = v[1:]
	}
	return v
}

// after steps over the punctuation c, if that comes next.
func (v Value) after(c byte) (Value, bool) {
	v = v.trimmed()
	if len(v) > 0 && v[0] == c {
		return v[1:], true
	}
	return v, false
}

// next splits off the first value, which is nil if it does not end.
func (v Value) next() (value, rest Value) {
	v = v.trimmed()
	if len(v) == 0 {
		return nil, nil
	}
	var end int
	switch v[0] {
	case '"':
		end = v.endOfString(0)
	case '{', '[':
		end = v.endOfNest()
	default:
		for end < len(v) && v[end] > ' ' && v[end] != ',' && v[end] != '}' && v[end] != ']' {
			end++
		}
	}
	if end == 0 {
		return nil, nil
	}
	return v[:end], v[end:]
}

// endOfString returns the index after the string that opens at start, or 0.
func (v Value) endOfString(start int) int {
	for at := start + 1; ; at++ {
		skipped := bytes.IndexByte(v[at:], '"')
		if skipped < 0 {
			return 0
		}
		at += skipped
		escaped := false
		for before := at - 1; v[before] == '\\'; before-- {
			escaped = !escaped
		}
		if escaped {
			continue
		}
		if at+1 < len(v) && 'a' <= v[at+1] && v[at+1] <= 'z' {
			return 0 // the string was torn, and this quote opens a name in the record written after it
		}
		return at + 1
	}
}

// endOfNest returns the index after the object or array that v opens, or 0.
func (v Value) endOfNest() int {
	depth := 0
	for at := 0; at < len(v); at++ {
		switch v[at] {
		case '"':
			at = v.endOfString(at) - 1
			if at < 0 {
				return 0
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return at + 1
			}
		}
	}
	return 0
}

// unquote decodes the inside of a string in one allocation, where
// encoding/json would hold three copies of a 20 MB output.
func unquote(text []byte) string {
	at := bytes.IndexByte(text, '\\')
	if at < 0 {
		return string(text)
	}
	var out strings.Builder
	out.Grow(len(text))
	for ; at >= 0 && at+1 < len(text); at = bytes.IndexByte(text, '\\') {
		out.Write(text[:at])
		text = text[at:]
		c, size := rune(text[1]), 2
		if named := strings.IndexByte("bfnrt", text[1]); named >= 0 {
			c = rune("\b\f\n\r\t"[named])
		} else if c == 'u' && len(text) >= 6 {
			c, size = codeUnit(text), 6
			if pair := utf16.DecodeRune(c, codeUnit(text[6:])); pair != utf8.RuneError {
				c, size = pair, 12
			}
		}
		out.WriteRune(c)
		text = text[size:]
	}
	out.Write(text)
	return out.String()
}

// codeUnit reads the \uXXXX that text starts with.
func codeUnit(text []byte) rune {
	if len(text) >= 6 && text[0] == '\\' && text[1] == 'u' {
		if unit, err := strconv.ParseUint(string(text[2:6]), 16, 16); err == nil {
			return rune(unit)
		}
	}
	return utf8.RuneError
}
