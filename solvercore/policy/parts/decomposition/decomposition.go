// Package decomposition is the part of a policy that solves a model block by block, from learned multipliers.
package decomposition

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/decompose"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/past"
)

// Name is the part's kind.
const Name = "decomposition"

// Part runs [decompose.Blocks.Solve] before the main search.
type Part struct {
	// Past solutions supply the blocks' first proposals.
	Past        past.Solutions `json:"past"`
	Multipliers Multipliers    `json:"multipliers"`

	// sources are what Multipliers is the mean of, while the part is being learned.
	sources []finding
}

// Multipliers are those of the linking rows.
type Multipliers struct {
	// Rows are their names. With none, the values are for a model with just as many, in order.
	Rows   []string  `json:"rows,omitempty"`
	Values []float64 `json:"values,omitempty"`
}

// on returns the multipliers for some rows of a model, with zero for a new one. It returns nil if most are new.
func (m Multipliers) on(model *milp.Model, rows []int) []float64 {
	byName := map[string]float64{}
	for k, name := range m.Rows {
		byName[name] = m.Values[k]
	}
	values, known := make([]float64, len(rows)), 0
	for k, i := range rows {
		if value, found := byName[model.RowName(i)]; found {
			values[k] = value
			known++
		}
	}
	switch {
	case 2*known > len(rows):
		return values
	case len(m.Values) == len(rows): // names that are only numbers shift when other rows come and go
		return m.Values
	}
	return nil
}

var _ policy.Forgetter = (*Part)(nil)

// Kind implements [policy.Part].
func (*Part) Kind() string { return Name }

// String implements [policy.Part].
func (p *Part) String() string {
	return fmt.Sprintf("Dantzig-Wolfe decomposition, from the multipliers of %d linking rows and %d past solutions",
		len(p.Multipliers.Values), len(p.Past.List))
}

// Apply implements [policy.Part].
func (p *Part) Apply(use *policy.Use) error {
	use.CountOnStart()
	blocks := decompose.Find(use.Model)
	if blocks == nil {
		return errors.New("the model does not fall into blocks")
	}
	use.AtRoot(func(root driver.Root) {
		var guesses [][]float64
		if matched, err := p.Past.Match(use.Model); err == nil {
			guesses = matched.Guesses()
		}
		if incumbent := root.Incumbent(); incumbent != nil {
			guesses = append(guesses, incumbent)
		}
		best := Multipliers{Values: blocks.Solve(root, p.Multipliers.on(use.Model, blocks.LinkingRows()), guesses)}
		if best.Values == nil {
			return
		}
		for _, i := range blocks.LinkingRows() {
			best.Rows = append(best.Rows, use.Model.RowName(i))
		}
		use.Findings[Name] = func() ([]byte, error) { return json.Marshal(best) }
	})
	return nil
}

// Without implements [policy.Forgetter].
func (p *Part) Without(instances map[string]bool) policy.Part {
	fair := *p
	fair.Past = p.Past.Without(instances)
	if p.sources != nil {
		fair.Multipliers = meanWithout(p.sources, instances)
	}
	return &fair
}

// Encode implements [policy.Part].
func (p *Part) Encode() (any, nn.Tensors, error) { return p, nil, nil }

// Kind decodes and learns the part.
type Kind struct{}

// Name implements [policy.Kind].
func (Kind) Name() string { return Name }

// Decode implements [policy.Kind].
func (Kind) Decode(stored policy.Stored) (policy.Part, error) {
	p := &Part{}
	if err := json.Unmarshal(stored.Data, p); err != nil {
		return nil, err
	}
	if rows := p.Multipliers.Rows; rows != nil && len(rows) != len(p.Multipliers.Values) {
		return nil, errors.New("the linking rows and their multipliers differ in number")
	}
	return p, nil
}
