package space

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// maxExactInteger bounds the whole numbers that survive JSON in any language.
const maxExactInteger = 1 << 53

// Variable is a number to choose between two bounds, both included. Equal bounds fix it.
// With Integer, Step or Values it is discrete, and its allowed values are its levels.
type Variable struct {
	Name     string
	Min, Max float64
	// Log spreads samples and steps evenly over the logarithm.
	Log     bool
	Integer bool
	// Step, if it is set, allows only Min and the values that are a whole number of steps above it.
	Step float64 `json:",omitempty"`
	// Values, if set, are all that is allowed. [New] sorts them and sets the bounds.
	Values []float64 `json:",omitempty"`
}

// normalised returns the variable with bounds that are among its levels.
func (v Variable) normalised() (Variable, error) {
	if len(v.Values) > 0 {
		v.Values = slices.Compact(slices.Sorted(slices.Values(v.Values)))
		v.Min, v.Max = v.Values[0], v.Values[len(v.Values)-1]
	}
	if err := v.validate(); err != nil {
		return v, err
	}
	if v.Step > 0 {
		v.Max = v.Level(math.Floor((v.Max-v.Min)/v.Step + 1e-9))
	}
	return v, nil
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
	case v.Integer && (v.Min != math.Round(v.Min) || v.Max != math.Round(v.Max) || v.Step != math.Round(v.Step)):
		return input.Errorf("variable %q: an integer needs whole bounds and a whole step", v.Name)
	case v.Integer && math.Max(-v.Min, v.Max) > maxExactInteger:
		return input.Errorf("variable %q: an integer must lie within ±2^53", v.Name)
	case v.Step < 0 || v.Step > 0 && math.Max(-v.Min, v.Max)/v.Step > 1e12:
		return input.Errorf("variable %q: the step must be above 0, and at least a trillionth of the bounds", v.Name)
	}
	return nil
}

// Discrete reports whether the variable has levels.
func (v Variable) Discrete() bool { return v.Integer || v.Step > 0 || len(v.Values) > 0 }

// Relaxed is the continuous variable with the same bounds.
func (v Variable) Relaxed() Variable {
	return Variable{Name: v.Name, Min: v.Min, Max: v.Max, Log: v.Log}
}

func (v Variable) step() float64 {
	if v.Step > 0 {
		return v.Step
	}
	return 1
}

// Levels counts the values that the variable can take, which is infinite for a continuous one.
func (v Variable) Levels() float64 {
	switch {
	case len(v.Values) > 0:
		return float64(len(v.Values))
	case v.Discrete() || v.Min == v.Max:
		return math.Round((v.Max-v.Min)/v.step()) + 1
	}
	return math.Inf(1)
}

// Level is a discrete variable's value at an index, counted from 0. An index outside gives a bound.
func (v Variable) Level(index float64) float64 {
	index = min(max(index, 0), v.Levels()-1)
	if len(v.Values) > 0 {
		return v.Values[int(index)]
	}
	value := v.Min + index*v.step()
	if v.Integer {
		return value + 0 // the sum turns -0 into 0
	}
	// Three steps of 0.1 must reach the evaluator as 0.3.
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', max(decimals(v.Min), decimals(v.Step)), 64), 64)
	return rounded + 0
}

func decimals(value float64) int {
	_, fraction, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	return len(fraction)
}

// Index is the inverse of [Variable.Level]. Between two levels it has a fraction.
func (v Variable) Index(value float64) float64 {
	if len(v.Values) == 0 {
		return (value - v.Min) / v.step()
	}
	above, found := slices.BinarySearch(v.Values, min(max(value, v.Min), v.Max))
	if found {
		return float64(above)
	}
	return float64(above) - (v.Values[above]-value)/(v.Values[above]-v.Values[above-1])
}

// Nearest is the allowed value that is nearest to the given one.
func (v Variable) Nearest(value float64) float64 {
	if v.Discrete() {
		return v.Level(math.Round(v.Index(value)))
	}
	return min(max(value, v.Min), v.Max)
}

// span is the range that maps onto [0, 1]. A discrete variable gains half a step at each end, so that its
// bounds are as likely as the values between them.
func (v Variable) span() (low, high float64) {
	low, high = v.Min, v.Max
	if v.Discrete() {
		low, high = low-v.step()/2, high+v.step()/2
	}
	if v.Log {
		return math.Log(max(low, v.Min/2)), math.Log(high)
	}
	return low, high
}

// At maps a position in [0, 1] to a value. Positions outside give the bounds. Listed values have equal shares.
func (v Variable) At(unit float64) float64 {
	switch {
	case unit <= 0:
		return v.Min
	case unit >= 1:
		return v.Max
	case len(v.Values) > 0:
		return v.Level(math.Floor(unit * v.Levels()))
	}
	low, high := v.span()
	value := low + unit*(high-low)
	if v.Log {
		value = math.Exp(value)
	}
	return v.Nearest(value)
}

// Unit is the inverse of [Variable.At].
func (v Variable) Unit(value float64) float64 {
	if len(v.Values) > 0 {
		return (v.Index(value) + 0.5) / v.Levels()
	}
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
func (v Variable) Allows(value float64) bool { return !math.IsNaN(value) && v.Nearest(value) == value }
