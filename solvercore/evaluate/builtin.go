package evaluate

import (
	"context"
	"io"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// Builtin is an evaluator that is part of solvercore.
type Builtin struct {
	Name string
	// Revision rises whenever the built-in's answers change, so that stored ones are not reused.
	Revision int
	// New refuses an option that it does not know with an [input.Error].
	New func(options map[string]string) (Problem, error)
}

// Problem is a built-in with its options applied.
type Problem struct {
	// Catalog and Variables each serve when the user gives none.
	Catalog   space.Catalog
	Variables []space.Variable
	Simulate  Func
	// Replay, if it is set, evaluates a request again and writes what happened as JSON.
	Replay func(Request, io.Writer) error
	Labels Labels
}

// Labels name an answer's own objective and constraints, for reports. Any may be missing.
type Labels struct {
	Objective   string   `json:"objective,omitempty"`
	Constraints []string `json:"constraints,omitempty"`
}

// Func is a simulation written in Go. It must be safe for concurrent use and, if slow, return ctx's
// error soon after ctx ends. It need not set the response's ID.
type Func func(ctx context.Context, request Request) (Response, error)

// Evaluator holds the function to the rules that programs follow. A time limit of 0 is none.
func (f Func) Evaluator(timeLimit time.Duration) Evaluator { return function{f, timeLimit} }

type function struct {
	simulate  Func
	timeLimit time.Duration
}

func (f function) Evaluate(ctx context.Context, request Request) (Response, error) {
	if err := ctx.Err(); err != nil {
		return Response{}, err
	}
	limited := ctx
	if f.timeLimit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, f.timeLimit)
		defer cancel()
	}
	response, err := f.simulate(limited, request)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return Failure(request.ID, "no answer within the time limit of %v", f.timeLimit), nil
	}
	response.ID = request.ID
	return response.checked(), err
}

func (function) Close() error { return nil }

// Number returns a numeric input. Its absence is a fault in the user's catalogue or variables.
func (r Request) Number(name string) (float64, error) {
	number, ok := r.Inputs[name].(float64)
	if !ok {
		return 0, input.Errorf("the evaluator needs a number called %q, as a catalogue column or a variable", name)
	}
	return number, nil
}
