package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/tune"
	"github.com/espalier-ops/espalier/solvercore/task"
)

const (
	// By these counts of races, more would add little.
	maxSearchRaces, maxRaces = 60, 300
	// racesPerStage is how many each slot should have time for, so that later races can learn from earlier ones.
	racesPerStage = 6
	// minCollected is how many solves Collecting has time for, even if none finishes.
	minCollected = 10
	// maxInstances are enough to visit.
	maxInstances = 4096
	// minWindow is the least time that is worth a task.
	minWindow = 50 * time.Millisecond
)

// planner decides which task comes next.
type planner struct {
	options Options
	history *history
	judge   *judge
	// order has the latest instance first, and any stretch of it is spread over the whole history.
	order []int
}

func newPlanner(options Options, h *history) *planner {
	return &planner{options: options, history: h, judge: newJudge(options, h), order: spreadOrder(h.instances.Count)}
}

// spreadOrder steps back through the latest instances by the golden ratio, which leaves no large gap at any point.
func spreadOrder(count int) []int {
	n := min(count, maxInstances)
	order, taken := make([]int, 0, n), make([]bool, n)
	for k := range n {
		_, fraction := math.Modf(float64(k) / math.Phi)
		back := int(fraction * float64(n))
		for taken[back] {
			back = (back + 1) % n
		}
		taken[back] = true
		order = append(order, count-1-back)
	}
	return order
}

func (p *planner) stages() []stage {
	stages := []stage{
		{name: learn.Searching, next: func(m moment) *order { return p.nextRace(m, learn.Searching, maxSearchRaces) }},
		{name: learn.Collecting, next: p.nextCollected},
	}
	for _, learner := range p.history.learners.list {
		if stager, ok := learner.(learn.Stager); ok {
			for _, own := range stager.Stages() {
				stages = append(stages, p.ownStage(learner.Kind(), own))
			}
		}
	}
	return append(stages,
		stage{name: learn.Tuning, next: func(m moment) *order { return p.nextRace(m, learn.Tuning, maxRaces) }},
		stage{name: learn.Evaluating, next: p.nextTrial})
}

// leastVisited returns the first of the eligible instances that has had the fewest tasks.
func (p *planner) leastVisited(eligible func(instance int) bool) (best int, found bool) {
	visits := p.history.visits
	for _, instance := range p.order {
		if (!found || visits[instance] < visits[best]) && eligible(instance) {
			best, found = instance, true
		}
	}
	return best, found
}

// heldOut returns the IDs of an instance and its neighbours in time. No policy may remember those when it is timed on the
// instance: neighbours are often more alike than the history is to the models that are still to come.
func (p *planner) heldOut(instance int) map[string]bool {
	instances := p.history.instances
	reach := min(max(instances.Count/12, 2), 8)
	ids := map[string]bool{}
	for i := max(instance-reach, 0); i <= min(instance+reach, instances.Count-1); i++ {
		ids[instances.id(i)] = true
	}
	return ids
}

// orderOf returns an order to solve an instance under each choice.
func (p *planner) orderOf(instance int, choices ...factor.Choice) *order {
	o := &order{Purpose: Purpose{Choices: choices}, Task: task.Task{Instance: instance}}
	heldOut := p.heldOut(instance)
	for _, choice := range choices {
		o.Policies = append(o.Policies, p.history.learners.policy(choice).Without(heldOut))
	}
	return o
}

// ceiling is the most time that one solve gets. It leaves room for sixty such, unless they would be very short.
func (p *planner) ceiling(slots int) time.Duration {
	const short = 3 * time.Second
	budget := p.options.Budget
	return min(max(budget*time.Duration(slots)/60, short), budget/20)
}

