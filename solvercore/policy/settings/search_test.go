package settings

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
	"github.com/espalier-ops/espalier/solvercore/policy/allowed"
)

func TestEveryLevelIsAllowedAndKeepsTheOptimum(t *testing.T) {
	if _, err := (scip.Engine{}).Version(); err != nil {
		t.Skip(err)
	}
	instance, err := generate.New("setcover", "60x60", 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	var optima []float64
	owners := map[string]string{}
	for _, f := range factors {
		for _, l := range f.levels {
			params := Choice{f.name: l.name}.Params()
			result, err := engines.Auto.Solve(t.Context(), instance.Model, driver.Options{Params: params})
			if err = errors.Join(err, allowed.Check(params)); err != nil || result.Status != milp.Optimal {
				t.Errorf("%s %s: %s, %v", f.name, l.name, result.Status, err)
			}
			optima = append(optima, result.Objective)
			for name := range params {
				if owner := owners[name]; owner != "" && owner != f.name && owner != "relaxation" && owner != Network {
					t.Errorf("%s and %s both set %s", owner, f.name, name)
				}
				owners[name] = f.name
			}
		}
	}
	if slices.Min(optima) != slices.Max(optima) {
		t.Errorf("the optima differ: %v", optima)
	}
	for _, choice := range portfolio {
		for name := range choice {
			if !slices.ContainsFunc(factors, func(f factor) bool { return f.name == name && choice.level(f) > 0 }) {
				t.Errorf("%v names a level of %s that does not exist", choice, name)
			}
		}
	}
}

// world is a simulated family whose best settings are known, with its own clock.
type world struct {
	typical time.Duration
	effects map[string]float64 // on log time, by "parameter=value"

	mu     sync.Mutex
	random *rand.Rand
	spent  time.Duration
	saved  [][]Run
}

func newWorld(typical time.Duration, seed uint64) *world {
	return &world{typical: typical, random: rand.New(rand.NewPCG(seed, 0)), effects: map[string]float64{
		"separating/emphasis=off": -1.5, "separating/maxroundsroot=5": -0.8, "branching/pscost/priority=99999": 0.4,
		"heuristics/emphasis=off": 1, "conflict/enable=false": -0.5, "lp/pricing=d": -0.5, "presolving/emphasis=off": 1,
		"lp/solvefreq=-1": 3,
	}}
}

const bestEffect = -2.5

func (w *world) effect(params driver.Params) (sum float64) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		sum += w.effects[name+"="+params[name]]
	}
	return sum
}

func (w *world) solve(instance int, options driver.Options) milp.Result {
	w.mu.Lock()
	defer w.mu.Unlock()
	hardness := rand.New(rand.NewPCG(uint64(instance), 1)).NormFloat64() * 0.7
	needed := time.Duration(float64(w.typical) * math.Exp(hardness+w.effect(options.Params)+0.35*w.random.NormFloat64()))
	result := milp.Result{CPU: min(needed, options.Limits.Time)}
	result.Status, result.Elapsed, result.Objective, result.Bound = milp.Optimal, result.CPU, 100, 100
	if needed > options.Limits.Time {
		result.Status, result.Bound = milp.TimeLimit, 100-1e-3*needed.Seconds()/options.Limits.Time.Seconds()
	}
	w.spent += result.CPU
	return result
}

func (w *world) options(length time.Duration) Options {
	return Options{
		Instances: 30, Threads: 1, Length: length, MaxHeats: 150, Heats: w.saved,
		Left: func() time.Duration { w.mu.Lock(); defer w.mu.Unlock(); return length - w.spent },
		Save: func(heats [][]Run) error { w.saved = slices.Clone(heats); return nil },
		Open: func(instance int) (Solver, error) {
			return func(_ context.Context, choice Choice, options driver.Options) (milp.Result, error) {
				options.Params = choice.Params()
				options.Params[Network], options.Params[Start] = choice[Network], choice[Start]
				return w.solve(instance, options), nil
			}, nil
		},
	}
}

func best(ctx context.Context, options Options) (Choice, error) {
	heats, err := Search(ctx, options)
	return Best(heats, options.Offered...), err
}

func TestALearnedPartIsChosenOnlyIfOfferedAndFaster(t *testing.T) {
	w := newWorld(40*time.Second, 1)
	w.effects[Network+"="+Everywhere] = -0.7
	for _, level := range []string{Recall, FixUnanimous, FixUsual, Polish} {
		w.effects[Start+"="+level] = 0.4
	}
	if choice, err := best(t.Context(), w.options(5*time.Minute)); err != nil || choice[Network] != "" {
		t.Errorf("before the offer: got %v, %v", choice, err)
	}
	options := w.options(10 * time.Minute)
	options.Offered = []string{Everywhere, NearRoot, Recall, FixUnanimous, FixUsual, Polish}
	if choice, err := best(t.Context(), options); err != nil || choice[Network] != Everywhere || choice[Start] != "" {
		t.Errorf("got %v, %v", choice, err)
	}
}

