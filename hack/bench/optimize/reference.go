package main

import (
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// reference is what brute force finds out about an engineering problem.
type reference struct {
	Optimum float64
	// FeasibleRows have a feasible design, and NearRows have one within 1% of the optimum.
	FeasibleRows, NearRows int
	// Winners counts the rows that are the best feasible one for the best variables of some row.
	Winners int
}

// solve runs differential evolution on every row, and again at length on the most promising. It
// shares nothing with the methods under test.
func (e engineering) solve(problem search.Problem) reference {
	const finalists, briefly, atLength = 60, 50, 800
	rng, names := rand.New(rand.NewPCG(1, 1)), problem.Names()
	columns := map[space.Row][]float64{}
	best := make([]*search.Trial, problem.Catalog.Len())
	for number := range best {
		row := problem.Catalog.RowAt(number)
		columns[row], _ = e.vectors(names, problem.Inputs(space.Design{Row: row, Values: make([]float64, len(e.variables))}))
		best[number] = e.evolve(problem, row, columns[row], briefly, rng)
	}
	slices.SortFunc(best, search.Compare)
	for i, trial := range best[:min(finalists, len(best))] {
		for range 1 + 6/(1+i/10) {
			if again := e.evolve(problem, trial.Row, columns[trial.Row], atLength, rng); search.Compare(again, best[i]) < 0 {
				best[i] = again
			}
		}
	}
	slices.SortFunc(best, search.Compare)
	found, winners := reference{Optimum: best[0].Response.Objective}, map[space.Row]bool{}
	for _, trial := range best {
		if trial.Violation > 0 {
			break
		}
		found.FeasibleRows++
		if (instance{Problem: problem, optimum: found.Optimum, relative: true}).errorOf(trial.Response.Objective, true) <= 0.01 {
			found.NearRows++
		}
		winner := trial
		for _, rival := range best[:min(finalists, len(best))] {
			if there := e.try(problem, rival.Row, columns[rival.Row], slices.Clone(trial.Values)); search.Compare(there, winner) < 0 {
				winner = there
			}
		}
		winners[winner.Row] = true
	}
	found.Winners = len(winners)
	return found
}

func (e engineering) try(problem search.Problem, row space.Row, z, x []float64) *search.Trial {
	if e.balance != nil {
		e.balance(z, x)
	}
	evaluation := search.Evaluation{Design: space.Design{Row: row, Values: x}, Response: e.formula(z, x)}
	return &search.Trial{Evaluation: evaluation, Outcome: problem.Judge(evaluation.Response, evaluate.Shape{})}
}

func (e engineering) evolve(problem search.Problem, row space.Row, z []float64, generations int, rng *rand.Rand) *search.Trial {
	units := space.LatinHypercube(rng, 4*len(e.variables)+generations/50, len(e.variables))
	trials := make([]*search.Trial, len(units))
	for i, unit := range units {
		trials[i] = e.try(problem, row, z, problem.At(row, unit).Values)
	}
	child := make([]float64, len(e.variables))
	for range generations {
		for i := range units {
			a, b, c := units[rng.IntN(len(units))], units[rng.IntN(len(units))], units[rng.IntN(len(units))]
			weight := 0.4 + 0.5*rng.Float64()
			for j := range child {
				if child[j] = units[i][j]; rng.Float64() < 0.9 {
					child[j] = min(max(a[j]+weight*(b[j]-c[j]), 0), 1)
				}
			}
			if trial := e.try(problem, row, z, problem.At(row, child).Values); search.Compare(trial, trials[i]) <= 0 {
				trials[i] = trial
				copy(units[i], child)
			}
		}
	}
	return slices.MinFunc(trials, search.Compare)
}
