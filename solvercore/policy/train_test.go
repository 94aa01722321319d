package policy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
)

// knapsacks are tiny and still need a tree, because their values follow their weights closely.
func knapsacks(items, rows int) Instances {
	return Instances{Count: MinInstances, Source: "knapsacks", Load: func(i int) (Instance, error) {
		rng, model := rand.New(rand.NewPCG(uint64(i), 9)), &milp.Model{Maximize: true}
		for range items {
			model.AddBinary("", float64(rng.IntN(100)))
		}
		for range rows {
			terms := make([]milp.Term, items)
			for j := range terms {
				terms[j] = milp.Term{Column: j, Value: float64(1 + rng.IntN(1000))}
				model.Columns[j].Cost += terms[j].Value
			}
			model.AddRow("", -milp.Inf, float64(250*items), terms...)
		}
		return Instance{Name: fmt.Sprint("knapsack-", i), Model: model}, nil
	}}
}

func bruteForce(model *milp.Model) (best float64) {
	values := make([]float64, len(model.Columns))
	for set := range 1 << len(values) {
		for j := range values {
			values[j] = float64(set >> j & 1)
		}
		if objective := model.Objective(values); objective > best && model.Check(values) == nil {
			best = objective
		}
	}
	return best
}

// The training ends on counts rather than on time, so that the test holds on a busy machine.
func TestTrainResumesInEveryStage(t *testing.T) {
	needSCIP(t)
	paperGoals := sampleGoals
	sampleGoals = [roles]int{2 * batchSize, 8, 8}
	defer func() { sampleGoals = paperGoals }()

	instances, store := knapsacks(16, 3), &memory{files: map[string][]byte{}}
	options := Options{Method: Paper, Features: Extended, Budget: time.Hour, Threads: 2, Checkpoints: store, Scratch: t.TempDir()}
	writes, earlier := map[string]int{}, Report{}
	// Each attempt is stopped after so many writes of one kind of checkpoint.
	for _, stop := range []struct {
		name  string
		after int
		got   func(Report) int
	}{
		{solvePrefix, 2, func(r Report) int { return r.Solves.Total() }},
		{stateName, 4, func(r Report) int { return len(r.Epochs) }},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		store.written = func(name string) {
			if writes[name]++; strings.Contains(name, stop.name) {
				if stop.after--; stop.after == 0 {
					cancel()
				}
			}
		}
		_, report, err := Train(ctx, instances, options)
		if cancel(); !errors.Is(err, context.Canceled) || stop.got(report) < 2 {
			t.Fatalf("stopping at %s: got %+v, %v", stop.name, report, err)
		}
		earlier = report
	}
	store.written = func(name string) { writes[name]++ }
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options.Progress = func(p Progress) {
		if p.Trials > 0 {
			cancel()
		}
	}
	_, evaluating, err := Train(ctx, instances, options)
	if err != nil && !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}

	var last Progress
	options.Progress = func(p Progress) { last = p }
	p, report, err := Train(t.Context(), instances, options)
	if err != nil {
		t.Fatal(err)
	}
	for name, count := range writes {
		if strings.Contains(name, solvePrefix) && count > 1 {
			t.Errorf("%s was sampled %d times", name, count)
		}
	}
	if diff := cmp.Diff(earlier.Epochs, report.Epochs[:len(earlier.Epochs)]); diff != "" || report.Samples != earlier.Samples {
		t.Errorf("samples went from %v to %v, and epochs changed: %s", earlier.Samples, report.Samples, diff)
	}
	for _, trial := range evaluating.Trials {
		if diff := cmp.Diff(trial, report.Trials[trial.Number]); diff != "" {
			t.Errorf("a trial was run again: %s", diff)
		}
	}
	if last.Stage != Done || last.Elapsed.Seconds() < report.Seconds || report.Seconds < report.Epochs[len(report.Epochs)-1].Seconds {
		t.Errorf("the last progress is %+v after %v s", last, report.Seconds)
	}
	if _, err := json.Marshal(report); err != nil || report.Test == nil || p.SpeedUp == nil || p.SpeedUp.Instances != 3 {
		t.Errorf("got %+v, %v", report, err)
	}
	checkSolves(t, roundTrip(t, p), load(t, instances, 100))
}

