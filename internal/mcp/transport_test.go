package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"testing"
)

func FuzzEveryLineIsPassedOnOrRefused(f *testing.F) {
	f.Add([]byte("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\r\n\n{\"id\":\n[]\n42"))
	f.Fuzz(func(t *testing.T, given []byte) {
		var refusals bytes.Buffer
		in := &input{lines: bufio.NewScanner(bytes.NewReader(given)), out: &output{to: &refusals}}
		in.lines.Buffer(nil, maxMessage)
		passed, err := io.ReadAll(in)
		if err != nil {
			t.Fatal(err)
		}
		unaccounted := 0
		for line := range bytes.Lines(given) {
			if len(bytes.TrimSpace(line)) > 0 {
				unaccounted++
			}
		}
		for line := range bytes.Lines(append(passed, refusals.Bytes()...)) {
			if unaccounted--; !json.Valid(line) {
				t.Errorf("%q is not JSON", line)
			}
		}
		if unaccounted != 0 {
			t.Errorf("%d lines were lost", unaccounted)
		}
	})
}
