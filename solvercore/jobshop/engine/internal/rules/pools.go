package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
)

// pools limits how many operations hold a resource at once, by time-tabling with explanations (Schutt, Feydy, Stuckey
// and Wallace 2011). The prover treats a resource with a count of one as a machine.
func pools(p *prover.Prover, problem *flat.Problem) {
	users := make([][]user, len(problem.Counts))
	for op := range int32(len(problem.Ops)) {
		choices := problem.Ops[op].Choices
		for k, choice := range choices {
			for _, r := range problem.Modes[choice.Mode].Needs {
				u := user{op, p.Start(op), p.End(op), p.Chosen(op, k)}
				lacks := func(c flat.Choice) bool { return !slices.Contains(problem.Modes[c.Mode].Needs, r) }
				if !slices.ContainsFunc(choices, lacks) {
					u.present = prover.True
				}
				if u.present != prover.True || k == 0 {
					users[r] = append(users[r], u)
				}
			}
		}
	}
	for r, count := range problem.Counts {
		if count == 1 || len(users[r]) <= int(count) {
			continue
		}
		var watched []prover.Lit
		for _, u := range users[r] {
			watched = append(watched, u.start.Falls(), u.end.Rises(), u.present)
		}
		p.Add(&pool{count: int(count), users: users[r]}, watched...)
	}
}

// user is an operation that holds the resource if a literal holds.
type user struct {
	op         int32
	start, end prover.Var
	present    prover.Lit
}

type pool struct {
	count int
	users []user

	// Scratch.
	rises, falls []int32 // of the number of users
	full         []span
	lits         []prover.Lit
}

// span is a stretch of time in which the same users hold all of the pool.
type span struct{ from, until int32 }

// profile sweeps over the times that each present user covers, from a bound of its start to its earliest end.
// It lists the full spans, and stops at the first time at which there are too many users.
func (r *pool) profile(p *prover.Prover, startOf func(prover.Var) int32) (overloadAt int32, overloaded bool) {
	r.rises, r.falls, r.full = r.rises[:0], r.falls[:0], r.full[:0]
	for i := range r.users {
		u := &r.users[i]
		if from, until := startOf(u.start), p.Min(u.end); from < until && p.Holds(u.present) {
			r.rises, r.falls = append(r.rises, from), append(r.falls, until)
		}
	}
	p.Spend(6*len(r.users) + 40*len(r.rises))
	slices.Sort(r.rises)
	slices.Sort(r.falls)
	for i := r.count - 1; i < len(r.rises); i++ {
		if i >= r.count && r.falls[i-r.count] > r.rises[i] {
			return r.rises[i], true
		}
		if until := r.falls[i-r.count+1]; until > r.rises[i] {
			r.full = append(r.full, span{r.rises[i], until})
		}
	}
	return 0, false
}

// cover sets the scratch literals to why some users, other than one, certainly hold the pool throughout a span.
func (r *pool) cover(p *prover.Prover, s span, users int, except *user) {
	p.Spend(4 * len(r.users))
	r.lits = r.lits[:0]
	for i := 0; users > 0; i++ {
		u := &r.users[i]
		begun, running := u.start.AtMost(s.from), u.end.AtLeast(s.until)
		if u != except && p.Holds(begun) && p.Holds(running) && p.Holds(u.present) {
			r.lits = append(r.lits, begun, running, u.present)
			users--
		}
	}
}

func (r *pool) Propagate(p *prover.Prover) bool {
	if time, overloaded := r.profile(p, p.Max); overloaded {
		r.cover(p, span{time, time + 1}, r.count+1, nil)
		return p.Fail(r.lits...)
	}
	if len(r.full) == 0 {
		return true
	}
	p.Spend(20 * len(r.users))
	for i := range r.users {
		if u := &r.users[i]; p.Holds(u.present) && p.Min(u.start) < p.Max(u.start) && !r.avoidFullSpans(p, u) {
			return false
		}
	}
	return true
}

// avoidFullSpans moves a user past the full spans that it cannot end before, and ahead of those that it cannot start after.
func (r *pool) avoidFullSpans(p *prover.Prover, u *user) bool {
	minEnd, maxStart := p.Min(u.end), p.Max(u.start)
	first, _ := slices.BinarySearchFunc(r.full, p.Min(u.start)+1, func(s span, time int32) int { return cmp.Compare(s.until, time) })
	for _, s := range r.full[first:] {
		if s.from >= p.Max(u.end) {
			break
		}
		switch {
		case maxStart <= s.from && s.until <= minEnd: // it is one of the span's users
		case minEnd > s.from:
			s.from = min(s.until, minEnd) - 1
			r.cover(p, s, r.count, u)
			r.lits = append(r.lits, u.present, u.end.AtLeast(s.from+1))
			if !p.Imply(u.start.AtLeast(s.until), r.lits...) {
				return false
			}
		case maxStart < s.until:
			s.until = max(s.from, maxStart) + 1
			r.cover(p, s, r.count, u)
			r.lits = append(r.lits, u.present, u.start.AtMost(s.until-1))
			return p.Imply(u.end.AtMost(s.from), r.lits...)
		}
	}
	return true
}

// Branch finds the first time at which the earliest starts overload the pool, and has the most urgent of the users
// that could still wait start by then.
func (r *pool) Branch(p *prover.Prover) (prover.Lit, bool) {
	time, overloaded := r.profile(p, p.Min)
	if !overloaded {
		return prover.Lit{}, false
	}
	var decision prover.Lit
	soonest := int32(math.MaxInt32)
	for i := range r.users {
		u := &r.users[i]
		if !p.Holds(u.present) || p.Min(u.start) > time || p.Min(u.end) <= time || p.Max(u.start) <= time {
			continue
		}
		urgency := p.Max(u.start)
		if guide := p.Guided(); guide != nil {
			urgency = guide.Start[u.op]
		}
		if urgency < soonest {
			soonest, decision = urgency, u.start.AtMost(time)
		}
	}
	return decision, true
}
