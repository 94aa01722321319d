package navco

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/nn/device"
	"github.com/espalier-ops/espalier/solvercore/optimize/feature"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// DefaultCycleWeight is the thesis's choice of λ.
const DefaultCycleWeight = 0.003

const (
	// A step learns from graphsPerStep graphs, each cut down at random to nodesPerStep nodes.
	graphsPerStep, nodesPerStep = 8, 12
	// By default training takes about defaultSteps, and at least minEpochs.
	defaultSteps, minEpochs = 3000, 10
	learningRate            = 4e-3
	// One graph in heldOutOneIn, up to maxHeldOut, is for validation.
	heldOutOneIn, maxHeldOut = 5, 100
	validations              = 30

	// contextDropout is the chance that a step does not see a variable.
	contextDropout = 0.5
	// The logistic loss's scale fits signSharpness times into the spread of a graph's energies.
	signSharpness, signWeight = 30, 30

	streamTraining = 11
)

// Loss names what the network is trained to predict.
type Loss string

// The losses.
const (
	// EdgeLoss is the thesis's: the squared error of each flow.
	EdgeLoss Loss = "edge"
	// NodeLoss is its predecessor's: the squared error of a score for each node.
	NodeLoss Loss = "node"
	// SignLoss is EdgeLoss plus a logistic loss on each flow's sign, which keeps near ties in order.
	SignLoss Loss = "sign"
)

// Training adjusts the learning. Zeros give the defaults.
type Training struct {
	Seed        int64
	Transform   Transform
	Loss        Loss
	CycleWeight *float64
	Epochs      int
	Device      device.Request
	// Chosen is told the device, before the first step.
	Chosen func(device.Choice)
	// Deadline, if set, ends the training early with the best weights so far.
	Deadline time.Time
	// Progress is called after each validation.
	Progress func(epoch, epochs int, validation Metrics)
}

// Metrics measure a network on some graphs.
type Metrics struct {
	// SignAccuracy is the share of pairs, ties aside, whose flow has the right sign.
	SignAccuracy float64 `json:"signAccuracy"`
	// EdgeLoss is the mean squared error of a flow, and CycleLoss the mean squared curl of a triangle.
	EdgeLoss  float64 `json:"edgeLoss"`
	CycleLoss float64 `json:"cycleLoss"`
	// Curl is the share of the flows' squares that no ranking explains.
	Curl float64 `json:"curl"`
}

// ErrNothingToLearn means that the trials do not tell any rows apart.
var ErrNothingToLearn = errors.New("too few evaluations differ in their outcome to learn from")

// Train learns a recommender from trials, and keeps the weights with the least validation loss.
// Whole contexts are held out, since edges of one context would leak into each other.
func Train(ctx context.Context, s *space.Space, trials []*search.Trial, settings Training) (*Recommender, error) {
	rng := search.Stream(settings.Seed, streamTraining, 0)
	model := &Model{
		Columns: feature.Describe(s.Catalog), Variables: s.Variables,
		Transform: cmp.Or(settings.Transform, Rank), Loss: cmp.Or(settings.Loss, SignLoss),
	}
	model.describeNetwork()
	model.weights = model.network.NewWeights(rng)
	r, err := model.For(s)
	if err != nil {
		return nil, err
	}
	graphs := r.graphsOf(trials, rng)
	if len(graphs) < 2 {
		return nil, ErrNothingToLearn
	}
	heldOut := min(max(len(graphs)/heldOutOneIn, 1), maxHeldOut)
	t := trainer{Recommender: r, settings: settings, rng: rng, validation: graphs[:heldOut], graphs: graphs[heldOut:], cycleWeight: DefaultCycleWeight}
	if settings.CycleWeight != nil {
		t.cycleWeight = *settings.CycleWeight
	}
	if model.weights, err = t.run(ctx); err != nil {
		return nil, err
	}
	return model.For(s)
}

type trainer struct {
	*Recommender
	settings           Training
	cycleWeight        float64
	rng                *rand.Rand
	graphs, validation [][]node
}

