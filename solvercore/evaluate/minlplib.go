package evaluate

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// testProblem is one of MINLPLib's cvxnonsep problems, by Kronqvist, Lundell and Westerlund. The first
// half of its vector v is integer and becomes the catalogue's columns z1, z2, ...; the second half
// becomes the variables x1, x2, ...
type testProblem struct {
	name         string
	lower, upper int
	formula      func(coefficients, v []float64) Response
	coefficients []float64
	// bestRow is the integer part of the optimum, which every default catalogue includes.
	bestRow []int
}

var testProblems = []testProblem{
	{
		name: "psig20", lower: 1, upper: 10, formula: signomial(20000),
		coefficients: []float64{
			0.32, 0.19, 0.405, 0.265, 0.175, 0.44, 0.275, 0.47, 0.31, 0.295,
			0.105, 0.15, 0.235, 0.115, 0.42, 0.095, 0.115, 0.085, 0.115, 0.22,
		},
		bestRow: []int{5, 3, 7, 4, 3, 7, 4, 8, 5, 5},
	},
	// MINLPLib has v30 twice in the product, with exponents 0.075 and 0.36. They are merged here.
	{
		name: "psig40", lower: 1, upper: 10, formula: signomial(40000),
		coefficients: []float64{
			0.015, 0.37, 0.25, 0.24, 0.45, 0.305, 0.31, 0.43, 0.405, 0.29,
			0.09, 0.12, 0.445, 0.015, 0.245, 0.085, 0.49, 0.355, 0.25, 0.235,
			0.03, 0.34, 0.02, 0.035, 0.26, 0.05, 0.41, 0.41, 0.36, 0.435,
			0.33, 0.26, 0.485, 0.325, 0.4, 0.225, 0.215, 0.415, 0.04, 0.065,
		},
		bestRow: []int{1, 2, 2, 2, 3, 2, 2, 3, 3, 2, 1, 1, 3, 1, 2, 1, 3, 2, 2, 2},
	},
	{
		name: "normcon40", lower: 0, upper: 5, formula: linearInBall,
		coefficients: []float64{
			0.64, 0.38, 0.19, 0.43, 0.48, 0.12, 0.59, 0.23, 0.38, 0.85,
			0.25, 0.29, 0.62, 0.82, 0.27, 0.98, 0.73, 0.34, 0.58, 0.11,
			0.91, 0.88, 0.82, 0.26, 0.02, 0.43, 0.31, 0.59, 0.16, 0.18,
			0.42, 0.09, 0.6, 0.47, 0.7, 0.7, 0.64, 0.03, 0.07, 0.32,
		},
		bestRow: []int{2, 1, 1, 1, 1, 0, 2, 1, 1, 3, 1, 1, 2, 2, 1, 3, 2, 1, 2, 0},
	},
}

// signomial is scale * prod(v^-a) + sum(v).
func signomial(scale float64) func(a, v []float64) Response {
	return func(a, v []float64) Response {
		var logProduct, sum float64
		for j := range v {
			logProduct -= a[j] * math.Log(v[j])
			sum += v[j]
		}
		return Response{Objective: scale*math.Exp(logProduct) + sum}
	}
}

// linearInBall is -sum(w v), subject to sqrt(0.0001 + sum(v^2)) <= 10.
func linearInBall(w, v []float64) Response {
	objective, squares := 0.0, 1e-4
	for j := range v {
		objective -= w[j] * v[j]
		squares += v[j] * v[j]
	}
	return Response{Objective: objective, Constraints: []float64{math.Sqrt(squares) - 10}}
}

// TestProblems returns psig20, psig40 and normcon40. The options rows (101) and catalogSeed (0) shape
// the default catalogue: distinct uniform rows, and the optimal one at a random place.
func TestProblems() []Builtin {
	var builtins []Builtin
	for _, problem := range testProblems {
		builtins = append(builtins, Builtin{Name: problem.name, Revision: 1, New: problem.configure})
	}
	return builtins
}

const maxDrawnRows = 200_000

func (p testProblem) configure(options map[string]string) (Problem, error) {
	rows, seed := 101, 0
	for name, text := range options {
		number, err := strconv.Atoi(text)
		switch {
		case name == "rows" && err == nil && number >= 1 && number <= maxDrawnRows:
			rows = number
		case name == "catalogSeed" && err == nil:
			seed = number
		default:
			return Problem{}, input.Errorf("built-in %s: bad option %s=%q: it takes rows (1 to %d) and catalogSeed (an integer)", p.name, name, text, maxDrawnRows)
		}
	}
	var columns, variableNames []string
	var problem Problem
	for j := range p.bestRow {
		columns = append(columns, fmt.Sprintf("z%d", j+1))
		variableNames = append(variableNames, fmt.Sprintf("x%d", j+1))
		problem.Variables = append(problem.Variables, space.Variable{Name: variableNames[j], Min: float64(p.lower), Max: float64(p.upper)})
	}
	problem.Simulate = p.simulation(slices.Concat(columns, variableNames))
	table, err := space.NewTable(p.name, append([]string{"id"}, columns...), p.drawRows(rows, seed))
	if err != nil {
		return Problem{}, err
	}
	problem.Catalog, err = space.NewCatalog(table)
	return problem, err
}

func (p testProblem) simulation(names []string) Func {
	return func(_ context.Context, request Request) (Response, error) {
		v := make([]float64, len(names))
		for j, name := range names {
			var err error
			if v[j], err = request.Number(name); err != nil {
				return Response{}, err
			}
		}
		return p.formula(p.coefficients, v), nil
	}
}

func (p testProblem) drawRows(count, seed int) [][]string {
	rng := rand.New(rand.NewPCG(uint64(seed), uint64(count)))
	bestAt := rng.IntN(count)
	seen := map[string]bool{fmt.Sprint(p.bestRow): true}
	rows := make([][]string, count)
	for i := range rows {
		z := slices.Clone(p.bestRow)
		for i != bestAt && seen[fmt.Sprint(z)] {
			for j := range z {
				z[j] = p.lower + rng.IntN(p.upper-p.lower+1)
			}
		}
		seen[fmt.Sprint(z)] = true
		rows[i] = []string{strconv.Itoa(i)}
		for _, value := range z {
			rows[i] = append(rows[i], strconv.Itoa(value))
		}
	}
	return rows
}
