package auto

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	// maxSwaps parts are tried in all, and keptSwaps of them, shared among the tables, are combined.
	maxSwaps, keptSwaps = 2000, 100
	// The parts' effects only nearly add up, so they are measured again from each new row.
	relinearisations = 3
)

// combineParts finds rows that differ from a given one in many tables at once. It takes the parts' effects to add up, which
// makes a multiple-choice knapsack: Lagrangian relaxation shortlists each table's parts, and swaps of one or two improve the choice.
func (r *round) combineParts(row space.Row, x []float64) (found []space.Row) {
	for range relinearisations {
		k := r.knapsackAround(row, x)
		k.shortlist(max(keptSwaps/len(r.tables), 2))
		rows := k.descend()
		if len(rows) == 0 || slices.Contains(found, rows[0]) {
			break
		}
		row, found = rows[0], append(found, rows...)
	}
	return found
}

// option is a part, with what it would change in each function.
type option struct {
	part   int
	change []float64
}

// knapsack is the choice of one option for each of the round's tables.
type knapsack struct {
	*round
	base    space.Row
	values  []float64
	options [][]option
}

func (r *round) knapsackAround(base space.Row, x []float64) *knapsack {
	k := &knapsack{round: r, base: base, values: r.valuesAt(base, x, atMean)}
	for _, table := range r.tables {
		options := []option{{base.Part(table), make([]float64, len(k.values))}}
		for _, row := range r.changesOf(base, table, maxSwaps/len(r.tables)) {
			if row != base {
				change := r.valuesAt(row, x, atMean)
				floats.Sub(change, k.values)
				options = append(options, option{row.Part(table), change})
			}
		}
		k.options = append(k.options, options)
	}
	return k
}

// shortlist keeps each table's options of least reduced cost, the best first.
func (k *knapsack) shortlist(count int) {
	prices := k.prices()
	for t, options := range k.options {
		slices.SortStableFunc(options, func(a, b option) int {
			return cmp.Compare(floats.Dot(prices, a.change), floats.Dot(prices, b.change))
		})
		k.options[t] = options[:min(count, len(options))]
	}
}

// prices climbs the Lagrangian dual by bisection on one inequality's multiplier at a time. The objective's is 1.
func (k *knapsack) prices() []float64 {
	const sweeps, halvings = 2, 14
	prices := make([]float64, len(k.values))
	prices[0] = 1
	for range sweeps {
		for f := 1; f < len(prices)-len(k.equalities); f++ {
			low, high := 0.0, float64(maxMultiplier)
			prices[f] = 0
			if k.relaxedValue(prices, f) <= 0 {
				continue
			}
			for range halvings {
				prices[f] = (low + high) / 2
				if k.relaxedValue(prices, f) > 0 {
					low = prices[f]
				} else {
					high = prices[f]
				}
			}
			prices[f] = high
		}
	}
	return prices
}

// relaxedValue is a function's when each table takes its cheapest option at the prices.
func (k *knapsack) relaxedValue(prices []float64, f int) float64 {
	value := k.values[f]
	for _, options := range k.options {
		best, bestCost := options[0], floats.Dot(prices, options[0].change)
		for _, o := range options[1:] {
			if cost := floats.Dot(prices, o.change); cost < bestCost {
				best, bestCost = o, cost
			}
		}
		value += best.change[f]
	}
	return value
}

// descend starts from each table's first option. It returns the row that it reaches, and then that row's best neighbours.
func (k *knapsack) descend() (rows []space.Row) {
	row, values := k.base, slices.Clone(k.values)
	chosen := make([]option, len(k.options))
	for t, options := range k.options {
		chosen[t] = options[0]
		row = row.With(k.tables[t], options[0].part)
		floats.Add(values, options[0].change)
	}
	for {
		swaps := k.swapsFrom(chosen)
		pairs := k.bestPairs(swaps, values)
		after := floats.AddTo(make([]float64, len(values)), values, pairs[0][0].change)
		floats.Add(after, pairs[0][1].change)
		if k.merit(after) < k.merit(values)-negligibleGain {
			for _, swap := range pairs[0] {
				chosen[swap.axis] = k.options[swap.axis][int(swap.position)]
			}
			row, values = k.swapped(row, pairs[0]), after
			continue
		}
		rows = append(rows, row)
		for _, pair := range pairs {
			rows = append(rows, k.swapped(row, pair))
		}
		return rows
	}
}

// swapsFrom has a move to every option, whose axis is the table and whose position is the option's place.
// Those to the chosen options change nothing, so that a pair of moves can be a single swap.
func (k *knapsack) swapsFrom(chosen []option) (swaps []move) {
	for t, options := range k.options {
		for place, o := range options {
			change := floats.SubTo(make([]float64, len(o.change)), o.change, chosen[t].change)
			swaps = append(swaps, move{axis: t, position: float64(place), change: change})
		}
	}
	return swaps
}

func (k *knapsack) swapped(row space.Row, pair [2]move) space.Row {
	for _, swap := range pair {
		row = row.With(k.tables[swap.axis], k.options[swap.axis][int(swap.position)].part)
	}
	return row
}
