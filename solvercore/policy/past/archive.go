package past

import (
	"maps"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Archive collects the best solution of each of a family's latest instances. The zero value is empty.
type Archive struct {
	// names lists every integer column seen so far, and ids is its index.
	names []string
	ids   map[string]int32
	known map[int]archived // by the instance's position in the history
}

// archived has one entry in columns and values for each of an instance's integer columns.
type archived struct {
	instance string
	columns  []int32
	values   []float64
	// fingerprints is set if the names are only numbers.
	fingerprints []Fingerprint
	cost         float64
	// inherited says that it came from an earlier policy.
	inherited bool
}

// Inherit keeps an earlier policy's solutions. Positions has the place in the history of each instance that is still in
// it, and the others count as older than all. Solutions of format version 1 have no names, and are left out.
func (a *Archive) Inherit(s Solutions, positions map[string]int) {
	if s.Shape != nil {
		return
	}
	for age, solution := range s.List {
		position, inHistory := positions[solution.Instance]
		if !inHistory {
			position = -1 - age
		}
		values := make([]float64, len(s.Names))
		for k, j := range solution.Nonzero {
			values[j] = solution.Values[k]
		}
		added := archived{instance: solution.Instance, cost: solution.Cost, inherited: true}
		for j, name := range s.Names {
			if _, absent := slices.BinarySearch(solution.Absent, int32(j)); !absent {
				added.columns = append(added.columns, a.id(name))
				added.values = append(added.values, values[j])
				if s.Fingerprints != nil {
					added.fingerprints = append(added.fingerprints, s.Fingerprints[j])
				}
			}
		}
		a.keep(position, added)
	}
}

// Add keeps a solution in place of the instance's earlier one, unless that was inherited and is cheaper.
// Position is the instance's place in the history.
func (a *Archive) Add(position int, instance string, model *milp.Model, values []float64) {
	added := archived{instance: instance, cost: model.Sense() * model.Objective(values)}
	if earlier := a.known[position]; earlier.inherited && earlier.cost <= added.cost {
		return
	}
	if isNumbered(model) {
		added.fingerprints = fingerprints(model)
	}
	for j, column := range model.Columns {
		if column.Kind.Integral() {
			added.columns = append(added.columns, a.id(model.ColumnName(j)))
			added.values = append(added.values, values[j])
		}
	}
	a.keep(position, added)
}

func (a *Archive) keep(position int, added archived) {
	if a.known == nil {
		a.known = map[int]archived{}
	}
	a.known[position] = added
	if len(a.known) > MaxSolutions {
		delete(a.known, a.positions()[0])
	}
}

func (a *Archive) id(name string) int32 {
	if a.ids == nil {
		a.ids = map[string]int32{}
	}
	id, seen := a.ids[name]
	if !seen {
		id = int32(len(a.names))
		a.ids[name] = id
		a.names = append(a.names, name)
	}
	return id
}

func (a *Archive) positions() []int { return slices.Sorted(maps.Keys(a.known)) }

// Len counts the instances.
func (a *Archive) Len() int { return len(a.known) }

// Wants reports whether a first solution of the instance at a position would add to the archive's number,
// or is later than all that it has inherited.
func (a *Archive) Wants(position int) bool {
	if _, has := a.known[position]; has {
		return false
	}
	inherited, isLater := false, true
	for at, known := range a.known {
		if known.inherited {
			inherited = true
			isLater = isLater && position > at
		}
	}
	return len(a.known) < MaxSolutions || inherited && isLater
}

// Solutions returns the latest solutions that can be encoded in about maxBytes, and always the very latest.
func (a *Archive) Solutions(maxBytes int) Solutions {
	var latest []archived
	for _, position := range slices.Backward(a.positions()) {
		latest = append(latest, a.known[position])
	}
	for k := 1; k < len(latest) && latest[0].fingerprints != nil; k++ {
		latest[k] = latest[k].renamed(latest[0])
	}
	for {
		s := a.gather(latest)
		if len(latest) <= 1 || s.fits(maxBytes) {
			return s
		}
		latest = latest[:len(latest)*2/3]
	}
}

// renamed gives a solution the names of the columns that correspond to its own in a numbered instance, and drops the rest.
func (old archived) renamed(reference archived) archived {
	renamed := archived{instance: old.instance, cost: old.cost}
	for k, place := range align(reference.fingerprints, old.fingerprints) {
		if place >= 0 {
			renamed.columns = append(renamed.columns, reference.columns[k])
			renamed.values = append(renamed.values, old.values[place])
		}
	}
	return renamed
}

// gather lists only the columns that these instances have.
func (a *Archive) gather(latest []archived) Solutions {
	var s Solutions
	if len(latest) > 0 {
		s.Fingerprints = latest[0].fingerprints
	}
	places := slices.Repeat([]int32{-1}, len(a.names))
	for _, known := range latest {
		for _, id := range known.columns {
			if places[id] < 0 {
				places[id] = int32(len(s.Names))
				s.Names = append(s.Names, a.names[id])
			}
		}
	}
	for _, known := range latest {
		values, present := make([]float64, len(s.Names)), make([]bool, len(s.Names))
		for k, id := range known.columns {
			values[places[id]], present[places[id]] = known.values[k], true
		}
		solution := Solution{Instance: known.instance, Cost: known.cost}
		for j, value := range values {
			if !present[j] {
				solution.Absent = append(solution.Absent, int32(j))
			} else if value != 0 {
				solution.Nonzero = append(solution.Nonzero, int32(j))
				solution.Values = append(solution.Values, value)
			}
		}
		s.List = append(s.List, solution)
	}
	return s
}
