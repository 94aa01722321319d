// Package evaluate runs the simulations that score designs, and says which outcome is the best. A simulation is a
// program that speaks a protocol of JSON lines, a command with templates for its input, or a built-in.
package evaluate

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
)

// Request asks for one design to be evaluated.
type Request struct {
	ID int `json:"id"`
	// Seed is for the simulation's own randomness.
	Seed int64 `json:"seed"`
	// Inputs holds a float64 or a string under each name, or nil for a catalogue's missing number.
	Inputs map[string]any `json:"inputs"`
}

// Seed derives a request's seed from the run's. It fits 31 bits, which every language can take.
func Seed(runSeed int64, id int) int64 {
	return int64(rand.New(rand.NewPCG(uint64(runSeed), uint64(id))).Int32())
}

// Response is the outcome of an evaluation. If Error is set, the numbers mean nothing.
type Response struct {
	ID        int     `json:"id"`
	Objective float64 `json:"objective"`
	// NoObjective marks an answer that has only metrics to be ranked by.
	NoObjective bool `json:"noObjective,omitempty"`
	// Constraints hold when they are at most 0.
	Constraints []float64 `json:"constraints,omitempty"`
	// Equalities hold when they are within a tolerance of 0.
	Equalities []float64          `json:"equalities,omitempty"`
	Metrics    map[string]float64 `json:"metrics,omitempty"`
	Error      string             `json:"error,omitempty"`
	// Retry says that the error is not the design's fault. A [Guard] hands over no such response.
	Retry bool `json:"retry,omitempty"`
}

// Failure is the response to a request that could not be evaluated.
func Failure(id int, format string, args ...any) Response {
	return Response{ID: id, Error: fmt.Sprintf(format, args...)}
}

// Failed reports whether the evaluation gave no numbers.
func (r Response) Failed() bool { return r.Error != "" }

// Metric returns an output by its name. [ObjectiveName] is the objective, unless a metric has that name.
func (r Response) Metric(name string) (value float64, found bool) {
	if value, found := r.Metrics[name]; found {
		return value, true
	}
	return r.Objective, name == ObjectiveName && !r.NoObjective && !r.Failed()
}

// checked turns a number that is not finite into a failure. Such a metric is dropped, since the goal may not need it.
func (r Response) checked() Response {
	if r.Failed() {
		return Response{ID: r.ID, Error: r.Error, Retry: r.Retry}
	}
	if !finite(r.Objective) {
		return Failure(r.ID, "the objective is not a finite number")
	}
	for k, g := range r.Constraints {
		if !finite(g) {
			return Failure(r.ID, "constraint %d is not a finite number", k+1)
		}
	}
	for k, h := range r.Equalities {
		if !finite(h) {
			return Failure(r.ID, "equality %d is not a finite number", k+1)
		}
	}
	maps.DeleteFunc(r.Metrics, func(_ string, value float64) bool { return !finite(value) })
	return r
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// Evaluator scores designs. It is safe for concurrent use, and runs as many at once as it has callers.
type Evaluator interface {
	// Evaluate returns a failed simulation as a response. An error means that there is no outcome,
	// because ctx ended or the evaluator cannot run at all, and the request should be made again later.
	Evaluate(ctx context.Context, request Request) (Response, error)
	// Close ends the evaluator's processes and removes its folders. No call may be in progress.
	Close() error
}
