package evaluate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// probeInterval is how often a silent program is checked for waiting on its input.
	probeInterval = 100 * time.Millisecond
	// exitGrace is how long a program has to tidy up once its input is closed.
	exitGrace = 2 * time.Second
	// shutdownGrace is how long after its program solvercore may receive the same shutdown signal.
	shutdownGrace = 500 * time.Millisecond
)

// Pool runs a program, one process and one private folder for each concurrent caller.
//
// It need not be told how the program reads. A program that stays is sent further requests, and one
// that exits is started again. One that reads to the end of its input before it answers would wait for
// ever, so a silent program is sent a space: if that is read too, the program is waiting, not
// working, and its input is closed.
type Pool struct {
	*installation

	// answersAtEnd records that the program has answered only once its input was closed.
	answersAtEnd atomic.Bool
	// stays records that some process has answered twice.
	stays atomic.Bool
	// slowest is the longest that an answer has taken, in nanoseconds.
	slowest atomic.Int64

	mutex sync.Mutex
	idle  []*worker
}

var _ Evaluator = (*Pool)(nil)

type worker struct {
	folder  string
	process *process // nil between processes
}

// NewPool finds the program's files. It starts no process.
func NewPool(program Program) (*Pool, error) {
	installed, err := install(program)
	if err != nil {
		return nil, err
	}
	return &Pool{installation: installed}, nil
}

// Evaluate implements [Evaluator].
func (p *Pool) Evaluate(ctx context.Context, request Request) (Response, error) {
	line, err := json.Marshal(request)
	if err != nil {
		return Response{}, err
	}
	line = append(line, '\n')
	w, err := p.acquire()
	if err != nil {
		return Response{}, err
	}
	defer p.release(w)
	for ctx.Err() == nil {
		if w.process == nil {
			if err := p.start(w); err != nil {
				return Response{}, err
			}
		}
		if reply, settled := p.ask(ctx, w, request.ID, line); settled {
			return reply.Response, cmp.Or(reply.misspelt, p.layout.checkUnchanged())
		}
	}
	return Response{}, ctx.Err()
}

// starting keeps a fork from inheriting a script that another worker is still copying, which would
// make the script "busy" when that worker runs it.
var starting sync.Mutex

func (p *Pool) start(w *worker) (err error) {
	starting.Lock()
	defer starting.Unlock()
	w.process, err = startProcess(p.layout.command, p.program.environment(w.folder), w.folder, p.program.MetricsSuffice)
	return err
}

func (p *Pool) acquire() (*worker, error) {
	p.mutex.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mutex.Unlock()
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	p.mutex.Unlock()
	folder, err := os.MkdirTemp(p.root, "worker-")
	if err != nil {
		return nil, err
	}
	starting.Lock()
	defer starting.Unlock()
	return &worker{folder: folder}, p.layout.copyTo(folder)
}

func (p *Pool) release(w *worker) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, w)
}

func (w *worker) retire(grace time.Duration) {
	if w.process != nil {
		w.process.stop(grace)
		w.process = nil
	}
}

// ask sends one request. It is unsettled if ctx ended, or if the process was on its way out after an earlier answer.
func (p *Pool) ask(ctx context.Context, w *worker, id int, line []byte) (_ answer, settled bool) {
	process, closed := w.process, p.answersAtEnd.Load()
	process.output.take()
	process.partial.Store(nil)
	go func(thenClose bool) {
		_, _ = process.requests.Write(line) // a program that does not read is seen to exit or to hang
		if thenClose {
			process.requests.Close()
		}
	}(closed)

	var deadline <-chan time.Time
	if p.program.TimeLimit > 0 {
		deadline = time.After(p.program.TimeLimit)
	}
	start, probed, waiting := time.Now(), false, false
	probe := time.NewTimer(probeInterval + 2*time.Duration(p.slowest.Load()))
	defer probe.Stop()
	for {
		select {
		case reply := <-process.answers:
			if reply.ID != id {
				fmt.Fprintf(&process.output, "(an answer with id %d, not %d)\n", reply.ID, id)
				continue
			}
			p.learn(process, time.Since(start), closed)
			if closed {
				w.retire(exitGrace)
			}
			return reply, true
		case <-process.exited:
			if len(process.answers) == 0 {
				return p.afterExit(ctx, w, id)
			}
		case <-probe.C:
			switch {
			case closed:
				continue
			case process.hasUnreadInput():
			case !probed:
				_, _ = process.requests.WriteString(" ")
				probed = true
			case !waiting:
				waiting = true // an answer may be on its way, so allow one more interval
			default:
				process.requests.Close()
				closed, process.waited = true, true
			}
			probe.Reset(probeInterval)
		case <-deadline:
			w.retire(0)
			return answer{Response: Failure(id, "no answer within the time limit of %v%s", p.program.TimeLimit, process.output.take())}, true
		case <-ctx.Done():
			w.retire(0)
			return answer{}, false
		}
	}
}

func (p *Pool) learn(process *process, took time.Duration, closed bool) {
	process.answered++
	if process.answered > 1 {
		p.stays.Store(true)
	} else if closed {
		p.answersAtEnd.Store(true)
	}
	p.slowest.Store(max(p.slowest.Load(), int64(took)))
}

func (p *Pool) afterExit(ctx context.Context, w *worker, id int) (_ answer, settled bool) {
	process, partial := w.process, w.process.partial.Load()
	state := process.cmd.ProcessState
	oneShot := state.Success() && !p.stays.Load()
	wasLeaving := process.answered > 0 && partial == nil && (oneShot || process.hasUnreadInput())
	w.retire(exitGrace)
	if !wasLeaving && signalled(state) {
		awaitShutdown(ctx)
	}
	switch {
	case wasLeaving || ctx.Err() != nil:
		return answer{}, false
	case partial != nil && (process.waited || state.Success()):
		// The program thought that it had answered. Any crash since then came from the probe.
		return answer{Response: Failure(id, "%s", partial.Error), misspelt: partial.misspelt}, true
	}
	return answer{Response: Failure(id, "the evaluator ended without an answer (%v)%s", state, process.output.take())}, true
}

// awaitShutdown gives the signal that has ended a program the time to reach solvercore too.
func awaitShutdown(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(shutdownGrace):
	}
}

// Close implements [Evaluator].
func (p *Pool) Close() error {
	var stopping sync.WaitGroup
	for _, w := range p.idle {
		stopping.Go(func() { w.retire(exitGrace) })
	}
	stopping.Wait()
	p.idle = nil
	return os.RemoveAll(p.root)
}
