package capsule

import "testing"

func TestEveryHostsAdviceFitsTheRoomLeftForIt(t *testing.T) {
	most := extremes[len(extremes)-1].advice
	for _, target := range targets {
		if len(target.advice) > len(most) || Tokens(target.advice) > Tokens(most) {
			t.Errorf("the advice for %s is longer than %q", target.name, most)
		}
	}
}
