package plan

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// readSetups reads the set-ups between the families that the operations have.
func readSetups(s *sheet, operations *rowReader) []jobshop.Setup {
	s.refuseOthers(setupsVocabulary)
	if !s.require(fromRole, toRole, durationRole) {
		return nil
	}
	if len(s.Rows) > 0 && !operations.has(familyRole) {
		s.faultf("%s: set-ups are between families, and %s has no column family; name it with --column \"family=HEADING\"", s.Name, operations.Name)
		return nil
	}
	var setups []jobshop.Setup
	var unknownMachines []string
	listed := map[jobshop.Setup]int{} // without its duration: the index
	named := make([]bool, len(operations.families.list))
	for _, row := range s.Rows {
		s.filled(row, durationRole)
		duration := operations.times.length(s, row, durationRole, 1)
		setup, relevant := jobshop.Setup{Machine: jobshop.AnyMachine}, true
		for i, family := range []*string{&setup.From, &setup.To} {
			meaning := []role{fromRole, toRole}[i]
			name, _ := s.filled(row, meaning)
			if name == "*" {
				s.cellFault(row, meaning, "there is no wildcard; list each pair of families")
			}
			number, known := operations.families.refer(s, row, meaning, name)
			if known {
				*family, named[number] = operations.families.list[number], true
			}
			relevant = relevant && known
		}
		if name := s.text(row, machineRole); name != "" {
			var known bool
			setup.Machine, known = operations.machines.refer(s, row, machineRole, name)
			if !known && !slices.Contains(unknownMachines, name) {
				unknownMachines = append(unknownMachines, name)
			}
			relevant = relevant && known
		}
		switch earlier, twice := listed[setup]; {
		case !relevant:
		case !twice:
			listed[setup] = len(setups)
			setup.Duration = duration
			setups = append(setups, setup)
		case setups[earlier].Duration != duration:
			s.cellFault(row, durationRole, "the set-up from %q to %q is listed twice, with different times", setup.From, setup.To)
		}
	}
	noteUnused(s, unknownMachines)
	var unnamed []string
	for number, family := range operations.families.list {
		if !named[number] {
			unnamed = append(unnamed, family)
		}
	}
	if len(unnamed) > 0 {
		s.notef("%s has no row for these families, so they need no set-up: %s", s.Name, quoted(unnamed))
	}
	return setups
}

func noteUnused(s *sheet, names []string) {
	if len(names) > 0 {
		s.notef("%s has rows for what no operation uses: %s", s.Name, quoted(names))
	}
}
