package main

import "testing"

func TestAPassOnAMergedBranchRetiresTheFailure(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"--no-ff", "--squash"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			check := []string{"run", "--", "git", "grep", "-q", "five", "total"}
			commit := func(total string) {
				w.write("total", total)
				w.git("add", "total")
				w.git("commit", "-q", "-m", "Make the total "+total)
			}
			commit("four")
			w.stateport("start", "Fix the total")
			if w.command(program, check...).Run() == nil {
				t.Fatal("the check passed")
			}
			w.stateport("end", "--next", "Fix it on a branch")

			w.git("checkout", "-q", "-b", "fix")
			w.stateport("continue", "--start")
			commit("five")
			w.stateport(check...)
			w.stateport("end", "--next", "Merge it")

			w.git("checkout", "-q", "-")
			w.stateport("start", "Add a discount")
			says(t, w.stateport("capsule"), "FAILING")
			w.git("merge", "-q", "--no-commit", how, "fix")
			w.git("commit", "-q", "-m", "Fix the total")
			says(t, w.stateport("capsule"), "!FAILING")
		})
	}
}
