package train

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
)

const (
	// A part pays if it is this likely to give at least minGain in log time. More caution costs a slow family speed,
	// as its few trials can seldom be sure.
	minConfidence, minGain = 0.65, 0.02
	// raceDiscount widens the races' estimate of a gain, as their regression assumes that effects add up.
	raceDiscount = 1.5
	// A part leaves the trials early once minTrialsToTell instances have made it this unlikely to pay.
	hopeless, minTrialsToTell = 0.1, 4
)

// rung is one candidate of a nested ablation. It has one part more than the rung before it.
type rung struct {
	choice factor.Choice
	// contents lists its parts. The last is the one that it adds.
	contents []string
}

func (r rung) arm() trial.Arm { return trial.ArmOf(r.contents) }

func (r rung) added() string { return r.contents[len(r.contents)-1] }

// ladder is a nested ablation. Its first rung is an untrained solve.
type ladder []rung

func (l ladder) top() rung { return l[len(l)-1] }

func (l ladder) kinds() []string { return l.top().contents }

// steps returns the gains that one trial has measured of the ladder's rungs, by the parts that they add.
// What was measured under another engine says nothing of them.
func (l ladder) steps(t trial.Trial) map[string]float64 {
	gains := steps(t)
	var tried []string
	for name := range t.Runs {
		if name != trial.InServiceArm && len(name.Parts()) > len(tried) {
			tried = name.Parts()
		}
	}
	if len(l) < 2 || slices.Contains(tried, policy.EngineKind) != slices.Contains(l.kinds(), policy.EngineKind) {
		return nil
	}
	// A first rung that adds several parts at once has all their steps.
	first := l[1].added()
	if _, measured := gains[first]; measured && len(l[1].contents) > 1 {
		for _, kind := range tried[:slices.Index(tried, first)] {
			gains[first] += gains[kind]
			delete(gains, kind)
		}
		if t.Runs[trial.DefaultArm] == nil {
			delete(gains, first)
		}
	}
	return gains
}

// arm is one way of solving in a trial.
type arm struct {
	name      trial.Arm
	choice    factor.Choice
	inService *policy.Policy
}

func (a arm) policy(l *learners) *policy.Policy {
	if a.inService != nil {
		return a.inService
	}
	return l.policy(a.choice)
}

// judge decides which parts a policy keeps. It holds no state of its own: its answers follow from the history.
type judge struct {
	*history
	keepAll bool
	// inService may be nil.
	inService *policy.Policy
}

func newJudge(options Options, h *history) *judge {
	return &judge{history: h, keepAll: options.Method.KeepAll, inService: options.InService}
}

// ladderWithout returns, for each part in turn, the races' best choice with no later part and none of those left out.
// An engine that does not pay on its own may still do so with its parts, so leaving it out only takes its own rung away.
func (j *judge) ladderWithout(leftOut []string) ladder {
	l := j.learners
	rungs := ladder{{}}
	add := func(choice factor.Choice) {
		rungs = append(rungs, rung{choice, l.contents(l.policy(choice))})
	}
	if j.keepAll {
		if all := l.everything(); len(l.policy(all).Parts) == len(l.list) {
			add(all)
		}
		return rungs
	}
	withheld := func(kinds []string) func(factor.Factor) bool {
		return func(f factor.Factor) bool { return f.Part != policy.EngineKind && slices.Contains(kinds, f.Part) }
	}
	space := l.space(learn.Evaluating).Withhold(withheld(leftOut))
	best := j.posterior().Best(space)
	kept := l.contents(l.policy(best))
	// The rungs below the top share its engine, and have no part that it lacks.
	space = space.Under(space.Engine(best)).Withhold(func(f factor.Factor) bool {
		return f.Part != policy.EngineKind && !slices.Contains(kept, f.Part)
	})
	for k, kind := range kept {
		if slices.Contains(leftOut, kind) {
			continue
		}
		choice := j.posterior().Best(space.Withhold(withheld(kept[k+1:])))
		if k == len(kept)-1 || !slices.Equal(l.contents(l.policy(choice)), kept[:k+1]) {
			choice = restricted(best, space, kept[k+1:])
		}
		add(choice)
	}
	return rungs
}

