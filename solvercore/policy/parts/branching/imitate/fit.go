package imitate

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/nn/device"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
)

// The papers' recipe.
const (
	batchSize       = 32
	batchesPerEpoch = 312
	maxEpochs       = 312
	learningRate    = 1e-3
	patience        = 10 // epochs without a lower validation loss that end the training
)

const (
	// Half-way to that, the learning rate is cut by this factor.
	plateauCut = 0.2
	// It also falls, in a straight line to a tenth, over this last share of the stage's time.
	coolDown = 0.4
	// validationLimit keeps the measuring after each epoch to about a sixth of the epoch.
	validationLimit = 5000
	// maxFitThreads leaves each thread enough of a batch to be worth its fixed cost.
	maxFitThreads = 8
)

// StateName is what the learner saves its [State] under.
const StateName = "network"

// State is where the next epoch starts from. Adam's moments are not in it, so they start again on a resume.
type State struct {
	Latest, Best Tensors
	// Cuts counts the times that the learning rate has been cut.
	Cuts      int
	Epochs    []learn.Epoch
	BestEpoch int
	Test      *gcnn.Accuracy
	// Device is where the latest epochs were fitted.
	Device string
	// Obstacle says why there is no network.
	Obstacle      string
	NeverBranches bool
}

// Tensors holds a network's parameters by name.
type Tensors map[string][]float32

func snapshot(w *nn.Weights) Tensors {
	w, values := w.Clone(), Tensors{}
	for _, p := range gcnn.Parameters() {
		values[p.Name] = w.Get(p.Value).Data
	}
	return values
}

func (values Tensors) weights() *nn.Weights {
	w := gcnn.ZeroWeights()
	for _, p := range gcnn.Parameters() {
		w.Set(p.Value, values[p.Name])
	}
	return w
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// fit trains the network to imitate the samples, and measures the best epoch's on the test samples.
func (l *Learner) fit(ctx context.Context, view learn.View) error {
	state := &l.state
	state.Obstacle = cmp.Or(l.whyNotSample(view), l.sampler.whyNotFit())
	if state.Obstacle != "" {
		state.NeverBranches = l.sampler.neverBranched() || l.racesNeverBranched()
		return l.save(ctx)
	}
	if err := l.runEpochs(ctx, view); err != nil {
		return err
	}
	if state.Best == nil {
		state.Obstacle = "There is no network, because the models' numbers overflow its single precision."
		return l.save(ctx)
	}
	test, err := gcnn.Measure(ctx, state.Best.weights(), l.sampler.sets[ForTest], l.Loss, l.Goals.Test, l.env.Threads)
	if err != nil || test.Samples == 0 || !finite(test.Loss) {
		return err
	}
	state.Test = &test
	return l.save(ctx)
}

func (l *Learner) save(ctx context.Context) error { return l.saved.Write(ctx, StateName, &l.state) }

func (l *Learner) startingWeights(ctx context.Context) (*nn.Weights, error) {
	if latest := l.state.Latest; latest != nil {
		return latest.weights(), nil
	}
	w := gcnn.NewWeights(uint64(l.env.Seed))
	return w, gcnn.FitPreNorm(ctx, w, l.sampler.sets[ForTraining])
}

func (l *Learner) runEpochs(ctx context.Context, view learn.View) error {
	w, err := l.startingWeights(ctx)
	if err != nil {
		return err
	}
	training := gcnn.Training{Samples: l.sampler.sets[ForTraining], Loss: l.Loss, Threads: min(l.env.Threads, maxFitThreads), Rate: learningRate}
	choice, err := l.env.Device.Choose(gcnn.Trial(w, training, l.random(trialStream, 0).Perm(training.Samples.Len())[:batchSize]))
	if errors.Is(err, device.ErrOverflow) {
		return nil
	} else if err != nil {
		return err
	}
	defer choice.Device.Close()
	trainer, err := gcnn.NewTrainer(choice.Device, w, training)
	if err != nil {
		return err
	}
	defer trainer.Close()
	state := &l.state
	state.Device = choice.String()
	for len(state.Epochs) == 0 || view.Left() > 0 && len(state.Epochs) < maxEpochs && state.stale() < patience {
		epoch, err := l.runEpoch(ctx, view, trainer)
		if err != nil {
			return err
		}
		if err := trainer.Sync(); err != nil {
			return err
		}
		if choice.Device == nn.CPU { // which measures on more threads than it trains on
			epoch.Validation, err = gcnn.Measure(ctx, w, l.sampler.sets[ForValidation], l.Loss, validationLimit, l.env.Threads)
		} else {
			epoch.Validation, err = trainer.Measure(ctx, l.sampler.sets[ForValidation], validationLimit)
		}
		if err != nil || !finite(epoch.TrainLoss+epoch.Validation.Loss) {
			return err
		}
		epoch.Seconds = view.Spent().Seconds()
		state.add(epoch, w)
		if err := l.save(ctx); err != nil {
			return err
		}
	}
	return nil
}

// stale counts the epochs since the best.
func (s *State) stale() int { return len(s.Epochs) - s.BestEpoch }

func (s *State) add(epoch learn.Epoch, w *nn.Weights) {
	s.Epochs = append(s.Epochs, epoch)
	s.Latest = snapshot(w)
	if s.BestEpoch == 0 || epoch.Validation.Loss < s.Epochs[s.BestEpoch-1].Validation.Loss {
		s.BestEpoch, s.Best = len(s.Epochs), s.Latest
	} else if s.stale() == patience/2 {
		s.Cuts++
	}
}

// runEpoch takes at least one step, and stops early when the stage's time is up.
func (l *Learner) runEpoch(ctx context.Context, view learn.View, trainer *gcnn.Trainer) (learn.Epoch, error) {
	order := l.random(epochStream, len(l.state.Epochs)).Perm(l.sampler.sets[ForTraining].Len())
	var epoch learn.Epoch
	for step := range min(batchesPerEpoch, len(order)/batchSize) {
		view.Tick()
		left := view.Left().Seconds() / max(view.Length.Seconds(), 1e-9)
		if ctx.Err() != nil || left <= 0 && step > 0 {
			break
		}
		epoch.LearningRate = learningRate * math.Pow(plateauCut, float64(l.state.Cuts)) * min(max(left/coolDown, 0.1), 1)
		trainer.SetRate(epoch.LearningRate)
		batch, rest := order[step*batchSize:][:batchSize], order[(step+1)*batchSize:]
		loss, err := trainer.Step(batch, rest[:min(len(rest), batchSize)])
		if err != nil {
			return epoch, err
		}
		epoch.TrainLoss += (loss - epoch.TrainLoss) / float64(step+1)
	}
	return epoch, ctx.Err()
}
