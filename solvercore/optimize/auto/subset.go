package auto

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/gp"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/pareto"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// choosePoints sets the trials to fit to, in their order, and returns their points.
func (m *surrogate) choosePoints(all []*search.Trial) (points []gp.Point) {
	ranked := rankBy(all, m.rescaled)
	m.centre, m.modelled = m.pointOf(ranked[0].Design), slices.Clone(all)
	if len(all) > maxPoints {
		chosen := m.subset(all, ranked)
		m.modelled = slices.DeleteFunc(m.modelled, func(trial *search.Trial) bool { return !chosen[trial] })
	}
	m.reach = 1e-12
	for _, trial := range m.modelled {
		points = append(points, m.pointOf(trial.Design))
		m.reach += math.Pow(squaredDistance(points[len(points)-1], m.centre), 2) / float64(len(m.modelled))
	}
	if len(ranked[0].Costs) > 1 {
		m.reach = math.Inf(1)
	}
	return points
}

// subset keeps, of a long history, the best, the latest, those nearest the incumbent or spread over the front,
// the best of other rows, and an even sample of the rest.
func (m *surrogate) subset(all, ranked []*search.Trial) map[*search.Trial]bool {
	chosen := map[*search.Trial]bool{}
	fill := func(share float64, from []*search.Trial) {
		for _, trial := range from {
			if len(chosen) < int(share*maxPoints) {
				chosen[trial] = true
			}
		}
	}
	if len(ranked[0].Costs) > 1 {
		fill(0.4, evenly(frontOf(ranked), maxPoints*2/5))
		fill(0.55, all[len(all)-maxPoints*3/20:])
	} else {
		fill(0.15, ranked)
		fill(0.3, all[len(all)-maxPoints*3/20:])
		fill(0.55, m.nearestFirst(all))
	}
	rows := map[space.Row]bool{}
	fill(0.8, slices.DeleteFunc(ranked, func(trial *search.Trial) bool {
		row := m.rowOf(trial.Design)
		repeated := rows[row]
		rows[row] = true
		return repeated
	}))
	rest := slices.DeleteFunc(slices.Clone(all), func(trial *search.Trial) bool { return chosen[trial] })
	fill(1, evenly(rest, maxPoints-len(chosen)))
	return chosen
}

func evenly(trials []*search.Trial, count int) (sample []*search.Trial) {
	count = min(count, len(trials))
	for i := range count {
		sample = append(sample, trials[i*len(trials)/count])
	}
	return sample
}

func frontOf(ranked []*search.Trial) (front []*search.Trial) {
	for _, trial := range ranked {
		if trial.Violation == ranked[0].Violation {
			front, _ = pareto.Insert(front, trial, func(t *search.Trial) []float64 { return t.Costs })
		}
	}
	return front
}

func (m *surrogate) nearestFirst(trials []*search.Trial) []*search.Trial {
	distances, point := make(map[*search.Trial]float64, len(trials)), newPoint(m.width())
	for _, trial := range trials {
		m.setDesign(point, trial.Design)
		distances[trial] = squaredDistance(point, m.centre)
	}
	return slices.SortedStableFunc(slices.Values(trials), func(a, b *search.Trial) int { return cmp.Compare(distances[a], distances[b]) })
}
