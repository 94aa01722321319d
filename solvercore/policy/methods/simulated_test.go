package methods_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/methods"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching/imitate"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/neighbourhoods"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/start"
	"github.com/espalier-ops/espalier/solvercore/policy/policytest"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/task"
	"github.com/espalier-ops/espalier/solvercore/task/tasktest"
)

// installed is an engine that a simulation never needs to load.
type installed struct{ driver.Engine }

func (installed) Version() (string, error) { return "1", nil }
func (e installed) Tuning() *driver.Tuning { return driver.TuningOf(e.Engine) }

// effects are on log time, by a policy's engine, by the kind of a part, or by a setting as name=value.
type effects map[string]float64

func (e effects) of(p *policy.Policy) float64 {
	sum := e[p.Engine]
	for _, part := range p.Parts {
		sum += e[part.Kind()]
		if _, ok := part.(settings.Part); ok {
			for assignment := range strings.FieldsSeq(part.String()) {
				sum += e[assignment]
			}
		}
	}
	return sum
}

// simulation is the default training, on two workers, of a family whose weeks share their solution.
type simulation struct {
	instances train.Instances
	options   train.Options
	world     tasktest.World
	submitted func(task.Task)
}

func simulate(t *testing.T, typical time.Duration, e effects, seed uint64) *simulation {
	t.Helper()
	method, err := methods.Spec{SampleGoals: learn.Counts{Train: 64, Validation: 8, Test: 8}}.Method()
	if err != nil {
		t.Fatal(err)
	}
	s := &simulation{
		instances: train.Instances{Count: 35, Load: policytest.LoadKnapsack},
		options:   train.Options{Method: method, Seed: int64(seed), Scratch: t.TempDir()},
		world: tasktest.World{Typical: typical, Effect: e.of, Noise: 0.3, Nodes: 10, Seed: seed, Solution: func(int) *task.Solution {
			return &task.Solution{Columns: []int32{1, 2, 3}, Values: []float64{1, 1, 1}}
		}},
	}
	for _, engine := range engines.Auto.Engines {
		s.options.Solver.Engines = append(s.options.Solver.Engines, installed{engine})
	}
	return s
}

func (s *simulation) attempt(ctx context.Context) (*policy.Policy, learn.Report, error) {
	s.options.Executor = &tasktest.Executor{World: s.world, Workers: 2, Submitted: s.submitted}
	return train.Train(ctx, s.instances, s.options)
}