func checkSolves(t *testing.T, p *Policy, unseen Instance) {
	t.Helper()
	options := driver.Options{Params: quickSettings()}
	use := p.Apply(unseen.Model, &options)
	result, err := engines.Auto.Solve(t.Context(), unseen.Model, options)
	if want := bruteForce(unseen.Model); err != nil || result.Status != milp.Optimal || math.Abs(result.Objective-want) > 1e-6 {
		t.Errorf("got %v %v (%v), want the optimum %v", result.Status, result.Objective, err, want)
	}
	if use.Decisions() == 0 || use.Decisions() > result.Nodes {
		t.Errorf("the network made %d decisions in %d nodes", use.Decisions(), result.Nodes)
	}
}

func TestAFamilyThatNeverBranches(t *testing.T) {
	needSCIP(t)
	p, report, err := Train(t.Context(), knapsacks(3, 1), Options{Method: Paper, Scratch: t.TempDir()})
	if err != nil || !report.NeverBranches || len(p.Parts()) > 0 || !strings.Contains(report.Summary, "never branches") {
		t.Fatalf("got %+v, %v", report, err)
	}
	roundTrip(t, p)
}

func TestInstancesThatOutlastTheBudget(t *testing.T) {
	needSCIP(t)
	began := time.Now()
	p, report, err := Train(t.Context(), family("jobshop", "15x15", 20), Options{Method: Paper, Budget: 500 * time.Millisecond, Threads: 1})
	if err != nil || report.NeverBranches || len(p.Parts()) > 0 || !strings.Contains(report.Summary, "larger budget") {
		t.Errorf("got %+v, %v", report, err)
	}
	if took := time.Since(began); took > 10*time.Second { // a single root takes longer
		t.Errorf("it took %v", took)
	}
}

func TestBadInput(t *testing.T) {
	needSCIP(t)
	few, unreadable := knapsacks(3, 1), knapsacks(3, 1)
	few.Count = 3
	unreadable.Load = func(int) (Instance, error) { return Instance{}, input.Errorf("week.mps: line 3") }
	withState := func(data []byte) Options {
		o := Options{Method: Auto, Features: Extended, Budget: time.Minute}
		o.Checkpoints = &memory{files: map[string][]byte{newJournal(knapsacks(3, 1), o).prefix + stateName: data}}
		return o
	}
	newer := compressor().EncodeAll([]byte{3, 4, 0, 2 * (checkpointVersion + 1)}, nil) // one int in gob
	for want, c := range map[string]struct {
		instances Instances
		options   Options
	}{
		"at least 8 instances": {few, Options{}},
		"auto or paper":        {knapsacks(3, 1), Options{Method: "best"}},
		"not negative":         {knapsacks(3, 1), Options{Budget: -1}},
		"week.mps: line 3":     {unreadable, Options{}},
		"is damaged":           {knapsacks(3, 1), withState([]byte("nonsense"))},
		"format version 2":     {knapsacks(3, 1), withState(newer)},
	} {
		if _, _, err := Train(t.Context(), c.instances, c.options); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an input error with %q", err, want)
		}
	}
}

func TestEachInstanceHasOneRole(t *testing.T) {
	for count := MinInstances; count < 60; count++ {
		tr := &training{instances: Instances{Count: count}, options: Options{Seed: int64(count)}}
		tr.split()
		all := slices.Sorted(slices.Values(slices.Concat(tr.pools[:]...)))
		if len(all) != count || len(slices.Compact(all)) != count || len(tr.pools[forValidation]) < 1 || len(tr.pools[forTest]) < 3 {
			t.Errorf("%d instances were split as %v", count, tr.pools)
		}
	}
}

func TestNothingIsSampledOnceThereCanBeNoNetwork(t *testing.T) {
	const reason = "The settings solve no LP."
	tr := &training{state: state{NoNetwork: reason}}
	if err := errors.Join(tr.gather(t.Context()), tr.fit(t.Context())); err != nil || tr.state.NoNetwork != reason || tr.state.Report.NeverBranches {
		t.Errorf("got %+v, %v", tr.state, err)
	}
}
