package milptest

import (
	"math"
	"math/big"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Truth is a model's exact answer.
type Truth struct {
	// Status is Optimal, Infeasible or Unbounded.
	Status    milp.Status
	Objective float64
}

// Enumerate solves a tiny model in rational arithmetic, and shares nothing with any engine. It tries every value of the
// integer columns, which must be bounded, and eliminates the continuous ones by Fourier and Motzkin's method.
// Sets may hold only integer columns.
func Enumerate(m *milp.Model) Truth {
	e := enumeration{model: m, lower: make([]float64, len(m.Columns)), upper: make([]float64, len(m.Columns))}
	e.visit(0)
	switch {
	case e.unbounded:
		return Truth{Status: milp.Unbounded}
	case e.best == nil:
		return Truth{Status: milp.Infeasible}
	}
	best, _ := e.best.Float64()
	return Truth{Status: milp.Optimal, Objective: m.Sense() * best}
}

// Contradicts reports whether a result claims something false. The objective may be off by a millionth of itself,
// but by no more than 0.02 or its own rounding, and always by 1e-5.
func (t Truth) Contradicts(m *milp.Model, result milp.Result) bool {
	size := math.Abs(t.Objective)
	within := max(1e-5, min(1e-6*size, 0.02), 1e-14*(size+math.Abs(m.Offset)))
	switch {
	case result.Status == milp.InfeasibleOrUnbounded:
		return t.Status == milp.Optimal
	case result.Status.Proved() && result.Status != t.Status:
		return true
	case t.Status == milp.Unbounded:
		return !math.IsInf(result.Bound, 0)
	case t.Status == milp.Infeasible:
		return false
	case result.Status == milp.Optimal:
		return math.Abs(result.Objective-t.Objective) > within
	}
	return m.Sense()*(result.Bound-t.Objective) > within
}

type enumeration struct {
	model        *milp.Model
	lower, upper []float64 // of the case being tried
	best         *big.Rat  // as if minimising
	unbounded    bool
}

func (e *enumeration) visit(j int) {
	if j == len(e.model.Columns) {
		e.solveCase()
		return
	}
	try := func(lower, upper float64) {
		e.lower[j], e.upper[j] = lower, upper
		e.visit(j + 1)
	}
	column := e.model.Columns[j]
	if column.Kind.Semi() {
		try(0, 0)
	}
	if !column.Kind.Integral() {
		try(column.Lower, column.Upper)
		return
	}
	for value := math.Ceil(column.Lower); value <= column.Upper; value++ {
		try(value, value)
	}
}

// halfSpace is sum of its entries times (free columns, objective, 1) <= 0.
type halfSpace []*big.Rat

func (e *enumeration) solveCase() {
	for _, set := range e.model.Sets {
		var nonzero []int
		for k, member := range set.Ordered() {
			if e.lower[member.Column] != 0 {
				nonzero = append(nonzero, k)
			}
		}
		if len(nonzero) > 0 && nonzero[len(nonzero)-1]-nonzero[0] >= set.Type {
			return
		}
	}
	system := e.halfSpaces()
	for len(system) > 0 && len(system[0]) > 2 {
		system = eliminateFirst(system)
	}
	var least *big.Rat
	for _, h := range system {
		if h[0].Sign() == 0 && h[1].Sign() > 0 {
			return
		}
		if h[0].Sign() == 0 {
			continue
		}
		// The objective is bounded only from below, so its coefficient is negative.
		floor := new(big.Rat).Quo(h[1], h[0])
		floor.Neg(floor)
		if least == nil || floor.Cmp(least) > 0 {
			least = floor
		}
	}
	switch {
	case least == nil:
		e.unbounded = true
	case e.best == nil || least.Cmp(e.best) < 0:
		e.best = least
	}
}

func (e *enumeration) halfSpaces() (system []halfSpace) {
	m := e.model
	var free []int
	for j := range m.Columns {
		if e.lower[j] != e.upper[j] {
			free = append(free, j)
		}
	}
	// add states sign * (terms - side) <= 0.
	add := func(sign, side float64, terms ...milp.Term) {
		if math.IsInf(side, 0) {
			return
		}
		h := make(halfSpace, len(free)+2)
		for k := range h {
			h[k] = new(big.Rat)
		}
		constant := h[len(h)-1].Set(milp.Decimal(-sign * side))
		for _, term := range terms {
			coefficient := milp.Decimal(sign * term.Value)
			if at := slices.Index(free, term.Column); at >= 0 {
				h[at] = coefficient
			} else if value := e.lower[term.Column]; value != 0 {
				constant.Add(constant, coefficient.Mul(coefficient, milp.Decimal(value)))
			}
		}
		system = append(system, h)
	}
	var costs []milp.Term
	for j, column := range m.Columns {
		costs = append(costs, milp.Term{Column: j, Value: column.Cost})
	}
	add(m.Sense(), -m.Offset, costs...)
	system[0][len(free)].SetInt64(-1)
	for _, j := range free {
		add(-1, e.lower[j], milp.Term{Column: j, Value: 1})
		add(1, e.upper[j], milp.Term{Column: j, Value: 1})
	}
	conditional := m.IndicatorsByRow()
	for i, row := range m.Rows {
		if indicator, ok := conditional[i]; !ok || e.lower[indicator.Column] == float64(indicator.When) {
			add(-1, row.Lower, m.AppendTerms(nil, i)...)
			add(1, row.Upper, m.AppendTerms(nil, i)...)
		}
	}
	return system
}

// eliminateFirst pairs each half-space that bounds the first variable from above with each that bounds it from below.
func eliminateFirst(system []halfSpace) (projected []halfSpace) {
	for _, above := range system {
		if above[0].Sign() == 0 {
			projected = append(projected, above[1:])
		}
		for _, below := range system {
			if above[0].Sign() <= 0 || below[0].Sign() >= 0 {
				continue
			}
			sum := make(halfSpace, len(above)-1)
			for k := range sum {
				sum[k] = new(big.Rat).Mul(below[k+1], above[0])
				sum[k].Sub(sum[k], new(big.Rat).Mul(above[k+1], below[0]))
			}
			projected = append(projected, sum)
		}
	}
	return projected
}
