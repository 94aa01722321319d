package branching

import (
	"cmp"
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
)

// The columns of a variable's features, in the order of Gasse et al.
const (
	variableType        = 0 // one-hot, four columns
	variableObjective   = 4
	variableHasLower    = 5
	variableHasUpper    = 6
	variableAtLower     = 7
	variableAtUpper     = 8
	variableFraction    = 9
	variableBasis       = 10 // one-hot, four columns
	variableReducedCost = 14
	variableAge         = 15
	variableValue       = 16
	variableIncumbent   = 17
	variableAverage     = 18
)

// The columns of a constraint's features.
const (
	constraintCosine = iota
	constraintSide
	constraintTight
	constraintAge
	constraintDual
)

// feasibilityTolerance is SCIP's default. It says when a value is whole or at a bound.
const feasibilityTolerance = 1e-6

// Observer turns the nodes of one solve into graphs. It keeps the matrix for as long as the LP's rows stay the same.
type Observer struct {
	Features     Features
	estimator    estimator
	stamp        uint64
	incidence    gcnn.Incidence
	sides        []side // one for each constraint of the incidence
	selection    gcnn.Selection
	neighborhood gcnn.Neighborhood
}

// side is a finite side of an LP row, written as a·x <= b.
type side struct {
	row          int
	lower        bool
	factor       float64 // ±1 over the row's norm
	objectiveDot float64 // of the row times factor
	largest      float64 // among the sizes of its coefficients, times factor
}

func (s *side) bound(row *branch.Row) float64 {
	if s.lower {
		return row.Lower
	}
	return row.Upper
}

func (s *side) slack(row *branch.Row) float64 { return (s.bound(row) - row.Activity) * s.factor }

// Observe returns the graph that the candidates' scores depend on, valid until the next call.
func (o *Observer) Observe(node branch.Node, candidates []int32) *gcnn.Graph {
	info, rows := node.Info(), node.Rows()
	if node.Stamp() != o.stamp {
		o.setMatrix(node.Matrix(), rows, int(info.Columns))
	}
	o.selection.Candidates = candidates
	if o.Features == Extended {
		o.leaveOutIdle(node, rows)
	}
	variables, constraints := o.neighborhood.Select(&o.incidence, o.selection)
	g := &o.neighborhood.Graph
	u := units{perObjective: 1 / cmp.Or(info.ObjectiveNorm, 1), perLP: 1 / float64(info.LPs+5)}
	columns := node.ColumnsAt(variables)
	clear(g.Variables.Data)
	for i := range columns {
		u.describeVariable((*[gcnn.VariableFeatures]float32)(g.Variables.Row(i)), &columns[i])
	}
	for i, constraint := range constraints {
		s := &o.sides[constraint]
		u.describeConstraint((*[gcnn.ConstraintFeatures]float32)(g.Constraints.Row(i)), s, &rows[s.row])
	}
	if o.Features == Extended {
		o.extend(node, candidates, columns, rows, constraints)
	}
	return g
}

// Source returns what the last graph was cut from. The stamp changes whenever the matrix does.
func (o *Observer) Source() (matrix *gcnn.Incidence, stamp uint64, selection gcnn.Selection) {
	return &o.incidence, o.stamp, o.selection
}

// leaveOutIdle drops the fixed columns, and the rows that no one branching can break. They are much of a decision's cost.
func (o *Observer) leaveOutIdle(node branch.Node, rows []branch.Row) {
	o.selection.Fixed, o.selection.Loose = node.Fixed(), o.selection.Loose[:0]
	for i := range o.sides {
		if s := &o.sides[i]; s.slack(&rows[s.row]) >= s.largest {
			o.selection.Loose = append(o.selection.Loose, int32(i))
		}
	}
}

func (o *Observer) setMatrix(m *branch.Matrix, rows []branch.Row, columns int) {
	e := &o.incidence.ByConstraint
	e.Start, e.Source, e.Weight, o.sides = append(e.Start[:0], 0), e.Source[:0], e.Weight[:0], o.sides[:0]
	addSide := func(row int, sign float64) {
		factor := sign / cmp.Or(m.Norm[row], 1)
		s := side{row: row, lower: sign < 0, factor: factor, objectiveDot: factor * m.ObjectiveDot[row]}
		e.Source = append(e.Source, m.Index[m.Start[row]:m.Start[row+1]]...)
		for _, value := range m.Value[m.Start[row]:m.Start[row+1]] {
			e.Weight = append(e.Weight, float32(factor*value))
			s.largest = max(s.largest, math.Abs(factor*value))
		}
		e.Start, o.sides = append(e.Start, int32(len(e.Source))), append(o.sides, s)
	}
	for i, row := range rows {
		if !math.IsInf(row.Lower, 0) {
			addSide(i, -1)
		}
		if !math.IsInf(row.Upper, 0) {
			addSide(i, 1)
		}
	}
	o.stamp, o.incidence.Variables = m.Stamp, columns
	o.incidence.Index()
}

// units make features comparable between instances and between the stages of a solve.
type units struct{ perObjective, perLP float64 }

// describeVariable fills features that are all zero.
func (u units) describeVariable(f *[gcnn.VariableFeatures]float32, c *branch.Column) {
	f[variableType+c.Type] = 1
	f[variableObjective] = float32(c.Objective * u.perObjective)
	f[variableHasLower] = indicator(!math.IsInf(c.Lower, 0))
	f[variableHasUpper] = indicator(!math.IsInf(c.Upper, 0))
	f[variableAtLower] = indicator(almostEqual(c.Value, c.Lower))
	f[variableAtUpper] = indicator(almostEqual(c.Value, c.Upper))
	if fraction := c.Value - math.Floor(c.Value+feasibilityTolerance); c.Type != branch.Continuous && fraction > feasibilityTolerance {
		f[variableFraction] = float32(fraction)
	}
	f[variableBasis+c.Basis] = 1
	f[variableReducedCost] = float32(c.ReducedCost * u.perObjective)
	f[variableAge] = float32(float64(c.Age) * u.perLP)
	f[variableValue] = float32(c.Value)
	f[variableIncumbent] = float32(c.Incumbent)
	f[variableAverage] = float32(c.Average)
}

func (u units) describeConstraint(f *[gcnn.ConstraintFeatures]float32, s *side, row *branch.Row) {
	bound := s.bound(row)
	f[constraintCosine] = float32(s.objectiveDot * u.perObjective)
	f[constraintSide] = float32(bound * s.factor)
	f[constraintTight] = indicator(almostEqual(row.Activity, bound))
	f[constraintAge] = float32(float64(row.Age) * u.perLP)
	f[constraintDual] = float32(row.Dual * s.factor * u.perObjective)
}

func almostEqual(value, bound float64) bool { return math.Abs(value-bound) <= feasibilityTolerance }

func indicator(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}
