package imitate

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching/sample"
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

// ProbeName is the kind of the part that gathers samples. No policy file holds one.
const ProbeName = "strong branching"

// Effort bounds the cost of a sample, which trades exact labels for more of them. Zero is no bound.
type Effort struct {
	Shortlist  int // candidates
	Iterations int // of the simplex method, for each child
}

// probe is the part that samples one solve.
type probe struct {
	Candidates branching.Candidates
	Features   branching.Features
	Effort
	Seed uint64
	// The tree is searched for a time between these two.
	MinTree, MaxTree time.Duration
}

// Finding is what a sampled solve records, as a gob.
type Finding struct {
	Branched bool
	Shard    sample.Shard
}

// Encode returns the finding as its learner observes it.
func (f *Finding) Encode() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(f)
	return data.Bytes(), err
}

// ProbeKind decodes a probe, for a pod that has been handed a sampling task.
type ProbeKind struct{}

// Name implements [policy.Kind].
func (ProbeKind) Name() string { return ProbeName }

// Decode implements [policy.Kind].
func (ProbeKind) Decode(stored policy.Stored) (policy.Part, error) {
	p := &probe{}
	return p, json.Unmarshal(stored.Data, p)
}

func (*probe) Kind() string { return ProbeName }

func (*probe) String() string { return "samples of strong branching" }

func (p *probe) Encode() (any, nn.Tensors, error) { return p, nil, nil }

func (p *probe) Apply(use *policy.Use) error {
	if err := use.NeedEngine(); err != nil {
		return err
	}
	e := &expert{probe: *p, observer: branching.Observer{Features: p.Features}, random: rand.New(rand.NewPCG(p.Seed, 0)), began: time.Now()}
	use.Options.NewBrancher = func() branch.Rule { return e } // a task has one thread
	use.Findings[branching.Name] = e.Finding.Encode
	return nil
}

// expert is the branching rule of one sampled solve. At some nodes it records strong branching's scores and
// follows them. At the others it follows pseudocosts, which takes the search to nodes that the expert would not reach.
type expert struct {
	probe
	Finding
	observer branching.Observer
	random   *rand.Rand
	began    time.Time

	root, inExpert time.Duration
	shardStamp     uint64
}

// due says whether to sample a node. A fixed rate would spend a whole solve near the root, where strong branching
// is slowest by far, or leave a small tree with a few samples for a slow root.
func (e *expert) due(inTree time.Duration) bool {
	credit := e.root / 2
	return e.inExpert <= credit || (e.inExpert-credit <= expertPerExploring*(inTree-e.inExpert) && e.random.IntN(2) == 0)
}

func (e *expert) Branch(node branch.Node) branch.Decision {
	now := time.Since(e.began)
	if !e.Branched {
		e.Branched, e.root = true, now
	}
	inTree := now - e.root
	full := len(e.Shard.Samples) >= maxSolveSamples || e.Shard.Bytes >= maxShardBytes
	if full || inTree > min(max(treePerRoot*e.root, e.MinTree), e.MaxTree) {
		return branch.Stop
	}
	if !e.due(inTree) {
		return branch.UsePseudocosts
	}
	defer func() { e.inExpert += time.Since(e.began) - now }()
	candidates := slices.Clone(e.Candidates.At(node))
	if len(candidates) < 2 {
		return branch.UsePseudocosts
	}
	if e.Shortlist > 0 && len(candidates) > e.Shortlist {
		candidates = e.shortlisted(node, candidates)
	}
	g := e.observer.Observe(node, candidates) // before strong branching disturbs the LP
	scores := strongScores(node, candidates, e.Iterations)
	if scores == nil {
		return branch.UsePseudocosts
	}
	matrix, stamp, selection := e.observer.Source()
	if e.shardStamp != stamp {
		e.Shard.SetMatrix(matrix)
		e.shardStamp = stamp
	}
	e.Shard.Add(selection, g, scores)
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
	rest := candidates[e.Shortlist/4:]
	e.random.Shuffle(len(rest), reflect.Swapper(rest))
	return candidates[:e.Shortlist]
}

// strongScores returns the candidates' strong-branching scores, or nil if it was cut short.
// A candidate that provably cannot have the best score is not tried, and gets zero.
//
// A score is the product of the two children's gains, each raised to at least minGain. A candidate with a whole
// value has a child that gains nothing, so it scores at most minGain times the distance to the cutoff.
// The fractional candidates are far fewer, and one of them usually beats that.
func strongScores(node branch.Node, candidates []int32, iterations int) []float32 {
	const minGain, margin = 1e-6, 2
	scores, best := make(map[int32]float64, len(candidates)), 0.0
	try := func(columns []int32) bool {
		gains, complete := node.StrongBranch(columns, iterations)
		for i, gain := range gains {
			scores[columns[i]] = gain.Score
			best = max(best, gain.Score)
		}
		return complete
	}
	if !try(slices.DeleteFunc(slices.Clone(node.Candidates()), func(column int32) bool { return !slices.Contains(candidates, column) })) {
		return nil
	}
	whole := slices.DeleteFunc(slices.Clone(candidates), func(column int32) bool { _, tried := scores[column]; return tried })
	info := node.Info()
	if len(whole) > 0 && best <= margin*minGain*max(info.Cutoff-info.Objective, minGain) && !try(whole) {
		return nil
	}
	ordered := make([]float32, len(candidates))
	for i, column := range candidates {
		ordered[i] = float32(min(scores[column], math.MaxFloat32))
	}
	return ordered
}
