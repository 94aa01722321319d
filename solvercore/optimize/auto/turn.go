package auto

// turn is a kind of proposal.
type turn int

const (
	exploitTurn turn = iota
	exploreTurn
	globalTurn
	// contestTurn goes to the explore or the global proposal, whichever has the greater expected improvement.
	contestTurn
	probeTurn
	restartTurn
)

// Each kind of proposal has a fixed share of the slots, so that a wrong model cannot starve one.
var (
	whileImproving = []turn{exploitTurn, globalTurn, contestTurn, exploitTurn, exploreTurn, contestTurn}
	whileRough     = []turn{exploitTurn, globalTurn, probeTurn, exploitTurn, exploreTurn, contestTurn}
	onceSettled    = []turn{exploitTurn, probeTurn, restartTurn, restartTurn, restartTurn, restartTurn}
	// Other rows and levels are still worth global proposals.
	onceSettledAmongChoices = []turn{exploitTurn, globalTurn, probeTurn, globalTurn, restartTurn, restartTurn}
	onceSettledGlobally     = []turn{exploitTurn, globalTurn, globalTurn, globalTurn, globalTurn, globalTurn}
)

// explainedError is the greatest, in the warped units, of a model that leaves no room for a cliff or another basin.
const explainedError = 0.05

func (r *round) turn(slot int) turn {
	cycle := r.cycle()
	return cycle[slot%len(cycle)]
}

func (r *round) cycle() []turn {
	fit, settled := &r.state.Fit, r.state.Region.settled(r.encoder)
	hasChoices := r.rowCount > 1 || len(r.discrete) > 0
	// Noise would pass for a cliff, and leaves a restart too few evaluations to see through it.
	doubtful := fit.WorstCostError > explainedError && !r.history.Noisy && len(r.costs) == 1
	switch {
	case !settled && doubtful && fit.isRough():
		return whileRough
	case !settled:
		return whileImproving
	case doubtful && hasChoices:
		return onceSettledAmongChoices
	case !hasChoices && !r.history.Noisy && len(r.costs) == 1:
		return onceSettled
	}
	return onceSettledGlobally
}

// choose falls back on a global proposal, and then on a random one. It returns nil if it finds nothing new.
func (r *round) choose(turn turn) *candidate {
	if r.front != nil {
		return r.extendFront()
	}
	if r.cliff != nil {
		r.bounds = r.fence()
	}
	var found *candidate
	switch turn {
	case exploitTurn:
		found = r.exploit()
		if found == nil && !r.state.Region.settled(r.encoder) {
			found = r.explore()
		}
	case exploreTurn, contestTurn:
		found = r.explore()
	case probeTurn:
		found = r.probe()
	}
	if found == nil || turn == contestTurn {
		found = better(found, r.global())
	}
	if found == nil {
		return r.randomFallback()
	}
	return found
}
