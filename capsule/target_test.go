package capsule

import "testing"

func TestEveryHostsAdviceFitsTheRoomLeftForIt(t *testing.T) {
	most := extremes[len(extremes)-1]
	for _, target := range Targets() {
		if advice, err := adviceFor(target); err != nil || len(advice) > len(most) || Tokens(advice) > Tokens(most) {
			t.Errorf("the advice for %s is longer than %q (error: %v)", target, most, err)
		}
	}
}
