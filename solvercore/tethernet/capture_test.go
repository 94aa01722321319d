package tethernet

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
)

func TestHullOfALatticeIsItsBox(t *testing.T) {
	var points []r3.Vec // many lie in one plane or on one line
	for i := range 125 {
		points = append(points, r3.Vec{X: float64(i % 5), Y: float64(i / 5 % 5 * 2), Z: float64(i / 25 * 3)})
	}
	if volume, area := measureHull(points); math.Abs(volume-384) > 0.01 || math.Abs(area-352) > 0.01 {
		t.Errorf("volume %g and area %g, want 384 and 352", volume, area)
	}
	if volume, area := measureHull(points[:25]); volume > 0.01 || math.Abs(area-64) > 0.01 {
		t.Errorf("flat: volume %g and area %g, want 0 and 64", volume, area)
	}
}

func TestHullAgreesWithBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 20 {
		points := make([]r3.Vec, 4+rng.IntN(25))
		for i := range points {
			points[i] = gaussian(rng)
		}
		// A triangle is a face if no point lies in front of it.
		var wantVolume, wantArea float64
		for i, a := range points {
			for j := i + 1; j < len(points); j++ {
				for k := i + 1; k < len(points); k++ {
					normal, isFace := r3.Cross(r3.Sub(points[j], a), r3.Sub(points[k], a)), true
					for _, p := range points {
						isFace = isFace && r3.Dot(normal, r3.Sub(p, a)) < 1e-12
					}
					if isFace {
						wantVolume, wantArea = wantVolume+r3.Dot(normal, a)/6, wantArea+length(normal)/2
					}
				}
			}
		}
		if volume, area := measureHull(points); math.Abs(volume-wantVolume) > 1e-3 || math.Abs(area-wantArea) > 1e-3 {
			t.Errorf("volume %g and area %g, want %g and %g", volume, area, wantVolume, wantArea)
		}
	}
}

func TestEnclosureOfASquareIsOneFaceOfACube(t *testing.T) {
	var knots []r3.Vec
	for i := range 9 {
		knots = append(knots, r3.Vec{X: float64(i%3 - 1), Y: float64(i/3 - 1), Z: 1})
	}
	if got := enclosure(knots, 3); math.Abs(got-1./6) > 1e-12 {
		t.Errorf("got %g", got)
	}
}

func TestQualityIndex(t *testing.T) {
	if got := qualityIndex(2*targetVolume, targetArea/2, 3.9); math.Abs(got-1.75) > 1e-12 {
		t.Errorf("got %g, want 0.1 + 0.05 + 1.6", got)
	}
}

func TestPenaltyChargesOnlyForShortfalls(t *testing.T) {
	for want, c := range map[float64]Capture{
		0.03:             {Fuel: 0.03, Quality: 2.5, LockedPairs: 12},
		2 + math.Log(2):  {Fuel: 0.03, Quality: 0.1, LockedPairs: 11},
		2 + math.Log(25): {Fuel: 0.03, Quality: 4.5, LockedPairs: 10},
	} {
		if got := c.Penalized(); math.Abs(got-want) > 1e-12 {
			t.Errorf("%+v: got %g, want %g", c, got, want)
		}
	}
}

// This net closes around one half of the target. It passes the index and the locks, and covers 63% of the directions from the centre.
func TestANetAroundOneEndHoldsNothing(t *testing.T) {
	design := Design{
		Parts:    Parts{Thruster: Thruster{Force: 6, SpecificImpulse: 250, Mass: 0.25}, Fibre: Fibre{Modulus: 112.4, Density: 1440}, Knots: 9},
		AimX:     [units]float64{2.784563815260995, -5, -5, -3.775818447747494},
		AimY:     [units]float64{4.9999999999996, 3.221032791562447, -5, -4.9999999999959615},
		Speed:    [units]float64{4, 1.7135097271976836, 3.339043700839703, 2.5694406940045775},
		UnitMass: 2, ThreadRadius: 0.0005, CornerRadius: 0.00031971473515774574, NetSide: 25, CornerLength: 0.5873895924623354,
	}
	if c := Simulate(design, Options{Target: Scenarios()[0], Seed: 2081391493}); c.Succeeded() {
		t.Errorf("%+v counts as a capture", c)
	}
}

func TestBothEndsMustBeEnclosed(t *testing.T) {
	const side = 21
	// bag is a closed spindle around the x axis, between two heights.
	bag := func(from, to float64) (knots []r3.Vec) {
		for i := range side * side {
			polar, turn := math.Pi*float64(i/side)/(side-1), 2*math.Pi*float64(i%side)/(side-1)
			radius := 4 * math.Sin(polar)
			knots = append(knots, r3.Vec{X: from + (to-from)*(1-math.Cos(polar))/2, Y: radius * math.Cos(turn), Z: radius * math.Sin(turn)})
		}
		return knots
	}
	for span, want := range map[[2]float64]float64{{-7, 7}: 1, {-7, 3}: 0, {-3, 7}: 0, {-3, 3}: 0} {
		if got := targetEnclosure(bag(span[0], span[1]), side, r3.Vec{X: 1}); math.Abs(got-want) > 1e-9 {
			t.Errorf("a bag from %v to %v encloses %v, want %v", span[0], span[1], got, want)
		}
	}
}
