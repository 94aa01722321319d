package policy

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

const (
	maxTrials = 100
	// defaultTrials are enough against SCIP's default, if it is clearly the slowest. Its time then goes to the closer arms.
	defaultTrials = 8
	// maxTrialSeeds bounds the trials of one instance. They steady its ratio, but add no instance to the interval.
	maxTrialSeeds = 5
)

// rival returns the policy in service, or nil if there is none or it is SCIP's defaults.
func (t *training) rival() *Policy {
	if p := t.options.InService; p != nil && len(p.Parts()) > 0 {
		return p
	}
	return nil
}

// ladder lists the candidates: SCIP's defaults first, and then each with one more part.
func (t *training) ladder() []*Policy {
	ladder := []*Policy{{}}
	if t.options.Method == Paper && t.state.NoNetwork == "" {
		return append(ladder, &Policy{Settings: paperSettings(), Network: t.network()})
	}
	for _, choice := range t.state.Choices {
		if p := t.policyFor(choice, -1); addedPart(ladder[len(ladder)-1], p) != "" {
			ladder = append(ladder, p)
		}
	}
	return ladder
}

// addedPart returns the last part of p, if that comes after all of before's.
func addedPart(before, p *Policy) string {
	rank := func(p *Policy) int {
		parts := append([]string{""}, p.Parts()...)
		return slices.Index(Parts, parts[len(parts)-1])
	}
	if rank(p) <= rank(before) {
		return ""
	}
	return Parts[rank(p)]
}

// evaluate times the candidates, and the policy in service, against each other on the test instances.
func (t *training) evaluate(ctx context.Context) error {
	arms, report := map[Arm]*Policy{}, &t.state.Report
	for _, p := range t.ladder() {
		arms[p.arm()] = p
	}
	if rival := t.rival(); rival != nil {
		arms[InServiceArm] = rival
	}
	if len(arms) == 1 {
		return nil
	}
	if t.state.NoNetwork != "" {
		t.testOnValidationToo()
	}
	done := slices.Clone(report.Trials)
	limit := t.trialLimit(len(arms))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.options.Threads)
	for number := range min(maxTrials, maxTrialSeeds*len(t.pools[forTest])) {
		if slices.ContainsFunc(done, func(trial Trial) bool { return trial.Number == number }) {
			continue
		}
		group.Go(func() error {
			arms := t.stillInDoubt(arms)
			// A trial starts only if it can end, since dropping those that run long would favour easy instances.
			fitting := min(limit, t.stageLeft()/time.Duration(len(arms)))
			if fitting <= limit/2 || ctx.Err() != nil {
				return ctx.Err()
			}
			trial, err := t.runTrial(ctx, number, arms, fitting)
			if err != nil {
				return err
			}
			return t.save(ctx, func() {
				report.Trials = append(report.Trials, trial)
				slices.SortFunc(report.Trials, func(a, b Trial) int { return cmp.Compare(a.Number, b.Number) })
			})
		})
	}
	return group.Wait()
}

// testOnValidationToo narrows the intervals. With no network, nothing on trial has seen the validation instances.
func (t *training) testOnValidationToo() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pools[forTest], t.pools[forValidation] = slices.Concat(t.pools[forTest], t.pools[forValidation]), nil
	t.state.Report.Instances.Test, t.state.Report.Instances.Validation = len(t.pools[forTest]), 0
}

// stillInDoubt leaves out the default once every other arm has beaten it, if those are still to be told apart.
func (t *training) stillInDoubt(arms map[Arm]*Policy) map[Arm]*Policy {
	t.mu.Lock()
	defer t.mu.Unlock()
	report, others := &t.state.Report, maps.Clone(arms)
	delete(others, DefaultArm)
	if len(others) < 2 || len(report.Trials) < defaultTrials {
		return arms
	}
	for arm := range others {
		if !report.speedUp(DefaultArm, arm).beyondNoise() {
			return arms
		}
	}
	return others
}

// trialLimit is the time limit of one solve. It leaves room for a trial of each instance, up to twelve, or for four if
// that would cut short solves that can finish.
func (t *training) trialLimit(arms int) time.Duration {
	const short = 10 * time.Second
	perArm := t.stageLength() / time.Duration(arms)
	threadTime := perArm * time.Duration(t.options.Threads)
	limit := threadTime / time.Duration(min(len(t.pools[forTest]), 12))
	if t.state.Endless {
		limit /= 2 // for two seeds of each
	} else if t.state.Finishes || t.options.Method == Paper {
		limit = max(limit, min(threadTime/4, short))
	}
	return min(limit, perArm)
}

func (t *training) runTrial(ctx context.Context, number int, arms map[Arm]*Policy, limit time.Duration) (Trial, error) {
	pool := t.pools[forTest]
	instance, err := t.load(pool[number%len(pool)])
	if err != nil {
		return Trial{}, err
	}
	trial, names := Trial{Number: number, Instance: instance.Name, Runs: map[Arm]*Run{}}, slices.Sorted(maps.Keys(arms))
	for i := range names {
		arm := names[(i+number)%len(arms)] // each takes its turn at going first
		var history []milp.Progress
		options := driver.Options{Limits: milp.Limits{Time: limit}, Seed: int64(number / len(pool))}
		options.Progress = func(p milp.Progress) { history = append(history, p) }
		use := arms[arm].Apply(instance.Model, &options)
		result, err := t.solve(ctx, instance, options)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return trial, err
		}
		trial.Runs[arm] = newRun(result, history)
		trial.Runs[arm].Decisions = use.Decisions()
	}
	return trial, nil
}

func newRun(result milp.Result, history []milp.Progress) *Run {
	run := &Run{Result: result.Status, Seconds: result.CPU.Seconds(), Nodes: result.Nodes, Objective: ifFinite(result.Objective), Gap: ifFinite(result.Gap())}
	if result.Status != milp.TimeLimit {
		return run
	}
	const worthAMark = 0.98
	for _, p := range append(history, result.Progress) {
		if p.Distance() < worthAMark*run.distance() {
			run.Approach = append(run.Approach, Mark{run.Seconds * p.Elapsed.Seconds() / result.Elapsed.Seconds(), p.Distance()})
		}
	}
	return run
}

func (r *Run) distance() float64 {
	if len(r.Approach) == 0 {
		return milp.Inf
	}
	return r.Approach[len(r.Approach)-1].Distance
}

// SecondsBeside is a run's time for a comparison with another. One that did not finish counts as no faster than the other.
// If both ran out of time, it counts until its distance was clearly below the other's final one.
func (r *Run) SecondsBeside(other *Run) float64 {
	const clearlyBetter = 0.9 // a lead of a hair, taken early, is no speed-up
	if r.Result.Finished() {
		return r.Seconds
	}
	ahead := slices.IndexFunc(r.Approach, func(m Mark) bool { return m.Distance < clearlyBetter*other.distance() })
	if ahead >= 0 && other.Result == milp.TimeLimit {
		return r.Approach[ahead].Seconds
	}
	return max(r.Seconds, other.Seconds)
}

func ifFinite(x float64) *float64 {
	if !finite(x) {
		return nil
	}
	return &x
}
