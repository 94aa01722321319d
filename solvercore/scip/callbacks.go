//go:build cgo

package scip

// #include <stdint.h>
import "C"

import (
	"fmt"
	"runtime/cgo"
	"runtime/debug"
)

//export espalierIncumbent
func espalierIncumbent(owner C.uintptr_t) {
	cgo.Handle(owner).Value().(*instance).reportIncumbent()
}

//export espalierShare
func espalierShare(owner C.uintptr_t) C.int {
	if cgo.Handle(owner).Value().(*instance).takeShared() {
		return 1
	}
	return 0
}

//export espalierClaim
func espalierClaim(owner C.uintptr_t, trunk C.uint64_t, index C.int) C.int {
	if in := cgo.Handle(owner).Value().(*instance); in.team.claim(in, subtree{uint64(trunk), int(index)}) {
		return 1
	}
	return 0
}

//export espalierBranch
func espalierBranch(owner C.uintptr_t) C.int {
	return C.int(cgo.Handle(owner).Value().(*instance).branch())
}

func (in *instance) takeShared() bool {
	var values []float64
	in.callbacks.Lock()
	if in.better != nil {
		values = in.better()
	}
	in.callbacks.Unlock() // SCIP calls back when it accepts the solution
	if values == nil {
		return false
	}
	stored, err := in.addSolution(values, true)
	return stored && err == nil // the search is right without it
}

func (in *instance) branch() (decision Decision) {
	in.callbacks.Lock()
	defer in.callbacks.Unlock()
	if in.brancher == nil || in.failure != nil {
		return Stop
	}
	// A panic must not unwind through SCIP's frames.
	defer func() {
		if cause := recover(); cause != nil {
			in.failure, decision = fmt.Errorf("the brancher panicked: %v\n%s", cause, debug.Stack()), Stop
		}
	}()
	in.view.stamp = 0
	decision = in.brancher.Branch(&in.view)
	if columns := in.view.Info().Columns; decision < Stop || decision > BranchOn(columns-1) {
		in.failure = fmt.Errorf("the brancher chose column %d of %d", decision-1, columns)
		return Stop
	}
	return decision
}
