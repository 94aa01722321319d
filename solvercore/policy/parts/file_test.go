package parts_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/decomposition"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/neighbourhoods"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/start"
	"github.com/espalier-ops/espalier/solvercore/policy/past"
	"github.com/espalier-ops/espalier/solvercore/policy/policytest"
)

var reader = parts.Reader(engines.Auto)

func encode(tb testing.TB, p *policy.Policy) []byte {
	tb.Helper()
	data, err := p.Encode()
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func roundTrip(t *testing.T, p *policy.Policy) *policy.Policy {
	t.Helper()
	data := encode(t, p)
	loaded, err := reader.Decode("policy.safetensors", data)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(encode(t, loaded), data) {
		t.Error("the policy changed on its way through a file")
	}
	return loaded
}

func network() *branching.Part {
	return &branching.Part{Candidates: branching.Fractional, Features: branching.Extended, Weights: gcnn.NewWeights(1)}
}

func solutionsOf(model *milp.Model, solutions ...[]float64) past.Solutions {
	var archive past.Archive
	for k, values := range solutions {
		archive.Add(k, "", model, values)
	}
	return archive.Solutions(math.MaxInt)
}

func everyKind() *policy.Policy {
	solutions := solutionsOf(policytest.Knapsack(0), make([]float64, 16))
	return &policy.Policy{
		Engine: "scip", TrainedOn: policy.Provenance{Instances: 36}, SpeedUp: &policy.SpeedUp{Ratio: 2, Low: 1.5, High: 2.5, Instances: 6},
		Parts: []policy.Part{
			settings.Part(policytest.QuickSettings()),
			&start.Part{Past: solutions},
			neighbourhoods.Part{},
			&decomposition.Part{Past: solutions, Multipliers: decomposition.Multipliers{Rows: []string{"link"}, Values: []float64{-2}}},
			network(),
		},
	}
}

func TestEveryKindSurvivesAFile(t *testing.T) {
	p := roundTrip(t, everyKind())
	if len(p.Parts) != len(parts.Kinds) || p.TrainedOn.Instances != 36 || p.SpeedUp.Low != 1.5 {
		t.Fatalf("got %+v", p)
	}
	for k, part := range p.Parts {
		if part.Kind() != parts.Kinds[k].Name() || part.String() == "" {
			t.Errorf("part %d is %s: %s", k, part.Kind(), part)
		}
	}
	if p := roundTrip(t, &policy.Policy{}); !p.Untrained() {
		t.Errorf("got %+v", p)
	}
}

// stranger is a part from a later release.
type stranger struct{ policy.Part }

func (stranger) Kind() string                     { return "oracle" }
func (stranger) Encode() (any, nn.Tensors, error) { return 1, nil, nil }

func TestDamageIsAnInputError(t *testing.T) {
	good := encode(t, everyKind())
	replaced := func(old, changed string) []byte { return bytes.Replace(good, []byte(old), []byte(changed), 1) }
	holding := func(engine string, part policy.Part) []byte {
		return encode(t, &policy.Policy{Engine: engine, Parts: []policy.Part{part}})
	}
	withNetwork := func(edit func(*branching.Part)) []byte {
		part := network()
		edit(part)
		return holding("scip", part)
	}
	outside := past.Solutions{Names: []string{"x"}, List: []past.Solution{{Nonzero: []int32{1}, Values: []float64{1}}}}
	flipped := slices.Clone(good)
	flipped[len(flipped)-1000] ^= 1
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "not a safetensors file"},
		{[]byte("NAME model\nROWS\n"), "not a safetensors file"},
		{good[:len(good)-1], "cut short"},
		{make([]byte, policy.MaxFileBytes+1), "larger than"},
		{flipped, "checksum"},
		{replaced(":36", ":37"), "checksum"},
		{replaced("espalier-policy", "espalier-design"), "not espalier-policy"},
		{replaced(`"version":"2"`, `"version":"3"`), "format version 3"},
		{replaced(`[64,1]`, `[1,64]`), "head.1.weight"},
		{holding("scip", settings.Part{"numerics/feastol": "1"}), "may not set"},
		{holding("scip", settings.Part{"limits/gap": "1"}), "may not set"},
		{holding("scip", settings.Part{"visual/vbcfilename": "tree"}), "may not set"},
		{holding("scip", settings.Part{"separating/maxrounds": "many"}), "not a value"},
		{holding("highs", settings.Part{"mip_rel_gap": "1"}), "may not set"},
		{holding("highs", &start.Part{Params: driver.Params{"log_file": "x"}}), "may not set"},
		{holding("highs", &start.Part{Past: outside}), "solutions are damaged"},
		{holding("highs", &decomposition.Part{Multipliers: decomposition.Multipliers{Rows: []string{"link"}}}), "differ in number"},
		{holding("simplex", settings.Part{}), "upgrade"},
		{holding("scip", stranger{}), "upgrade"},
		{withNetwork(func(p *branching.Part) { p.Candidates = "all" }), "candidates"},
		{withNetwork(func(p *branching.Part) { p.Features = "" }), "features"},
		{withNetwork(func(p *branching.Part) { p.Params = driver.Params{"limits/gap": "1"} }), "may not set"},
		{withNetwork(func(p *branching.Part) {
			first := gcnn.Parameters()[0]
			p.Weights.Set(first.Value, slices.Repeat([]float32{float32(math.NaN())}, first.Rows*first.Cols))
		}), "not finite"},
	} {
		_, err := reader.Decode("weekly", c.data)
		if !input.IsError(err) || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "weekly") {
			t.Errorf("got %v, want an input error with %q", err, c.want)
		}
	}
}

