package mcp

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// batchVersion is the one version of the protocol that requires a server to take batches.
const batchVersion = "2025-03-26"

// batch gathers the answers that are to go out in one line.
type batch struct {
	answers [][]byte
	lacking int
}

func (b *batch) line() []byte {
	return slices.Concat([]byte("["), bytes.Join(b.answers, []byte(",")), []byte("]\n"))
}

// versionIn returns the version of the protocol that a client's first request asks for, or "".
func versionIn(message jsonrpc.Message) string {
	var params struct{ ProtocolVersion string }
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "initialize" {
		_ = json.Unmarshal(request.Params, &params) // the SDK refuses what cannot be read
	}
	return params.ProtocolVersion
}

// split returns a batch's messages, a line each, and has the output gather their answers.
func (in *input) split(line []byte) (lines []byte) {
	var members []json.RawMessage
	if json.Unmarshal(line, &members) != nil || len(members) == 0 {
		in.refuse(jsonrpc.CodeInvalidRequest, "the batch is empty")
		return nil
	}
	in.out.mu.Lock()
	defer in.out.mu.Unlock()
	b := &batch{}
	for _, member := range members {
		message, err := jsonrpc.DecodeMessage(member)
		request, isRequest := message.(*jsonrpc.Request)
		isCall := isRequest && request.IsCall()
		if err != nil || isCall && in.out.waiting[request.ID] != nil {
			b.answers = append(b.answers, refusal(jsonrpc.CodeInvalidRequest, "a member of the batch is no JSON-RPC message, or repeats an id"))
			continue
		}
		if isCall {
			in.out.waiting[request.ID] = b
			b.lacking++
		}
		lines = append(append(lines, member...), '\n')
	}
	if b.lacking == 0 && b.answers != nil {
		_, _ = in.out.to.Write(b.line()) // a closed output ends the connection by itself
	}
	return lines
}

// holdForBatch keeps an answer that belongs to a batch, and writes the batch once it is whole.
func (out *output) holdForBatch(line []byte) (held bool, err error) {
	if len(out.waiting) == 0 {
		return false, nil
	}
	message, _ := jsonrpc.DecodeMessage(line) // the SDK wrote it
	response, ok := message.(*jsonrpc.Response)
	if !ok || out.waiting[response.ID] == nil {
		return false, nil
	}
	b := out.waiting[response.ID]
	delete(out.waiting, response.ID)
	b.answers = append(b.answers, bytes.Clone(bytes.TrimSpace(line)))
	b.lacking--
	if b.lacking == 0 {
		_, err = out.to.Write(b.line())
	}
	return true, err
}
