package lns

const (
	// patience is how many steps may fail in a row before the main search goes on.
	patience = 5
	// A step that closes fairGain of the gap restores the whole patience.
	fairGain = 0.05
	// The neighbourhood search earns a share of the main search's work. It rises with each gain and falls with each failure.
	firstShare, minShare, maxShare = 0.5, 0.05, 8
	shareRise, shareFall           = 2, 0.9
	// headStart is how many steps it may be ahead of its greatest share.
	headStart = 10
)

// turns divides one thread between the main search and the neighbourhood search. Work is counted in LP iterations.
type turns struct {
	// credit is the work that the neighbourhood search may do before it waits, and gains add to it. Allowance bounds
	// the same work whatever is gained, because only the main search can raise the bound.
	credit, allowance float64
	share             float64
}

func newTurns(effort float64) turns {
	return turns{credit: patience * effort, allowance: headStart * effort, share: firstShare}
}

// due earns from the main search's latest work.
func (t *turns) due(iterations int64) bool {
	t.credit += t.share * float64(iterations)
	t.allowance += maxShare * float64(iterations)
	return min(t.credit, t.allowance) > 0
}

// charge takes a step's work off both accounts, and rewards its gain. Effort is the work of a usual step.
func (t *turns) charge(gapClosed, work, effort float64) {
	success := min(gapClosed/fairGain, 1)
	t.allowance -= work
	t.credit = min(t.credit-work+success*patience*effort, patience*effort)
	t.share *= shareFall + success*(shareRise-shareFall)
	t.share = min(max(t.share, minShare), maxShare)
}
