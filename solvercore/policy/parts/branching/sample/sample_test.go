package sample

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/klauspost/compress/s2"

	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn/gcnntest"
)

func randomShard(rng *rand.Rand) (*Shard, gcnntest.Samples) {
	shard, samples := &Shard{}, gcnntest.Samples{}
	for range 2 {
		m := gcnntest.Incidence(rng, 5+rng.IntN(30), rng.IntN(30), 3)
		shard.SetMatrix(m)
		for range 3 {
			variables := []int32{0, 1, 2, 3, 4}
			rng.Shuffle(len(variables), reflect.Swapper(variables))
			cut := 1 + rng.IntN(len(variables))
			selected := gcnn.Selection{Candidates: variables[:cut], Fixed: variables[cut:]}
			if m.ByConstraint.Targets() > 0 && rng.IntN(2) == 0 {
				selected.Loose = []int32{0}
			}
			s := gcnntest.SampleOf(rng, m, selected)
			shard.Add(selected, &s.Graph, s.Expert)
			samples = append(samples, s)
		}
	}
	return shard, samples
}

func TestSamplesComeBackInAnyOrder(t *testing.T) {
	set, err := NewSet(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	var all gcnntest.Samples
	for range 10 {
		shard, samples := randomShard(rng)
		if err := set.Add(shard); err != nil {
			t.Fatal(err)
		}
		all = append(all, samples...)
	}
	read := set.NewReader()
	for _, i := range rng.Perm(len(all)) {
		g, expert, err := read(i)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(&all[i].Graph, g, cmpopts.EquateEmpty()) + cmp.Diff(all[i].Expert, expert); diff != "" {
			t.Fatalf("sample %d: %s", i, diff)
		}
	}
	if err := set.Close(); err != nil {
		t.Fatal(err)
	}
}

// FuzzDecoder checks that whatever decodes can go through the network.
func FuzzDecoder(f *testing.F) {
	shard, _ := randomShard(rand.New(rand.NewPCG(2, 1)))
	matrix, _ := s2.Decode(nil, shard.Matrices[0])
	record, _ := s2.Decode(nil, shard.Samples[0].Data)
	f.Add(matrix, record)
	f.Add(matrix[:len(matrix)-4], record)
	f.Add(matrix, record[:len(record)-4])
	scorer := gcnn.NewScorer(gcnn.ZeroWeights())
	f.Fuzz(func(t *testing.T, matrix, record []byte) {
		var d decoder
		if d.setMatrix(s2.Encode(nil, matrix)) != nil {
			return
		}
		if g, expert, err := d.sample(s2.Encode(nil, record)); err == nil && len(scorer.Scores(g)) != len(expert) {
			t.Error("the scores do not match the candidates")
		}
	})
}
