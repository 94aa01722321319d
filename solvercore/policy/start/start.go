// Package start guesses at a solution from those of past instances that have the same columns.
//
// Recurring models often do: this week's plan has last week's variables, with new numbers. The columns on which the past
// solutions agree are then likely to keep their values, and what is left is a small sub-MIP.
package start

import (
	"cmp"
	"errors"
	"hash/crc32"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy/split"
)

// Caps that keep a policy small enough for a ConfigMap.
const (
	MostSolutions = 32
	mostEntries   = 80_000
)

// Shape identifies a model's columns by their number and by which are integers. It knows no names.
type Shape struct {
	Columns  int    `json:"columns"`
	Integers int    `json:"integers"`
	Pattern  uint32 `json:"pattern"`
}

// ShapeOf returns a model's shape.
func ShapeOf(model *milp.Model) Shape {
	shape, integral := Shape{Columns: len(model.Columns)}, make([]byte, len(model.Columns))
	for j, column := range model.Columns {
		if column.Kind.Integral() {
			integral[j] = 1
			shape.Integers++
		}
	}
	shape.Pattern = crc32.ChecksumIEEE(integral)
	return shape
}

// Solution holds the integer columns of a solution that are not zero.
type Solution struct {
	Ones   []int32           `json:"ones,omitempty"`
	Others map[int32]float64 `json:"others,omitempty"`
}

// Keep returns the part of a solution that is worth remembering.
func Keep(model *milp.Model, values []float64) Solution {
	s := Solution{Others: map[int32]float64{}}
	for j, value := range values {
		switch {
		case !model.Columns[j].Kind.Integral() || value == 0:
		case value == 1:
			s.Ones = append(s.Ones, int32(j))
		default:
			s.Others[int32(j)] = value
		}
	}
	return s
}

func (s Solution) dense(columns int) []float64 {
	values := make([]float64, columns)
	for _, j := range s.Ones {
		values[j] = 1
	}
	for j, value := range s.Others {
		values[j] = value
	}
	return values
}

// Start is a policy's memory of past solutions.
type Start struct {
	Shape Shape      `json:"shape"`
	Past  []Solution `json:"past"`
	// Prices are those of the rows that link the blocks, in order.
	Prices []float64 `json:"prices,omitempty"`
	Recipe
}

// Recipe says what a solve does with them. The zero value recalls the cheapest that fits.
type Recipe struct {
	// Agreement, if positive, adds a sub-MIP that fixes the columns on which that share of them agree.
	Agreement float64 `json:"agreement,omitempty"`
	// Polish takes the cheapest whether or not it fits, repairs it, and improves it in many small sub-MIPs.
	Polish bool `json:"polish,omitempty"`
	// Split solves the model block by block, which also gives a bound. It needs no past solution.
	Split bool `json:"split,omitempty"`
}

// New keeps as many of the solutions as fit, from the first on.
func New(shape Shape, past []Solution, recipe Recipe) *Start {
	s, entries := &Start{Shape: shape, Recipe: recipe}, 0
	for _, solution := range past[:min(len(past), MostSolutions)] {
		if entries += len(solution.Ones) + 3*len(solution.Others); entries <= mostEntries {
			s.Past = append(s.Past, solution)
		}
	}
	return s
}

// Validate checks a start that was read from a file.
func (s *Start) Validate() error {
	outside := func(j int32) bool { return j < 0 || int(j) >= s.Shape.Columns }
	for _, solution := range s.Past {
		faulty := slices.ContainsFunc(solution.Ones, outside)
		for j := range solution.Others {
			faulty = faulty || outside(j)
		}
		if faulty || len(s.Past) > MostSolutions {
			return errors.New("its past solutions are too many, or name columns that its models lack")
		}
	}
	return nil
}

// Related reports whether the past solutions agree by clearly more than chance, which is Cohen's kappa on whether a column
// is zero. They do not where the columns only happen to be as many.
func (s *Start) Related() bool {
	const leastKappa = 0.25
	used, total := map[int32]float64{}, 0.0
	for _, solution := range s.Past {
		for _, j := range solution.Ones {
			used[j]++
		}
		for j := range solution.Others {
			used[j]++
		}
		total += float64(len(solution.Ones) + len(solution.Others))
	}
	n := float64(len(s.Past))
	var differing float64 // columns in which two solutions differ, on average
	for _, count := range used {
		differing += 2 * count * (n - count) / (n * (n - 1))
	}
	density := total / (n * float64(s.Shape.Integers))
	return differing < (1-leastKappa)*2*density*(1-density)*float64(s.Shape.Integers) // false for NaN, with under two solutions
}

// gapShare leaves half of the gap limit to the bound.
const gapShare = 0.5

// Prelude is what a start does before a model's search. It returns the best prices that it found, if it split the model.
type Prelude func(driver.Root) (prices []float64)

// For returns the prelude for a model, or else the reason why the start is of no use to it.
func (s *Start) For(model *milp.Model) (Prelude, error) {
	if s.Split {
		blocks := split.Find(model)
		if blocks == nil {
			return nil, errors.New("the model does not split into blocks")
		}
		return func(prelude driver.Root) []float64 { return blocks.Solve(prelude, s.Prices, s.guesses(model)) }, nil
	}
	if len(s.Past) == 0 || ShapeOf(model) != s.Shape {
		return nil, errors.New("it has no past solution with these columns")
	}
	return func(prelude driver.Root) []float64 {
		s.reuse(model, prelude)
		return nil
	}, nil
}

func (s *Start) reuse(model *milp.Model, prelude driver.Root) {
	past := s.guesses(model)
	if s.Polish {
		polish(model, past[0], prelude)
		return
	}
	if i := slices.IndexFunc(past, func(guess []float64) bool { return model.Fix(guess).Violated == nil }); i >= 0 {
		prelude.Complete(past[i], gapShare)
	}
	if s.Agreement > 0 {
		prelude.Complete(consensus(past, s.Agreement), gapShare)
	}
}

// guesses returns the past solutions with their continuous columns open, the cheapest first.
func (s *Start) guesses(model *milp.Model) (past [][]float64) {
	if ShapeOf(model) != s.Shape {
		return nil
	}
	type guess struct {
		values []float64
		cost   float64
	}
	var ranked []guess
	for _, solution := range s.Past {
		values := solution.dense(s.Shape.Columns)
		ranked = append(ranked, guess{model.IntegersOf(values), model.Sense() * model.Objective(values)})
	}
	slices.SortStableFunc(ranked, func(a, b guess) int { return cmp.Compare(a.cost, b.cost) })
	for _, g := range ranked {
		past = append(past, g.values)
	}
	return past
}

// consensus needs an agreement above one half, so that only the median can reach it.
func consensus(past [][]float64, agreement float64) []float64 {
	guess, values := make([]float64, len(past[0])), make([]float64, len(past))
	for j := range guess {
		for i := range past {
			values[i] = past[i][j]
		}
		slices.Sort(values)
		median, votes := values[len(values)/2], 0.0
		for _, value := range values {
			if value == median {
				votes++
			}
		}
		if guess[j] = median; votes < agreement*float64(len(past)) {
			guess[j] = math.NaN()
		}
	}
	return guess
}
