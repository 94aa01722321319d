//go:build cgo

package cuda

import "slices"

// access is how an op touches a buffer. Each of the op's blocks has a tile of rows as its own.
type access int

const (
	readOwn  access = iota
	writeOwn        // which may read as well
	readAny
	addAny // atomically
)

// commutes reports whether two accesses to one buffer may happen in either order, or together.
func (a access) commutes(b access) bool {
	reads := func(a access) bool { return a == readOwn || a == readAny }
	return reads(a) && reads(b) || a == addAny && b == addAny
}

func (a access) own() bool { return a == readOwn || a == writeOwn }

// schedule packs ops into launches, each op as early as its dependencies allow.
//
// Blocks cannot wait for each other within a launch. So an op can share a launch with one that it depends on only if
// both keep to their own rows of the buffers that they share. The two then belong to one chain, which the same blocks
// run in order. Any other dependency puts the op on a later level. Chains on one level run side by side.
type schedule struct {
	ops     []scheduled
	touches map[*buffer][]touch
	// What the op that is being added depends on.
	follows, chainsTo []int
}

type scheduled struct {
	tiles int
	level int
	chain int // an op of the same chain; following these leads to the one that stands for it
}

type touch struct {
	op  int
	how access
}

// touch notes an access by the op that add is called for next.
func (s *schedule) touch(b *buffer, how access) {
	next := len(s.ops)
	for _, earlier := range s.touches[b] {
		switch {
		case earlier.op == next || earlier.how.commutes(how):
		case earlier.how.own() && how.own():
			s.chainsTo = append(s.chainsTo, earlier.op)
		default:
			s.follows = append(s.follows, earlier.op)
		}
	}
	if s.touches == nil {
		s.touches = map[*buffer][]touch{}
	}
	s.touches[b] = append(s.touches[b], touch{next, how})
}

// add places an op with the given number of tiles.
func (s *schedule) add(tiles int) {
	added := scheduled{tiles: tiles, chain: len(s.ops)}
	for _, op := range s.follows {
		added.level = max(added.level, s.ops[op].level+1)
	}
	for _, op := range s.chainsTo {
		added.level = max(added.level, s.ops[op].level)
	}
	s.ops = append(s.ops, added)
	for _, op := range s.chainsTo {
		if s.ops[op].level == added.level {
			s.ops[s.chainOf(op)].chain = added.chain
		}
	}
	s.follows, s.chainsTo = s.follows[:0], s.chainsTo[:0]
}

func (s *schedule) chainOf(op int) int {
	for s.ops[op].chain != op {
		op = s.ops[op].chain
	}
	return op
}

type launch struct {
	ops    []placed
	blocks int
}

type placed struct{ op, firstBlock int }

// launches returns the launches in order. A level with more than maxOps ops is cut into several.
func (s *schedule) launches(maxOps int) []launch {
	var levels [][]int
	for op, o := range s.ops {
		for len(levels) <= o.level {
			levels = append(levels, nil)
		}
		if o.tiles > 0 {
			levels[o.level] = append(levels[o.level], op)
		}
	}
	var launches []launch
	for _, level := range levels {
		for ops := range slices.Chunk(level, maxOps) {
			launches = append(launches, s.place(ops))
		}
	}
	return launches
}

// place gives each chain its blocks. Chains of a single tile, which are products of weights, come first:
// one that started last would hold up the next launch.
func (s *schedule) place(ops []int) launch {
	l := launch{ops: make([]placed, len(ops))}
	firstBlocks := map[int]int{}
	for _, single := range []bool{true, false} {
		for i, op := range ops {
			if (s.ops[op].tiles == 1) != single {
				continue
			}
			chain := s.chainOf(op)
			if _, ok := firstBlocks[chain]; !ok {
				firstBlocks[chain] = l.blocks
				l.blocks += s.ops[op].tiles
			}
			l.ops[i] = placed{op, firstBlocks[chain]}
		}
	}
	return l
}

func (s *schedule) reset() {
	s.ops = s.ops[:0]
	for b, touches := range s.touches {
		s.touches[b] = touches[:0]
	}
}
