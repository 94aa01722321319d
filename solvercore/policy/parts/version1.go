package parts

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/decomposition"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/start"
	"github.com/espalier-ops/espalier/solvercore/policy/past"
)

// Version1Engine is the only engine that format version 1 knew.
const Version1Engine = "scip"

// version1 is the description in a policy file of format version 1, less the fields that have stayed as they were.
type version1 struct {
	Settings json.RawMessage `json:"settings"`
	Start    *version1Start  `json:"start"`
	Network  json.RawMessage `json:"network"`
}

// version1Start stood for a decomposition too.
type version1Start struct {
	Shape     past.Shape         `json:"shape"`
	Past      []Version1Solution `json:"past"`
	Agreement float64            `json:"agreement"`
	Polish    bool               `json:"polish"`
	Split     bool               `json:"split"`
	Prices    []float64          `json:"prices"`
}

// Version1Solution holds the integer columns of a solution that are not zero, by position.
type Version1Solution struct {
	Ones   []int32           `json:"ones"`
	Others map[int32]float64 `json:"others"`
}

// Sparse returns the columns in order, with their values.
func (s Version1Solution) Sparse() (columns []int32, values []float64) {
	all := map[int32]float64{}
	maps.Copy(all, s.Others)
	for _, j := range s.Ones {
		all[j] = 1
	}
	columns = slices.Sorted(maps.Keys(all))
	for _, j := range columns {
		values = append(values, all[j])
	}
	return columns, values
}

type upgrader struct{ solver driver.Solver }

func (u upgrader) upgrade(p *policy.Policy, description json.RawMessage, tensors nn.Tensors) error {
	var old version1
	if err := json.Unmarshal(description, &old); err != nil {
		return err
	}
	engine := u.solver.Engine(Version1Engine)
	if engine == nil {
		return errors.New("it is for SCIP, which this program lacks")
	}
	add := func(part policy.Part, err error) error {
		p.Engine = Version1Engine
		p.Parts = append(p.Parts, part)
		return err
	}
	var faults []error
	if old.Settings != nil {
		faults = append(faults, add(settings.Kind{}.Decode(policy.Stored{Data: old.Settings, Engine: engine})))
	}
	if old.Start != nil {
		faults = append(faults, add(old.Start.part()))
	}
	if old.Network != nil {
		faults = append(faults, add(branching.Kind{}.Decode(policy.Stored{Data: old.Network, Tensors: tensors, Engine: engine})))
	}
	return errors.Join(faults...)
}

func (s *version1Start) part() (policy.Part, error) {
	solutions := past.Solutions{Shape: &s.Shape}
	for _, old := range s.Past {
		columns, values := old.Sparse()
		outside := len(columns) > 0 && (columns[0] < 0 || int(columns[len(columns)-1]) >= s.Shape.Columns)
		if outside || len(s.Past) > past.MaxSolutions {
			return nil, errors.New("its past solutions are too many, or name columns that its models lack")
		}
		solutions.List = append(solutions.List, past.Solution{Nonzero: columns, Values: values})
	}
	if s.Split {
		return &decomposition.Part{Past: solutions, Multipliers: decomposition.Multipliers{Values: s.Prices}}, nil
	}
	return &start.Part{Past: solutions, Recipe: start.Recipe{Agreement: s.Agreement, Improve: s.Polish}}, nil
}
