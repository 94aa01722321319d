package gcnn

import "golang.org/x/sync/errgroup"

// group is some samples joined into one graph.
type group struct {
	Graph
	experts []float32
	ends    []int // where each sample ends in experts
}

// fill takes samples until the graph has maxNodes or more, and returns the rest.
func (g *group) fill(read Reader, samples []int, maxNodes int) (rest []int, err error) {
	g.reset()
	g.experts, g.ends = g.experts[:0], g.ends[:0]
	for ; len(samples) > 0 && g.Nodes() < maxNodes; samples = samples[1:] {
		graph, expert, err := read(samples[0])
		if err != nil {
			return nil, err
		}
		g.join(graph)
		g.experts = append(g.experts, expert...)
		g.ends = append(g.ends, len(g.experts))
	}
	return samples, nil
}

// loss returns weight times the sum of the samples' losses, and writes its derivatives into gradient.
func (g *group) loss(lossOf Loss, scores, gradient []float32, weight float64) (sum float64) {
	start := 0
	for _, end := range g.ends {
		sum += weight * lossOf(scores[start:end], g.experts[start:end], gradient[start:end], weight)
		start = end
	}
	return sum
}

func (g *group) accuracy(lossOf Loss, scores []float32) (total Accuracy) {
	start := 0
	for _, end := range g.ends {
		total.merge(accuracyOf(lossOf, scores[start:end], g.experts[start:end]))
		start = end
	}
	return total
}

// share returns the i-th of n nearly equal parts of a batch.
func share(batch []int, i, n int) []int { return batch[i*len(batch)/n : (i+1)*len(batch)/n] }

// inParallel calls f with each number below n.
func inParallel(n int, f func(i int) error) error {
	var calls errgroup.Group
	for i := range n {
		calls.Go(func() error { return f(i) })
	}
	return calls.Wait()
}
