// Package train learns a policy for a family of MILPs, within a budget of time.
//
// It is a pipeline of stages, which knows no part by name: a [Method] supplies the learners. Searching races the engines
// and the first variants. Collecting solves more instances, for the learners that want them. The learners' own stages
// follow. Tuning races on with everything on offer, and Evaluating times the result, part by part, in paired trials.
//
// Every solve is a task for an executor, and the state follows from the finished tasks, so a training resumes anywhere.
package train

import (
	"context"
	"errors"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
)

// Train learns a policy for the family that the instances belong to.
//
// A training that finds nothing to gain is no error: its policy changes nothing, and the report says why.
// If ctx is cancelled, Train returns the context's error with the report so far. Its finished work is in the checkpoints.
func Train(ctx context.Context, instances Instances, options Options) (_ *policy.Policy, _ learn.Report, err error) {
	if err := options.complete(instances); err != nil {
		return nil, learn.Report{}, err
	}
	latest, err := instances.Load(instances.Count - 1)
	if err != nil {
		return nil, learn.Report{}, err
	}
	if rival := options.InService; rival != nil && (rival.Untrained() || !rival.Suits(latest.Model)) {
		options.InService = nil // it would change nothing
	}
	l, err := newLearners(options.Method, learnerEnv(instances, latest.Model, options))
	if err != nil {
		return nil, learn.Report{}, err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	if options.InService != nil {
		l.previous = options.InService.TrainedOn.Configuration
	}

	h := newHistory(instances, l)
	p := &pipeline{options: options, journal: NewJournal(instances, options), history: h}
	if err := p.resume(ctx); err != nil {
		return nil, learn.Report{}, err
	}
	plan := newPlanner(options, h)
	err = p.run(ctx, plan.stages())
	err = errors.Join(err, p.journal.SetSpent(ctx, p.spent()))
	report := learn.Report{Method: options.Method.Name, Figures: l.figures(), Trials: h.trials, Seconds: p.spent().Seconds()}
	if err != nil {
		return nil, report, err
	}
	learned := conclude(plan.judge, &report)
	if !report.InServiceStays {
		stamp(learned, instances, options, h.profile, report)
	}
	p.tell(learn.Done)
	return learned, report, nil
}

func learnerEnv(instances Instances, latest *milp.Model, options Options) learn.Env {
	env := learn.Env{
		Solver: options.Solver, Instances: instances.Count, Seed: options.Seed, Threads: options.Threads, Device: options.Device,
		MaxPartBytes: options.maxPartBytes(), Scratch: options.Scratch, Latest: latest, Positions: map[string]int{},
	}
	for i := max(instances.Count-maxInstances, 0); i < instances.Count; i++ {
		env.Positions[instances.id(i)] = i
	}
	if options.InService != nil {
		env.Inherited = options.InService.Parts
	}
	return env
}

// stamp records in a policy where it came from.
func stamp(p *policy.Policy, instances Instances, options Options, profile policy.Profile, report learn.Report) {
	p.TrainedOn = policy.Provenance{
		Source: instances.Source, Digest: instances.Digest, Instances: instances.Count, Profile: profile,
		Method: options.Method.Name, GapLimit: options.GapLimit, Seed: options.Seed,
		Samples: report.Samples.Total(), Seconds: report.Seconds, Configuration: p.TrainedOn.Configuration,
	}
	if engine := options.Solver.Engine(p.Engine); engine != nil {
		p.EngineVersion, _ = engine.Version() // it has been loaded already
	}
}

// Progress is the state of a training.
type Progress struct {
	Stage           learn.Stage
	Elapsed, Budget time.Duration // Elapsed includes earlier attempts
	// Tasks counts those that have been started, and Trials those of Evaluating that have ended.
	Tasks, Trials int
	learn.Figures
}