// run also checks what every training's figures must meet.
func (s *simulation) run(t *testing.T) (*policy.Policy, learn.Report) {
	t.Helper()
	p, report, err := s.attempt(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if budget := cmp.Or(s.options.Budget, train.DefaultBudget); report.Seconds > budget.Seconds() {
		t.Errorf("it took %v s of %v", report.Seconds, budget)
	}
	if report.SpeedUp == nil || report.InServiceStays {
		return p, report
	}
	product := 1.0
	for _, kind := range report.Parts {
		if _, timedAlone := report.Gains[kind]; !timedAlone && kind == policy.EngineKind {
			continue
		}
		product *= report.Gains[kind].Ratio
		if report.Gains[kind].Ratio <= 1 {
			t.Errorf("the %s was kept: %s", kind, report.Summary)
		}
	}
	if math.Abs(product/report.SpeedUp.Ratio-1) > 1e-9 {
		t.Errorf("the parts multiply to %v: %s", product, report.Summary)
	}
	return p, report
}

const seeds = 3

// Noise hides the smallest of these gains from about one training in twenty, and a 95% interval misses as often.
func TestPartsThatHelpAreKept(t *testing.T) {
	const trainings, allowedMisses = 12, 1
	e := effects{"highs": -1, "mip_allow_restart=false": -0.4, start.Name: -0.6, neighbourhoods.Name: 0.3}
	var dropped, misjudged []string
	for seed := range uint64(trainings) {
		p, report := simulate(t, 40*time.Second, e, seed).run(t)
		_, promised := p.Promise()
		if p.Engine != "highs" || !slices.Contains(report.Parts, start.Name) || !promised {
			t.Fatalf("seed %d: it promises %v s: %s", seed, p.TypicalSeconds, report.Summary)
		}
		if !slices.Equal(report.Parts, []string{"engine", "settings", "start"}) || e.of(p) != -2 {
			dropped = append(dropped, report.Summary)
		}
		if p.SpeedUp.High < math.Exp(1.5) || p.SpeedUp.Low > math.Exp(2) {
			misjudged = append(misjudged, report.Summary)
		}
	}
	if len(dropped) > allowedMisses || len(misjudged) > allowedMisses {
		t.Errorf("a gain was lost in %q, and misjudged in %q", dropped, misjudged)
	}
}

func TestAnEngineThatPaysOnlyWithItsSettingsIsKeptAndTimedWithThem(t *testing.T) {
	e := effects{"highs": 0.2, "mip_pscost_minreliable=0": -1.2}
	for seed := range uint64(seeds) {
		p, report := simulate(t, 10*time.Second, e, seed).run(t)
		if e.of(p) != -1 || p.SpeedUp == nil || p.SpeedUp.Low > math.E || p.SpeedUp.High < math.E {
			t.Errorf("seed %d: %s", seed, report.Summary)
		}
	}
}

// HiGHS often has no good solution until its root is done, and then finishes at once.
func TestAnEngineThatTrailsEarlyAndFinishesFirstIsChosen(t *testing.T) {
	for seed := range uint64(seeds) {
		s := simulate(t, 80*time.Second, effects{"highs": -1.5}, seed)
		s.world.Late = func(p *policy.Policy) bool { return p.Engine == "highs" }
		if p, report := s.run(t); p.Engine != "highs" {
			t.Errorf("seed %d: %s", seed, report.Summary)
		}
	}
}

func TestAPartThatDoesNotHelpIsDropped(t *testing.T) {
	for seed := range uint64(seeds) {
		e := effects{"highs": 0.5, "separating/emphasis=off": -0.7, start.Name: -math.Log(0.81)}
		p, report := simulate(t, 15*time.Second, e, seed).run(t)
		if !slices.Equal(report.Parts, []string{"settings"}) || e.of(p) != -0.7 {
			t.Errorf("seed %d: %s", seed, report.Summary)
		}
	}
}

func TestAPartThatRacedWellIsDroppedIfTheTrialsDisagree(t *testing.T) {
	e := effects{"highs": -1, start.Name: -1}
	s := simulate(t, 20*time.Second, e, 1)
	s.options.Progress = func(p train.Progress) {
		if p.Stage == learn.Evaluating {
			e[start.Name] = -math.Log(0.81)
		}
	}
	if p, report := s.run(t); slices.Contains(p.Kinds(), start.Name) || !strings.Contains(report.Summary, "start part showed no clear gain") {
		t.Error(report.Summary)
	}
}

func TestDefaultsThatAreBestAreKept(t *testing.T) {
	p, report := simulate(t, 15*time.Second, effects{"highs": 0.4, settings.Name: 0.4, start.Name: 0.4, neighbourhoods.Name: 0.4}, 1).run(t)
	if !p.Untrained() {
		t.Error(report.Summary)
	}
}

func TestWhatThePortfolioLacksIsFound(t *testing.T) {
	e := effects{"separating/maxroundsroot=5": -1, "nodeselection/bfs/stdpriority=999999": -0.7, "branching/inference/priority=99999": -0.8}
	if p, report := simulate(t, 20*time.Second, e, 1).run(t); e.of(p) != -2.5 {
		t.Errorf("%s %v", report.Summary, report.Contents)
	}
}

func TestWhereNothingFinishesTheGapDecidesAndTheSummarySaysSo(t *testing.T) {
	e := effects{"highs": -1, start.Name: -0.7}
	p, report := simulate(t, 100*time.Hour, e, 1).run(t)
	if _, promised := p.Promise(); e.of(p) != -1.7 || promised || !strings.Contains(report.Summary, "Too few solves finished to know") {
		t.Error(report.Summary)
	}
}

func TestASlowFamilyRacesEachPresetAtFullLength(t *testing.T) {
	s := simulate(t, time.Hour, effects{neighbourhoods.Name: -1}, 1)
	var raced []string
	s.submitted = func(race task.Task) {
		if race.Number != 3 || race.Limit != 40*time.Second {
			return
		}
		for _, p := range race.Policies[:3] {
			raced = append(raced, fmt.Sprint(p.Engine, p.Kinds()))
		}
		if params := race.Policies[1].Parts[0].(settings.Part); len(params) != 10 {
			t.Errorf("SCIP's preset sets only %v", params)
		}
	}
	p, report := s.run(t)
	if want := []string{"highs[]", "scip[settings start]", "highs[neighbourhoods]"}; !slices.Equal(raced, want) {
		t.Errorf("it raced %q, want %q", raced, want)
	}
	if !slices.Contains(p.Kinds(), neighbourhoods.Name) {
		t.Error(report.Summary)
	}
}

func TestAShortBudgetStillTriesWhatWasLearned(t *testing.T) {
	s := simulate(t, time.Hour, effects{"highs": 0.3, start.Name: -1.5}, 1)
	s.options.Budget = 30 * time.Second
	if p, report := s.run(t); !slices.Contains(p.Kinds(), start.Name) {
		t.Error(report.Summary)
	}
}

func TestSolvingWithNoLPGetsAFairRunThoughItsGapCannotShowItsWorth(t *testing.T) {
	for seed := range uint64(seeds) {
		e := effects{"lp/solvefreq=-1": -3}
		if p, report := simulate(t, 5*time.Minute, e, seed).run(t); e.of(p) != -3 || !strings.Contains(report.Summary, "no LP") {
			t.Errorf("seed %d: %s", seed, report.Summary)
		}
	}
}

func TestNoTimeGivesTheDefaults(t *testing.T) {
	s := simulate(t, time.Second, effects{"highs": -1}, 1)
	s.options.Budget = time.Millisecond
	if p, report := s.run(t); !p.Untrained() {
		t.Error(report.Summary)
	}
}

func TestNoSolveIsTimedWithItsOwnOrItsNeighboursSolutions(t *testing.T) {
	s, starts := simulate(t, 20*time.Second, effects{start.Name: -1}, 1), 0
	s.options.InService, _ = simulate(t, 20*time.Second, effects{start.Name: -1}, 2).run(t)
	s.submitted = func(submitted task.Task) {
		for _, p := range submitted.Policies {
			at := slices.Index(p.Kinds(), start.Name)
			if at < 0 || len(submitted.Policies) == 1 {
				continue
			}
			starts++
			for _, solution := range p.Parts[at].(*start.Part).Past.List {
				if week, _ := strconv.Atoi(solution.Instance); max(week-submitted.Instance, submitted.Instance-week) <= 2 {
					t.Fatalf("week %d is timed with the solution of week %d", submitted.Instance, week)
				}
			}
		}
	}
	if s.run(t); starts == 0 {
		t.Error("no start was timed")
	}
}

func TestTheHistorysOwnSolutionsSpareTheCollecting(t *testing.T) {
	s := simulate(t, 20*time.Second, effects{start.Name: -1}, 1)
	s.world.Solution = nil
	for week := range s.instances.Count {
		s.instances.Solved = append(s.instances.Solved, week)
	}
	s.instances.Solution = func(int, *milp.Model) []float64 { return append(make([]float64, 15), 1) }
	s.submitted = func(submitted task.Task) {
		if len(submitted.Policies) == 1 {
			t.Errorf("week %d was solved for its solution", submitted.Instance)
		}
	}
	if p, report := s.run(t); !slices.Contains(p.Kinds(), start.Name) {
		t.Error(report.Summary)
	}
}

func TestTheFasterPolicyIsInService(t *testing.T) {
	inService := &policy.Policy{Engine: "scip", Parts: []policy.Part{settings.Part{"lp/pricing": "f"}}}
	for own, stays := range map[float64]bool{-2: true, -0.3: false} {
		s := simulate(t, 20*time.Second, effects{"highs": -1, "lp/pricing=f": own}, 1)
		s.options.InService = inService
		if p, report := s.run(t); (p == inService) != stays || report.InServiceStays != stays || report.OverInService == nil {
			t.Errorf("beside a policy with the effect %v: %s", own, report.Summary)
		}
	}
}

// withSamples makes the trees large, and has each sampled solve give the samples of a real one.
func withSamples(t *testing.T, s *simulation) {
	policytest.NeedEngines(t, engines.Auto)
	runner := &task.Runner{Solver: engines.Auto, Load: policytest.LoadKnapsack}
	var findings map[string][]byte
	s.world.Nodes = 1000
	s.world.Findings = func(p *policy.Policy) map[string][]byte {
		if !slices.Contains(p.Kinds(), imitate.ProbeName) {
			return nil
		}
		if findings == nil {
			probed := &policy.Policy{Engine: "scip", Parts: []policy.Part{settings.Part(policytest.QuickSettings()), p.Parts[len(p.Parts)-1]}}
			record, err := runner.Run(t.Context(), task.Task{Policies: []*policy.Policy{probed}, Window: time.Hour})
			if err != nil {
				t.Fatal(err)
			}
			findings = record.Runs[0].Findings
		}
		return findings
	}
}

func TestANetworkThatDoesNotHelpIsDropped(t *testing.T) {
	s := simulate(t, 10*time.Second, effects{"highs": 1, "branching": 0.5}, 1)
	withSamples(t, s)
	if p, report := s.run(t); slices.Contains(p.Kinds(), "branching") || len(report.Epochs) == 0 {
		t.Errorf("after %d epochs: %s", len(report.Epochs), report.Summary)
	}
}

func TestNoTimeGoesToANetworkWhereNodesAreSlow(t *testing.T) {
	s := simulate(t, 20*time.Second, effects{"highs": 1}, 1)
	s.world.Nodes = 150
	if _, report := s.run(t); report.Solves.Total() > 0 || !strings.Contains(report.Summary, "nodes take too long") {
		t.Errorf("after %d sampling solves: %s", report.Solves.Total(), report.Summary)
	}
}

func TestTrainingResumesInEveryStage(t *testing.T) {
	e := effects{"highs": 1, "separating/emphasis=off": -0.7, start.Name: -0.6, "branching": -0.6}
	s, checkpoints := simulate(t, 20*time.Second, e, 1), policytest.Checkpoints{}
	withSamples(t, s)
	s.options.Checkpoints = checkpoints
	var last train.Progress
	finished := policytest.Checkpoints{}
	for _, stage := range []learn.Stage{learn.Searching, learn.Collecting, imitate.Sampling, imitate.Training, learn.Tuning, learn.Evaluating} {
		ctx, cancel := context.WithCancel(t.Context())
		stoppedAt, entered := last, -1
		work := func(p train.Progress) int { return p.Tasks + len(p.Epochs) }
		s.options.Progress = func(p train.Progress) {
			if p.Elapsed < stoppedAt.Elapsed || len(p.Epochs) < len(stoppedAt.Epochs) || p.Samples.Total() < stoppedAt.Samples.Total() {
				t.Fatalf("it went back from %+v to %+v", stoppedAt, p)
			}
			last = p
			if p.Stage == stage && entered < 0 {
				entered = work(p)
			}
			if p.Stage == stage && work(p) >= entered+3 {
				cancel()
			}
		}
		// A fit takes no simulated time, and so reports no progress: its checkpoints show how far it is.
		s.options.Checkpoints = watched{checkpoints, func(name string) {
			if stage == imitate.Training && strings.HasSuffix(name, imitate.StateName) {
				cancel()
			}
		}}
		_, _, err := s.attempt(ctx)
		cancel()
		if !errors.Is(err, context.Canceled) || last.Stage != stage {
			t.Fatalf("stopping in %s: it got to %s, %v", stage, last.Stage, err)
		}
		for name, data := range checkpoints {
			if earlier, had := finished[name]; had && !slices.Equal(earlier, data) {
				t.Errorf("%s was done again", name)
			}
			if strings.Contains(name, "-task-") || strings.Contains(name, "-stage-") {
				finished[name] = data
			}
		}
	}
	s.options.Progress, s.options.Checkpoints = nil, checkpoints
	p, report := s.run(t)
	if math.Abs(e.of(p)+1.9) > 1e-9 || report.Test == nil {
		t.Errorf("%s %v", report.Summary, report.Contents)
	}
	s.submitted = func(task.Task) { t.Error("a finished training started a task") }
	if _, again := s.run(t); again.Summary != report.Summary || !maps.Equal(again.Contents, report.Contents) {
		t.Errorf("the same records gave %q and then %q", report.Summary, again.Summary)
	}
}

// heir is an executor that begins with an earlier attempt's records.
type heir struct {
	task.Executor
	inherited []*task.Record
}

func (h *heir) Await(ctx context.Context) (*task.Record, error) {
	if len(h.inherited) == 0 {
		return h.Executor.Await(ctx)
	}
	record := h.inherited[0]
	h.inherited = h.inherited[1:]
	return record, nil
}

func TestAnEarlierAttemptsTasksCountWithinTheirStage(t *testing.T) {
	s := simulate(t, 5*time.Second, effects{"highs": -1}, 1)
	var tasks []task.Task
	s.submitted = func(submitted task.Task) { tasks = append(tasks, submitted) }
	s.run(t)

	race, lateTrial := tasks[0], tasks[len(tasks)-1]
	executor := &heir{Executor: &tasktest.Executor{World: s.world, Workers: 2}}
	for name, earlier := range map[string]task.Task{"race": race, "trial": lateTrial} {
		record, _ := s.world.Run(earlier)
		record.Name, record.Inherited = name, earlier.Label
		executor.inherited = append(executor.inherited, record)
	}
	s.options.Executor, s.options.Checkpoints = executor, policytest.Checkpoints{}
	if _, _, err := train.Train(t.Context(), s.instances, s.options); err != nil {
		t.Fatal(err)
	}
	var first, second train.Entry
	journal := train.NewJournal(s.instances, s.options)
	// The attempt's own two tasks have taken the numbers before it.
	if err := errors.Join(journal.Read(t.Context(), "task-0000002", &first), journal.Read(t.Context(), "task-0000003", &second)); err != nil {
		t.Fatal(err)
	}
	if first.Name != "race" || first.Stage != learn.Searching || len(first.Choices) != len(race.Policies) || second.Name == "trial" {
		t.Errorf("the entries are %q in %s with %d choices, and %q", first.Name, first.Stage, len(first.Choices), second.Name)
	}
}

// watched are checkpoints that tell of each write.
type watched struct {
	policytest.Checkpoints
	written func(name string)
}

func (w watched) Write(ctx context.Context, name string, data []byte) error {
	w.written(name)
	return w.Checkpoints.Write(ctx, name, data)
}

func TestBadInput(t *testing.T) {
	withClock := func(data []byte) func(*simulation) {
		return func(s *simulation) {
			s.options.Checkpoints = policytest.Checkpoints{train.NewJournal(s.instances, s.options).Prefix + "clock": data}
		}
	}
	encoder, _ := zstd.NewWriter(nil)
	for want, spoil := range map[string]func(*simulation){
		"at least 8 instances": func(s *simulation) { s.instances.Count = 3 },
		"not negative":         func(s *simulation) { s.options.GapLimit = -1 },
		"clock is damaged":     withClock([]byte("12 s")),
		"format version 3":     withClock(encoder.EncodeAll([]byte{3, 4, 0, 2 * 3}, nil)), // one int in gob
		"week.mps: line 3": func(s *simulation) {
			s.instances.Load = func(int) (task.Instance, error) { return task.Instance{}, input.Errorf("week.mps: line 3") }
		},
	} {
		s := simulate(t, time.Second, nil, 1)
		spoil(s)
		if _, _, err := s.attempt(t.Context()); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an input error with %q", err, want)
		}
	}
	for _, spec := range []methods.Spec{{Name: "best"}, {Features: "all"}} {
		if _, err := spec.Method(); !input.IsError(err) {
			t.Errorf("%+v gave %v", spec, err)
		}
	}
}

