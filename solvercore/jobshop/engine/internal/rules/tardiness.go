package rules

import (
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
)

// tardiness keeps the weighted tardiness under the ceiling. What the jobs' earliest ends leave of it limits how late
// each may be.
func tardiness(p *prover.Prover, problem *flat.Problem) {
	if problem.Objective != jobshop.Tardiness {
		return
	}
	t := &tardinessSum{dues: problem.Dues}
	var watched []prover.Lit
	for _, due := range problem.Dues {
		t.ends = append(t.ends, p.End(due.Op))
		watched = append(watched, p.End(due.Op).Rises())
	}
	p.Add(t, watched...)
}

type tardinessSum struct {
	dues []flat.Due
	ends []prover.Var

	terms []term       // scratch
	lits  []prover.Lit // scratch
}

// term is a late job in an explanation.
type term struct {
	job   int32
	end   int32
	since prover.Moment // when its end rose so far
}

func (t *tardinessSum) cost(job, end int32) int64 {
	return t.dues[job].Weight * max(0, int64(end)-t.dues[job].Time)
}

func (t *tardinessSum) Propagate(p *prover.Prover) bool {
	p.Spend(8 * len(t.ends))
	room := p.Ceiling()[flat.ObjectiveLevel]
	for job, end := range t.ends {
		room -= t.cost(int32(job), p.Min(end))
	}
	if room < 0 {
		t.lits = t.exceed(p, t.lits[:0], p.Ceiling()[flat.ObjectiveLevel], flat.None, p.Now())
		return p.Fail(t.lits...)
	}
	for job, end := range t.ends {
		due := &t.dues[job]
		free := max(int64(p.Min(end)), due.Time) // until when it costs no more than now
		if (int64(p.Max(end))-free)*due.Weight > room {
			p.ImplyLazily(end.AtMost(int32(free+room/due.Weight)), int32(job)) // it is no less than the earliest end
		}
	}
	return true
}

func (t *tardinessSum) Explain(p *prover.Prover, into []prover.Lit, l prover.Lit, job int32, when prover.Moment) []prover.Lit {
	return t.exceed(p, into, p.Ceiling()[flat.ObjectiveLevel]-t.cost(job, t.ends[job].Time(l)+1), job, when)
}

// exceed appends bounds on the ends of all jobs but one, which held at a moment and cost more than a limit.
// It spends the excess on reaching back to earlier events, the latest first, and shares out what is left.
func (t *tardinessSum) exceed(p *prover.Prover, into []prover.Lit, limit int64, except int32, when prover.Moment) []prover.Lit {
	t.terms = t.terms[:0]
	excess := -limit - 1
	for job := range int32(len(t.ends)) {
		end, since := p.MinBefore(t.ends[job], when)
		if cost := t.cost(job, end); job != except && cost > 0 {
			excess += cost
			if since != prover.Root {
				t.terms = append(t.terms, term{job, end, since})
			}
		}
	}
	for open := t.terms; len(open) > 0; {
		p.Spend(2 * len(open))
		for i := range open {
			if open[i].since > open[0].since {
				open[0], open[i] = open[i], open[0]
			}
		}
		latest := &open[0]
		if latest.since == prover.Root {
			break
		}
		end, since := p.MinBefore(t.ends[latest.job], latest.since)
		saved := t.cost(latest.job, latest.end) - t.cost(latest.job, end)
		if saved > excess {
			open = open[1:]
			continue
		}
		excess -= saved
		latest.end, latest.since = end, since
	}
	for i, kept := range t.terms {
		if kept.since == prover.Root {
			continue
		}
		weight := t.dues[kept.job].Weight
		earlier := excess / int64(len(t.terms)-i) / weight
		excess -= earlier * weight
		into = append(into, t.ends[kept.job].AtLeast(kept.end-int32(earlier)))
	}
	return into
}
