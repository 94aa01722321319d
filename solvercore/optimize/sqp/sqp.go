// Package sqp minimises a smooth function in a box, subject to constraints, by sequential quadratic
// programming with BFGS updates and an ℓ1 merit function (Nocedal and Wright, Numerical Optimization,
// chapter 18). Constraints are elastic: where they cannot hold, it finds a point of least violation.
//
// It is made for many quick, rough solves of cheap models whose values are of order 1.
package sqp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// MaxMultiplier is the price of violating a constraint by 1.
const MaxMultiplier = 100

const (
	maxHalvings = 8
	// sufficientGain is the share of its predicted gain that a step must realise.
	sufficientGain = 1e-4
	sweeps         = 60
)

// Problem is to minimise function 0 subject to functions 1 and up being at most 0, except that the last
// Equalities of them must equal 0.
type Problem struct {
	Lower, Upper          []float64
	Functions, Equalities int
	// Evaluate fills in each function's value and gradient. An infinite objective refuses the point.
	Evaluate func(x []float64, at *Local)
	// MaxStep bounds each coordinate's move in one iteration.
	MaxStep    float64
	Iterations int
	// Tolerance ends the solve once a step is predicted to gain less.
	Tolerance float64
}

// Local is the functions at one point.
type Local struct {
	Values    []float64
	Gradients [][]float64
}

// NewLocal makes room for the functions at one point.
func NewLocal(functions, dimensions int) *Local {
	return &Local{Values: make([]float64, functions), Gradients: newMatrix(functions, dimensions)}
}

func newMatrix(rows, columns int) [][]float64 {
	matrix, data := make([][]float64, rows), make([]float64, rows*columns)
	for i := range matrix {
		matrix[i] = data[i*columns : (i+1)*columns]
	}
	return matrix
}

// Solution is the last point reached.
type Solution struct {
	X      []float64
	Values []float64
	// Multipliers has one for each function, and the objective's is 1.
	Multipliers []float64
	// Merit is the objective plus the price of the violations.
	Merit float64
}

// Minimize starts from the point of the box nearest to start.
func Minimize(p Problem, start []float64) Solution {
	n := len(start)
	x, next, change := make([]float64, n), make([]float64, n), make([]float64, n)
	for j := range x {
		x[j] = min(max(start[j], p.Lower[j]), p.Upper[j])
	}
	here, there := NewLocal(p.Functions, n), NewLocal(p.Functions, n)
	p.Evaluate(x, here)
	q := NewQuadratic(p.Functions, p.Equalities, n)
	q.SetIdentity(p.MaxStep / max(floats.Norm(here.Gradients[0], 2), 1e-3))
	prices := make([]float64, p.Functions)
	for iteration := 0; iteration < p.Iterations && !math.IsInf(here.Values[0], 1); iteration++ {
		q.SetBox(x, p.Lower, p.Upper, p.MaxStep)
		q.Prepare(here.Gradients)
		step := q.Solve(here.Values, sweeps)
		for i, multiplier := range q.Multipliers {
			prices[i] = min(max(2*math.Abs(multiplier), (prices[i]+math.Abs(multiplier))/2), MaxMultiplier)
		}
		merit := q.merit(here.Values, prices)
		predicted := merit - q.merit(q.linearised(here.Values), prices)
		if !(predicted > p.Tolerance) {
			break
		}
		length, accepted := 1.0, false
		for range maxHalvings {
			for j := range next {
				next[j] = min(max(x[j]+length*step[j], p.Lower[j]), p.Upper[j])
			}
			p.Evaluate(next, there)
			gain := merit - q.merit(there.Values, prices)
			accepted = gain >= sufficientGain*length*predicted
			if accepted {
				break
			}
			length *= shrinkage(gain, length*predicted)
		}
		if !accepted {
			break
		}
		clear(change)
		for i, multiplier := range q.Multipliers {
			floats.AddScaled(change, multiplier, there.Gradients[i])
			floats.AddScaled(change, -multiplier, here.Gradients[i])
		}
		for j := range change {
			if p.Lower[j] == p.Upper[j] {
				change[j] = 0
			}
		}
		q.learn(floats.SubTo(x, next, x), change, iteration == 0)
		x, next, here, there = next, x, there, here
	}
	full := slices.Repeat([]float64{MaxMultiplier}, p.Functions)
	return Solution{X: x, Values: here.Values, Multipliers: q.Multipliers, Merit: q.merit(here.Values, full)}
}

// shrinkage is where the parabola through a failed step has its minimum, within safe limits.
func shrinkage(gain, predicted float64) float64 {
	if ratio := predicted / (2 * (predicted - gain)); ratio > 0.1 {
		return min(ratio, 0.5)
	}
	return 0.1
}
