package policy

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/sample"
)

const (
	// expertPerExploring is how many times as long as the pseudocost nodes the expert may take.
	expertPerExploring = 2
	// treePerRoot is how many times as long as its root a solve may go on, so that the root pays for itself.
	treePerRoot = 6
	// A solve ends at either of these, so that no instance outweighs the rest and a shard stays small.
	maxSolveSamples = 1000
	maxShardBytes   = 32 << 20
)

// effort bounds the cost of a sample. Zero is no bound.
type effort struct {
	shortlist  int // candidates
	iterations int // of the simplex method, for each child
}

// efforts trade exact labels for more of them. The paper solves every candidate's children in full.
var efforts = map[Method]effort{Auto: {shortlist: 16, iterations: 30}}

// expert is the branching rule of one sampled solve. At some nodes it records strong branching's scores and
// follows them. At the others it follows pseudocosts, which takes the search to nodes that the expert would not reach.
type expert struct {
	observer
	candidates Candidates
	effort
	rng     *rand.Rand
	shuffle bool
	began   time.Time
	pending *atomic.Int64 // counts the samples of all running solves
	// The tree is searched for a time between these two.
	shortest, longest time.Duration

	branched       bool
	root, inExpert time.Duration
	shard          sample.Shard
	shardStamp     uint64
}

// due says whether to sample a node. A fixed rate would spend a whole solve near the root, where strong branching
// is slowest by far, or leave a small tree with a few samples for a slow root.
func (e *expert) due(inTree time.Duration) bool {
	credit := e.root / 2
	return e.inExpert <= credit || (e.inExpert-credit <= expertPerExploring*(inTree-e.inExpert) && e.rng.IntN(2) == 0)
}

func (e *expert) Branch(node branch.Node) branch.Decision {
	now := time.Since(e.began)
	if !e.branched {
		e.branched, e.root = true, now
	}
	inTree := now - e.root
	if len(e.shard.Samples) >= maxSolveSamples || e.shard.Bytes >= maxShardBytes || inTree > min(max(treePerRoot*e.root, e.shortest), e.longest) {
		return branch.Stop
	}
	if !e.due(inTree) {
		return branch.UsePseudocosts
	}
	defer func() { e.inExpert += time.Since(e.began) - now }()
	candidates := slices.Clone(e.candidates.at(node))
	if len(candidates) < 2 {
		return branch.UsePseudocosts
	}
	if e.shortlist > 0 && len(candidates) > e.shortlist {
		candidates = e.shortlisted(node, candidates)
	}
	g := e.observe(node, candidates) // before strong branching disturbs the LP
	scores := strongScores(node, candidates, e.iterations)
	if scores == nil {
		return branch.UsePseudocosts
	}
	if e.shuffle {
		e.rng.Shuffle(len(scores), reflect.Swapper(scores))
	}
	if e.shardStamp != e.stamp {
		e.shard.SetMatrix(&e.incidence)
		e.shardStamp = e.stamp
	}
	e.shard.Add(e.selection, g, scores)
	e.pending.Add(1)
	return branch.On(candidates[gcnn.Choice(scores)])
}

// shortlisted takes a quarter of the list by pseudocosts, so that it holds good candidates, and the rest at random.
// Ranking a few teaches the same order as ranking all, and the time saved goes to other nodes.
func (e *expert) shortlisted(node branch.Node, candidates []int32) []int32 {
	score := make(map[int32]float64, len(candidates))
	for i, s := range node.Statistics(candidates) {
		fraction := s.Value - math.Floor(s.Value)
		score[candidates[i]] = s.PseudocostDown * fraction * s.PseudocostUp * (1 - fraction)
	}
	slices.SortStableFunc(candidates, func(a, b int32) int { return cmp.Compare(score[b], score[a]) })
	rest := candidates[e.shortlist/4:]
	e.rng.Shuffle(len(rest), reflect.Swapper(rest))
	return candidates[:e.shortlist]
}

// strongScores returns the candidates' strong-branching scores, or nil if it was cut short.
// A candidate that provably cannot have the best score is not tried, and gets zero.
//
// A score is the product of the two least gains, each raised to at least leastGain. A candidate with a whole
// value has a child that gains nothing, so it scores at most leastGain times the distance to the cutoff.
// The fractional candidates are far fewer, and one of them usually beats that.
func strongScores(node branch.Node, candidates []int32, iterations int) []float32 {
	const leastGain, margin = 1e-6, 2
	scores, best := make(map[int32]float64, len(candidates)), 0.0
	try := func(columns []int32) bool {
		gains, complete := node.StrongBranch(columns, iterations)
		for i, gain := range gains {
			scores[columns[i]], best = gain.Score, max(best, gain.Score)
		}
		return complete
	}
	if !try(slices.DeleteFunc(slices.Clone(node.Candidates()), func(column int32) bool { return !slices.Contains(candidates, column) })) {
		return nil
	}
	whole := slices.DeleteFunc(slices.Clone(candidates), func(column int32) bool { _, tried := scores[column]; return tried })
	info := node.Info()
	if len(whole) > 0 && best <= margin*leastGain*max(info.Cutoff-info.Objective, leastGain) && !try(whole) {
		return nil
	}
	ordered := make([]float32, len(candidates))
	for i, column := range candidates {
		ordered[i] = float32(min(scores[column], math.MaxFloat32))
	}
	return ordered
}
