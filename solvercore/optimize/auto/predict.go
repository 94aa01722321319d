package auto

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/sqp"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// kappas are how many standard deviations to add to the predicted cost, and to each inequality, for their confidence bounds.
// The margin keeps a design further inside, since a model that is all but exact still errs either way.
type kappas struct{ cost, inequality, margin float64 }

var (
	atMean           = kappas{}
	conservative     = kappas{cost: 0, inequality: 1, margin: 5e-5}
	mildlyOptimistic = kappas{cost: -0.5, inequality: 0.3, margin: 5e-4}
	optimistic       = kappas{cost: -1.5, inequality: -1}
	screeningBound   = kappas{cost: -1.5, inequality: -1.5}
	lowerBound       = kappas{cost: -2, inequality: -1}
)

// clearSlack is how far inside a constraint a prediction may be before its uncertainty is ignored.
const clearSlack = 0.5

// functions counts those of the problem that [surrogate.predict] states: the objective, the modelled inequalities
// with the failures first, the rules, and the equalities.
func (m *surrogate) functions() int {
	return 1 + len(m.inequalities) + len(m.Rules) + len(m.equalities)
}

// moveTo sets the query.
func (m *surrogate) moveTo(row space.Row, x []float64) {
	m.moveToRow(row)
	m.moveToPosition(x)
}

func (m *surrogate) moveToRow(row space.Row) {
	m.row = row
	m.setRow(m.point, row)
}

func (m *surrogate) moveToPosition(x []float64) {
	m.x = append(m.x[:0], x...)
	m.setPosition(m.point, m.rates, x)
}

// predict fills in the functions at the query, with constraints measured from their limits. It leaves out the gradients if at has none.
func (m *surrogate) predict(view kappas, at *sqp.Local) {
	gradient := func(i int) []float64 {
		if at.Gradients == nil {
			return nil
		}
		return at.Gradients[i]
	}
	if m.front != nil {
		at.Values[0] = m.front.loss(view.cost, gradient(0))
	} else {
		at.Values[0] = m.bound(m.costs[0], m.costs[0].Mean(m.point), view.cost, gradient(0))
	}
	i := 1
	for _, o := range m.inequalities {
		value, kappa := o.Mean(m.point)-o.limit, 0.0
		if o.Kind == failure {
			kappa = m.failureKappa
		} else if value > -clearSlack {
			value, kappa = value+view.margin, view.inequality
		}
		at.Values[i] = m.bound(o, value, kappa, gradient(i))
		i++
	}
	for k := range m.Rules {
		at.Values[i] = m.ruleExcess(k, gradient(i))
		i++
	}
	for _, o := range m.equalities {
		at.Values[i] = m.bound(o, o.Mean(m.point)-o.limit, 0, gradient(i))
		i++
	}
}

// valuesAt predicts the functions with no gradients.
func (m *surrogate) valuesAt(row space.Row, x []float64, view kappas) []float64 {
	at := sqp.Local{Values: make([]float64, m.functions())}
	m.moveTo(row, x)
	m.predict(view, &at)
	return at.Values
}

// bound adds kappa deviations to the value that the model's mean has just given, and fills in the gradient if there is one.
func (m *surrogate) bound(o *output, value, kappa float64, gradient []float64) float64 {
	deviation := 0.0
	if kappa != 0 {
		deviation = o.Deviation()
	}
	if gradient != nil {
		o.Gradient(gradient, m.rates, kappa, deviation)
	}
	return value + kappa*deviation
}

// ruleExcess is in units of the rule's usual size. Its gradient is by finite differences.
func (m *surrogate) ruleExcess(k int, gradient []float64) float64 {
	const step, margin = 1e-6, 1e-7
	rule, design := m.Rules[k], m.relaxedDesign(m.row, m.x)
	excess := rule.Excess(design)
	clear(gradient)
	for j := range min(len(gradient), len(m.Variables)) {
		here, length := design.Values[j], step
		if m.x[j] > 0.5 {
			length = -step
		}
		design.Values[j] = m.axes[j].relaxed.At(m.x[j] + length)
		gradient[j] = (rule.Excess(design) - excess) / length / m.ruleSizes[k]
		design.Values[j] = here
	}
	if excess == 0 {
		return 0 // an equality has no inside
	}
	return excess/m.ruleSizes[k] + margin
}

// solve minimises a row's predicted objective within the predicted constraints.
func (m *surrogate) solve(from start, view kappas, iterations int) sqp.Solution {
	m.moveToRow(from.row)
	return sqp.Minimize(sqp.Problem{
		Lower: from.within.lower, Upper: from.within.upper, Functions: m.functions(), Equalities: len(m.equalities),
		MaxStep: 0.3, Iterations: iterations, Tolerance: 1e-9,
		Evaluate: func(x []float64, at *sqp.Local) {
			m.moveToPosition(x)
			m.predict(view, at)
			if from.pull != nil {
				from.pull.addTo(x, at)
			}
		},
	}, from.x)
}

// likelyFailure is how far past its limit the failure model may be before a design is refused.
const likelyFailure = 0.1

// expectsFailure takes what [surrogate.predict] gave.
func (m *surrogate) expectsFailure(values []float64) bool {
	return len(m.inequalities) > 0 && m.inequalities[0].Kind == failure && values[1] > likelyFailure
}

// multiplierOf finds a modelled constraint's among those of a solution.
func (m *surrogate) multiplierOf(o *output, solution sqp.Solution) float64 {
	if o.Kind == equality {
		return solution.Multipliers[m.functions()-len(m.equalities)+slices.Index(m.equalities, o)]
	}
	return solution.Multipliers[1+slices.Index(m.inequalities, o)]
}
