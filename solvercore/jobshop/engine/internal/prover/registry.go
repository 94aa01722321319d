package prover

import "github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"

// registry holds what the rules have added.
type registry struct {
	propagators  []registered
	branchers    []Brancher
	subscribers  [][]int32 // by bound: the propagators that watch it; nil if there are none at all
	ruleBooleans []ruleBoolean
	forbidden    [][]lit // until the nogoods have their watches

	woken   []int32 // the propagators that are to run, from index next on
	next    int
	running int32
}

type registered struct {
	Propagator
	explainer Explainer
	awake     bool
}

// ruleBoolean is what a Boolean from [Prover.NewBoolean] stands for.
type ruleBoolean struct {
	op      int32
	holdsIn func(*flat.Solution) bool
}

func (r *registry) wake(number int32) {
	if propagator := &r.propagators[number]; !propagator.awake {
		propagator.awake, r.woken = true, append(r.woken, number)
	}
}

func (r *registry) wakeAll() {
	for number := range r.propagators {
		r.wake(int32(number))
	}
}

func (r *registry) anyAwake() bool { return r.next < len(r.woken) }

func (r *registry) sleepAll() {
	for _, number := range r.woken[r.next:] {
		r.propagators[number].awake = false
	}
	r.woken, r.next = r.woken[:0], 0
}

// runPropagator runs the one that has been awake longest.
func (p *Prover) runPropagator() bool {
	p.running = p.woken[p.next]
	p.next++
	if !p.anyAwake() {
		p.sleepAll()
	}
	propagator := &p.propagators[p.running]
	propagator.awake = false
	p.work += propagatorWork
	return propagator.Propagate(p)
}
