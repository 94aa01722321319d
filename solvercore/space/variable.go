package space

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// maxExactInteger bounds the whole numbers that survive JSON in any language.
const maxExactInteger = 1 << 53

// Variable is a number to choose between two bounds, both included. Equal bounds fix it.
type Variable struct {
	Name     string
	Min, Max float64
	// Log spreads samples and steps evenly over the logarithm.
	Log     bool
	Integer bool
}

func (v Variable) validate() error {
	switch width := v.Max - v.Min; {
	case v.Name == "":
		return input.Errorf("a variable has no name")
	case math.IsNaN(width) || math.IsInf(width, 0):
		return input.Errorf("variable %q: the bounds must be finite", v.Name)
	case width < 0:
		return input.Errorf("variable %q: min %v is above max %v", v.Name, v.Min, v.Max)
	case v.Log && v.Min <= 0:
		return input.Errorf("variable %q: a log scale needs min above 0, not %v", v.Name, v.Min)
	case v.Integer && (v.Min != math.Round(v.Min) || v.Max != math.Round(v.Max)):
		return input.Errorf("variable %q: an integer needs whole bounds, not %v and %v", v.Name, v.Min, v.Max)
	case v.Integer && math.Max(-v.Min, v.Max) > maxExactInteger:
		return input.Errorf("variable %q: an integer must lie within ±2^53", v.Name)
	}
	return nil
}

// Levels counts the values that the variable can take, which is infinite for a continuous one.
func (v Variable) Levels() float64 {
	if v.Integer || v.Min == v.Max {
		return v.Max - v.Min + 1
	}
	return math.Inf(1)
}

// span is the range that maps onto [0, 1]. An integer gains half a step at each end, so that its
// bounds are as likely as the values between them.
func (v Variable) span() (low, high float64) {
	low, high = v.Min, v.Max
	if v.Integer {
		low, high = low-0.5, high+0.5
	}
	if v.Log {
		return math.Log(low), math.Log(high)
	}
	return low, high
}

// At maps a position in [0, 1] to a value. Positions outside give the bounds.
func (v Variable) At(unit float64) float64 {
	if unit <= 0 {
		return v.Min
	}
	if unit >= 1 {
		return v.Max
	}
	low, high := v.span()
	value := low + unit*(high-low)
	if v.Log {
		value = math.Exp(value)
	}
	if v.Integer {
		value = math.Round(value) + 0 // the sum turns -0 into 0
	}
	return min(max(value, v.Min), v.Max)
}

// Unit is the inverse of [Variable.At].
func (v Variable) Unit(value float64) float64 {
	low, high := v.span()
	if low == high {
		return 0.5
	}
	if v.Log {
		value = math.Log(value)
	}
	return (value - low) / (high - low)
}

// Allows reports whether the variable can take the value.
func (v Variable) Allows(value float64) bool {
	return v.Min <= value && value <= v.Max && (!v.Integer || value == math.Round(value))
}
