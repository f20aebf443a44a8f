package capture

import (
	"cmp"
	"context"
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/cache/memo"
	"github.com/stateport/stateport/port"
)

// cursors holds where each transcript has been read to. The ports know the
// offset, from which a lost cursor is made again.
func (r *recorder) cursors() memo.Shelf[agent.Cursor] {
	return memo.Shelf[agent.Cursor]{Store: r.Store, Name: "cursors"}
}

// cursorAt returns the zero cursor if no record of the file ends at the offset. In making a
// cursor again it keeps the notices that it passes, which earlier releases did not act on.
func (r transcriptReader) cursorAt(ctx context.Context, host agent.Host, read *reading, path string, offset int64) (cursor agent.Cursor, err error) {
	if offset == 0 {
		return cursor, nil
	}
	if cached, _ := r.cursors().Load(path); cached.Offset == offset && r.Store.Trusts(port.Cache) {
		return cached, nil
	}
	read.lostCursor = true
	for previous := int64(-1); previous < cursor.Offset && cursor.Offset < offset; {
		previous = cursor.Offset
		file, err := agent.Read(host, path, cursor, func(done, _ int64) bool { return done < min(offset, previous+batchSize) })
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return cursor, err
		}
		cursor = file.Cursor
		read.passed = append(read.passed, slices.DeleteFunc(file.Facts, func(f agent.Fact) bool { return f.Kind != agent.Notice })...)
	}
	if cursor.Offset != offset {
		return agent.Cursor{}, nil
	}
	read.rebuilt[path] = r.forgotten(host).from(cursor)
	return read.rebuilt[path], nil
}

// keepCursors saves those for the offsets that the ports now hold.
func (r *recorder) keepCursors(read *reading, written bool) {
	cursors := read.rebuilt
	if written && (read.moved() || read.withdrawals.facts != nil) {
		cursors = read.cursors
	}
	for path, cursor := range cursors {
		_ = r.cursors().Save(path, cursor.Redacted(r.Redact)) // it can be made again
	}
}