func (p *planner) search(m moment, name learn.Stage) tune.Search {
	l := p.history.learners
	search := tune.Search{
		Space: l.space(name), Portfolio: l.portfolio(), Presets: l.presets, Races: p.history.races,
		Ceiling: p.ceiling(m.slots).Seconds(), RaceSeconds: m.length.Seconds() / racesPerStage, Last: name == learn.Tuning,
	}
	for _, o := range m.running {
		search.Running = append(search.Running, o.Choices)
	}
	return search
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (p *planner) nextRace(m moment, name learn.Stage, maxCount int) *order {
	if len(p.history.races)+len(m.running) >= maxCount || m.left() < minWindow {
		return nil
	}
	plan := p.search(m, name).Next(p.history.posterior(), rand.NewPCG(uint64(p.options.Seed), uint64(m.number)))
	if len(plan.Candidates) < 2 || len(p.history.races) > 0 && m.left() < seconds(plan.MinSeconds) {
		return nil
	}
	instance, _ := p.leastVisited(func(int) bool { return true })
	o := p.orderOf(instance, plan.Candidates...)
	o.Seed = p.options.Seed + int64(m.number)
	o.Task.Limit, o.Window = seconds(plan.Limit), m.left()
	o.CapFactor, o.SkipIfSlow = tune.CapFactor, plan.SkipIfSlow
	return o
}

func (p *planner) nextCollected(m moment) *order {
	h := p.history
	limit := min(m.length*time.Duration(m.slots)/minCollected, m.length, p.ceiling(m.slots))
	if m.left() < max(limit/2, minWindow) {
		return nil
	}
	incumbent := h.posterior().Best(h.learners.space(learn.Searching))
	for _, instance := range p.order {
		running := false
		for _, o := range m.running {
			running = running || o.Instance == instance
		}
		if running || h.collected[instance] {
			continue
		}
		for _, collector := range implementing[learn.Collector](h.learners) {
			if choice := collector.Collect(instance, incumbent); choice != nil {
				// Nothing is timed here, so the policy may remember the neighbours too.
				return &order{
					Purpose: Purpose{Choices: []factor.Choice{choice}},
					Task:    task.Task{Instance: instance, Policies: []*policy.Policy{h.learners.policy(choice)}, Limit: limit, Window: m.left()},
				}
			}
		}
	}
	return nil
}

// ownStage makes a learner's stage one of the pipeline's.
func (p *planner) ownStage(kind string, own learn.OwnStage) stage {
	if own.Work != nil {
		return stage{name: own.Name, work: func(ctx context.Context, m moment) error { return own.Work(ctx, p.view(m)) }}
	}
	return stage{name: own.Name, next: func(m moment) *order {
		job := own.Next(p.view(m))
		if job == nil {
			return nil
		}
		o := p.orderOf(job.Instance, job.Choice)
		o.Learner, o.Tag = kind, job.Tag
		o.Seed, o.Window = job.Seed, job.Window
		probed := o.Policies[0]
		probed.Engine = job.Choice.Level(p.history.learners.engines).Name
		probed.Parts = append(slices.Clip(probed.Parts), job.Probe)
		return o
	}}
}

func (p *planner) view(m moment) learn.View {
	l := p.history.learners
	space := l.space(learn.Searching)
	view := learn.View{Length: m.length, Left: m.left, Spent: m.spent, Slots: m.slots, Tick: m.tick}
	view.Best = func(engine string) (factor.Choice, float64) {
		if p.options.Method.KeepAll {
			return l.everything(), 1
		}
		posterior := p.history.posterior()
		best := posterior.Best(space.Under(engine))
		return best, math.Exp(posterior.Gain(best, posterior.Best(space)).Mean)
	}
	view.NoLP = func(engine string) bool {
		best, _ := view.Best(engine)
		return space.NoLP(best)
	}
	return view
}

const (
	maxTrials = 100
	// maxTrialSeeds bounds the trials of one instance. They steady its ratio, but add no instance to the interval.
	maxTrialSeeds = 5
	// wantedTrials should fit even if no solve finishes, unless that would cut solves shorter than the races did.
	wantedTrials = 12
)

// nextTrial times the candidates, and the policy in service, against each other.
func (p *planner) nextTrial(m moment) *order {
	h := p.history
	arms := p.judge.arms()
	if len(arms) < 2 || len(h.trials)+len(m.running) >= maxTrials {
		return nil
	}
	trials := map[int]int{}
	for _, t := range h.trials {
		trials[t.Position]++
	}
	for _, o := range m.running {
		trials[o.Instance]++
	}
	instance, found := p.trialInstance(trials, p.judge.ladder().kinds())
	perArm := m.length / time.Duration(len(arms))
	limit := min(max(seconds(p.search(m, learn.Tuning).Limit()), perArm*time.Duration(m.slots)/wantedTrials), perArm)
	// A trial starts only if it is likely to end, since dropping those that run long would favour easy instances.
	if !found || m.left() < max(p.judge.trialTime(len(arms), limit), minWindow) {
		return nil
	}
	o := &order{Task: task.Task{Instance: instance, Seed: int64(trials[instance]), Limit: limit, Window: m.left(), RunAll: true}}
	heldOut := p.heldOut(instance)
	for k := range arms {
		a := arms[(k+m.number)%len(arms)] // each takes its turn at going first
		o.Arms = append(o.Arms, a.name)
		o.Choices = append(o.Choices, a.choice)
		o.Policies = append(o.Policies, a.policy(h.learners).Without(heldOut))
	}
	return o
}

// trialInstance gives every instance one trial before any has a second.
func (p *planner) trialInstance(trials map[int]int, kinds []string) (instance int, found bool) {
	for round := range maxTrialSeeds {
		instance, found = p.leastVisited(func(i int) bool { return trials[i] == round && !p.history.learners.fittedTo(i, kinds) })
		if found {
			break
		}
	}
	return instance, found
}
