// Package optimize drives a search: it asks a method for designs, has them evaluated, and keeps each
// outcome in a journal, from which a later attempt carries on.
//
// The methods are in the packages auto, navco and mdpso.
package optimize

import (
	"context"
	"errors"
	"time"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// Config describes a search.
type Config struct {
	Problem        search.Problem
	NewMethod      func() search.Method
	Batcher        evaluate.Batcher
	MaxEvaluations int
	// Target, if set, stops the search once a feasible design's first objective is at least as good.
	Target *float64
	// Seed gives the requests their seeds.
	Seed int64
	// BatchSize is the user's choice. If it is 0 the journal's serves, and failing that Workers.
	BatchSize, Workers int
	// InFlight, if it is set, makes the search asynchronous: it proposes whenever fewer designs are being evaluated.
	InFlight int
	// Noisy says whether a design's outputs differ between evaluations. With nil, the search finds out if it sees a reason to.
	Noisy *bool
	Start Start
	// OutageLimit is as in [evaluate.Guard].
	OutageLimit time.Duration

	// Journal is this problem's folder. With nil, nothing is kept.
	Journal *store.Dir
	// CommitInterval lets results wait that long to be stored together.
	CommitInterval time.Duration
	// Progress is called after each commit, and BackingOff at each wait of an outage.
	Progress   func(*Result)
	BackingOff func(cause string)
}

// StopReason says why a search ended.
type StopReason string

// The reasons.
const (
	BudgetSpent      StopReason = "BudgetSpent"
	TargetReached    StopReason = "TargetReached"
	Stalled          StopReason = "Stalled"
	SpaceExhausted   StopReason = "SpaceExhausted"
	EvaluatorFailing StopReason = "EvaluatorFailing"
	// EvaluatorUnavailable is the one after which the search is not finished.
	EvaluatorUnavailable StopReason = "EvaluatorUnavailable"
)

// Run searches until there is a reason to stop. With an error, such as the end of ctx, the result
// holds what was done, unless the journal could not be read.
func Run(ctx context.Context, config Config) (*Result, error) {
	d, err := resume(ctx, config)
	if err != nil {
		return nil, err
	}
	d.report()
	err = d.search(ctx)
	err = errors.Join(err, d.finish(context.WithoutCancel(ctx)))
	if err != nil {
		d.Stop = ""
	}
	if errors.Is(err, evaluate.ErrUnavailable) {
		d.Stop, d.Outage = EvaluatorUnavailable, err
		return d.Result, nil
	}
	return d.Result, err
}
