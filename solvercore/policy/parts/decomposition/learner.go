package decomposition

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/milp/decompose"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/past"
)

// maxFindings are enough to average out what is peculiar to an instance.
const maxFindings = 16

// On is the level at which a model is decomposed.
const On = "on"

// finding is the best multipliers of one solve, with the gap that it reached.
type finding struct {
	Multipliers
	instance string
	gap      float64
}

// meanWithout averages the other instances' multipliers, leaving out those that fell well short of the best.
func meanWithout(findings []finding, instances map[string]bool) Multipliers {
	const wellShort = 2
	others := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return instances[f.instance] })
	if len(others) == 0 {
		return Multipliers{}
	}
	best := slices.MinFunc(others, func(a, b finding) int { return cmp.Compare(a.gap, b.gap) })
	good := slices.DeleteFunc(others, func(f finding) bool { return f.gap > wellShort*best.gap || len(f.Values) != len(best.Values) })
	mean := Multipliers{Rows: best.Rows, Values: make([]float64, len(best.Values))}
	for _, f := range good {
		floats.AddScaled(mean.Values, 1/float64(len(good)), f.Values)
	}
	return mean
}

type learner struct {
	env       learn.Env
	hasBlocks bool
	archive   past.Archive
	findings  []finding
}

var _ learn.Collector = (*learner)(nil)

// NewLearner implements [learn.Learnable].
func (Kind) NewLearner(env learn.Env) (learn.Learner, error) {
	l := &learner{env: env, hasBlocks: decompose.Find(env.Latest) != nil}
	for _, part := range env.Inherited {
		if earlier, ok := part.(*Part); ok {
			l.archive.Inherit(earlier.Past, env.Positions)
			// They serve until a solve has found its own.
			l.findings = append(l.findings, finding{Multipliers: earlier.Multipliers, gap: math.MaxFloat64})
		}
	}
	return l, nil
}

// Factor says whether a model is decomposed.
func Factor(offered bool) factor.Factor {
	f := factor.Of("blocks", 0.7, factor.Level{Name: On, Learned: true, Withheld: !offered})
	f.Part = Name
	return f
}

func (*learner) Kind() string { return Name }

// Factors offers the part from the first, as it needs nothing learned beforehand.
func (l *learner) Factors(learn.Stage) []factor.Factor { return []factor.Factor{Factor(l.hasBlocks)} }

func (l *learner) Observe(o learn.Observation) error {
	if o.Values != nil && l.hasBlocks {
		l.archive.Add(o.Instance, o.ID, o.Model, o.Values)
	}
	for _, run := range o.Runs {
		if run.Finding == nil {
			continue
		}
		found := finding{instance: o.ID, gap: float64(run.Gap)}
		if err := json.Unmarshal(run.Finding, &found.Multipliers); err != nil {
			return err
		}
		l.findings = append(l.findings[max(len(l.findings)-maxFindings+1, 0):], found)
	}
	return nil
}

func (l *learner) Collect(instance int, incumbent factor.Choice) factor.Choice {
	if incumbent.Index(Factor(true)) == 0 || !l.archive.Wants(instance) {
		return nil
	}
	return incumbent
}

func (l *learner) Part(_ string, choice factor.Choice) policy.Part {
	if choice.Index(Factor(true)) == 0 {
		return nil
	}
	return &Part{Past: l.archive.Solutions(l.env.MaxPartBytes), Multipliers: meanWithout(l.findings, nil), sources: slices.Clone(l.findings)}
}
