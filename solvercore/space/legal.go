package space

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Rule is a known constraint, which costs next to nothing to check.
type Rule struct {
	// Text is the rule as the user wrote it.
	Text string
	// Excess is above 0 if the design breaks the rule. Where it can, its size says how far the design is from the
	// rule's boundary. The design's values need not be levels.
	Excess func(Design) float64
}

// Broken returns the first rule that the design breaks, or nil.
func (s *Space) Broken(design Design) *Rule {
	for i := range s.Rules {
		if s.Rules[i].Excess(design) > 0 {
			return &s.Rules[i]
		}
	}
	return nil
}

// Legal reports whether the design keeps every rule.
func (s *Space) Legal(design Design) bool { return s.Broken(design) == nil }

const (
	// legalDraws uniform draws find a legal design 99.99% of the time where 1% of the space is legal.
	legalDraws = 1000
	// Past that, up to repairStarts random designs get repairMoves each.
	repairStarts, repairMoves = 8, 2000
)

// RandomLegal draws a legal design: uniformly if enough of the space is legal, and otherwise by [Space.Repair].
func (s *Space) RandomLegal(rng *rand.Rand) (design Design, found bool) {
	for range legalDraws {
		design = s.Random(rng)
		if s.Legal(design) {
			return design, true
		}
	}
	for range repairStarts {
		if design, found = s.Repair(s.Random(rng), rng); found {
			break
		}
	}
	return design, found
}

// Repair looks for a legal design near the given one, by random moves of one or two inputs that do not add to the excess.
func (s *Space) Repair(design Design, rng *rand.Rand) (_ Design, found bool) {
	excess := s.totalExcess(design)
	for move := 0; move < repairMoves && excess > 0; move++ {
		next := s.nudged(design, rng)
		if rng.IntN(2) == 0 {
			next = s.nudged(next, rng)
		}
		if nextExcess := s.totalExcess(next); nextExcess <= excess {
			design, excess = next, nextExcess
		}
	}
	return design, excess == 0
}

// totalExcess takes squares, on which single moves can follow a narrow valley, and their logarithms, so that one rule's
// units cannot hide the others.
func (s *Space) totalExcess(design Design) (total float64) {
	for _, rule := range s.Rules {
		if excess := rule.Excess(design); excess > 0 {
			total += math.Log1p(excess*excess) + math.SmallestNonzeroFloat64
		}
	}
	return total
}

// nudged changes one part, or moves one variable by between a thousandth of its range and all of it.
func (s *Space) nudged(design Design, rng *rand.Rand) Design {
	j := rng.IntN(len(s.Variables) + len(s.Catalog.Tables))
	if table := j - len(s.Variables); table >= 0 {
		design.Row = design.Row.With(table, rng.IntN(s.Catalog.Tables[table].Len()))
		return design
	}
	variable := s.Variables[j]
	reach := max(math.Pow(1e-3, rng.Float64()), 1/variable.Levels())
	design.Values = slices.Clone(design.Values)
	design.Values[j] = variable.At(variable.Unit(design.Values[j]) + reach*rng.NormFloat64())
	return design
}
