package git

import (
	"context"
	"io"
	"strings"
)

// FeedUpTo is Feed for output of any size: it stops git after that many bytes.
// It returns what git had printed by then, or by the time it failed, and whether that is all.
func (r *Repo) FeedUpTo(ctx context.Context, limit int, input string, args ...string) (output string, whole bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &boundedWriter{room: limit, full: stop}
	err := r.run(ctx, input, out, args)
	return out.text.String(), err == nil
}

type boundedWriter struct {
	text strings.Builder
	room int
	full func()
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	n := min(len(p), w.room)
	w.text.Write(p[:n])
	if w.room -= n; n < len(p) {
		w.full()
		return n, io.ErrShortWrite
	}
	return n, nil
}
