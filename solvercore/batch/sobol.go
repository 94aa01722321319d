package batch

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

const (
	// sobolBits is the precision of a coordinate. It also bounds the number of points, above [MaxDesigns].
	sobolBits = 32
	// sobolCandidates is how many sets of initial direction numbers are tried for each dimension.
	sobolCandidates = 32
)

// judgedSizes are the base-2 logarithms of the sample sizes at which a dimension's projections are judged.
var judgedSizes = []int{5, 7, 9, 11}

// directions is one dimension's generator matrix: entry k is the coordinate of point 2^k, as a binary fraction.
type directions [sobolBits]uint32

// Sobol is Sobol's low-discrepancy sequence with a random digital shift. It is most even when count is a power of two.
func Sobol(_, dimensions int, seed int64) Points {
	matrices := sobolMatrices(dimensions)
	return func(point, dimension int) float64 {
		x := uint32(hash(uint64(seed), uint64(dimension)))
		for rest := uint32(point); rest != 0; rest &= rest - 1 {
			x ^= matrices[dimension][bits.TrailingZeros32(rest)]
		}
		return float64(x) / (1 << sobolBits)
	}
}

// sobolMatrices gives each dimension after the first the next primitive polynomial. Any odd initial numbers
// make a Sobol sequence, but careless ones leave stripes in some pairs of dimensions. So each dimension keeps
// the candidate whose pairs with the earlier ones are most even.
func sobolMatrices(dimensions int) []directions {
	matrices := make([]directions, 1, dimensions)
	for k := range sobolBits {
		matrices[0][k] = 1 << (sobolBits - 1 - k)
	}
	digits := [][]uint32{matrices[0].digits()}
	rng := rand.New(rand.NewPCG(0, 0))
	for polynomial := uint32(3); len(matrices) < dimensions; polynomial += 2 {
		if !isPrimitive(polynomial) {
			continue
		}
		best, minCost := directions{}, math.MaxInt
		for range sobolCandidates {
			candidate, cost := newDirections(polynomial, rng), 0
			own := candidate.digits()
			for i := 0; i < len(digits) && cost < minCost; i++ {
				for _, size := range judgedSizes {
					cost += 1 << (2 * unevenness(own, digits[i], size))
				}
			}
			if cost < minCost {
				best, minCost = candidate, cost
			}
		}
		matrices, digits = append(matrices, best), append(digits, best.digits())
	}
	return matrices
}

// isPrimitive reports whether the powers of x reach every non-zero remainder of a polynomial over GF(2).
func isPrimitive(polynomial uint32) bool {
	degree := bits.Len32(polynomial) - 1
	for power, order := uint32(1), 1; ; order++ {
		if power <<= 1; power>>degree != 0 {
			power ^= polynomial
		}
		if power == 1 {
			return order == 1<<degree-1
		}
	}
}

// newDirections draws the initial numbers, and extends them by the polynomial's recurrence.
func newDirections(polynomial uint32, rng *rand.Rand) (v directions) {
	degree := bits.Len32(polynomial) - 1
	for k := range degree {
		v[k] = (rng.Uint32() | 1) << (sobolBits - 1 - k)
	}
	for k := degree; k < sobolBits; k++ {
		v[k] = v[k-degree] >> degree
		for back := 1; back <= degree; back++ {
			v[k] ^= (polynomial >> (degree - back) & 1) * v[k-back]
		}
	}
	return v
}

// digits transposes the matrix: entry d says which bits of a point's number flip its coordinate's binary digit d.
func (v directions) digits() []uint32 {
	rows := make([]uint32, sobolBits)
	for d := range rows {
		for k := range v {
			rows[d] |= (v[k] >> (sobolBits - 1 - d) & 1) << k
		}
	}
	return rows
}

// unevenness is the t-value of two dimensions' first 2^size points: the least t for which every dyadic box of
// area 2^(t-size) holds its share. That is so when the digits that pick the box are linearly independent.
func unevenness(a, b []uint32, size int) int {
	strength, mask := size, uint32(1)<<size-1
	var fromA basis
	for used := 0; used < strength; used++ {
		both, more := fromA, 0
		for used+more < strength && both.add(b[more]&mask) {
			more++
		}
		strength = used + more
		fromA.add(a[used] & mask)
	}
	return size - strength
}

// basis spans vectors of up to 16 bits over GF(2). Entry k has its highest bit at k, or is 0.
type basis [16]uint32

// add reports whether the vector was independent of those before it.
func (b *basis) add(vector uint32) bool {
	for vector != 0 {
		top := bits.Len32(vector) - 1
		if b[top] == 0 {
			b[top] = vector
			return true
		}
		vector ^= b[top]
	}
	return false
}