func TestSettingsAreRacedOnBlocksWhereTheWholeModelIsTooSlow(t *testing.T) {
	w := newWorld(10*time.Minute, 1)
	w.effects[Start+"="+Split] = -4.5
	options := w.options(10 * time.Minute)
	options.Offered = []string{Split}
	if choice, err := best(t.Context(), options); err != nil || choice[Start] != Split || choice["cuts"] != "off" || !timed(w.saved[0]) {
		t.Errorf("got %v, %v", choice, err)
	}
}

func TestFindsWhatThePortfolioLacks(t *testing.T) {
	const length = 15 * time.Minute
	for seed := range uint64(3) {
		w := newWorld(40*time.Second, seed)
		choice, err := best(t.Context(), w.options(length))
		if err != nil || w.effect(choice.Params()) != bestEffect || w.spent > length {
			t.Errorf("seed %d: got %v after %v, %v", seed, choice, w.spent, err)
		}
	}
}

func TestPrefersALevelThatMasksOthersOnlyIfItBeatsThemAll(t *testing.T) {
	w := newWorld(40*time.Second, 1)
	w.effects["lp/solvefreq=-1"], w.effects["presolving/maxrestarts=0"] = -2.5, -0.5
	choice, err := best(t.Context(), w.options(10*time.Minute))
	if err != nil || choice.UsesLP() || choice["cuts"] != "" || choice["restarts"] != "off" {
		t.Errorf("got %v, %v", choice, err)
	}
	w = newWorld(40*time.Second, 1)
	w.effects["lp/solvefreq=-1"] = -0.5 // with its other parameters, better than the default but worse than cuts off
	if choice, err = best(t.Context(), w.options(15*time.Minute)); err != nil || !choice.UsesLP() {
		t.Errorf("got %v, %v", choice, err)
	}
}

func TestJudgesByTheGapWhenNothingFinishes(t *testing.T) {
	w := newWorld(100*time.Hour, 1)
	choice, err := best(t.Context(), w.options(15*time.Minute))
	if err != nil || choice["cuts"] != "off" || w.effect(choice.Params()) > -1.5 {
		t.Errorf("got %v, %v", choice, err)
	}
}

func TestAPoorGapOnHardInstancesDoesNotHideTheQuickestSetting(t *testing.T) {
	for seed := range uint64(5) {
		w := newWorld(15*time.Second, seed)
		w.effects["lp/solvefreq=-1"] = -2
		options := w.options(8 * time.Minute)
		open := options.Open
		options.Open = func(instance int) (Solver, error) {
			if instance >= portfolioHeats {
				return open(instance)
			}
			return func(_ context.Context, choice Choice, options driver.Options) (milp.Result, error) {
				w.spent += options.Limits.Time
				result := milp.Result{CPU: options.Limits.Time}
				result.Status, result.Objective, result.Bound = milp.TimeLimit, 100, 70
				if choice.UsesLP() {
					result.Bound = 97
				}
				return result, nil
			}, nil
		}
		if choice, err := best(t.Context(), options); err != nil || choice.UsesLP() {
			t.Errorf("seed %d: got %v, %v", seed, choice, err)
		}
	}
}

func TestRunsGetShorterOnlyWhereDeepTreesNeverFinish(t *testing.T) {
	for nodes, want := range map[int64]time.Duration{deepNodes: 5 * time.Second, 1: 20 * time.Second} {
		w := newWorld(time.Hour, 1)
		options := w.options(10 * time.Minute)
		options.Open = func(instance int) (Solver, error) {
			return func(_ context.Context, _ Choice, options driver.Options) (milp.Result, error) {
				result := w.solve(instance, options)
				result.Nodes = nodes
				return result, nil
			}, nil
		}
		heats, err := Search(t.Context(), options)
		if err != nil || heats[0][0].Elapsed != 20*time.Second || heats[portfolioHeats][0].Elapsed != want {
			t.Errorf("with %d nodes: got %v, %v", nodes, heats, err)
		}
	}
}

func TestKeepsDefaultsThatAreBest(t *testing.T) {
	w := newWorld(4*time.Second, 1)
	for _, f := range factors {
		for _, l := range f.levels {
			for name, value := range l.params {
				w.effects[name+"="+value] = 0.4
			}
		}
	}
	if choice, err := best(t.Context(), w.options(25*time.Minute)); err != nil || len(choice) > 0 {
		t.Errorf("got %v, %v", choice, err)
	}
}

func TestNoTimeGivesTheDefaults(t *testing.T) {
	if choice, err := best(t.Context(), newWorld(time.Second, 1).options(0)); err != nil || len(choice) > 0 {
		t.Errorf("got %v, %v", choice, err)
	}
}

func TestResumesWithoutRepeatingWork(t *testing.T) {
	const length = 15 * time.Minute
	w := newWorld(40*time.Second, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := w.options(length)
	options.Threads = 3
	left := options.Left
	options.Left = func() time.Duration {
		if left() < length/4 {
			cancel()
		}
		return left()
	}
	if _, err := best(ctx, options); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	before := slices.Concat(w.saved...)
	choice, err := best(t.Context(), w.options(length))
	after := slices.Concat(w.saved...)
	if err != nil || choice.Params()[scip.SeparatingEmphasis] != "off" || len(before) < 30 || len(after) <= len(before) || after[len(before)-1].Seconds != before[len(before)-1].Seconds {
		t.Errorf("got %v from %d and then %d runs, %v", choice, len(before), len(after), err)
	}
}
