package pareto

import (
	"cmp"
	"math"
	"slices"
)

// maxBoxes bounds the work of a gain. A front that needs more boxes is thinned.
const maxBoxes = 2000

// Region is what a front leaves uncovered, below a reference point, as disjoint boxes.
type Region struct {
	// levels are each cost's distinct bounds, and a box holds a lower and an upper index into them for each cost in turn.
	levels [][]float64
	boxes  [][]int
	// Scratch: a ramp's value and slope at each level.
	ramps, slopes [][]float64
}

// NewRegion starts from one box, and lets each point split the boxes that it reaches into.
// The floor is below or at every point. It is minus infinity for a cost that is not known to have one.
func NewRegion(front [][]float64, floor, reference []float64) *Region {
	front = slices.DeleteFunc(slices.Clone(front), func(point []float64) bool { return !Covers(point, reference) })
	// In this order a point never reaches the slices that earlier ones cut off.
	slices.SortFunc(front, func(a, b []float64) int { return cmp.Compare(a[0], b[0]) })
	r := &Region{}
	var whole []int
	for k, top := range reference {
		levels := []float64{min(floor[k], top), top}
		for _, point := range front {
			levels = append(levels, point[k])
		}
		slices.Sort(levels)
		levels = slices.Compact(levels)
		r.levels, whole = append(r.levels, levels), append(whole, 0, len(levels)-1)
		r.ramps, r.slopes = append(r.ramps, make([]float64, len(levels))), append(r.slopes, make([]float64, len(levels)))
	}
	r.boxes = [][]int{whole}
	for _, point := range front {
		r.cut(point)
		if len(r.boxes) > maxBoxes {
			return NewRegion(everyOther(front), floor, reference)
		}
	}
	return r
}

func everyOther(front [][]float64) (half [][]float64) {
	for i := 0; i < len(front); i += 2 {
		half = append(half, front[i])
	}
	return half
}

// cut removes what a point covers.
func (r *Region) cut(point []float64) {
	at := make([]int, len(point))
	for k := range at {
		at[k], _ = slices.BinarySearch(r.levels[k], point[k])
	}
	var boxes [][]int
	for _, box := range r.boxes {
		reached := true
		for k := range at {
			reached = reached && at[k] < box[2*k+1]
		}
		if !reached {
			boxes = append(boxes, box)
			continue
		}
		for k := range at {
			if at[k] > box[2*k] {
				below := slices.Clone(box)
				below[2*k+1], box[2*k] = at[k], at[k]
				boxes = append(boxes, below)
			}
		}
	}
	r.boxes = boxes
}

// Gain is the volume that a point would add to the front's, where the ramp is max(z, 0). A smooth ramp, of
// z = (level - cost) / width, gives a smooth gain, or its expectation under noise. If there is a gradient, it is filled in.
func (r *Region) Gain(point, widths []float64, ramp func(z float64) (value, slope float64), gradient []float64) (gain float64) {
	for k, levels := range r.levels {
		for i, level := range levels {
			if math.IsInf(level, -1) {
				continue
			}
			value, slope := ramp((level - point[k]) / widths[k])
			r.ramps[k][i], r.slopes[k][i] = value*widths[k], slope
		}
	}
	clear(gradient)
	for _, box := range r.boxes {
		volume := 1.0
		for k, ramps := range r.ramps {
			volume *= ramps[box[2*k+1]] - ramps[box[2*k]]
		}
		if !(volume > 0) {
			continue
		}
		gain += volume
		for k := range gradient {
			low, high := box[2*k], box[2*k+1]
			gradient[k] -= volume * (r.slopes[k][high] - r.slopes[k][low]) / (r.ramps[k][high] - r.ramps[k][low])
		}
	}
	return gain
}
