//go:build !linux && !darwin

package process

import (
	"errors"
	"os/exec"
)

// HasTrees says whether [StartTree] works on this system.
const HasTrees = false

// Tree cannot be made on this system.
type Tree struct{ operations }

type operations interface {
	Exited() <-chan struct{}
	Status() int
	Pause()
	Resume()
	End() error
	Release()
}

// StartTree always fails on this system.
func StartTree(*exec.Cmd, string, []string) (*Tree, error) { return nil, errors.ErrUnsupported }

// EndMarked always fails on this system.
func EndMarked(string) error { return errors.ErrUnsupported }

func lookUp(int) (Entry, bool) { return Entry{}, false }

func arguments(int) []string { return nil }
