package tethernet

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// Capture is how one simulation ended.
type Capture struct {
	// Fuel is what the four units burned, in kilograms, and Impulse what they delivered, in newton-seconds.
	Fuel    float64 `json:"fuel"`
	Impulse float64 `json:"impulse"`
	// Quality is the capture quality index: 0 for a net that fits the target exactly.
	Quality float64 `json:"quality"`
	// TensionRatio is the highest stress in the net, a corner thread or the tether, over the fibre's strength.
	TensionRatio float64 `json:"tensionRatio"`
	// LockedPairs counts the pairs of the closing loop that have locked, out of 12.
	LockedPairs int `json:"lockedPairs"`
	// Enclosure is the share of directions that the net covers, seen from the target's centre or from an end, whichever is least.
	Enclosure float64 `json:"enclosure"`
	// Penetration is the deepest that anything sank into the target, in metres. It is numerical error.
	Penetration float64 `json:"penetration"`
}

// Constraints returns the conditions on quality, tension, locked pairs and enclosure. Each holds when it is <= 0.
//
// The last is needed because the index accepts any bundle within 5.6 m of the target's centre, even a net that
// closed in front of the target and holds nothing.
func (c Capture) Constraints() []float64 {
	return []float64{c.Quality - qualityLimit, c.TensionRatio - 1, float64(closingPairs - c.LockedPairs), minEnclosure - c.Enclosure}
}

// Succeeded reports whether every constraint holds.
func (c Capture) Succeeded() bool { return slices.Max(c.Constraints()) <= 0 }

// Penalized is the thesis's single objective: the fuel if the index and the locks pass, and otherwise a price
// that grows with the shortfall. A good index is not charged for, as it is in the formula as printed.
func (c Capture) Penalized() float64 {
	excess, open := max(0, c.Quality-qualityLimit), float64(closingPairs-c.LockedPairs)
	if excess == 0 && open == 0 {
		return c.Fuel
	}
	return math.Log1p(excess*excess) + math.Log1p(open*open) + failurePrice
}

func (s *simulation) judge() Capture {
	knots := make([]r3.Vec, s.knots)
	var moment r3.Vec
	var mass float64
	for b := range s.knots {
		knots[b] = r3.Sub(s.grid.at(b), s.target.centre)
		moment = along(moment, 1/s.grid.inverseMass[b], knots[b])
		mass += 1 / s.grid.inverseMass[b]
	}
	volume, area := measureHull(knots)
	c := Capture{
		Quality:      qualityIndex(volume, area, length(moment)/mass),
		TensionRatio: s.peakStress() / fibreStrength,
		Enclosure:    targetEnclosure(knots, s.design.Knots, s.target.axis),
		Penetration:  s.penetration,
	}
	for i := range s.units {
		c.Fuel += s.units[i].fuel()
		c.Impulse += s.units[i].impulse
	}
	c.LockedPairs = s.lockedPairs()
	return c
}

// qualityIndex compares the net's hull with the target. The offset is between their centres of mass.
func qualityIndex(volume, area, offset float64) float64 {
	return 0.1*math.Abs(volume-targetVolume)/targetVolume + 0.1*math.Abs(area-targetArea)/targetArea + 0.8*offset/TargetRadius
}

func (s *simulation) lockedPairs() (count int) {
	for _, w := range s.winches {
		if w.locked {
			count++
		}
	}
	return count
}

func (s *simulation) peakStress() float64 {
	stress := max(slices.Max(s.grid.peak[:])/section(s.design.ThreadRadius), s.lines[units].peak/section(tetherRadius))
	for _, corner := range s.lines[:units] {
		stress = max(stress, corner.peak/section(s.design.CornerRadius))
	}
	return stress
}

// targetEnclosure is the least [enclosure] of the target's centre and its two ends. The knots are relative to the centre.
// A bag around one half of the target covers most directions from the centre, and holds nothing.
func targetEnclosure(knots []r3.Vec, side int, axis r3.Vec) float64 {
	const end = TargetLength/2 - endInset
	share := math.Inf(1)
	shifted := make([]r3.Vec, len(knots))
	for _, height := range []float64{-end, 0, end} {
		for i, knot := range knots {
			shifted[i] = along(knot, -height, axis)
		}
		share = min(share, enclosure(shifted, side))
	}
	return share
}

// enclosure is the winding number of the net about the origin: its signed solid angle over that of a sphere.
// It is 1 inside a closed bag and 0 outside, and under 1/2 for a flat net however near.
func enclosure(knots []r3.Vec, side int) float64 {
	var angle float64
	for row := range side - 1 {
		for column := range side - 1 {
			i := row*side + column
			angle += solidAngle(knots[i], knots[i+1], knots[i+side+1]) + solidAngle(knots[i], knots[i+side+1], knots[i+side])
		}
	}
	return math.Abs(angle) / (4 * math.Pi)
}

// solidAngle is the signed angle that a triangle subtends at the origin (Van Oosterom and Strackee's formula).
func solidAngle(a, b, c r3.Vec) float64 {
	la, lb, lc := length(a), length(b), length(c)
	return 2 * math.Atan2(r3.Dot(a, r3.Cross(b, c)), la*lb*lc+r3.Dot(a, b)*lc+r3.Dot(b, c)*la+r3.Dot(c, a)*lb)
}
