package policy

import (
	"fmt"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Profile holds the minimum and the maximum of each trait among a family's models.
type Profile map[string][2]float64

// trait is a figure that changes little within a family. A model is unlike the family if one lies further outside the
// family's range than a factor, or for a share a distance.
type trait struct {
	name, words      string
	factor, distance float64
	value            float64
}

func traitsOf(model *milp.Model) []trait {
	var binary, integer, priced, equalities float64
	count := func(total *float64, holds bool) {
		if holds {
			*total++
		}
	}
	for _, column := range model.Columns {
		count(&binary, column.Binary())
		count(&integer, column.Kind.Integral())
		count(&priced, column.Cost != 0)
	}
	for _, row := range model.Rows {
		count(&equalities, row.Lower == row.Upper)
	}
	columns, rows := float64(max(len(model.Columns), 1)), float64(max(len(model.Rows), 1))
	sense := max(-model.Sense(), 0)
	return []trait{
		{"columns", "the number of columns", 10, 0, columns},
		{"rowsPerColumn", "the number of rows for each column", 3, 0, rows / columns},
		{"termsPerRow", "the number of terms in a row", 3, 0, float64(len(model.Index)) / rows},
		{"binaryShare", "the share of binary columns", 1, 0.2, binary / columns},
		{"integerShare", "the share of integer columns", 1, 0.2, integer / columns},
		{"pricedShare", "the share of columns with a cost", 1, 0.25, priced / columns},
		{"equalityShare", "the share of equalities", 1, 0.2, equalities / rows},
		{"maximizes", "the direction (1 maximises)", 1, 0, sense},
	}
}

// ProfileOf returns the profile of one model.
func ProfileOf(model *milp.Model) Profile {
	p := Profile{}
	for _, t := range traitsOf(model) {
		p[t.name] = [2]float64{t.value, t.value}
	}
	return p
}

// Widen makes the profile take in another.
func (p Profile) Widen(other Profile) {
	for name, added := range other {
		if seen, known := p[name]; known {
			added = [2]float64{min(seen[0], added[0]), max(seen[1], added[1])}
		}
		p[name] = added
	}
}

// mismatch says how a model is unlike the family, or returns "".
func (p Profile) mismatch(model *milp.Model) string {
	traits := traitsOf(model)
	i := slices.IndexFunc(traits, func(t trait) bool {
		seen, known := p[t.name]
		return known && (t.value < seen[0]/t.factor-t.distance || t.value > seen[1]*t.factor+t.distance)
	})
	if i < 0 {
		return ""
	}
	t := traits[i]
	return fmt.Sprintf("%s is %.5g here, and was %.5g to %.5g in training", t.words, t.value, p[t.name][0], p[t.name][1])
}