func (t *trainer) run(ctx context.Context) (best *nn.Weights, err error) {
	model := t.model
	choice, err := t.settings.Device.Choose(t.trial)
	if err != nil {
		return nil, err
	}
	defer choice.Device.Close()
	if t.settings.Chosen != nil {
		t.settings.Chosen(choice)
	}
	l, err := t.newLearning(choice.Device, model.weights)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	epochs := cmp.Or(t.settings.Epochs, max(defaultSteps/((len(t.graphs)+graphsPerStep-1)/graphsPerStep), minEpochs))
	minLoss := math.Inf(1)
	for epoch, late := 1, false; epoch <= epochs && !late; epoch++ {
		l.SetRate(learningRate * (1 + math.Cos(math.Pi*float64(epoch-1)/float64(epochs))) / 2)
		if err := t.epoch(ctx, l); err != nil {
			return nil, err
		}
		late = !t.settings.Deadline.IsZero() && time.Now().After(t.settings.Deadline)
		if !late && (epochs-epoch)%max(epochs/validations, 1) != 0 {
			continue
		}
		if err := l.Sync(); err != nil {
			return nil, err
		}
		metrics := t.measure(t.validation)
		loss := metrics.EdgeLoss
		if model.Loss == SignLoss {
			loss = 1 - metrics.SignAccuracy
		}
		if loss <= minLoss && metrics.EdgeLoss+metrics.CycleLoss < math.MaxFloat64 {
			best, minLoss, model.Validation = model.weights.Clone(), loss, metrics
		}
		if model.Epochs = epoch; t.settings.Progress != nil && best != nil {
			t.settings.Progress(epoch, epochs, model.Validation)
		}
	}
	if best == nil {
		return nil, input.Errorf("the energies are too large to learn under the %s transform; use rank", model.Transform)
	}
	return best, nil
}

// learning is the network on the device that trains it.
type learning struct {
	*nn.Optimizer
	learner *nn.Learner
	inputs  *nn.Batch
}

func (t *trainer) newLearning(on nn.Device, w *nn.Weights) (*learning, error) {
	optimizer, err := nn.NewOptimizer(on, w, learningRate)
	if err != nil {
		return nil, err
	}
	learner, err := optimizer.NewLearner(t.model.network.output)
	if err != nil {
		optimizer.Close()
		return nil, err
	}
	return &learning{optimizer, learner, optimizer.NewBatch()}, nil
}

// trial draws nothing at random, so that the choice of a device does not change the training.
func (t *trainer) trial(on nn.Device) (nn.Trial, error) {
	l, err := t.newLearning(on, t.model.weights.Clone())
	if err != nil {
		return nn.Trial{}, err
	}
	graphs := cut(t.graphs[:min(len(t.graphs), graphsPerStep)])
	backprop := func() (float64, error) {
		t.batch.load(t.model.network, graphs...)
		return t.backprop(l, graphs)
	}
	return nn.Trial{Optimizer: l.Optimizer, Backprop: backprop, Close: l.Close}, nil
}

// cut returns each graph's first nodes.
func cut(graphs [][]node) [][]node {
	short := make([][]node, len(graphs))
	for g, graph := range graphs {
		short[g] = graph[:min(len(graph), nodesPerStep)]
	}
	return short
}

// backprop takes the graphs that the batch was loaded with.
func (t *trainer) backprop(l *learning, graphs [][]node) (float64, error) {
	t.batch.feed(t.model.network, l.inputs)
	return l.learner.Backprop(l.inputs, t.lossOf(graphs))
}

func (t *trainer) epoch(ctx context.Context, l *learning) error {
	t.rng.Shuffle(len(t.graphs), func(i, j int) { t.graphs[i], t.graphs[j] = t.graphs[j], t.graphs[i] })
	for graphs := range slices.Chunk(t.graphs, graphsPerStep) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, graph := range graphs {
			t.rng.Shuffle(len(graph), func(i, j int) { graph[i], graph[j] = graph[j], graph[i] })
		}
		graphs = cut(graphs)
		t.batch.load(t.model.network, graphs...)
		t.dropContext()
		if _, err := t.backprop(l, graphs); err != nil {
			return err
		}
		if err := l.Step(); err != nil {
			return err
		}
	}
	return nil
}

