package snapshot

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyWhatIsNewMakesUpkeepDue(t *testing.T) {
	p := newProject(t)
	dueAfterWriting := func(name, content string) bool {
		p.write(name, content)
		_, err := p.Save(t.Context())
		must(t, err)
		return p.UpkeepDue(time.Now())
	}
	picture := strings.Repeat("pixels", dueAfterBytes/2/6)
	dueAfterWriting("one.bmp", picture)
	for turn := range 3 {
		if dueAfterWriting("notes.txt", fmt.Sprint("turn ", turn)) {
			t.Fatal("a file that has not changed was counted again")
		}
	}
	if !dueAfterWriting("two.bmp", picture+"and a few more") {
		t.Error("a new file was not counted")
	}
}

func TestOnlyThePacksThatWasteMostMustBeRewrittenAtOnce(t *testing.T) {
	stored, wanted := &inventory{sizes: map[string]int64{}}, selection{keep: map[string]string{}}
	for name, waste := range map[string]int64{"little": 1, "some": 10, "most": 100} {
		stored.packs = append(stored.packs, objectFile{path: name, ids: []string{name + " kept", name + " expired"}})
		wanted.keep[name+" kept"], stored.sizes[name+" expired"] = "", waste
	}
	for allowed, want := range map[int64][]string{111: nil, 110: {"most"}, 10: {"most", "some"}, 0: {"most", "some", "little"}} {
		wanted.allowedWaste = allowed
		var got []string
		for _, pack := range stored.plan(wanted).pressing {
			got = append(got, pack.path)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("with %d bytes of waste allowed: %s", allowed, diff)
		}
	}
}
