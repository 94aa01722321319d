package recognise

import (
	"math"
	"slices"
)

// findChoices gives nodes their choices of machine: literals of which a row makes exactly one hold, and which switch
// more arcs of that node than of any other. The two binaries of a pair's order are not a choice, as their nodes tie.
func findChoices(s *system, arcs []*arc) map[node][]literal {
	var groups [][]literal
	groupOf := map[int]int{}
	grouped := func(l literal) bool {
		_, ok := groupOf[l.column]
		return ok
	}
	for _, row := range s.logic {
		if group := s.exactlyOne(row); group != nil && !slices.ContainsFunc(group, grouped) {
			for _, l := range group {
				groupOf[l.column] = len(groups)
			}
			groups = append(groups, group)
		}
	}
	if groups == nil {
		return nil
	}
	ends := make([][]node, len(groups))
	for _, a := range arcs {
		for _, r := range a.reliefs {
			if g, ok := groupOf[r.unless.column]; ok {
				ends[g] = append(ends[g], a.from, a.to)
			}
		}
	}
	choices, votes := map[node][]literal{}, map[node]int{}
	for g, group := range groups {
		if owner, count := commonest(ends[g]); owner < s.origin() && count > votes[owner] {
			choices[owner], votes[owner] = group, count
		}
	}
	return choices
}

// commonest sorts the nodes, and returns the one that occurs most often. The count is 0 if there is a tie.
func commonest(nodes []node) (best node, count int) {
	slices.Sort(nodes)
	tied := false
	for len(nodes) > 0 {
		run, _ := slices.BinarySearch(nodes, nodes[0]+1)
		if run >= count {
			best, count, tied = nodes[0], run, run == count
		}
		nodes = nodes[run:]
	}
	if tied {
		return best, 0
	}
	return best, count
}

// exactlyOne returns the literals of which a row of the logic makes exactly one hold, or nil if it says something else.
func (s *system) exactlyOne(i int) []literal {
	row := s.model.Rows[i]
	if row.Lower != row.Upper {
		return nil
	}
	var literals []literal
	var size float64
	side := row.Lower
	columns, values := s.model.Terms(i)
	for k, column := range columns {
		j := int(column)
		if s.fixed(j) {
			side -= values[k] * s.lower[j]
			continue
		}
		if literals != nil && math.Abs(math.Abs(values[k])-size) > sameScale*size {
			return nil
		}
		literals, size = append(literals, literal{j, values[k] > 0}), math.Abs(values[k])
		side -= min(values[k], 0)
	}
	holds := func(n int) bool {
		return len(literals) > 1 && math.Abs(side/size-float64(n)) <= sameScale*MaxRowBinaries
	}
	switch {
	case holds(1):
		return literals
	case holds(len(literals) - 1):
		for k := range literals {
			literals[k].value = !literals[k].value
		}
		return literals
	}
	return nil
}

// ways counts a node's choices. A node with none has one way to run.
func (s *system) ways(v node) int { return max(1, len(s.choices[v])) }

// choose sets the binaries of a node's choices.
func (s *system) choose(binaries []bool, v node, choice int) {
	for k, l := range s.choices[v] {
		binaries[l.column] = l.value == (k == choice)
	}
}