// restricted returns a choice with the factors of some parts at their defaults.
func restricted(choice factor.Choice, factors []factor.Factor, without []string) factor.Choice {
	choice = maps.Clone(choice)
	for _, f := range factors {
		if slices.Contains(without, f.Part) {
			delete(choice, f.Key())
		}
	}
	return choice
}

// steps returns the gain of each part in one trial, over the arm with one part fewer.
func steps(t trial.Trial) map[string]float64 {
	var arms []trial.Arm
	for name := range t.Runs {
		if name != trial.InServiceArm {
			arms = append(arms, name)
		}
	}
	slices.SortFunc(arms, func(a, b trial.Arm) int { return cmp.Compare(len(a.Parts()), len(b.Parts())) })
	gains := map[string]float64{}
	if len(arms) < 2 {
		return gains
	}
	var runs []trial.Run
	for _, name := range arms {
		runs = append(runs, *t.Runs[name])
	}
	for k, gain := range trial.Steps(runs) {
		parts := arms[k+1].Parts()
		gains[parts[len(parts)-1]] = gain
	}
	return gains
}

// gains collects the steps of all trials, by part.
func (j *judge) gains(steps func(trial.Trial) map[string]float64) map[string]trial.Gains {
	all := map[string]trial.Gains{}
	for _, t := range j.trials {
		for kind, gain := range steps(t) {
			if all[kind] == nil {
				all[kind] = trial.Gains{}
			}
			all[kind].Add(t.Position, gain)
		}
	}
	return all
}

// chanceToPay pools the races and the trials on the part that rung k adds.
func (j *judge) chanceToPay(rungs ladder, k int, measured trial.Gains) float64 {
	raced := j.posterior().Gain(rungs[k-1].choice, rungs[k].choice)
	raced.SD *= raceDiscount
	return measured.Estimate().Pool(raced).Above(minGain)
}

// prune takes parts off the ladder, one at a time, for as long as one fails a test. It returns those too.
func (j *judge) prune(fails func(chance float64, measured trial.Gains) bool) (rungs ladder, dropped []string) {
	for {
		rungs = j.ladderWithout(dropped)
		gains := j.gains(rungs.steps)
		worst, worstChance := "", math.Inf(1)
		for k := 1; k < len(rungs) && !j.keepAll; k++ {
			measured := gains[rungs[k].added()]
			if chance := j.chanceToPay(rungs, k, measured); fails(chance, measured) && chance < worstChance {
				worst, worstChance = rungs[k].added(), chance
			}
		}
		if worst == "" {
			return rungs, dropped
		}
		dropped = append(dropped, worst)
	}
}

// ladder returns the candidates that are still on trial.
func (j *judge) ladder() ladder {
	rungs, _ := j.prune(func(chance float64, measured trial.Gains) bool {
		return len(measured) >= minTrialsToTell && chance < hopeless
	})
	return rungs
}

// verdict returns the candidates that pay. However well a part raced, it goes if the trials measured no gain.
func (j *judge) verdict() (rungs ladder, dropped []string) {
	return j.prune(func(chance float64, measured trial.Gains) bool {
		return chance < minConfidence || len(measured) > 1 && measured.Estimate().Mean <= 0
	})
}

// arms returns those of the next trial. The lowest rungs drop out once they are clearly beaten, so that their time,
// which is the longest, goes to the closer ones.
func (j *judge) arms() []arm {
	rungs := j.ladder()
	gains := j.gains(rungs.steps)
	for len(rungs) > 2 {
		measured := gains[rungs[1].added()]
		if len(measured) < minTrialsToTell || measured.SpeedUp().Low <= 1 {
			break
		}
		rungs = rungs[1:]
	}
	var arms []arm
	for _, r := range rungs {
		arms = append(arms, arm{name: r.arm(), choice: r.choice})
	}
	if j.inService != nil {
		arms = append(arms, arm{name: trial.InServiceArm, inService: j.inService})
	}
	return arms
}

// trialTime is how long a trial is likely to take: half of its limits, or less if the trials so far have been quicker.
func (j *judge) trialTime(arms int, limit time.Duration) time.Duration {
	var longest float64
	for _, t := range j.trials {
		for _, run := range t.Runs {
			longest = max(longest, run.Seconds)
		}
	}
	if longest > 0 {
		return time.Duration(arms) * min(limit/2, seconds(longest))
	}
	return time.Duration(arms) * limit / 2
}
