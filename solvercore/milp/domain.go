package milp

import (
	"math"
	"slices"
)

// Domain is the set of values that a column may take: from Lower to Upper, less those strictly between HoleFrom and
// HoleTo. It is empty if Lower is above Upper.
type Domain struct{ Lower, Upper, HoleFrom, HoleTo float64 }

// Domain returns the column's values, with an integer column's bounds rounded inwards.
func (c Column) Domain() Domain {
	lower, upper := c.Lower, c.Upper
	if c.Kind.Integral() {
		lower, upper = math.Ceil(lower-Tolerance), math.Floor(upper+Tolerance)
	}
	switch {
	case !c.Kind.Semi() || lower <= 0 && upper >= 0:
		return Domain{Lower: lower, Upper: upper}
	case lower > upper:
		return Domain{}
	case lower > 0:
		return Domain{Upper: upper, HoleTo: lower}
	}
	return Domain{Lower: lower, HoleFrom: upper}
}

// HasHole reports whether the domain falls into two parts.
func (d Domain) HasHole() bool { return d.HoleFrom < d.HoleTo }

// Plain reports whether the model has only rows and bounds: no sets, no indicators and no domain with a hole.
func (m *Model) Plain() bool {
	hasHole := func(c Column) bool { return c.Domain().HasHole() }
	return len(m.Sets) == 0 && len(m.Indicators) == 0 && !slices.ContainsFunc(m.Columns, hasHole)
}

// IsLP reports whether the model is a linear program.
func (m *Model) IsLP() bool {
	return !slices.ContainsFunc(m.Columns, func(c Column) bool { return c.Kind != Continuous }) && m.Plain()
}