// lossOf averages the loss over the graphs.
func (t *trainer) lossOf(graphs [][]node) nn.Loss {
	return func(output, gradient nn.Matrix) (loss float64) {
		for _, graph := range graphs {
			var predicted, slopes flows
			predicted, output.Data = t.model.network.take(output.Data, len(graph))
			slopes, gradient.Data = t.model.network.take(gradient.Data, len(graph))
			if predicted.byNode {
				loss += nodeLoss(graph, predicted, slopes, 1/float64(len(graphs)))
			} else {
				loss += t.edgeLoss(graph, predicted, slopes, 1/float64(len(graphs)))
			}
		}
		return loss
	}
}

func nodeLoss(graph []node, predicted, slopes flows, weight float64) (loss float64) {
	weight /= float64(len(graph))
	for i, score := range predicted.output {
		miss := float64(score) - graph[i].energy
		loss, slopes.output[i] = loss+weight*miss*miss, float32(2*weight*miss)
	}
	return loss
}

// edgeLoss is L_edge + λ L_cycle. What the potentials leave unexplained is an orthogonal projection of
// the flows, so the cycle term's gradient needs no term for the potentials' own change.
func (t *trainer) edgeLoss(graph []node, predicted, slopes flows, weight float64) (loss float64) {
	size, potentials := len(graph), predicted.potentials()
	weight *= 2 / float64(size*size)
	byEnergy := func(a, b node) int { return cmp.Compare(a.energy, b.energy) }
	spread := slices.MaxFunc(graph, byEnergy).energy - slices.MinFunc(graph, byEnergy).energy
	for i := range graph {
		for j := range i {
			flow := predicted.at(j, i)
			miss, cyclic := flow-(graph[i].energy-graph[j].energy), flow-(potentials[i]-potentials[j])
			value, slope := miss*miss+3*t.cycleWeight*cyclic*cyclic, 2*miss+6*t.cycleWeight*cyclic
			if sign := float64(cmp.Compare(graph[i].order, graph[j].order)); t.model.Loss == SignLoss && sign != 0 && spread > 0 {
				margin := sign * flow * signSharpness / spread
				tail := math.Exp(-math.Abs(margin))
				wrong := tail / (1 + tail)
				if margin < 0 {
					wrong = 1 - wrong
				}
				value += spread * spread / signSharpness * (max(-margin, 0) + math.Log1p(tail)) * signWeight
				slope -= spread * sign * wrong * signWeight
			}
			loss += weight * value
			slopes.output[j*size+i], slopes.output[i*size+j] = float32(weight*slope/2), float32(-weight*slope/2)
		}
	}
	return loss
}

// Measure scores the recommender on trials, under the transform that it was trained with.
func (r *Recommender) Measure(trials []*search.Trial) Metrics {
	return r.measure(r.graphsOf(trials, search.Stream(0, streamTraining, 1)))
}

func (r *Recommender) measure(graphs [][]node) Metrics {
	var right, untied, pairs, misses, total, cyclic float64
	for _, graph := range graphs {
		predicted := r.predict(graph)
		graphTotal, graphCyclic := predicted.squares(predicted.potentials())
		total, cyclic, pairs = total+graphTotal, cyclic+graphCyclic, pairs+float64(len(graph)*len(graph))/2
		for i := range graph {
			for j := range i {
				flow, order := predicted.at(j, i), graph[i].order-graph[j].order
				miss := flow - (graph[i].energy - graph[j].energy)
				misses += miss * miss
				if order != 0 {
					untied++
				}
				if flow*order > 0 {
					right++
				}
			}
		}
	}
	return Metrics{SignAccuracy: right / max(untied, 1), EdgeLoss: misses / max(pairs, 1), CycleLoss: 3 * cyclic / max(pairs, 1), Curl: cyclic / max(total, 1e-300)}
}

// dropContext hides each variable from some steps, as there are too few contexts to rule out a chance pattern in them.
func (t *trainer) dropContext() {
	context := t.batch.context
	for j := range context.Cols {
		if t.rng.Float64() < contextDropout {
			for i := range context.Rows {
				context.Row(i)[j] = 0
			}
		}
	}
}
