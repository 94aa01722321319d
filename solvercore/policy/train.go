package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
	"github.com/espalier-ops/espalier/solvercore/policy/sample"
	"github.com/espalier-ops/espalier/solvercore/policy/settings"
)

// Train learns a policy for the family that the instances belong to, within the budget.
//
// A training that finds nothing to gain is no error: its policy is SCIP's defaults, and the report says why.
// If ctx is cancelled, Train saves its finished work and returns the context's error with the report so far.
func Train(ctx context.Context, instances Instances, options Options) (*Policy, Report, error) {
	t := &training{instances: instances, began: cmp.Or(options.Began, time.Now())}
	if err := options.complete(instances); err != nil {
		return nil, Report{}, err
	}
	if _, err := (scip.Engine{}).Version(); err != nil {
		return nil, Report{}, err
	}
	t.options, t.journal = options, newJournal(instances, options)
	t.split()
	if err := t.resume(ctx); err != nil {
		return nil, Report{}, err
	}
	stop := t.keepTime(ctx)
	err := t.runStages(ctx)
	stop()
	if err = errors.Join(err, t.closeSamples(), t.journal.write(ctx, clockName, t.spent())); err != nil {
		return nil, t.state.Report, err
	}
	policy := t.conclude()
	t.tell()
	return policy, t.state.Report, nil
}

// stage is a step of the training. Its function resumes from the state, and returns by state.StageEnd.
type stage struct {
	name  Stage
	share float64 // of the time that is left when it starts
	run   func(*training, context.Context) error
}

// The stages after Searching solve under state.Report.Settings.
var stages = []stage{
	{Searching, 0.28, (*training).search},
	{Collecting, 0.25, (*training).collect},
	{Sampling, 0.3, (*training).gather},
	{Training, 0.25, (*training).fit},
	{Tuning, 0.6, (*training).tune},
	{Evaluating, 1, (*training).evaluate},
}

// paperShares replace those above, since that method has only three stages.
var paperShares = map[Stage]float64{Sampling: 0.5, Training: 0.6, Evaluating: 1}

// paperSettings are those of Gasse et al.: no cuts below the root, and no restarts.
func paperSettings() driver.Params {
	return driver.Params{"separating/maxrounds": "0", "presolving/maxrestarts": "0"}
}

type training struct {
	instances Instances
	options   Options
	journal   journal
	began     time.Time     // this attempt
	earlier   time.Duration // spent by earlier attempts
	pools     [roles][]int  // the instances of each role
	samples   [roles]*sample.Set
	pending   atomic.Int64 // samples of solves that are still running

	// mu guards state and samples against the clock's goroutine, and against other workers within a stage.
	mu    sync.Mutex
	state state
	past  pastSolutions
}

// state is what an attempt resumes from, beside the sampled solves.
type state struct {
	Stage                int           // in stages
	StageStart, StageEnd time.Duration // by the training's clock; zero until the stage starts
	Spent                time.Duration
	Report               Report
	Profile              Profile
	// Finishes says that some solve of a whole instance has finished, and Branches that one has finished or grown a tree unsplit.
	Finishes, Branches bool
	// Endless is what [settings.Endless] says of the tuning.
	Endless bool
	// Choices are the search's best: of the settings alone, then with a start on offer, then with the network too.
	Choices []settings.Choice
	Fit     fitState
	// NoNetwork says why, once it is clear that there will be no network.
	NoNetwork string
}

// GobEncode stores the state as JSON, because gob would turn a gap of zero into a missing one.
func (s *state) GobEncode() ([]byte, error) { return json.Marshal(s) }

// GobDecode reverses GobEncode.
func (s *state) GobDecode(data []byte) error { return json.Unmarshal(data, s) }

// role is the use of an instance. No instance has two, so test samples and trials are on unseen instances.
type role int

const (
	forTraining role = iota
	forValidation
	forTest
	roles
)

// The streams of random numbers that the seed gives.
const (
	splitStream = iota << 32
	solveStream
	epochStream
	subMIPStream
)

func (t *training) random(stream, number int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(t.options.Seed), uint64(stream+number)))
}

