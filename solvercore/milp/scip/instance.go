//go:build cgo

package scip

/*
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/cgo"
	"strings"
	"time"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/internal/binding"
)

var (
	errMemory        = errors.New("it ran out of memory")
	errNotBranchable = errors.New("the branching rule named a column that is continuous or fixed")
)

// Run implements [driver.Engine].
func (Engine) Run(ctx context.Context, request driver.Request) (driver.Claim, error) {
	if _, err := load(); err != nil {
		return driver.Claim{}, err
	}
	request.Params = safeguarded(request.Model, request.Params)
	in := newInstance(request, false)
	defer func() { go in.free() }() // nobody need wait for that
	return in.run(ctx)
}

func (in *instance) run(ctx context.Context) (driver.Claim, error) {
	defer in.interruptWhenDone(ctx)()
	status, err := in.solve()
	if errors.Is(err, errMemory) {
		return driver.Claim{Status: milp.MemoryLimit}, nil
	}
	return driver.Claim{Status: status}, err
}

// instance is one SCIP with one request. It lives on one locked thread.
type instance struct {
	c         *C.Instance
	request   driver.Request
	exact     bool
	slacks    []slack
	lazyTerms int // see [LazyRows]
	view      nodeView
}

func newInstance(request driver.Request, exact bool) *instance {
	in := &instance{c: (*C.Instance)(C.calloc(1, C.sizeof_Instance)), request: request, exact: exact}
	in.c.owner = C.uintptr_t(cgo.NewHandle(in))
	in.view.c = in.c
	return in
}

// interruptWhenDone interrupts the instance when ctx ends. Once stop has returned, it will not.
func (in *instance) interruptWhenDone(ctx context.Context) (stop func()) {
	interrupted := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		C.esp_interrupt(in.c)
		close(interrupted)
	})
	return func() {
		if !cancel() {
			<-interrupted
		}
	}
}

func (in *instance) free() {
	owner := cgo.Handle(in.c.owner)
	C.esp_free(in.c)
	owner.Delete()
}

func (in *instance) solve() (milp.Status, error) {
	if err := in.configure(); err != nil {
		return "", err
	}
	loadModel := in.loadFloating
	if in.exact {
		loadModel = in.loadExact
	}
	if err := loadModel(); err != nil {
		return "", err
	}
	// SCIP's own limit reaches the sub-problems of its heuristics, which an interrupt does not.
	if deadline := in.request.Deadline; !deadline.IsZero() {
		if err := in.setParam("limits/time", binding.FormatReal(max(time.Until(deadline).Seconds(), 0))); err != nil {
			return "", err
		}
	}
	var code C.int
	if err := failure(C.esp_solve(in.c, &code)); err != nil {
		return "", err
	}
	in.reportIncumbent() // no event announces a solution that SCIP holds from before the search
	if status, known := statuses[code]; known {
		return status, nil
	}
	return "", fmt.Errorf("SCIP ended with status %d: %w", code, driver.ErrNumerical)
}

// configure makes a SCIP with the request's plug-ins and parameters.
func (in *instance) configure() error {
	request := in.request
	C.esp_take_errors() // an earlier solve on this thread may have left some
	if err := failure(C.esp_create(in.c, C.bool(in.exact))); err != nil {
		return err
	}
	if request.Log != nil {
		if err := failure(C.esp_keep_log(in.c)); err != nil {
			return err
		}
	}
	if request.Branch != nil {
		if err := failure(C.esp_include_brancher(in.c, C.int(min(request.BranchLevels, math.MaxInt32)))); err != nil {
			return err
		}
	}
	for _, params := range []driver.Params{paramsOf(request), request.Params} {
		if err := in.setParams(params); err != nil {
			return err
		}
	}
	// After the parameters, since switching heuristics off would take this one with them.
	if request.Import != nil {
		if err := failure(C.esp_include_import(in.c)); err != nil {
			return err
		}
	}
	if request.ClaimSubtree != nil {
		return failure(C.esp_share_tree(in.c, C.int(request.RampUpNodes)))
	}
	return nil
}

func (in *instance) reportIncumbent() {
	values := make([]float64, in.c.columns)
	var found C.bool
	if C.esp_best_solution(in.c, doubles(values), &found) == C.ESP_OKAY && found {
		in.request.Solution(values[:len(in.request.Model.Columns)])
	}
}

var statuses = map[C.int]milp.Status{
	C.ESP_STATUS_OPTIMAL:        milp.Optimal,
	C.ESP_STATUS_INFEASIBLE:     milp.Infeasible,
	C.ESP_STATUS_UNBOUNDED:      milp.Unbounded,
	C.ESP_STATUS_INFORUNBD:      milp.InfeasibleOrUnbounded,
	C.ESP_STATUS_NODELIMIT:      milp.NodeLimit,
	C.ESP_STATUS_TOTALNODELIMIT: milp.NodeLimit,
	C.ESP_STATUS_STALLNODELIMIT: milp.NodeLimit,
	C.ESP_STATUS_TIMELIMIT:      milp.TimeLimit,
	C.ESP_STATUS_MEMLIMIT:       milp.MemoryLimit,
	C.ESP_STATUS_USERINTERRUPT:  milp.Interrupted,
	C.ESP_STATUS_GAPLIMIT:       milp.GapLimit,
}

// failure turns a return code into an error that carries the first thing SCIP said.
func failure(code C.Code) error {
	switch code {
	case C.ESP_OKAY:
		return nil
	case C.ESP_NOT_BRANCHABLE:
		return errNotBranchable
	}
	said, _, _ := strings.Cut(C.GoString(C.esp_take_errors()), "\n")
	if _, message, found := strings.Cut(said, "ERROR: "); found {
		said = message
	}
	switch code {
	case C.ESP_LPERROR:
		return fmt.Errorf("SCIP failed: %w: %s", driver.ErrNumerical, said)
	case C.ESP_NOMEMORY:
		return fmt.Errorf("SCIP failed: %w: %s", errMemory, said)
	}
	return fmt.Errorf("SCIP failed with code %d: %s", int(code), said)
}

func doubles(values []float64) *C.double { return (*C.double)(unsafe.SliceData(values)) }
func ints(values []int32) *C.int32_t     { return (*C.int32_t)(unsafe.SliceData(values)) }
