package policy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy/sample"
)

var (
	// sampleGoals are the paper's.
	sampleGoals = [roles]int{100_000, 20_000, 20_000}
	// fewestSamples are needed to train and to measure a network at all.
	fewestSamples = [roles]int{batchSize, 1, 1}
)

const (
	maxScratchBytes = 8 << 30
	// maxRepeats bounds how often an instance is solved, each time with a new seed.
	maxRepeats = 50
	// rootSolvesToGiveUp is how many solves must all end at the root to show that the family never branches.
	rootSolvesToGiveUp = 24
	// overtime is the part of the stage's length by which it may run late while it has too few samples.
	overtime = 0.5
)

// solveRecord is the checkpoint of one sampled solve.
type solveRecord struct {
	role               role // these two are in the checkpoint's name
	turn               int  // among the solves of its role
	Branched, Finished bool
	Shard              sample.Shard
}

// gatherer hands out solves and takes in their samples. The training's mutex guards it.
type gatherer struct {
	*training
	turns            [roles]int // the next of each role
	running          [roles]int
	sources          [roles][]func() (source, error) // set when sub-MIPs are sampled
	branched, atRoot int                             // solves that branched, and that finished without
}

// gather solves instances on all threads, and stores strong-branching samples from them.
func (t *training) gather(ctx context.Context) error {
	if t.state.NoNetwork != "" {
		return nil
	}
	g, err := t.restoreSamples(ctx)
	if err != nil {
		return err
	}
	group, solving := errgroup.WithContext(ctx)
	solving, enough := context.WithCancel(solving)
	defer enough()
	if t.options.Method == Auto && !t.state.Branches {
		g.sources = g.newSources(solving)
	}
	stop := every(20*time.Millisecond, func() {
		if g.done() {
			enough()
		}
	})
	for range t.options.Threads {
		group.Go(func() error {
			for solving.Err() == nil && !g.done() {
				if more, err := g.sampleOne(solving); !more || err != nil {
					return err
				}
			}
			return nil
		})
	}
	err = group.Wait()
	stop()
	t.mu.Lock()
	defer t.mu.Unlock()
	report := &t.state.Report
	report.SubMIPs = g.sources[forTraining] != nil
	report.NeverBranches = g.branched == 0 && g.atRoot > 0 && !report.SubMIPs
	t.state.NoNetwork = g.obstacle()
	return err
}

// restoreSamples opens the sample sets, and fills them with the solves of earlier attempts.
func (t *training) restoreSamples(ctx context.Context) (*gatherer, error) {
	for r := range roles {
		var err error
		if t.samples[r], err = sample.NewSet(t.options.Scratch); err != nil {
			return nil, err
		}
	}
	t.mu.Lock()
	t.state.Report.Solves, t.state.Report.Samples = Counts{}, Counts{}
	t.mu.Unlock()
	names, err := t.journal.list(ctx, solvePrefix)
	if err != nil {
		return nil, err
	}
	g := &gatherer{training: t}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4) // hides a remote store's latency
	for _, name := range names {
		group.Go(func() error {
			var record solveRecord
			_, _ = fmt.Sscanf(name, solveName, &record.role, &record.turn)
			if name != fmt.Sprintf(solveName, record.role, record.turn) || record.role < 0 || record.role >= roles {
				return nil // such as the temporary file of a write that was killed
			}
			if err := t.journal.read(ctx, name, &record); err != nil {
				return err
			}
			return g.add(&record)
		})
	}
	return g, group.Wait()
}

func (t *training) closeSamples() (err error) {
	for _, set := range t.samples {
		if set != nil {
			err = errors.Join(err, set.Close())
		}
	}
	return err
}

func (g *gatherer) done() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	var bytes int64
	tooFew := false
	for r, set := range g.samples {
		bytes, tooFew = bytes+set.Bytes(), tooFew || set.Len() < fewestSamples[r]
	}
	late := -g.stageLeft()
	return bytes >= maxScratchBytes || (g.branched == 0 && g.atRoot >= rootSolvesToGiveUp) ||
		(late >= 0 && !tooFew) || late.Seconds() >= overtime*g.stageLength().Seconds()
}

