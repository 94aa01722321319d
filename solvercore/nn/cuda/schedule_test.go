//go:build cgo

package cuda

import (
	"math/rand/v2"
	"testing"
)

func TestOnlyDependenciesAcrossRowsCostALaunch(t *testing.T) {
	var s schedule
	var x, hidden, other, gathered buffer
	op := func(tiles int, read *buffer, how access, written *buffer) {
		s.touch(read, how)
		s.touch(written, writeOwn)
		s.add(tiles)
	}
	op(3, &x, readOwn, &hidden)
	op(5, &hidden, readAny, &gathered)
	op(3, &x, readOwn, &other)
	op(3, &hidden, readOwn, &other)
	launches := s.launches(10)
	if len(launches) != 2 || len(launches[0].ops) != 3 || launches[0].blocks != 3 || launches[1].blocks != 5 {
		t.Errorf("got %+v", launches)
	}
}

// Two ops that do not commute must be in launches that follow each other, or in order on the same blocks.
func TestRandomProgramsKeepTheirDependencies(t *testing.T) {
	type use struct {
		buffer int
		how    access
	}
	type place struct{ launch, position, firstBlock int }
	var s schedule
	buffers := make([]buffer, 24)
	tilesOf := func(buffer int) int { return 1 + buffer%3 }
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		uses, tiles := make([][]use, 40), make([]int, 40)
		for op := range uses {
			tiles[op] = 1 + rng.IntN(3)
			for _, b := range rng.Perm(len(buffers))[:3] {
				if how := access(rng.IntN(4)); !how.own() || tilesOf(b) == tiles[op] {
					uses[op] = append(uses[op], use{b, how})
					s.touch(&buffers[b], how)
				}
			}
			s.add(tiles[op])
		}
		places, maxOps := map[int]place{}, 2+rng.IntN(20)
		for i, l := range s.launches(maxOps) {
			for position, p := range l.ops {
				places[p.op] = place{i, position, p.firstBlock}
				if position >= maxOps || p.firstBlock+tiles[p.op] > l.blocks {
					t.Fatalf("seed %d: op %d is outside its launch", seed, p.op)
				}
			}
		}
		s.reset()
		if len(places) != len(uses) {
			t.Fatalf("seed %d: %d ops are launched", seed, len(places))
		}
		for later := range uses {
			for earlier := range later {
				first, second := places[earlier], places[later]
				chained := first.launch == second.launch && first.firstBlock == second.firstBlock && first.position < second.position
				for _, a := range uses[earlier] {
					for _, b := range uses[later] {
						safe := first.launch < second.launch || chained && a.how.own() && b.how.own()
						if a.buffer == b.buffer && !a.how.commutes(b.how) && !safe {
							t.Fatalf("seed %d: op %d at %+v does not follow op %d at %+v", seed, later, second, earlier, first)
						}
					}
				}
			}
		}
	}
}
