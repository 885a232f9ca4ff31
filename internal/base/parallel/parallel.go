// Package parallel spreads work over the CPUs, and keeps its order.
package parallel

import (
	"cmp"
	"iter"
	"runtime"
	"sync"
)

// maxJobs bounds the memory in flight. More workers would only wait for the one that writes.
const maxJobs = 16

// Map applies work to each input on up to jobs goroutines, 0 meaning one
// for each CPU, and yields the results in the inputs' order. It stops after
// the first error, and leaves no goroutine behind.
func Map[In, Out any](jobs int, inputs iter.Seq2[In, error], work func(In) (Out, error)) iter.Seq2[Out, error] {
	type result struct {
		out Out
		err error
	}
	jobs = min(cmp.Or(jobs, runtime.GOMAXPROCS(0)), maxJobs)
	return func(yield func(Out, error) bool) {
		// Each input gets a channel for its result, and pending keeps those in order.
		// It is long enough for the workers to go on past one slow input.
		pending := make(chan chan result, 8*jobs)
		tasks := make(chan func(), cap(pending))
		stopped := make(chan struct{})
		var running sync.WaitGroup
		defer running.Wait()
		defer close(stopped)
		for range jobs {
			// A worker outlasts its input, and so grows its stack only once.
			running.Go(func() {
				for task := range tasks {
					task()
				}
			})
		}
		running.Go(func() {
			defer close(pending)
			defer close(tasks)
			for in, err := range inputs {
				done := make(chan result, 1)
				select {
				case pending <- done:
				case <-stopped:
					return
				}
				if err != nil {
					done <- result{err: err}
					return
				}
				tasks <- func() {
					out, err := work(in)
					done <- result{out: out, err: err}
				}
			}
		})
		for done := range pending {
			r := <-done
			if !yield(r.out, r.err) || r.err != nil {
				return
			}
		}
	}
}
