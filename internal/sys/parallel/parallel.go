// Package parallel spreads a loop over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do with every number below n, beginning them in order, and waits
// for all. A panic in do is raised again in the caller, where a hook recovers from it.
func Each(n int, do func(i int)) {
	var next atomic.Int64
	var fault atomic.Pointer[any]
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				fault.Store(&cause)
			}
		}()
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			do(int(i))
		}
	}
	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	if cause := fault.Load(); cause != nil {
		panic(*cause)
	}
}
