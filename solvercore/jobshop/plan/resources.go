package plan

import "github.com/espalier-ops/espalier/solvercore/jobshop"

// readResources returns the operations' operators with their counts. One that the table does not list, or all if there is
// no table, is one person.
func readResources(s *sheet, operations *rowReader) []jobshop.Resource {
	var resources []jobshop.Resource
	for _, name := range operations.operators.list {
		resources = append(resources, jobshop.Resource{Name: name, Count: 1})
	}
	if s == nil {
		return resources
	}
	s.refuseOthers(resourcesVocabulary)
	if !s.require(nameRole, countRole) {
		return resources
	}
	var unused []string
	listedOn := map[int]int{}
	for _, row := range s.Rows {
		name, named := s.filled(row, nameRole)
		if _, counted := s.filled(row, countRole); !named || !counted {
			continue
		}
		count, valid := s.whole(row, countRole, jobshop.MaxOperations)
		r, known := operations.operators.refer(s, row, nameRole, name)
		_, isMachine := operations.machines.find(name)
		switch {
		case !valid:
		case !known && isMachine && count != 1:
			s.cellFault(row, nameRole, "%q is a machine, which runs one operation at a time; give the operations a choice such as \"%[1]s 1 | %[1]s 2\"", name)
		case !known:
			unused = append(unused, name)
		case listedOn[r] > 0:
			s.cellFault(row, nameRole, "%q is also on line %d", name, listedOn[r])
		case count == 0:
			s.cellFault(row, countRole, "there are none of %q, and operations need one", name)
		default:
			resources[r].Count, listedOn[r] = count, row.Line
		}
	}
	noteUnused(s, unused)
	return resources
}
