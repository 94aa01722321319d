package recognise

import (
	"math"
	"slices"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// maxUnits is the most units that all the times, or all the weights, add up to. It is just under the engine's limits.
const maxUnits = 9e8

// chain is a job, in the model's unit of time.
type chain struct {
	operations []*operation
	// tail is how long the job goes on after its last operation.
	tail float64
}

func (c *chain) last() *operation { return c.operations[len(c.operations)-1] }

// changeover is the least time between the starts of two uses of a machine.
type changeover struct {
	from, to *use
	length   float64
}

// builder turns a network into a shop.
type builder struct {
	*Relaxation
	chains []*chain
	// releases has, by operation, the earliest starts that the precedences do not imply, and otherwise -Inf.
	releases    []float64
	changeovers []changeover
}

// build reports whether the engine can take the shop.
func (r *Relaxation) build(n *network, o *order) bool {
	b := &builder{Relaxation: r, chains: findChains(o), changeovers: findChangeovers(n)}
	if b.releases, r.start = findReleases(n, o); math.IsInf(r.start, 0) {
		return false
	}
	goal := newGoal(n, b.chains, r.start)
	if goal == nil {
		return false
	}
	r.tick = b.findTick(goal)
	r.Shop = &jobshop.Shop{}
	for range r.machines {
		b.newMachine()
	}
	for _, c := range b.chains {
		b.addJob(c)
	}
	b.addAssemblies()
	b.addSetups()
	r.objective = goal.apply(r.Shop, r.tick)
	if r.Shop.Validate() != nil {
		return false
	}
	r.withDeadlines = b.shopWithDeadlines()
	return true
}

// findChains makes the jobs. One ends at any operation that more than one thing follows, since other jobs and the
// objective can only wait for a whole job.
func findChains(o *order) (chains []*chain) {
	taken := map[*operation]bool{}
	for _, op := range o.sorted {
		if taken[op] {
			continue
		}
		c := &chain{operations: []*operation{op}}
		for len(op.links) == 1 && len(op.sinks) == 0 && !taken[op.links[0].to] {
			op = op.links[0].to
			c.operations, taken[op] = append(c.operations, op), true
		}
		for i, l := range op.links {
			if slack := op.slack(l.after); i == 0 || slack < c.tail {
				c.tail = slack
			}
		}
		for _, member := range c.operations {
			member.index.Job = len(chains)
		}
		chains = append(chains, c)
	}
	return chains
}

// findReleases also returns the earliest start of all, which is -Inf if nothing bounds some operation.
func findReleases(n *network, o *order) (releases []float64, start float64) {
	releases, start = slices.Repeat([]float64{-milp.Inf}, len(o.sorted)), milp.Inf
	heads := slices.Clone(releases)
	for _, op := range o.sorted {
		own := milp.Inf
		for _, u := range op.uses {
			own = min(own, u.earliest-u.lead)
		}
		if own > heads[op.number]+n.noise {
			releases[op.number], heads[op.number] = own, own
		}
		start = min(start, heads[op.number])
		for _, l := range op.links {
			heads[l.to.number] = max(heads[l.to.number], heads[op.number]+op.shortest()+op.slack(l.after))
		}
	}
	return releases, start
}

func (op *operation) shortest() float64 {
	least := milp.Inf
	for _, u := range op.uses {
		least = min(least, u.duration)
	}
	return least
}

// findChangeovers lists the uses of a machine that must be further apart than durations and waits make them.
// The model says so of any two, and the shop asks it only of neighbours.
func findChangeovers(n *network) (changeovers []changeover) {
	for _, u := range n.uses {
		longest := map[*use]float64{}
		add := func(v *use, length, implied float64) {
			if length = between(u, v, length); length > max(implied, longest[v])+n.noise && length < milp.Inf {
				longest[v] = length
			}
		}
		for _, c := range u.conflicts {
			add(c.other, c.ahead, u.duration)
		}
		for _, l := range u.operation.links {
			for _, v := range l.to.uses {
				if v.machine == u.machine && u.machine != unshared {
					add(v, l.lengths[u.choice][v.choice], u.duration+u.operation.slack(l.after))
				}
			}
		}
		first := len(changeovers)
		for v, length := range longest {
			changeovers = append(changeovers, changeover{u, v, length})
		}
		slices.SortFunc(changeovers[first:], func(a, b changeover) int { return a.to.number - b.to.number })
	}
	return changeovers
}

// waitAfter returns the least time between the end of a job's i-th operation and what follows it in the job.
func (c *chain) waitAfter(i int) float64 {
	if i == len(c.operations)-1 {
		return c.tail
	}
	op := c.operations[i]
	return op.slack(op.links[0].after)
}

func (b *builder) findTick(g *goal) grid {
	var lengths []float64
	for _, c := range b.chains {
		for i, op := range c.operations {
			lengths = append(lengths, c.waitAfter(i))
			for _, u := range op.uses {
				lengths = append(lengths, u.duration)
			}
		}
	}
	longestSetup, horizon := 0.0, slices.Max(b.releases)-b.start
	for _, length := range lengths {
		horizon += max(length, 0)
	}
	for _, c := range b.changeovers {
		lengths = append(lengths, c.length)
		longestSetup = max(longestSetup, c.length-c.from.duration)
	}
	horizon += longestSetup * float64(len(b.operations))
	for _, release := range b.releases {
		lengths = append(lengths, release-b.start)
	}
	g.dropDuesAfter(horizon)
	return newGrid(append(lengths, g.dueTimes()...), max(horizon/maxUnits, math.SmallestNonzeroFloat32))
}

func (b *builder) newMachine() int {
	b.Shop.Machines = append(b.Shop.Machines, strconv.Itoa(len(b.Shop.Machines)))
	return len(b.Shop.Machines) - 1
}

// units rounds a length down. None is negative by more than rounding.
func (b *builder) units(length float64) int { return b.tick.floor(max(length, 0)) }

func (b *builder) addJob(c *chain) {
	job := jobshop.Job{Name: strconv.Itoa(len(b.Shop.Jobs))}
	for i, op := range c.operations {
		step := jobshop.Operation{Step: len(job.Operations) + 1, Release: b.units(b.releases[op.number] - b.start)}
		for _, u := range op.uses {
			if u.machine == unshared {
				u.machine = b.newMachine()
			}
			step.Choices = append(step.Choices, jobshop.Choice{Machine: u.machine, Duration: b.units(u.duration)})
		}
		op.index.Operation = len(job.Operations)
		job.Operations = append(job.Operations, step)
		// As a step on a machine of its own, a wait leaves the shop plain, for which the engine has its fastest search.
		if wait := b.units(c.waitAfter(i)); wait > 0 {
			alone := jobshop.Choice{Machine: b.newMachine(), Duration: wait}
			job.Operations = append(job.Operations, jobshop.Operation{Step: step.Step + 1, Choices: []jobshop.Choice{alone}})
		}
	}
	b.Shop.Jobs = append(b.Shop.Jobs, job)
}

func (b *builder) addAssemblies() {
	for j, c := range b.chains {
		for _, l := range c.last().links {
			next := b.Shop.At(l.to.index)
			next.After = append(next.After, j)
		}
	}
}

// addSetups makes each operation a family of its own.
func (b *builder) addSetups() {
	family := func(u *use) string {
		step := b.Shop.At(u.operation.index)
		step.Family = strconv.Itoa(u.operation.number)
		return step.Family
	}
	for _, c := range b.changeovers {
		if setup := b.units(c.length) - b.units(c.from.duration); setup > 0 {
			b.Shop.Setups = append(b.Shop.Setups, jobshop.Setup{Machine: c.from.machine, From: family(c.from), To: family(c.to), Duration: setup})
		}
	}
}

// shopWithDeadlines returns nil if the model limits no job's last operation.
func (b *builder) shopWithDeadlines() *jobshop.Shop {
	// Whole units can pass a real time by the sum of what was snapped up to the grid.
	const snapped = 3 * MaxOperations * snapShare
	shop, limited := *b.Shop, false
	shop.Jobs = slices.Clone(shop.Jobs)
	for j, c := range b.chains {
		end := -milp.Inf
		for _, u := range c.last().uses {
			end = max(end, u.latest-u.lead+u.duration+c.tail-b.start)
		}
		if units := end/float64(b.tick) + snapped; units < jobshop.MaxHorizon {
			shop.Jobs[j].Deadline, limited = new(int(math.Floor(max(units, -1)))), true
		}
	}
	if !limited {
		return nil
	}
	return &shop
}