func TestAVersion1CheckpointCarriesOver(t *testing.T) {
	checkpoints := policytest.Checkpoints{}
	files, _ := filepath.Glob("testdata/version1/*")
	for _, file := range files {
		checkpoints[filepath.Base(file)], _ = os.ReadFile(file)
	}
	s := simulate(t, 2*time.Second, effects{}, 0)
	s.instances.Count, s.instances.Digest = 8, "knapsacks"
	s.options.Budget, s.options.Checkpoints = 2*time.Minute, checkpoints
	s.world.Solution = nil
	var first *train.Progress
	s.options.Progress = func(p train.Progress) { first = cmp.Or(first, &p) }
	starts := 0
	s.submitted = func(submitted task.Task) {
		if slices.ContainsFunc(submitted.Policies, func(p *policy.Policy) bool { return slices.Contains(p.Kinds(), start.Name) }) {
			starts++
		}
	}
	for range 2 { // the second time must change nothing
		if err := (methods.Spec{}).Upgrade(t.Context(), s.instances, s.options); err != nil {
			t.Fatal(err)
		}
	}
	_, report := s.run(t)
	if first.Stage != imitate.Sampling || first.Solves.Total() != 4 || first.Samples.Train == 0 || first.Elapsed < 30*time.Second {
		t.Errorf("it went on from %+v", first)
	}
	if report.Races <= 40 || starts == 0 {
		t.Errorf("it has %d races, of which %d tried a start from the old solutions", report.Races, starts)
	}
}

func TestARetrainingGoesOnFromTheLastPolicy(t *testing.T) {
	e := effects{"highs": 1, "nodeselection/bfs/stdpriority=999999": -0.7, "branching/inference/priority=99999": -0.8, start.Name: -0.7}
	last, _ := simulate(t, 5*time.Second, e, 1).run(t)
	data, err := last.Encode()
	if err != nil {
		t.Fatal(err)
	}
	s := simulate(t, 5*time.Second, e, 2)
	if s.options.InService, err = parts.Reader(engines.Auto).Decode("last", data); err != nil {
		t.Fatal(err)
	}
	s.instances.Count += 2
	s.options.Budget = 2 * time.Minute
	var raced []*policy.Policy
	s.submitted = func(submitted task.Task) {
		if len(submitted.Policies) > 1 {
			raced = append(raced, submitted.Policies[0])
		} else if submitted.Instance < 35 {
			t.Errorf("week %d was solved again for its solution", submitted.Instance)
		}
	}
	s.run(t)
	// The settings are not in the portfolio, and a start needs solutions.
	if first := raced[0]; math.Abs(e.of(first)+2.2) > 1e-9 {
		t.Errorf("the first race began with %v", first.Parts)
	}
}
