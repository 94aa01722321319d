package shoptest

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// Rules says which rules a [Factory] has.
type Rules struct{ Tardiness, Setups, Calendars, Assemblies, Operators, Promises bool }

// AllRules turns every rule on.
var AllRules = Rules{true, true, true, true, true, true}

const minutesInDay = 24 * 60

// Factory makes a seeded plan like a plant's, in minutes. Each job has five steps in different work centres, of which
// a third have two machines. Assemblies come with transport times, and promises are deadlines and fixed starts.
func Factory(seed uint64, jobs, centres int, rules Rules) *jobshop.Shop {
	const steps, families = 5, 6
	random := rand.New(rand.NewPCG(seed, 0xfac))
	shop := &jobshop.Shop{}
	var machinesOf [][]int
	for centre := range centres {
		machinesOf = append(machinesOf, nil)
		for range 1 + (centre%3+1)/3 {
			machinesOf[centre] = append(machinesOf[centre], len(shop.Machines))
			shop.Machines = append(shop.Machines, fmt.Sprintf("M%d", len(shop.Machines)+1))
		}
	}
	for j := range jobs {
		job, family := jobshop.Job{Name: fmt.Sprintf("WO-%d", j+1)}, fmt.Sprintf("F%d", random.IntN(families))
		for k, centre := range random.Perm(centres)[:steps] {
			operation, duration := jobshop.Operation{Step: 10 * (k + 1), Family: family}, (20+random.IntN(160))*len(machinesOf[centre])
			for _, machine := range machinesOf[centre] {
				operation.Choices = append(operation.Choices, jobshop.Choice{Machine: machine, Duration: duration + random.IntN(duration/4)})
			}
			job.Operations = append(job.Operations, operation)
		}
		shop.Jobs = append(shop.Jobs, job)
	}
	// About how long the plan will take.
	span := 110 * (steps + jobs*steps/centres)
	if rules.Setups {
		span += span / 5
		addSetups(shop, families, random)
	}
	if rules.Calendars {
		span += span * 3 / 4
		addCalendars(shop, 4*span+28*minutesInDay, random)
	}
	if rules.Assemblies {
		addAssemblies(shop, random)
	}
	if rules.Operators {
		addOperators(shop, random)
	}
	if rules.Tardiness {
		shop.Objective = jobshop.Tardiness
		for j := range shop.Jobs {
			shop.Jobs[j].Due = &jobshop.Due{Time: span/5 + random.IntN(span*3/4), Weight: 1 << random.IntN(3)}
		}
	}
	if rules.Promises {
		addPromises(shop, span, random)
	}
	return shop
}

func addSetups(shop *jobshop.Shop, families int, random *rand.Rand) {
	for m := range shop.Machines {
		for pair := range families * families {
			if from, to := pair/families, pair%families; from != to {
				setup := jobshop.Setup{Machine: m, From: fmt.Sprintf("F%d", from), To: fmt.Sprintf("F%d", to), Duration: 10 + random.IntN(80)}
				shop.Setups = append(shop.Setups, setup)
			}
		}
	}
}

// addCalendars gives each machine two or three shifts on five days, and a few hours of downtime. Time 0 is 06:00 on a
// Monday. A tenth of the operations may not pause.
func addCalendars(shop *jobshop.Shop, horizon int, random *rand.Rand) {
	for range shop.Machines {
		open, down := []int{16, 16, 24}[random.IntN(3)]*60, minutesInDay+random.IntN(horizon/8)
		closed := []jobshop.Interval{{From: down, Until: down + 120 + random.IntN(360)}}
		for day := range horizon / minutesInDay {
			night := jobshop.Interval{From: day*minutesInDay + open, Until: (day + 1) * minutesInDay}
			if day%7 >= 5 {
				night.From = day * minutesInDay
			}
			closed = append(closed, night)
		}
		shop.Calendars = append(shop.Calendars, jobshop.NewCalendar(closed...))
	}
	for j := range shop.Jobs {
		for k := range shop.Jobs[j].Operations {
			shop.Jobs[j].Operations[k].NoPause = random.IntN(10) == 0
		}
	}
}

// addAssemblies has every fourth job wait, at its third step, for the two before it.
func addAssemblies(shop *jobshop.Shop, random *rand.Rand) {
	for j := range shop.Jobs {
		operations := shop.Jobs[j].Operations
		for k := range operations[:len(operations)-1] {
			operations[k].Wait = 15 * random.IntN(3)
		}
		if j%4 == 3 {
			operations[2].After = []int{j - 2, j - 1}
		}
	}
}

// addOperators gives each eight machines a pool of three, which half their operations need, and one specialist.
func addOperators(shop *jobshop.Shop, random *rand.Rand) {
	const machinesInCell = 8
	for cell := range (len(shop.Machines) + machinesInCell - 1) / machinesInCell {
		shop.Resources = append(shop.Resources,
			jobshop.Resource{Name: fmt.Sprintf("Team %d", cell+1), Count: 3}, jobshop.Resource{Name: fmt.Sprintf("Specialist %d", cell+1), Count: 1})
	}
	for j := range shop.Jobs {
		for k := range shop.Jobs[j].Operations {
			choices := shop.Jobs[j].Operations[k].Choices
			if kind := random.IntN(10); kind < 6 {
				for c := range choices {
					choices[c].Needs = []int{2*(choices[0].Machine/machinesInCell) + kind/5}
				}
			}
		}
	}
}

// addPromises gives a tenth of the jobs deadlines that leave room, and fixes a first step at 0 on some machines.
func addPromises(shop *jobshop.Shop, span int, random *rand.Rand) {
	var taken []int
	for j := range shop.Jobs {
		if j%10 == 4 {
			shop.Jobs[j].Deadline = new(span*2/3 + random.IntN(span/3))
		}
		first := &shop.Jobs[j].Operations[0]
		if j%5 == 0 && len(first.Choices) == 1 && first.Choices[0].Needs == nil && !slices.Contains(taken, first.Choices[0].Machine) {
			first.Fixed, taken = new(0), append(taken, first.Choices[0].Machine)
		}
	}
}
