package navco

import (
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	// A context with fewer rows than minShared is pooled with others into graphs of mixed contexts.
	minShared = 3
	// A context with more rows than maxNodes is split.
	maxNodes = 300
)

// group sorts trials into graphs: those that share their variables' values form one.
func group(trials []*search.Trial, rng *rand.Rand) (graphs [][]*search.Trial) {
	var contexts [][]*search.Trial
	places := map[string]int{}
	for _, trial := range trials {
		key := space.Design{Values: trial.Values}.Key()
		if _, known := places[key]; !known {
			places[key], contexts = len(contexts), append(contexts, nil)
		}
		contexts[places[key]] = append(contexts[places[key]], trial)
	}
	var pooled []*search.Trial
	for _, context := range contexts {
		if len(context) < minShared || len(context) > maxNodes || len(contexts) == 1 {
			pooled = append(pooled, context...)
		} else {
			graphs = append(graphs, context)
		}
	}
	rng.Shuffle(len(pooled), func(i, j int) { pooled[i], pooled[j] = pooled[j], pooled[i] })
	for graph := range slices.Chunk(pooled, min(max(len(pooled)/5, 2), DefaultSubgraphRows)) {
		graphs = append(graphs, graph)
	}
	// A graph whose designs all tie, as when its context always fails, has nothing to teach.
	return slices.DeleteFunc(graphs, func(graph []*search.Trial) bool {
		return !slices.ContainsFunc(graph, func(trial *search.Trial) bool { return search.Compare(trial, graph[0]) != 0 })
	})
}

// graphsOf encodes trials as graphs, in random order.
func (r *Recommender) graphsOf(trials []*search.Trial, rng *rand.Rand) (graphs [][]node) {
	groups := group(trials, rng)
	if len(groups) == 0 {
		return nil
	}
	energy := energyOf(trials, r.model.Transform)
	for _, members := range groups {
		graph := make([]node, len(members))
		for i, trial := range members {
			graph[i] = node{row: r.rowFeatures(trial.Row), context: r.contextFeatures(trial.Values)}
			for _, other := range members {
				graph[i].order += float64(search.Compare(trial, other)) / float64(2*(len(members)-1))
			}
			if graph[i].energy = graph[i].order; r.model.Transform != Rank {
				graph[i].energy = energy(trial)
			}
		}
		graphs = append(graphs, graph)
	}
	rng.Shuffle(len(graphs), func(i, j int) { graphs[i], graphs[j] = graphs[j], graphs[i] })
	return graphs
}