// next starts a record for the role that is furthest from its goal, or returns nil if none needs more.
func (g *gatherer) next() *solveRecord {
	g.mu.Lock()
	defer g.mu.Unlock()
	perSolve := 1 + g.state.Report.Samples.Total()/max(g.state.Report.Solves.Total(), 1)
	var record *solveRecord
	var least float64
	for r := range roles {
		if g.samples[r].Len() >= sampleGoals[r] || g.turns[r] >= maxRepeats*len(g.pools[r]) {
			continue
		}
		// Counting turns keeps a role whose instances give no samples from taking every solve.
		expected := g.samples[r].Len() + perSolve*g.running[r]
		if share := float64(max(expected, perSolve*g.turns[r]/4)+g.turns[r]) / float64(sampleGoals[r]); record == nil || share < least {
			record, least = &solveRecord{role: r, turn: g.turns[r]}, share
		}
	}
	if record != nil {
		g.turns[record.role]++
		g.running[record.role]++
	}
	return record
}

func (g *gatherer) newExpert(record *solveRecord) *expert {
	// There is time for some 60 instances where roots are quick, and for a few of each role where they are not.
	threadTime := g.stageLength() * time.Duration(g.options.Threads)
	return &expert{
		observer:   observer{features: g.options.Features},
		candidates: g.state.Report.Candidates, effort: efforts[g.options.Method], pending: &g.pending, shuffle: g.options.shuffleLabels, began: time.Now(),
		rng:      g.random(solveStream, record.turn*int(roles)+int(record.role)),
		shortest: threadTime / 60, longest: min(threadTime/10, g.stageLength()/2),
	}
}

// sampleOne samples one solve. It returns false if there is none left to do.
func (g *gatherer) sampleOne(ctx context.Context) (bool, error) {
	record := g.next()
	if record == nil {
		return false, nil
	}
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.running[record.role]--
	}()
	instance, err := g.instanceFor(record)
	if err != nil || instance.Model == nil {
		return err == nil, err
	}
	e := g.newExpert(record)
	result, err := g.solve(ctx, instance, driver.Options{Params: g.state.Report.Settings, Seed: int64(e.rng.Int32()), NewBrancher: func() branch.Rule { return e }})
	if err != nil {
		return false, err
	}
	if ctx.Err() != nil && len(e.shard.Samples) == 0 {
		return false, nil
	}
	record.Branched, record.Finished, record.Shard = e.branched, result.Status.Finished(), e.shard
	if err := g.journal.write(ctx, fmt.Sprintf(solveName, record.role, record.turn), record); err != nil {
		return false, err
	}
	g.pending.Add(-int64(len(e.shard.Samples)))
	return true, g.add(record)
}

// instanceFor returns no model if there is no solution to cut a sub-MIP around.
func (g *gatherer) instanceFor(record *solveRecord) (Instance, error) {
	sources := g.sources[record.role]
	if sources == nil {
		pool := g.pools[record.role]
		return g.load(pool[record.turn%len(pool)])
	}
	whole, err := sources[record.turn%len(sources)]()
	if err != nil || whole.values == nil {
		return Instance{}, err
	}
	return subMIP(whole, g.random(subMIPStream, record.turn)), nil
}

func (g *gatherer) add(record *solveRecord) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	s, r := &g.state, record.role
	*s.Report.Solves.of(r)++
	*s.Report.Samples.of(r) += len(record.Shard.Samples)
	g.turns[r] = max(g.turns[r], record.turn+1)
	if record.Branched {
		g.branched++
	} else if record.Finished {
		g.atRoot++
	}
	return g.samples[r].Add(&record.Shard)
}

// obstacle says why no network can be trained on the samples, if none can.
func (g *gatherer) obstacle() string {
	switch samples := g.state.Report.Samples; {
	case g.state.Report.NeverBranches:
		return fmt.Sprintf("The family never branches: all %d finished solves ended at the root, so there is no branching to learn.", g.atRoot)
	case g.branched == 0:
		return "No solve got past its root in the time for sampling, so there is no network; give a larger budget or smaller instances."
	case samples.Train < fewestSamples[forTraining] || samples.Validation < fewestSamples[forValidation]:
		return fmt.Sprintf("There is no network, because %d training and %d validation samples are too few; give a larger budget or more instances.",
			samples.Train, samples.Validation)
	}
	return ""
}
