package gcnn

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// piece is samples that go through the network together. Each thread reads, joins and scores a part of them.
type piece struct {
	samples []int
	parts   []group
	starts  []extent // where each part lies in joined, and then where the last ends
	joined  Graph
	inputs  *nn.Batch
	feeder
}

// extent is the size of a graph, or a place in a larger one.
type extent struct {
	variables, constraints, candidates int
	edges                              [2]int
}

func (e extent) after(g *Graph) extent {
	e.variables += g.Variables.Rows
	e.constraints += g.Constraints.Rows
	e.candidates += len(g.Candidates)
	for i, edges := range g.passes() {
		e.edges[i] += len(edges.Source)
	}
	return e
}

func newPiece(optimizer *nn.Optimizer, threads int) *piece {
	return &piece{parts: make([]group, threads), starts: make([]extent, threads+1), inputs: optimizer.NewBatch()}
}

// load reads the samples and puts them on the device.
func (p *piece) load(readers []Reader) error {
	if err := inParallel(len(p.parts), func(i int) error {
		_, err := p.parts[i].fill(readers[i], share(p.samples, i, len(p.parts)), math.MaxInt)
		return err
	}); err != nil {
		return err
	}
	for i := range p.parts {
		p.starts[i+1] = p.starts[i].after(&p.parts[i].Graph)
	}
	p.stage(p.starts[len(p.parts)])
	p.eachPart(func(i int) { p.joined.place(&p.parts[i].Graph, p.starts[i]) })
	p.feed(p.inputs, &p.joined)
	return nil
}

func (p *piece) eachPart(f func(i int)) {
	_ = inParallel(len(p.parts), func(i int) error {
		f(i)
		return nil
	})
}

// stage sizes the joined graph, in the memory that uploads fastest.
func (p *piece) stage(size extent) {
	slot := 0
	floats := func(n int) []float32 {
		slot++
		return nn.Stage[float32](p.inputs, slot, n)
	}
	indices := func(n int) []int32 {
		slot++
		return nn.Stage[int32](p.inputs, slot, n)
	}
	g := &p.joined
	g.Variables = nn.Matrix{Rows: size.variables, Cols: VariableFeatures, Data: floats(size.variables * VariableFeatures)}
	g.Constraints = nn.Matrix{Rows: size.constraints, Cols: ConstraintFeatures, Data: floats(size.constraints * ConstraintFeatures)}
	g.Candidates = indices(size.candidates)
	for i, targets := range [2]int{size.constraints, size.candidates} {
		edges := g.passes()[i]
		*edges = nn.Edges{Start: indices(targets + 1), Source: indices(size.edges[i]), Weight: floats(size.edges[i])}
		edges.Start[0] = 0
	}
}

// place is [Graph.join] into room that is already there, so that threads can do it side by side.
func (g *Graph) place(part *Graph, at extent) {
	copy(g.Variables.Data[at.variables*VariableFeatures:], part.Variables.Data)
	copy(g.Constraints.Data[at.constraints*ConstraintFeatures:], part.Constraints.Data)
	appendShifted(g.Candidates[:at.candidates], part.Candidates, at.variables)
	joinEdges(prefix(&g.ToConstraints, at.constraints, at.edges[0]), &part.ToConstraints, at.variables)
	joinEdges(prefix(&g.ToCandidates, at.candidates, at.edges[1]), &part.ToCandidates, at.constraints)
}

// prefix returns the first targets and edges of e. Appending to it overwrites what follows them.
func prefix(e *nn.Edges, targets, edges int) *nn.Edges {
	return &nn.Edges{Start: e.Start[:targets+1], Source: e.Source[:edges], Weight: e.Weight[:edges]}
}

func (p *piece) loss(lossOf Loss, scores, gradient []float32, weight float64) (sum float64) {
	losses := make([]float64, len(p.parts))
	p.eachPart(func(i int) {
		first := p.starts[i].candidates
		losses[i] = p.parts[i].loss(lossOf, scores[first:], gradient[first:], weight)
	})
	for _, loss := range losses {
		sum += loss
	}
	return sum
}

func (p *piece) accuracy(lossOf Loss, scores []float32) (total Accuracy) {
	parts := make([]Accuracy, len(p.parts))
	p.eachPart(func(i int) { parts[i] = p.parts[i].accuracy(lossOf, scores[p.starts[i].candidates:]) })
	for _, part := range parts {
		total.merge(part)
	}
	return total
}
