package branching

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/policytest"
)

// smallLP has the rows 5 <= 3x + 4y <= 10 and z <= 1, and the objective 2x.
type smallLP struct{ branch.Node }

func (smallLP) Info() branch.NodeInfo {
	return branch.NodeInfo{Cutoff: 10, Depth: 3, ObjectiveNorm: 2, LPs: 5, Columns: 3}
}
func (smallLP) Stamp() uint64 { return 1 }

func (smallLP) Fixed() []int32 { return []int32{2} }

func (smallLP) Matrix() *branch.Matrix {
	return &branch.Matrix{
		Stamp: 1, Start: []int32{0, 2, 3}, Index: []int32{0, 1, 2}, Value: []float64{3, 4, 1},
		Norm: []float64{5, 1}, ObjectiveDot: []float64{6, 0},
	}
}

func (smallLP) Rows() []branch.Row {
	return []branch.Row{{Lower: 5, Upper: 10, Activity: 5, Dual: 1, Age: 2}, {Lower: math.Inf(-1), Upper: 1}}
}

func (smallLP) ColumnsAt(positions []int32) (columns []branch.Column) {
	all := []branch.Column{
		{Type: branch.Continuous, Objective: 2, Upper: math.Inf(1), ReducedCost: 3, Age: 4, Basis: branch.AtLower},
		{Type: branch.Integer, Upper: 3, Value: 1.25, Incumbent: 2, Average: 2.5, Basis: branch.Basic},
		{},
	}
	for _, position := range positions {
		columns = append(columns, all[position])
	}
	return columns
}

func (smallLP) Statistics([]int32) []branch.Statistics {
	return []branch.Statistics{{Value: 1.25, Upper: 3, PseudocostDown: 2, PseudocostUp: 4, InferencesUp: 7, CountDown: 1, CountUp: 5}}
}

// tighterLP has 8.5 in place of the 10, which a branching on y can then come close to.
type tighterLP struct{ smallLP }

func (lp tighterLP) Rows() []branch.Row {
	rows := lp.smallLP.Rows()
	rows[0].Upper = 8.5
	return rows
}

func TestExtendedFeaturesLeaveOutALooseSide(t *testing.T) {
	g := (&Observer{Features: Extended}).Observe(smallLP{}, []int32{1})
	if g.Constraints.Rows != 1 || g.Constraints.Row(0)[constraintTight] != 1 {
		t.Errorf("got %v", g.Constraints)
	}
}

func TestExtendedFeatures(t *testing.T) {
	o, approximately := &Observer{Features: Extended}, cmpopts.EquateApprox(0, 1e-6)
	g := o.Observe(tighterLP{}, []int32{1})
	// y <= 1 pushes x up by 1/3. y >= 2 leaves x a room of 1/6, where the cutoff is 5 away.
	down, up := o.estimator.children(&g.ToCandidates, 0, &smallLP{}.Statistics(nil)[0], 5)
	wantDown := [estimates]float64{byPseudocost: 0.5, byPush: 1.0 / 3, byViolations: 1}
	wantUp := [estimates]float64{byPseudocost: 3, byInferences: 7, bySqueeze: 5 - 1.0/6}
	// A lone candidate has the greatest of everything that it has at all.
	want := []float32{1, 1, 1, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, math.Ln2, float32(math.Log(3)), 2 * math.Ln2}
	if diff := cmp.Diff(wantDown, down, approximately) + cmp.Diff(wantUp, up, approximately) +
		cmp.Diff(want, g.Variables.Row(0)[gcnn.PublishedFeatures:], approximately); diff != "" {
		t.Error(diff)
	}
}

func TestFeatures(t *testing.T) {
	unused := make([]float32, gcnn.VariableFeatures-gcnn.PublishedFeatures)
	want := &gcnn.Graph{
		Variables: nn.Matrix{Rows: 2, Cols: gcnn.VariableFeatures, Data: slices.Concat(
			[]float32{0, 1, 0, 0, 0, 1, 1, 0, 0, 0.25, 0, 1, 0, 0, 0, 0, 1.25, 2, 2.5}, unused, // y
			[]float32{0, 0, 0, 1, 1, 1, 0, 1, 0, 0, 1, 0, 0, 0, 1.5, 0.4, 0, 0, 0}, unused, // x
		)},
		Constraints: nn.Matrix{Rows: 2, Cols: 5, Data: []float32{
			-0.6, -1, 1, 0.2, -0.1,
			0.6, 2, 0, 0.2, 0.1,
		}},
		Candidates:    []int32{0},
		ToConstraints: nn.Edges{Start: []int32{0, 2, 4}, Source: []int32{1, 0, 1, 0}, Weight: []float32{-0.6, -0.8, 0.6, 0.8}},
		ToCandidates:  nn.Edges{Start: []int32{0, 2}, Source: []int32{0, 1}, Weight: []float32{-0.8, 0.8}},
	}
	if diff := cmp.Diff(want, new(Observer).Observe(smallLP{}, []int32{1}), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
}

func TestADecisionInSCIPDoesNotAllocate(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	instance := policytest.Generated(t, "jobshop", "6x6", 0)
	options := driver.Options{Params: policytest.QuickSettings(), Start: instance.Start}
	part := &Part{Candidates: Fractional, Features: Extended, Weights: gcnn.NewWeights(1)}
	(&policy.Policy{Engine: "scip", Parts: []policy.Part{part}}).Apply(engines.Auto, instance.Model, &options)
	network, allocations := options.NewBrancher(), -1.0
	options.NewBrancher = policytest.Rule(func(node branch.Node) branch.Decision {
		allocations = testing.AllocsPerRun(100, func() { network.Branch(node) })
		return branch.Stop
	}).New
	if _, err := engines.Auto.Solve(t.Context(), instance.Model, options); err != nil || allocations != 0 {
		t.Errorf("%v allocations, %v", allocations, err)
	}
}
