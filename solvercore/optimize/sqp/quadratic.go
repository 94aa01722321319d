package sqp

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// settled ends the sweeps when none changes the model's value by more than this share of the first's.
const settled = 1e-12

// Quadratic is the model that gives one step d:
//
//	minimise g₀·d + ½ d·H⁻¹d  subject to  vᵢ + gᵢ·d ≤ 0 (or = 0)  and  lower ≤ d ≤ upper.
//
// It is solved by coordinate ascent on the dual (Hildreth, 1957), in which a cap on the multipliers
// makes the constraints elastic.
type Quadratic struct {
	// Multipliers start each solve where the last left them.
	Multipliers []float64

	inequalities    int // functions 1 to this; the equalities follow
	inverse         [][]float64
	lower, upper    []float64
	boundMultiplier []float64
	gradients       [][]float64
	// pulls are H gᵢ, and stiffness gᵢ·H gᵢ.
	pulls                 [][]float64
	stiffness             []float64
	step, scratch, values []float64
}

// NewQuadratic makes room for a model. Set its H, box and gradients before solving.
func NewQuadratic(functions, equalities, dimensions int) *Quadratic {
	byFunction, byDimension := newMatrix(3, functions), newMatrix(5, dimensions)
	q := &Quadratic{
		inequalities: functions - 1 - equalities, inverse: newMatrix(dimensions, dimensions), pulls: newMatrix(functions, dimensions),
		Multipliers: byFunction[0], stiffness: byFunction[1], values: byFunction[2],
		lower: byDimension[0], upper: byDimension[1], boundMultiplier: byDimension[2], step: byDimension[3], scratch: byDimension[4],
	}
	q.Multipliers[0] = 1
	return q
}

// SetIdentity makes H a multiple of the identity.
func (q *Quadratic) SetIdentity(scale float64) {
	for j, row := range q.inverse {
		clear(row)
		row[j] = scale
	}
}

// SetBox keeps x + d within the bounds, and each coordinate of d within maxStep.
func (q *Quadratic) SetBox(x, lower, upper []float64, maxStep float64) {
	for j := range x {
		q.lower[j], q.upper[j] = max(lower[j]-x[j], -maxStep), min(upper[j]-x[j], maxStep)
	}
}

// Prepare takes the gradients, after H and the box. They may serve many solves.
func (q *Quadratic) Prepare(gradients [][]float64) {
	q.gradients = gradients
	for i, gradient := range gradients {
		for j := range gradient {
			if q.lower[j] == q.upper[j] {
				gradient[j] = 0 // a fixed coordinate would only slow the sweeps
			}
		}
		q.multiply(q.pulls[i], gradient)
		q.stiffness[i] = floats.Dot(q.pulls[i], gradient) + 1e-30
	}
}

func (q *Quadratic) multiply(dst, v []float64) {
	for j, row := range q.inverse {
		dst[j] = floats.Dot(row, v)
	}
}

// Solve returns the step, which is valid until the next solve.
func (q *Quadratic) Solve(values []float64, sweeps int) []float64 {
	q.multiply(q.step, q.boundMultiplier)
	floats.Scale(-1, q.step)
	for i, multiplier := range q.Multipliers {
		floats.AddScaled(q.step, -multiplier, q.pulls[i])
	}
	first := 0.0
	for range sweeps {
		change := q.sweepConstraints(values) + q.sweepBounds()
		first = max(first, change)
		if change <= settled*first {
			break
		}
	}
	for j, d := range q.step {
		q.step[j] = min(max(d, q.lower[j]), q.upper[j])
	}
	return q.step
}

func (q *Quadratic) sweepConstraints(values []float64) (change float64) {
	for i := 1; i < len(values); i++ {
		lowest := 0.0
		if i > q.inequalities {
			lowest = -MaxMultiplier
		}
		wanted := q.Multipliers[i] + (values[i]+floats.Dot(q.gradients[i], q.step))/q.stiffness[i]
		wanted = min(max(wanted, lowest), MaxMultiplier)
		if delta := wanted - q.Multipliers[i]; delta != 0 {
			floats.AddScaled(q.step, -delta, q.pulls[i])
			q.Multipliers[i], change = wanted, change+delta*delta*q.stiffness[i]
		}
	}
	return change
}

func (q *Quadratic) sweepBounds() (change float64) {
	for j, row := range q.inverse {
		free := q.step[j] + q.boundMultiplier[j]*row[j]
		if q.boundMultiplier[j] == 0 && q.lower[j] <= free && free <= q.upper[j] {
			continue
		}
		wanted := (free - min(max(free, q.lower[j]), q.upper[j])) / row[j]
		delta := wanted - q.boundMultiplier[j]
		floats.AddScaled(q.step, -delta, row)
		q.boundMultiplier[j], change = wanted, change+delta*delta*row[j]
	}
	return change
}

// linearised predicts the functions' values after the step.
func (q *Quadratic) linearised(values []float64) []float64 {
	for i, value := range values {
		q.values[i] = value + floats.Dot(q.gradients[i], q.step)
	}
	return q.values
}

// Predicted is the model's objective after the last step, with each violation at the given price.
func (q *Quadratic) Predicted(values []float64, price float64) float64 {
	after := q.linearised(values)
	total := after[0]
	for j, d := range q.step {
		total += d * d / (2 * q.inverse[j][j]) // exact while H is diagonal
	}
	for i := 1; i < len(after); i++ {
		total += price * q.violation(i, after[i])
	}
	return total
}

func (q *Quadratic) violation(i int, value float64) float64 {
	if i > q.inequalities {
		return math.Abs(value)
	}
	return max(value, 0)
}

func (q *Quadratic) merit(values, prices []float64) float64 {
	total := values[0]
	for i := 1; i < len(values); i++ {
		total += prices[i] * q.violation(i, values[i])
	}
	return total
}

// learn is the BFGS update of H, for a step s that changed the Lagrangian's gradient by y.
func (q *Quadratic) learn(s, y []float64, first bool) {
	sy := floats.Dot(s, y)
	if first && sy > 0 {
		q.SetIdentity(min(floats.Dot(s, s)/sy, 10*q.inverse[0][0]))
	}
	hy := q.scratch
	q.multiply(hy, y)
	yhy := floats.Dot(y, hy)
	if ss := floats.Dot(s, s); sy <= 0 || sy*sy < 1e-8*ss*floats.Dot(y, y) || yhy < 1e-6*sy {
		// No curvature was seen along the step, so let the next go further that way.
		q.multiply(hy, s)
		growth := 2 / max(floats.Dot(s, hy), 1e-300)
		for j, row := range q.inverse {
			floats.AddScaled(row, growth*hy[j], hy)
		}
		return
	}
	for j, row := range q.inverse {
		floats.AddScaled(row, ((1+yhy/sy)*s[j]-hy[j])/sy, s)
		floats.AddScaled(row, -s[j]/sy, hy)
	}
}

// Forget makes the next solve start from nothing.
func (q *Quadratic) Forget() {
	clear(q.Multipliers[1:])
	clear(q.boundMultiplier)
}
