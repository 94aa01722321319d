//go:build cgo

package highs

// #include "shim.h"
import "C"

import (
	"context"
	"fmt"
	"runtime/cgo"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// instance is one HiGHS with one request.
type instance struct {
	highs   unsafe.Pointer
	ctx     context.Context
	request driver.Request
	work    driver.Work // as last reported, and as HiGHS sees it
}

// Run implements [driver.Engine].
func (e Engine) Run(ctx context.Context, request driver.Request) (driver.Claim, error) {
	if _, err := e.Version(); err != nil {
		return driver.Claim{}, err
	}
	highs := C.esp_highs_create()
	defer C.esp_highs_destroy(highs)
	for _, options := range []driver.Params{optionsOf(request), request.Params} {
		if err := setOptions(highs, options); err != nil {
			return driver.Claim{}, err
		}
	}
	in := &instance{highs: highs, ctx: ctx, request: request}
	in.work.Bound = -milp.Inf
	return in.solve()
}

var statuses = map[C.int]milp.Status{
	C.ESP_ModelStatusOptimal:               milp.Optimal,
	C.ESP_ModelStatusInfeasible:            milp.Infeasible,
	C.ESP_ModelStatusUnbounded:             milp.Unbounded,
	C.ESP_ModelStatusUnboundedOrInfeasible: milp.InfeasibleOrUnbounded,
	C.ESP_ModelStatusTimeLimit:             milp.TimeLimit,
	C.ESP_ModelStatusSolutionLimit:         milp.NodeLimit,
	C.ESP_ModelStatusInterrupt:             milp.Interrupted,
}

func (in *instance) solve() (driver.Claim, error) {
	p := newProblem(in.request.Model)
	if !p.load(in.highs) {
		return driver.Claim{}, fmt.Errorf("HiGHS refused the model: %w", driver.ErrNumerical)
	}
	if start := in.request.Start; p.mixedInteger && start != nil {
		C.esp_highs_set_start(in.highs, doubles(start))
	}
	owner := cgo.NewHandle(in)
	defer owner.Delete()
	imports := in.request.Import != nil && !p.hasHoles
	figures := C.esp_highs_run(in.highs, C.uintptr_t(owner), C.bool(imports), C.bool(in.request.Log != nil))
	status, known := statuses[figures.status]
	// HiGHS also says infeasible when its best point fails its own last check.
	if !known || status == milp.Infeasible && p.mixedInteger && bool(figures.has_point) {
		return driver.Claim{}, fmt.Errorf("HiGHS ended with status %d: %w", figures.status, driver.ErrNumerical)
	}
	if bool(figures.has_point) && (p.mixedInteger || status == milp.Optimal) {
		values := make([]float64, len(p.costs))
		C.esp_highs_point(in.highs, doubles(values))
		in.request.Solution(values[:len(in.request.Model.Columns)])
	}
	last := driver.Work{Bound: in.work.Bound, Nodes: int64(figures.nodes), Iterations: int64(figures.iterations)}
	claim := driver.Claim{Status: status}
	switch {
	case !p.mixedInteger && status == milp.Optimal:
		last.Bound, claim.Duals = float64(figures.objective), in.duals()
	case p.mixedInteger && bool(figures.has_bound):
		last.Bound = float64(figures.bound)
	}
	in.report(last)
	return claim, nil
}

// duals are in the model's own sense.
func (in *instance) duals() []float64 {
	model := in.request.Model
	duals := make([]float64, len(model.Rows))
	C.esp_highs_duals(in.highs, doubles(duals))
	for i := range duals {
		duals[i] = model.Sense()*duals[i] + 0 // the sum drops the sign of -0
	}
	return duals
}

// report passes on what has changed. HiGHS gives -1 for a count that does not apply.
func (in *instance) report(work driver.Work) {
	work.Nodes, work.Iterations = max(work.Nodes, in.work.Nodes), max(work.Iterations, in.work.Iterations)
	if work == in.work {
		return
	}
	in.work = work
	work.Bound *= in.request.Model.Sense()
	in.request.Progress(work)
}

func doubles(values []float64) *C.double { return (*C.double)(unsafe.SliceData(values)) }
func ints(values []int32) *C.int32_t     { return (*C.int32_t)(unsafe.SliceData(values)) }
