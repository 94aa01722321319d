package train

import (
	"math"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
	"github.com/espalier-ops/espalier/solvercore/policy/tune"
	"github.com/espalier-ops/espalier/solvercore/task"
)

// maxGivenSolutions is how many of the history's own solutions are read, from the latest back.
const maxGivenSolutions = 64

// history is what a training's finished tasks have shown. It passes each of them on to the learners.
type history struct {
	instances Instances
	learners  *learners

	races  []tune.Race
	trials []trial.Trial
	// costs has that of each instance's best solution.
	costs map[int]float64
	// visits counts the tasks that each instance has had, and collected marks those that Collecting has tried.
	visits    map[int]int
	collected map[int]bool
	profile   policy.Profile
	// nextNumber is above that of every task, and spent is the time at which the last one ended.
	nextNumber int
	spent      time.Duration
	// fitted is the posterior of the races, or nil if one has ended since.
	fitted *tune.Posterior
}

func newHistory(instances Instances, l *learners) *history {
	return &history{
		instances: instances, learners: l,
		costs: map[int]float64{}, visits: map[int]int{}, collected: map[int]bool{}, profile: policy.Profile{},
	}
}

func (h *history) knownCost(instance int) float64 {
	if cost, known := h.costs[instance]; known {
		return cost
	}
	return math.Inf(1)
}

// addGivenSolutions shows the learners the solutions that came with the instances.
func (h *history) addGivenSolutions() error {
	solved := h.instances.Solved
	for _, i := range solved[max(len(solved)-maxGivenSolutions, 0):] {
		instance, err := h.instances.Load(i)
		if err != nil {
			return err
		}
		values := h.instances.Solution(i, instance.Model)
		if values == nil {
			continue
		}
		h.costs[i] = instance.Model.Sense() * instance.Model.Objective(values)
		h.profile.Widen(policy.ProfileOf(instance.Model))
		for _, learner := range h.learners.list {
			if err := learner.Observe(learn.Observation{Instance: i, ID: h.instances.id(i), Model: instance.Model, Values: values}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *history) add(entry *Entry) error {
	h.nextNumber = max(h.nextNumber, entry.Number+1)
	h.spent = max(h.spent, entry.Spent)
	h.profile.Widen(entry.Profile)
	switch entry.Stage {
	case learn.Searching, learn.Tuning:
		race := tune.Race{Limit: entry.Limit.Seconds()}
		for k, run := range entry.Runs {
			race.Runs = append(race.Runs, tune.Run{Choice: entry.Choices[k], Run: run.Run})
		}
		h.races = append(h.races, race)
		h.fitted = nil
	case learn.Collecting:
		h.collected[entry.Instance] = true
	case learn.Evaluating:
		t := trial.Trial{Number: len(h.trials), Instance: entry.Name, Runs: map[trial.Arm]*trial.Run{}, Position: entry.Instance}
		for k, run := range entry.Runs {
			t.Runs[entry.Arms[k]] = &run.Run
		}
		h.trials = append(h.trials, t)
	}
	return h.tellLearners(entry)
}

func (h *history) tellLearners(entry *Entry) error {
	model, values, err := h.improvement(entry.Instance, entry.Solution)
	if err != nil {
		return err
	}
	space := h.learners.space(learn.Searching)
	for _, learner := range h.learners.list {
		o := learn.Observation{Instance: entry.Instance, ID: h.instances.id(entry.Instance), Model: model, Values: values}
		asked := entry.Learner == learner.Kind()
		if asked {
			o.Tag = entry.Tag
		}
		// Another learner's solves are not ordinary ones, and neither are those of the policy in service.
		for k, run := range entry.Runs {
			if (asked || entry.Learner == "") && (entry.Arms == nil || entry.Arms[k] != trial.InServiceArm) {
				o.Runs = append(o.Runs, observed(space, entry.Choices[k], run, learner.Kind()))
			}
		}
		if err := learner.Observe(o); err != nil {
			return err
		}
	}
	return nil
}

func observed(space tune.Space, choice factor.Choice, run task.Run, kind string) learn.Run {
	return learn.Run{Run: run.Run, Engine: space.Engine(choice), NoLP: space.NoLP(choice), Finding: run.Findings[kind]}
}

// improvement returns a solution with its model, if it is the instance's best so far.
func (h *history) improvement(i int, solution *task.Solution) (*milp.Model, []float64, error) {
	if solution == nil || solution.Cost >= h.knownCost(i) {
		return nil, nil, nil
	}
	instance, err := h.instances.Load(i)
	if err != nil {
		return nil, nil, err
	}
	h.costs[i] = solution.Cost
	return instance.Model, solution.Dense(instance.Model), nil
}

func (h *history) posterior() *tune.Posterior {
	if h.fitted == nil {
		h.fitted = tune.Fit(h.learners.space(learn.Searching), h.races)
	}
	return h.fitted
}
