// Package past remembers the solutions of a family's instances, and maps them onto the columns of a new one.
//
// Recurring models keep most of their columns from week to week, while a few come and go and their order may change.
// So a solution is kept by the names of its integer columns, and by their fingerprints where the names are only numbers.
package past

import (
	"slices"
)

// MaxSolutions is the most that a policy holds.
const MaxSolutions = 32

// Solutions are past solutions over one list of columns, the latest first.
type Solutions struct {
	// Names are those of the integer columns that any of the instances had.
	Names []string
	// Fingerprints, if set, has one for each name. The names are then only positions, which shift when columns come and go.
	Fingerprints []Fingerprint
	// Shape, if set, takes the place of the names: the columns are all those of a model with that shape, by position.
	Shape *Shape
	List  []Solution
}

// Solution holds the integer columns of one instance's solution. Its indices rise, and are into [Solutions.Names].
type Solution struct {
	// Instance is the ID of the instance, if that is known.
	Instance string
	// Cost is its objective in that instance, negated if that is maximised.
	Cost float64
	// Nonzero lists the columns that are not zero, and Values what they are.
	Nonzero []int32
	Values  []float64
	// Absent lists the columns that the instance did not have.
	Absent []int32
}

func (s *Solutions) columns() int {
	if s.Shape != nil {
		return s.Shape.Columns
	}
	return len(s.Names)
}

// Without returns the solutions of the instances whose IDs are not in the set.
func (s Solutions) Without(instances map[string]bool) Solutions {
	s.List = slices.DeleteFunc(slices.Clone(s.List), func(solution Solution) bool { return instances[solution.Instance] })
	return s
}

// Related reports whether the solutions agree by clearly more than chance, by Cohen's kappa on whether a column is zero.
// It looks at the latest instance's columns, and at the instances that had most of them.
func (s *Solutions) Related() bool {
	const minKappa = 0.25
	if len(s.List) < 2 {
		return false
	}
	outside := make([]bool, s.columns())
	for _, j := range s.List[0].Absent {
		outside[j] = true
	}
	inside := func(columns []int32) []int32 {
		return slices.DeleteFunc(slices.Clone(columns), func(j int32) bool { return outside[j] })
	}
	columns := float64(s.columns() - len(s.List[0].Absent))
	used := make([]float64, s.columns())
	var n, total float64
	for _, solution := range s.List {
		if float64(len(inside(solution.Absent))) > (1-minCoverage)*columns {
			continue
		}
		n++
		for _, j := range inside(solution.Nonzero) {
			used[j]++
			total++
		}
	}
	var differing float64 // the columns in which two solutions differ, on average
	for _, count := range used {
		differing += 2 * count * (n - count) / (n * (n - 1))
	}
	density := total / (n * columns)
	byChance := 2 * density * (1 - density) * columns
	return n >= 2 && differing < (1-minKappa)*byChance
}
