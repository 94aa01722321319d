package gcnn

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// Graph is the network's input.
type Graph struct {
	Variables, Constraints nn.Matrix // a row of features for each node
	Candidates             []int32   // rows of Variables
	ToConstraints          nn.Edges  // from variables
	ToCandidates           nn.Edges  // from constraints, with a target for each candidate
}

// Nodes counts the variables and constraints.
func (g *Graph) Nodes() int { return g.Variables.Rows + g.Constraints.Rows }

func (g *Graph) passes() [2]*nn.Edges { return [2]*nn.Edges{&g.ToConstraints, &g.ToCandidates} }

func (g *Graph) reset() {
	g.Variables.Resize(0, VariableFeatures)
	g.Constraints.Resize(0, ConstraintFeatures)
	g.Candidates = g.Candidates[:0]
	for _, e := range g.passes() {
		e.Start, e.Source, e.Weight = append(e.Start[:0], 0), e.Source[:0], e.Weight[:0]
	}
}

// join adds other to g as a separate component.
func (g *Graph) join(other *Graph) {
	variables, constraints := g.Variables.Rows, g.Constraints.Rows
	g.Candidates = appendShifted(g.Candidates, other.Candidates, variables)
	joinEdges(&g.ToConstraints, &other.ToConstraints, variables)
	joinEdges(&g.ToCandidates, &other.ToCandidates, constraints)
	g.Variables.Rows += other.Variables.Rows
	g.Variables.Data = append(g.Variables.Data, other.Variables.Data...)
	g.Constraints.Rows += other.Constraints.Rows
	g.Constraints.Data = append(g.Constraints.Data, other.Constraints.Data...)
}

func joinEdges(e, other *nn.Edges, sources int) {
	e.Start = appendShifted(e.Start, other.Start[1:], len(e.Source))
	e.Source = appendShifted(e.Source, other.Source, sources)
	e.Weight = append(e.Weight, other.Weight...)
}

func appendShifted(dst, src []int32, by int) []int32 {
	dst = append(dst, src...)
	added := dst[len(dst)-len(src):]
	for i := range added {
		added[i] += int32(by)
	}
	return dst
}

// Incidence is the whole bipartite graph of an LP, without features. It stays the same from node to node.
type Incidence struct {
	Variables    int
	ByConstraint nn.Edges
	byVariable   nn.Edges
}

// Index must be called after the fields change.
func (m *Incidence) Index() {
	rows, columns := &m.ByConstraint, &m.byVariable
	// Counts sit two places on, so that filling leaves each start in its own place.
	start := resized(columns.Start, m.Variables+2)
	clear(start)
	for _, variable := range rows.Source {
		start[variable+2]++
	}
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	columns.Source, columns.Weight = resized(columns.Source, len(rows.Source)), resized(columns.Weight, len(rows.Source))
	for constraint := range rows.Targets() {
		for i := rows.Start[constraint]; i < rows.Start[constraint+1]; i++ {
			at := &start[rows.Source[i]+1]
			columns.Source[*at], columns.Weight[*at] = int32(constraint), rows.Weight[i]
			*at++
		}
	}
	columns.Start = start[:m.Variables+1]
}

// Neighborhood is the part of an [Incidence] that some candidates' scores depend on: their constraints,
// and the variables of those. Deep in a tree it is often a small part.
type Neighborhood struct {
	Graph
	variables, constraints numbering
}

// Selection names variables and constraints of an [Incidence].
type Selection struct {
	Candidates []int32
	// Fixed variables and Loose constraints are left out, as if the LP did not have them. No candidate is among them.
	Fixed, Loose []int32
}

// Select sets the edges and candidates of the graph, and sizes its features for the caller to fill.
// It returns the variable and the constraint of the incidence that each row stands for.
func (n *Neighborhood) Select(m *Incidence, s Selection) (variables, constraints []int32) {
	n.reset()
	n.variables.reset(m.Variables, s.Fixed)
	n.constraints.reset(m.ByConstraint.Targets(), s.Loose)
	for _, candidate := range s.Candidates {
		n.Candidates = append(n.Candidates, n.variables.of(candidate))
	}
	selectEdges(&n.ToCandidates, &m.byVariable, s.Candidates, &n.constraints)
	selectEdges(&n.ToConstraints, &m.ByConstraint, n.constraints.kept, &n.variables)
	n.Variables.Resize(len(n.variables.kept), VariableFeatures)
	n.Constraints.Resize(len(n.constraints.kept), ConstraintFeatures)
	return n.variables.kept, n.constraints.kept
}

func selectEdges(dst, all *nn.Edges, targets []int32, sources *numbering) {
	for _, target := range targets {
		low, high, end := all.Start[target], all.Start[target+1], len(dst.Source)
		source, weight := append(dst.Source, all.Source[low:high]...), append(dst.Weight, all.Weight[low:high]...)
		for k := end; k < len(source); k++ {
			number := sources.of(source[k])
			source[end], weight[end] = number, weight[k]
			end += int(1 + number>>31) // a branch on absence would be mispredicted often
		}
		dst.Source, dst.Weight, dst.Start = source[:end], weight[:end], append(dst.Start, int32(end))
	}
}

// numbering numbers nodes in the order they are first met.
type numbering struct {
	kept   []int32
	number []int32 // one more than the node's place in kept, zero until it is met, or -1 if it is absent
}

func (n *numbering) reset(nodes int, absent []int32) {
	n.kept, n.number = n.kept[:0], resized(n.number, nodes)
	clear(n.number)
	for _, node := range absent {
		n.number[node] = -1
	}
}

// of returns a node's place in kept, which is negative if it is absent.
func (n *numbering) of(node int32) int32 {
	if n.number[node] == 0 {
		n.kept = append(n.kept, node)
		n.number[node] = int32(len(n.kept))
	}
	return n.number[node] - 1
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
