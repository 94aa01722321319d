package engine

// The activities of a worker.
const (
	searching = iota // tabu search, or annealing
	proving          // that nothing beats the incumbent
	probing          // destructive lower bounding
	relaxing         // large neighbourhood search
	activities
)

// warmUpWork, times the square of the number of operations, goes to the local search before anything else starts.
const warmUpWork = 300

// How time is divided when a proof looks near and when it looks far. With a mean glue of 5, proofs of a makespan take
// seconds; with one of 7, few end within minutes.
const (
	nearGlue, farGlue         = 5.3, 7.5
	nearSize, farSize         = 400, 1000 // operations
	nearSearch, farSearch     = 0.25, 0.8 // the local search's share of all workers' time
	nearGuidance, farGuidance = 0.1, 0.7  // the share of restarts that follow the best schedule
	farProbe                  = 0.4       // the probes' share of one worker's proving

	// The same for a shop that is not plain, whose nogoods are longer and whose proofs are harder.
	nearRulesGlue, farRulesGlue = 8, 16
	nearRulesSize, farRulesSize = 100, 300
	nearRelax, farRelax         = 0.1, 0.6 // the neighbourhood search's share of what the local search leaves
)

// difficulty runs from 0, when a proof looks near, to 1, when it looks out of reach.
func (w *worker) difficulty() float64 {
	ops := float64(len(w.problem.Ops))
	byGlue, bySize := (w.now.glue-nearGlue)/(farGlue-nearGlue), (ops-nearSize)/(farSize-nearSize)
	switch {
	case !w.problem.Plain:
		byGlue, bySize = (w.now.glue-nearRulesGlue)/(farRulesGlue-nearRulesGlue), (ops-nearRulesSize)/(farRulesSize-nearRulesSize)
	case w.problem.Flexible:
		byGlue = 0.6 // choices of machine make glue high even in easy proofs
	}
	return min(1, max(0, byGlue, bySize))
}

func (w *worker) blend(near, far float64) float64 { return near + (far-near)*w.difficulty() }

// shares divides this worker's time. The local search has it all at first, since that alone settles many shops.
// Later its share of all workers' time falls to the first workers, so that few need a prover.
func (w *worker) shares() (shares [activities]float64) {
	ops := int64(len(w.problem.Ops))
	if !w.may[proving] || w.worked*int64(w.size) < warmUpWork*ops*min(ops, 5000) {
		shares[searching] = 1
		return shares
	}
	shares[searching] = min(1, max(0, w.blend(nearSearch, farSearch)*float64(w.size)-float64(w.number)))
	rest := 1 - shares[searching]
	if w.now.best == nil {
		shares[proving] = rest
		return shares
	}
	if w.may[relaxing] {
		shares[relaxing] = rest * w.blend(nearRelax, farRelax)
		rest -= shares[relaxing]
	}
	if w.may[probing] {
		shares[probing] = rest * w.blend(0, farProbe)
	}
	shares[proving] = rest - shares[probing]
	return shares
}
