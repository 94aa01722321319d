package shoptest

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// Tiny makes a [Tangled] shop that is small enough for [Enumerate].
func Tiny(seed uint64) *jobshop.Shop {
	size := [][3]int{{3, 2, 2}, {3, 2, 3}, {5, 1, 2}, {2, 3, 3}, {5, 1, 4}}[seed%5]
	return Tangled(seed, size[0], size[1], size[2])
}

// Tangled makes a seeded shop in which each rule appears at random, in its awkward forms. Times are small numbers.
func Tangled(seed uint64, jobs, steps, machines int) *jobshop.Shop {
	const longest = 6
	random := rand.New(rand.NewPCG(seed, 0x7a))
	often := func() bool { return random.IntN(3) == 0 }
	shop := Odd(seed&^24|uint64(random.IntN(2))<<3, jobs, steps, machines)
	each := func(do func(j int, o *jobshop.Operation)) {
		for j := range shop.Jobs {
			for k := range shop.Jobs[j].Operations {
				do(j, &shop.Jobs[j].Operations[k])
			}
		}
	}
	each(func(_ int, o *jobshop.Operation) {
		o.Release %= 2 * longest
		for c := range o.Choices {
			o.Choices[c].Duration = min(o.Choices[c].Duration, 1+o.Choices[c].Duration%longest)
		}
	})
	span := longest * (steps + shop.OperationCount()/len(shop.Machines)) / 2
	calendar := func() jobshop.Calendar {
		var closed []jobshop.Interval
		for range random.IntN(2 + span/6) {
			from := random.IntN(2 * span)
			closed = append(closed, jobshop.Interval{From: from, Until: from + 1 + random.IntN(longest)})
		}
		return jobshop.NewCalendar(closed...)
	}

	shop.Objective = jobshop.Objective(random.IntN(len(jobshop.Objectives)))
	deadlines := often()
	for j := range shop.Jobs {
		if random.IntN(6) > 0 {
			shop.Jobs[j].Due = &jobshop.Due{Time: random.IntN(span+2) - 2, Weight: random.IntN(5)}
		}
		if deadlines && random.IntN(len(shop.Jobs)) < 2 {
			shop.Jobs[j].Deadline = new(span/2 + random.IntN(span))
		}
	}
	if often() {
		families := 2 + random.IntN(3)
		each(func(_ int, o *jobshop.Operation) { o.Family = strconv.Itoa(random.IntN(families + 1)) })
		for m := jobshop.AnyMachine; m < len(shop.Machines); m++ {
			for pair := range families * families {
				if m == jobshop.AnyMachine && !often() || often() {
					from, to := strconv.Itoa(pair/families), strconv.Itoa(pair%families)
					shop.Setups = append(shop.Setups, jobshop.Setup{Machine: m, From: from, To: to, Duration: random.IntN(2 * longest)})
				}
			}
		}
	}
	if often() {
		for range shop.Machines {
			shop.Calendars = append(shop.Calendars, calendar())
		}
		each(func(_ int, o *jobshop.Operation) { o.NoPause = often() })
	}
	if often() {
		for r := range 1 + random.IntN(3) {
			shop.Resources = append(shop.Resources, jobshop.Resource{Name: strconv.Itoa(r), Count: 1 + random.IntN(max(2, machines/2))})
			if often() {
				shop.Resources[r].Closed = calendar()
			}
		}
		each(func(_ int, o *jobshop.Operation) { addNeeds(o, len(shop.Resources), random) })
	}
	if often() {
		order := random.Perm(len(shop.Jobs))
		each(func(j int, o *jobshop.Operation) {
			if before := random.IntN(len(order)); order[before] < order[j] && often() {
				o.After = []int{before}
			}
			o.Parallel = random.IntN(6) == 0
		})
	}
	if often() {
		each(func(_ int, o *jobshop.Operation) { o.Wait = random.IntN(longest) * random.IntN(2) })
	}
	if often() {
		each(func(_ int, o *jobshop.Operation) {
			if random.IntN(shop.OperationCount()) < 2 {
				o.Fixed = new(o.Release + (o.Step-1)*longest + random.IntN(span))
			}
		})
	}
	if often() {
		each(func(_ int, o *jobshop.Operation) {
			if random.IntN(5) > 0 {
				o.Previous = &jobshop.Placement{Machine: o.Choices[random.IntN(len(o.Choices))].Machine, Start: (o.Step-1)*longest/2 + random.IntN(span/2)}
			}
		})
	}
	if shop.Plain() {
		shop.Objective = jobshop.Tardiness
	}
	return shop
}

// addNeeds gives an operation's choices some resources, and sometimes a second choice on one machine.
func addNeeds(o *jobshop.Operation, resources int, random *rand.Rand) {
	draw := func() []int {
		return slices.Sorted(slices.Values(random.Perm(resources)[:random.IntN(min(2, resources)+1)]))
	}
	needs := draw()
	for c := range o.Choices {
		if random.IntN(3) == 0 {
			needs = draw()
		}
		o.Choices[c].Needs = needs
	}
	if other := draw(); random.IntN(4) == 0 && !slices.Equal(other, o.Choices[0].Needs) {
		o.Choices = append(o.Choices, jobshop.Choice{Machine: o.Choices[0].Machine, Duration: o.Choices[0].Duration + random.IntN(2), Needs: other})
	}
}
