package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxMessage is the size of the largest message that is read.
	maxMessage = 16 << 20
	// grace is how long requests may go on once the client has closed its side.
	grace = 750 * time.Millisecond
)

// transport is the SDK's line transport, except that it outlives a line that is
// no message, and answers what it has read before it stops, so that requests can be piped in.
type transport struct {
	in  io.Reader
	out io.Writer
}

func (t transport) Connect(ctx context.Context) (sdk.Connection, error) {
	out := &output{to: t.out, waiting: map[jsonrpc.ID]*batch{}}
	in := &input{lines: bufio.NewScanner(t.in), out: out}
	in.lines.Buffer(nil, maxMessage)
	conn, err := (&sdk.IOTransport{Reader: io.NopCloser(in), Writer: out, MaxLineLength: maxMessage}).Connect(ctx)
	return &connection{Connection: conn}, err
}

// input passes on the lines that are messages, and answers the others itself.
// It takes batches apart, since the SDK may stop on one.
type input struct {
	lines  *bufio.Scanner
	unread []byte
	out    *output
	// version is the protocol's, as the client asked for it.
	version string
}

func (in *input) Read(p []byte) (int, error) {
	for len(in.unread) == 0 {
		if !in.lines.Scan() {
			if err := in.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
				return 0, fmt.Errorf("a message is over the limit of %d MiB", maxMessage>>20)
			}
			return 0, cmp.Or(in.lines.Err(), io.EOF)
		}
		line := bytes.TrimSpace(in.lines.Bytes())
		switch message, err := jsonrpc.DecodeMessage(line); {
		case len(line) == 0:
		case !json.Valid(line):
			in.refuse(jsonrpc.CodeParseError, "the line is not JSON")
		case line[0] == '[' && in.version == batchVersion:
			in.unread = in.split(line)
		case err != nil:
			in.refuse(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC message")
		default:
			in.version = cmp.Or(in.version, versionIn(message))
			in.unread = append(slices.Clip(line), '\n')
		}
	}
	n := copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

func (in *input) refuse(code int, reason string) {
	_, _ = in.out.Write(append(refusal(code, reason), '\n')) // a closed output ends the connection by itself
}

func refusal(code int, reason string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, reason)
}

// output keeps the lines of two writers apart, and leaves its stream open.
type output struct {
	mu sync.Mutex
	to io.Writer
	// waiting gives the batch of each request that came in one and has no answer yet.
	waiting map[jsonrpc.ID]*batch
}

func (out *output) Write(line []byte) (int, error) {
	out.mu.Lock()
	defer out.mu.Unlock()
	if held, err := out.holdForBatch(line); held {
		return len(line), err
	}
	return out.to.Write(line)
}

func (*output) Close() error { return nil }

type connection struct {
	sdk.Connection
	unanswered atomic.Int64
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.unanswered.Add(1)
	}
	for deadline := time.Now().Add(grace); err != nil && c.unanswered.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	return message, err
}

func (c *connection) Write(ctx context.Context, message jsonrpc.Message) error {
	if _, ok := message.(*jsonrpc.Response); ok {
		defer c.unanswered.Add(-1)
	}
	return c.Connection.Write(ctx, message)
}
