package main

import "testing"

func TestRunningWorkComesAfterWhatNeedsThePerson(t *testing.T) {
	t.Parallel()
	m := busyComputer(t)
	kill := m.repository("game").chat("claude").askFromClient("Draw the title screen")
	inOrder(t, m.stateport("status", "--everywhere"), "Failing", "work/api", "Running", "game", "still running", "Open")
	kill()
	inOrder(t, m.stateport("status", "--everywhere"), "Cut off", "game", "in mid-turn", "shop")
}
