// Package gcnntest makes random samples for tests and benchmarks.
package gcnntest

import (
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
)

// Incidence returns a graph in which each constraint has perRow distinct variables.
func Incidence(rng *rand.Rand, variables, constraints, perRow int) *gcnn.Incidence {
	m := &gcnn.Incidence{Variables: variables}
	e := &m.ByConstraint
	e.Start = []int32{0}
	for range constraints {
		for first := len(e.Source); len(e.Source) < first+perRow; {
			if variable := rng.Int32N(int32(variables)); !slices.Contains(e.Source[first:], variable) {
				e.Source, e.Weight = append(e.Source, variable), append(e.Weight, 2*rng.Float32()-1)
			}
		}
		e.Start = append(e.Start, int32(len(e.Source)))
	}
	m.Index()
	return m
}

// Sample is a neighbourhood with random features. Its expert's score is a simple function of them.
type Sample struct {
	gcnn.Neighborhood
	// The nodes of the incidence that the rows stand for. The candidates come first.
	VariableOf, ConstraintOf []int32
	Expert                   []float32
}

// NewSample draws some of m's variables as candidates.
func NewSample(rng *rand.Rand, m *gcnn.Incidence, candidates int) *Sample {
	chosen := make([]int32, candidates)
	for i, variable := range rng.Perm(m.Variables)[:candidates] {
		chosen[i] = int32(variable)
	}
	return SampleOf(rng, m, gcnn.Selection{Candidates: chosen})
}

// SampleOf fills in the neighbourhood of a selection.
func SampleOf(rng *rand.Rand, m *gcnn.Incidence, selected gcnn.Selection) *Sample {
	s := &Sample{}
	s.VariableOf, s.ConstraintOf = s.Select(m, selected)
	for _, features := range [][]float32{s.Variables.Data, s.Constraints.Data} {
		for i := range features {
			features[i] = 1 + 2*float32(rng.NormFloat64())
		}
	}
	for i, row := range s.Candidates {
		score, e := s.Variables.Row(int(row))[0], &s.ToCandidates
		for _, constraint := range e.Source[e.Start[i]:e.Start[i+1]] {
			score += s.Constraints.Row(int(constraint))[0]
		}
		s.Expert = append(s.Expert, score)
	}
	return s
}

// Samples is a [gcnn.Samples] held in memory.
type Samples []*Sample

// Len returns the number of samples.
func (s Samples) Len() int { return len(s) }

// NewReader returns a reader that never fails.
func (s Samples) NewReader() gcnn.Reader {
	return func(i int) (*gcnn.Graph, []float32, error) { return &s[i].Graph, s[i].Expert, nil }
}