func (t *training) split() {
	const fewestTests, mostInstances = 3, 1 << 20
	order := t.random(splitStream, 0).Perm(min(t.instances.Count, mostInstances))
	validation := len(order) / 6
	held := validation + max(validation, fewestTests)
	t.pools = [roles][]int{forValidation: order[:validation], forTest: order[validation:held], forTraining: order[held:]}
}

func (t *training) resume(ctx context.Context) error {
	if err := errors.Join(t.journal.read(ctx, stateName, &t.state), t.journal.read(ctx, clockName, &t.earlier),
		t.journal.read(ctx, pastName, &t.past)); err != nil {
		return err
	}
	t.earlier = max(t.earlier, t.state.Spent)
	if report := &t.state.Report; report.Method == "" {
		report.Method, report.Features, report.Candidates = t.options.Method, t.options.Features, Fractional
		if t.options.Method == Paper {
			report.Settings, report.Candidates = paperSettings(), Unfixed
		}
		if t.options.Method == WithoutNetwork {
			t.state.NoNetwork = "No network was asked for."
		}
		for r := range roles {
			*report.Instances.of(r) = len(t.pools[r])
		}
	}
	return nil
}

func (t *training) runStages(ctx context.Context) error {
	// The margin lets the last solves notice their limit, and the caller store the policy.
	end := t.options.Budget - min(t.options.Budget/30, 5*time.Second)
	for s := &t.state; s.Stage < len(stages); {
		current := stages[s.Stage]
		if t.options.Method == Paper {
			current.share = paperShares[current.name]
		}
		if s.StageStart == 0 {
			if err := t.save(ctx, func() {
				s.StageStart = t.spent()
				s.StageEnd = s.StageStart + time.Duration(current.share*float64(max(end-s.StageStart, 0)))
			}); err != nil {
				return err
			}
		}
		var err error
		if current.share > 0 {
			err = current.run(t, ctx)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return err
		}
		if err := t.save(ctx, func() { s.Stage, s.StageStart, s.StageEnd = s.Stage+1, 0, 0 }); err != nil {
			return err
		}
	}
	return nil
}

// save changes the state and writes it out.
func (t *training) save(ctx context.Context, change func()) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	t.state.Spent = t.spent()
	return t.journal.write(ctx, stateName, &t.state)
}

func (t *training) spent() time.Duration { return t.earlier + time.Since(t.began) }

func (t *training) stageLeft() time.Duration { return t.state.StageEnd - t.spent() }

func (t *training) stageLength() time.Duration { return t.state.StageEnd - t.state.StageStart }

// keepTime reports progress, and stores the time spent so that even a killed attempt's time counts.
func (t *training) keepTime(ctx context.Context) (stop func()) {
	t.tell()
	stopTelling := every(250*time.Millisecond, t.tell)
	stopStoring := every(min(max(t.options.Budget/100, time.Second), 10*time.Second), func() {
		_ = t.journal.write(ctx, clockName, t.spent()) // a store that stays broken fails the next checkpoint
	})
	return func() {
		stopTelling()
		stopStoring()
	}
}

// every calls f at each interval, until stop returns.
func every(interval time.Duration, f func()) (stop func()) {
	var running sync.WaitGroup
	stopped := make(chan struct{})
	running.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				f()
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
	}
}

func (t *training) tell() {
	if t.options.Progress == nil {
		return
	}
	t.mu.Lock()
	report := &t.state.Report
	p := Progress{
		Stage: Done, Elapsed: t.spent(), Budget: t.options.Budget,
		Samples: report.Samples.Total() + int(t.pending.Load()), Epoch: len(report.Epochs), Trials: len(report.Trials),
	}
	if t.state.Stage < len(stages) {
		p.Stage = stages[t.state.Stage].name
	}
	if p.Epoch > 0 {
		last := report.Epochs[p.Epoch-1].Validation
		p.Loss, p.Accuracy = last.Loss, last.At1
	}
	if report.Test != nil {
		p.Accuracy = report.Test.At1
	}
	t.mu.Unlock()
	t.options.Progress(p)
}
