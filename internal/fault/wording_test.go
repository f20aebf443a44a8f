package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestExplain(t *testing.T) {
	w := Wording{
		Hints:    map[Kind]string{UnknownEvent: "look in {id}", WrongRecord: "list the {value}s"},
		SpellArg: func(key string) string { return "<" + key + ">" },
	}
	unknown := New(UnknownEvent, "no event is named %q", "{id} 100%").About("p1", "")
	for _, tt := range []struct {
		err  error
		want string
	}{
		{errors.New("as it is"), "as it is"},
		{unknown, `no event is named "{id} 100%"; look in p1`},
		{fmt.Errorf("no worktree: %w", unknown), `no worktree: no event is named "{id} 100%"; look in p1`},
		{Invalid(Plain, "%s: %w", Arg("due"), unknown), `<due>: no event is named "{id} 100%"; look in p1`},
		{New(WrongRecord, "%s: %w", Arg("goal"), unknown).About("", "goal"), `<goal>: no event is named "{id} 100%"; list the goals`},
		{New(PortFull, "no hint for this"), "no hint for this"},
	} {
		if got := w.Explain(tt.err); got != tt.want {
			t.Errorf("got  %s\nwant %s", got, tt.want)
		}
	}
}

func TestAnErrorKeepsItsCause(t *testing.T) {
	err := fmt.Errorf("outer: %w", Invalid(Plain, "%s: %w", Arg("files"), fs.ErrNotExist))
	if !errors.Is(err, fs.ErrNotExist) || !IsBadValue(err) || IsBadValue(New(NoPort, "none")) || err.Error() != "outer: files: file does not exist" {
		t.Errorf("got %v", err)
	}
}