func version1(t *testing.T, name string) *policy.Policy {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "version1", name+".safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	p, err := reader.Decode(name, data)
	if err != nil {
		t.Fatal(err)
	}
	return roundTrip(t, p)
}

func TestVersion1PoliciesOpenWholeAndWork(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	model := policytest.Knapsack(9)
	optimum := policytest.BruteForce(model)
	for name, c := range map[string]struct {
		kinds  []string
		recipe start.Recipe
	}{
		"defaults":       {},
		"lazy-rows":      {kinds: []string{"settings"}},
		"recall":         {kinds: []string{"settings", "start"}},
		"polish":         {[]string{"settings", "start"}, start.Recipe{Improve: true}},
		"agreed-network": {[]string{"settings", "start", "branching"}, start.Recipe{Agreement: 0.8}},
	} {
		p := version1(t, name)
		if !slices.Equal(p.Kinds(), c.kinds) || p.TrainedOn.Samples != 640 || !p.Suits(model) || len(p.TrainedOn.Profile) == 0 {
			t.Fatalf("%s: got %+v", name, p)
		}
		var options driver.Options
		use := p.Apply(engines.Auto, model, &options)
		result, err := engines.Auto.Solve(t.Context(), model, options)
		if err != nil || result.Status != milp.Optimal || result.Objective != optimum || !slices.Equal(use.Applied, c.kinds) {
			t.Errorf("%s: got %+v with %v, %v", name, result.Outcome, use.Applied, err)
		}
		if len(c.kinds) < 2 {
			continue
		}
		part := p.Parts[1].(*start.Part)
		if part.Recipe != c.recipe || len(part.Past.List) != 4 || use.Notes != nil || p.SpeedUp.Ratio != 2 || options.Params["heuristics/emphasis"] != "off" {
			t.Errorf("%s: the start is %v, with the notes %q and the parameters %v", name, part, use.Notes, options.Params)
		}
		if len(c.kinds) == 3 && (use.Decisions.Load() == 0 || options.BranchLevels != 10 || p.Parts[2].(*branching.Part).Accuracy.At1 != 0.5) {
			t.Errorf("%s: the network is %v, and made %d decisions", name, p.Parts[2], use.Decisions.Load())
		}
	}
}

func TestAVersion1SplitBecomesADecompositionWithItsMultipliers(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	p, model := version1(t, "split"), policytest.Generated(t, "deliveries", "70", 1).Model
	firstBound := func(gap float64) (bound float64) { // of the blocks, as there is none until they give one
		options := driver.Options{Limits: milp.Limits{Gap: gap}, Progress: func(p milp.Progress) {
			if bound == 0 && !math.IsInf(p.Bound, 0) {
				bound = p.Bound
			}
		}}
		p.Apply(engines.Auto, model, &options)
		if result, err := engines.Auto.Solve(t.Context(), model, options); err != nil || result.Status != milp.GapLimit || result.Nodes > 0 {
			t.Fatalf("got %+v, %v", result.Outcome, err)
		}
		return bound
	}
	part := p.Parts[1].(*decomposition.Part)
	if len(part.Multipliers.Values) != 60 || len(part.Past.List) != 1 {
		t.Fatalf("got %v", part)
	}
	learned := firstBound(0.1)
	*part = decomposition.Part{}
	if cold := firstBound(10); cold >= learned {
		t.Errorf("the first bound is %v with the multipliers and %v without", learned, cold)
	}
}

// FuzzDecode signs what it makes up, as the checksum would otherwise turn all of it away.
func FuzzDecode(f *testing.F) {
	format := nn.Format{Name: "espalier-policy", Version: 2, DescriptionKey: "policy"}
	seeds := [][]byte{encode(f, everyKind())}
	for _, name := range []string{"polish", "lazy-rows"} {
		data, _ := os.ReadFile(filepath.Join("testdata", "version1", name+".safetensors"))
		seeds = append(seeds, data)
	}
	for _, data := range seeds {
		var description json.RawMessage
		if _, err := format.Decode(data, &description); err != nil {
			f.Fatal(err)
		}
		f.Add([]byte(description))
	}
	f.Add(seeds[1])
	model := policytest.Knapsack(0)
	f.Fuzz(func(t *testing.T, data []byte) {
		if signed, err := format.EncodeTensors(json.RawMessage(data), nil); err == nil {
			data = signed
		}
		p, err := reader.Decode("fuzzed", data)
		if err != nil && !input.IsError(err) {
			t.Fatal(err)
		}
		if err == nil {
			p.Apply(engines.Auto, model, &driver.Options{})
		}
	})
}
