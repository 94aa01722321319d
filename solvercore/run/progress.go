package run

import (
	"bytes"
	"cmp"
	"encoding/json"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/run/kind"
)

const defaultProgressInterval = 200 * time.Millisecond

// Progress is a run's state so far.
type Progress struct {
	// Report is the kind's own part of the status.
	Report json.RawMessage
	// Text says the same for a person.
	Text string
	// Done runs from 0 to 1, or is negative if unknown.
	Done float64
}

// reportProgress samples the job's report until the function that it returns is called.
func reportProgress(job kind.Job, status *kind.Status, options Options) (stop func()) {
	if options.Progress == nil {
		return func() {}
	}
	stopped := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		ticker := time.NewTicker(cmp.Or(options.ProgressInterval, defaultProgressInterval))
		defer ticker.Stop()
		var last Progress
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			now := Progress{Report: status.Report()}
			status.Update(func() { now.Text, now.Done = job.Describe() })
			if !bytes.Equal(now.Report, last.Report) {
				options.Progress(now)
				last = now
			}
		}
	})
	return func() {
		close(stopped)
		reporter.Wait()
	}
}
