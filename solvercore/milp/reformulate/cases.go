package reformulate

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Disjunction is an indicator, a hole or a set, seen as a choice between cases that need only rows and bounds.
type Disjunction struct {
	// Holds reports whether a point is in one of the cases, with no tolerance.
	Holds func(values []float64) bool
	// Cases returns variants of the model that no longer have the disjunction, and together have its solutions.
	Cases func() []*milp.Model
}

func indicatorDisjunction(model *milp.Model, indicator milp.Indicator) Disjunction {
	when, row := float64(indicator.When), model.Rows[indicator.Row]
	holds := func(values []float64) bool {
		activity := model.Activity(indicator.Row, values)
		return values[indicator.Column] != when || row.Lower <= activity && activity <= row.Upper
	}
	cases := func() []*milp.Model {
		on := model.Variant()
		on.Indicators = slices.DeleteFunc(slices.Clone(model.Indicators), func(other milp.Indicator) bool { return other == indicator })
		off := on.Variant()
		off.Rows[indicator.Row].Lower, off.Rows[indicator.Row].Upper = -milp.Inf, milp.Inf
		return slices.Concat(fixed(on, when, indicator.Column), fixed(off, 1-when, indicator.Column))
	}
	return Disjunction{holds, cases}
}

func holeDisjunction(model *milp.Model, j int) Disjunction {
	domain := model.Columns[j].Domain()
	holds := func(values []float64) bool { return values[j] <= domain.HoleFrom || values[j] >= domain.HoleTo }
	cases := func() []*milp.Model {
		nonzero := model.Variant()
		nonzero.Columns[j].Kind = nonzero.Columns[j].Kind.Plain()
		return append(fixed(model.Variant(), 0, j), nonzero)
	}
	return Disjunction{holds, cases}
}

// setDisjunction has a case for each window of neighbouring members.
func setDisjunction(model *milp.Model, s int) Disjunction {
	set := model.Sets[s]
	var members []int
	for _, member := range set.Ordered() {
		members = append(members, member.Column)
	}
	holds := func(values []float64) bool {
		nonzero := func(j int) bool { return values[j] != 0 }
		first := slices.IndexFunc(members, nonzero)
		return first < 0 || !slices.ContainsFunc(members[min(first+set.Type, len(members)):], nonzero)
	}
	cases := func() (cases []*milp.Model) {
		for w := range len(members) - set.Type + 1 {
			variant := model.Variant()
			variant.Sets = slices.Delete(slices.Clone(model.Sets), s, s+1)
			outside := slices.Concat(members[:w], members[w+set.Type:])
			cases = append(cases, fixed(variant, 0, outside...)...)
		}
		return cases
	}
	return Disjunction{holds, cases}
}

// fixed sets columns of a variant to 0 or 1 and returns it, or returns nothing if one of them cannot take the value.
func fixed(variant *milp.Model, value float64, columns ...int) []*milp.Model {
	for _, j := range columns {
		column := &variant.Columns[j]
		if domain := column.Domain(); value < domain.Lower || value > domain.Upper {
			return nil
		}
		column.Kind, column.Lower, column.Upper = column.Kind.Plain(), value, value
	}
	return []*milp.Model{variant}
}
