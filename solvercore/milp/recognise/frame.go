package recognise

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// A frame says what the operations' columns measure. Any frame gives a relaxation, as it only moves each node's time by
// a constant. In the wrong one, durations come out short and the rest of them looks like set-ups.
type frame struct {
	// ends says that the columns are completion times.
	ends bool
	// fromBounds says that each counts from its own bound, as a column does that has been shifted or complemented.
	fromBounds bool
}

var frames = []frame{{}, {ends: true}, {fromBounds: true}, {ends: true, fromBounds: true}}

// chooseFrame sets the leads by the frame that fits best, and drops the conflicts that it cannot express.
func (n *network) chooseFrame() {
	var best frame
	bestMisfits, bestExcess := math.MaxInt, milp.Inf
	for _, f := range frames {
		n.setLeads(f)
		misfits, excess := n.misfit()
		if misfits < bestMisfits || misfits == bestMisfits && excess < bestExcess-n.noise*float64(len(n.uses)) {
			best, bestMisfits, bestExcess = f, misfits, excess
		}
	}
	n.setLeads(best)
	for _, u := range n.uses {
		u.conflicts = slices.DeleteFunc(u.conflicts, func(c conflict) bool { return !n.separates(u, c) })
	}
}

func (n *network) setLeads(f frame) {
	for _, u := range n.uses {
		u.lead = 0
		scale := n.system.scale[u.operation.node]
		lower, upper := n.system.model.Columns[u.operation.node].Hull()
		if bound := min(scale*lower, scale*upper); f.fromBounds && !math.IsInf(bound, 0) {
			u.lead = bound
		}
	}
	if !f.ends {
		return
	}
	// An end comes at least its duration after whatever precedes it.
	durations := slices.Repeat([]float64{milp.Inf}, len(n.uses))
	lower := func(v *use, length, least float64) {
		if length > least {
			durations[v.number] = min(durations[v.number], length)
		}
	}
	for _, u := range n.uses {
		lower(u, u.earliest-u.lead, n.noise)
		for _, c := range u.conflicts {
			lower(c.other, between(u, c.other, c.ahead), -n.noise)
		}
		for _, l := range u.operation.links {
			for _, v := range l.to.uses {
				lower(v, between(u, v, l.lengths[u.choice][v.choice]), n.noise)
			}
		}
	}
	for _, u := range n.uses {
		if duration := durations[u.number]; duration < milp.Inf {
			u.lead += duration
		}
	}
}

// misfit counts the conflicts and links that the leads make useless, and sums what the others need beyond the durations.
func (n *network) misfit() (misfits int, excess float64) {
	for _, u := range n.uses {
		least, sum, count := milp.Inf, 0.0, 0.0
		add := func(length float64, fits bool) {
			if !fits {
				misfits++
			} else if length < milp.Inf {
				least, sum, count = min(least, length), sum+length, count+1
			}
		}
		for _, c := range u.conflicts {
			add(between(u, c.other, c.ahead), n.separates(u, c))
		}
		for _, l := range u.operation.links {
			if !l.idle {
				length := l.after(u)
				add(length, length >= -n.noise)
			}
		}
		if count > 0 {
			excess += sum - count*least
		}
	}
	return misfits, excess
}

// separates reports whether a conflict keeps the starts apart, whichever comes first.
func (n *network) separates(u *use, c conflict) bool {
	return between(u, c.other, c.ahead) >= -n.noise && between(c.other, u, c.behind) >= -n.noise
}

// after returns the least time from a use's start to that of the linked operation.
func (l *link) after(u *use) float64 {
	least := milp.Inf
	for _, v := range l.to.uses {
		least = min(least, between(u, v, l.lengths[u.choice][v.choice]))
	}
	return least
}

// after returns the least time from a use's start to the sink.
func (e exit) after(u *use) float64 { return e.lengths[u.choice] + u.lead }
