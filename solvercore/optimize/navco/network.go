package navco

import (
	"fmt"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

const (
	hiddenWidth = 64
	pairWidth   = 32
	graphLayers = 2
)

// network is the edge-flow graph network. Its input is a batch of complete graphs, with a node for each design.
//
//	h⁰ = ReLU(W [z ‖ x] + b)
//	hᵏ⁺¹ = ReLU(Wᵏ (hᵏ + the graph's mean of hᵏ) + bᵏ) + hᵏ
//	rᵢⱼ = w · ReLU(A [hᵢ ‖ x] + B [hⱼ ‖ x] + b)
//
// The second line is a residual GCN whose adjacency gives a node's own loop half the weight: with equal
// weights on a complete graph, every node would get the same message. The flow from i to j is (rᵢⱼ − rⱼᵢ)/2.
type network struct {
	nn.Network
	row, context nn.Value
	// members averages each graph's nodes, and graphOf names each node's graph.
	members           nn.EdgeInput
	graphOf, from, to nn.RowInput
	// output holds rᵢⱼ for each ordered pair of each graph, or with byNode a score for each node.
	output nn.Value
	byNode bool
}

func newNetwork(rowWidth, variables int, byNode bool) *network {
	n := &network{byNode: byNode}
	n.row, n.context = n.Input(max(rowWidth, 1)), n.Input(max(variables, 1))
	n.members, n.graphOf, n.from, n.to = n.EdgeInput(), n.RowInput(), n.RowInput(), n.RowInput()
	h := n.withContext("input", hiddenWidth, nn.ReLU, n.row)
	for layer := range graphLayers {
		message := n.Add(nn.Linear, h, n.Gather(n.Aggregate(h, n.members), n.graphOf))
		h = n.Add(nn.Linear, n.Dense(fmt.Sprintf("gcn%d", layer), hiddenWidth, nn.ReLU, message), h)
	}
	if byNode {
		n.output = n.Dense("score", 1, nn.Linear, n.withContext("node", pairWidth, nn.ReLU, h))
		return n
	}
	// The decoder's first layer is linear in each end of an edge, so it runs once for each node.
	from, to := n.withContext("from", pairWidth, nn.Linear, h), n.withContext("to", pairWidth, nn.Linear, h)
	n.output = n.Dense("flow", 1, nn.Linear, n.Add(nn.ReLU, n.Gather(from, n.from), n.Gather(to, n.to)))
	return n
}

// withContext is a dense layer of x and the context. The context's weights start at zero, since there
// are few contexts to learn from, and a random dependence on them would never be unlearned.
func (n *network) withContext(name string, cols int, act nn.Activation, x nn.Value) nn.Value {
	return n.Affine(act, n.Trained(name+".bias", 1, cols, nn.Filled(0)),
		nn.Product{X: x, W: n.Trained(name+".weight", n.Cols(x), cols, nn.Orthogonal(1))},
		nn.Product{X: n.context, W: n.Trained(name+".context", n.Cols(n.context), cols, nn.Filled(0))})
}

// node is one design, encoded.
type node struct {
	row, context []float32
	// energy is the transformed energy, and order the true place in its graph, which ties share.
	energy, order float64
}

// graphBatch lays graphs out as the network's inputs.
type graphBatch struct {
	row, context      nn.Matrix
	members           nn.Edges
	graphOf, from, to []int32
}

func (b *graphBatch) load(n *network, graphs ...[]node) {
	b.row = nn.Matrix{Cols: n.Cols(n.row), Data: b.row.Data[:0]}
	b.context = nn.Matrix{Cols: n.Cols(n.context), Data: b.context.Data[:0]}
	b.members = nn.Edges{Start: append(b.members.Start[:0], 0), Source: b.members.Source[:0], Weight: b.members.Weight[:0]}
	b.graphOf, b.from, b.to = b.graphOf[:0], b.from[:0], b.to[:0]
	for g, graph := range graphs {
		first, size := int32(len(b.graphOf)), int32(len(graph))
		for i := range size {
			b.row.Data, b.context.Data = append(b.row.Data, graph[i].row...), append(b.context.Data, graph[i].context...)
			b.members.Source, b.members.Weight = append(b.members.Source, first+i), append(b.members.Weight, 1/float32(size))
			b.graphOf = append(b.graphOf, int32(g))
			for j := range size {
				b.from, b.to = append(b.from, first+i), append(b.to, first+j)
			}
		}
		b.members.Start = append(b.members.Start, first+size)
	}
	b.row.Rows, b.context.Rows = len(b.graphOf), len(b.graphOf)
}

func (b *graphBatch) feed(n *network, inputs nn.Inputs) {
	inputs.Set(n.row, b.row)
	inputs.Set(n.context, b.context)
	inputs.SetEdges(n.members, &b.members)
	inputs.SetRows(n.graphOf, b.graphOf)
	inputs.SetRows(n.from, b.from)
	inputs.SetRows(n.to, b.to)
}

// flows is one graph's part of the network's output.
type flows struct {
	output []float32
	size   int
	byNode bool
}

// take returns the first graph's part of an output, and the rest.
func (n *network) take(output []float32, size int) (flows, []float32) {
	count := size * size
	if n.byNode {
		count = size
	}
	return flows{output[:count], size, n.byNode}, output[count:]
}

// at predicts the energy of j less that of i.
func (f flows) at(i, j int) float64 {
	if f.byNode {
		return float64(f.output[j] - f.output[i])
	}
	return float64(f.output[i*f.size+j]-f.output[j*f.size+i]) / 2
}

// potentials is the HodgeRank fit: the energies, less their mean, that best explain the flows. It is the
// mean of the flows into each node. The mean of those out of it has the opposite sign, and would pick the worst row.
func (f flows) potentials() []float64 {
	potentials := make([]float64, f.size)
	for i := range potentials {
		for j := range i {
			share := f.at(j, i) / float64(f.size)
			potentials[i], potentials[j] = potentials[i]+share, potentials[j]-share
		}
	}
	return potentials
}

// squares sums, over unordered pairs, the squared flows and the squares of what the potentials leave unexplained.
// On a complete graph, the mean squared curl over all triples is three times the mean of the latter over all pairs.
func (f flows) squares(potentials []float64) (total, cyclic float64) {
	for i := range potentials {
		for j := range i {
			flow := f.at(j, i)
			rest := flow - (potentials[i] - potentials[j])
			total, cyclic = total+flow*flow, cyclic+rest*rest
		}
	}
	return total, cyclic
}
