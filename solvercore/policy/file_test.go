package policy

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
)

func untrained() *Policy {
	return &Policy{
		Settings:  paperSettings(),
		Network:   &Network{Candidates: Fractional, Features: Extended, weights: gcnn.NewWeights(1)},
		TrainedOn: Provenance{Source: "weeks/", Instances: 36, Method: Auto},
		SpeedUp:   &SpeedUp{2, 1.5, 2.5, 6},
	}
}

func encode(tb testing.TB, p *Policy) []byte {
	tb.Helper()
	data, err := p.Encode()
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func roundTrip(t *testing.T, p *Policy) *Policy {
	t.Helper()
	data := encode(t, p)
	loaded, err := Decode("policy.safetensors", data)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(encode(t, loaded), data) {
		t.Error("the policy changed on its way through a file")
	}
	return loaded
}

func TestRoundTrip(t *testing.T) {
	if p := roundTrip(t, untrained()); p.TrainedOn.Instances != 36 || p.SpeedUp.Low != 1.5 || len(p.Parts()) != 2 {
		t.Errorf("got %+v", p)
	}
	if p := roundTrip(t, &Policy{}); len(p.Parts()) != 0 {
		t.Errorf("got %+v", p)
	}
}

func TestDamageIsAnInputError(t *testing.T) {
	good := encode(t, untrained())
	replaced := func(old, changed string) []byte { return bytes.Replace(good, []byte(old), []byte(changed), 1) }
	edited := func(edit func(*Policy)) []byte {
		p := untrained()
		edit(p)
		return encode(t, p)
	}
	setting := func(name, value string) []byte { return edited(func(p *Policy) { p.Settings[name] = value }) }
	flipped := slices.Clone(good)
	flipped[len(flipped)-1000] ^= 1
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "not a safetensors file"},
		{[]byte("NAME model\nROWS\n"), "not a safetensors file"},
		{good[:len(good)-1], "cut short"},
		{make([]byte, MaxFileBytes+1), "larger than"},
		{flipped, "checksum"},
		{replaced(":36", ":37"), "checksum"},
		{replaced("espalier-policy", "espalier-design"), "not espalier-policy"},
		{replaced(`"version":"1"`, `"version":"2"`), "format version 2"},
		{replaced(`[64,1]`, `[1,64]`), "head.1.weight"},
		{setting("numerics/feastol", "1"), "may not set"},
		{setting("limits/gap", "1"), "may not set"},
		{setting("visual/vbcfilename", "tree"), "may not set"},
		{setting("separating/maxrounds", "many"), "not a value"},
		{edited(func(p *Policy) { p.Network.Candidates = "all" }), "candidates"},
		{edited(func(p *Policy) { p.Network.Features = "" }), "features"},
		{edited(func(p *Policy) {
			first := gcnn.Parameters()[0]
			p.Network.weights.Set(first.Value, slices.Repeat([]float32{float32(math.NaN())}, first.Rows*first.Cols))
		}), "not finite"},
	} {
		if _, err := Decode("weekly", c.data); !input.IsError(err) || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "weekly") {
			t.Errorf("got %v, want an input error with %q", err, c.want)
		}
	}
}

func TestApplyKeepsTheCallersParameters(t *testing.T) {
	p, options := untrained(), driver.Options{Params: driver.Params{"separating/maxrounds": "3"}}
	p.Apply(&milp.Model{}, &options)
	if options.Params["separating/maxrounds"] != "3" || options.Params["presolving/maxrestarts"] != "0" || p.Settings["separating/maxrounds"] != "0" {
		t.Errorf("got %v, and the policy has %v", options.Params, p.Settings)
	}
}

func TestThreadsDivideTheTreeOnlyForAProofWithLPs(t *testing.T) {
	needSCIP(t)
	model := load(t, knapsacks(16, 3), 0).Model
	proof := driver.Options{Threads: 2, Params: quickSettings()}
	for _, options := range []*driver.Options{&proof, {Limits: milp.Limits{Gap: 0.01}}, {Params: driver.Params{"lp/solvefreq": "-1"}}} {
		if untrained().Apply(model, options); options.ShareTree != (options == &proof) {
			t.Errorf("got %+v", options)
		}
	}
	result, err := engines.Auto.Solve(t.Context(), model, proof)
	if err != nil || result.Status != milp.Optimal || math.Abs(result.Objective-bruteForce(model)) > 1e-6 {
		t.Errorf("got %+v, %v", result.Outcome, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(f, &Policy{Settings: paperSettings()}))
	f.Add([]byte("\x35\x00\x00\x00\x00\x00\x00\x00" + `{"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}x`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Decode("fuzzed", data); err != nil && !input.IsError(err) {
			t.Error(err)
		}
	})
}
