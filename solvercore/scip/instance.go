//go:build cgo

package scip

/*
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime/cgo"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

var (
	errLP            = errors.New("its LP solver met numerical trouble")
	errMemory        = errors.New("it ran out of memory")
	errNotBranchable = errors.New("the brancher named a column that is continuous or fixed")
)

// instance is one SCIP. It lives on one locked thread; other goroutines may only call watch, announce, interrupt and detach.
type instance struct {
	c              *C.Instance
	model          *milp.Model
	objectiveScale float64 // SCIP's objective over the model's
	slacks         []slack
	lazyTerms      int   // see [LazyRows]
	team           *team // nil if it searches a whole tree

	// callbacks is held while Go code runs inside the solve, and guards the fields below it.
	callbacks   sync.Mutex
	onIncumbent func(values []float64)
	better      func() []float64 // returns a solution better than SCIP's own, or nil
	brancher    Brancher
	view        nodeView
	failure     error // of the brancher

	// alive guards c against being freed under another goroutine.
	alive sync.Mutex
	last  watched
}

// watched is the state of a solve as another goroutine sees it.
type watched struct {
	bound             float64
	nodes, iterations int64
}

// newInstance makes the shell of an instance, which may be interrupted before create has run.
func newInstance(model *milp.Model) *instance {
	in := &instance{c: (*C.Instance)(C.calloc(1, C.sizeof_Instance)), model: model, objectiveScale: objectiveScale(model)}
	in.c.owner = C.uintptr_t(cgo.NewHandle(in))
	in.c.watch.bound = C.double(-model.Sense() * milp.Inf)
	in.view.c = in.c
	return in
}

func (in *instance) create() error {
	C.esp_take_errors() // an earlier solve on this thread may have left some
	return failure(C.esp_create(in.c))
}

func (in *instance) free() {
	in.watch()
	in.alive.Lock()
	c := in.c
	in.c = nil
	in.alive.Unlock()
	owner := cgo.Handle(c.owner)
	C.esp_free(c)
	owner.Delete()
}

func (in *instance) watch() watched {
	in.alive.Lock()
	defer in.alive.Unlock()
	if in.c != nil {
		w := C.esp_watch(in.c)
		in.last = watched{bound: float64(w.bound) / in.objectiveScale, nodes: int64(w.nodes), iterations: int64(w.iterations)}
	}
	return in.last
}

func (in *instance) interrupt() {
	in.alive.Lock()
	defer in.alive.Unlock()
	if in.c != nil {
		C.esp_interrupt(in.c)
	}
}

// announce tells the instance that a better solution is waiting.
func (in *instance) announce() {
	in.alive.Lock()
	defer in.alive.Unlock()
	if in.c != nil {
		C.esp_announce(in.c)
	}
}

// detach waits for a running callback, and keeps a solve that outlives its caller from making more.
func (in *instance) detach() {
	in.callbacks.Lock()
	defer in.callbacks.Unlock()
	in.onIncumbent, in.better, in.brancher = nil, nil, nil
}

func (in *instance) includeBrancher(levels int) error {
	return failure(C.esp_include_brancher(in.c, C.int(min(levels, math.MaxInt32))))
}

func (in *instance) includeSharing() error { return failure(C.esp_include_sharing(in.c)) }

func (in *instance) includeTeam() error {
	return failure(C.esp_join_team(in.c, C.int(subtreesPerThread*in.team.size)))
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
		return fmt.Errorf("SCIP failed: %w: %s", errLP, said)
	case C.ESP_NOMEMORY:
		return fmt.Errorf("SCIP failed: %w: %s", errMemory, said)
	}
	return fmt.Errorf("SCIP failed with code %d: %s", int(code), said)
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
	C.ESP_STATUS_GAPLIMIT:       milp.GapLimit,
}

// solve runs SCIP. Any stop that has no status of its own counts as Interrupted.
func (in *instance) solve() (milp.Status, error) {
	var code C.int
	if err := failure(C.esp_solve(in.c, &code)); err != nil {
		return "", err
	}
	// No event announces a solution that SCIP holds from before the search.
	in.reportIncumbent()
	if status, known := statuses[code]; known {
		return status, in.failure
	}
	return milp.Interrupted, in.failure
}

func (in *instance) reportIncumbent() {
	in.callbacks.Lock()
	defer in.callbacks.Unlock()
	if in.onIncumbent == nil {
		return
	}
	values := make([]float64, in.c.columns)
	var found C.bool
	if C.esp_best_solution(in.c, doubles(values), &found) == C.ESP_OKAY && found {
		in.onIncumbent(values)
	}
}

var emphases = map[string]C.int{
	"default":    C.ESP_PARAMSETTING_DEFAULT,
	"aggressive": C.ESP_PARAMSETTING_AGGRESSIVE,
	"fast":       C.ESP_PARAMSETTING_FAST,
	"off":        C.ESP_PARAMSETTING_OFF,
}

func (in *instance) setParams(params Params) error {
	switches := []string{PresolvingEmphasis, SeparatingEmphasis, HeuristicsEmphasis}
	for _, name := range switches {
		value, given := params[name]
		if !given {
			continue
		}
		setting, known := emphases[value]
		if !known {
			return input.Errorf("SCIP parameter %s is %q; it must be default, aggressive, fast or off", name, value)
		}
		if err := failure(C.esp_set_emphasis(in.c, C.char(name[0]), setting)); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if slices.Contains(switches, name) {
			continue
		}
		if err := in.setParam(name, params[name]); err != nil {
			return input.Errorf("SCIP parameter %s = %q: %w", name, params[name], err)
		}
	}
	return nil
}

func (in *instance) setParam(name, value string) (err error) {
	if name == LazyRows {
		in.lazyTerms, err = strconv.Atoi(value)
		return err
	}
	cName, cValue := C.CString(name), C.CString(value)
	defer C.free(unsafe.Pointer(cName))
	defer C.free(unsafe.Pointer(cValue))
	var (
		whole  int64
		number float64
	)
	kind := C.esp_param_type(in.c, cName)
	switch kind {
	case -1:
		err = errors.New("there is no such parameter")
	case C.ESP_PARAMTYPE_BOOL:
		var on bool
		if on, err = strconv.ParseBool(value); on {
			whole = 1
		}
	case C.ESP_PARAMTYPE_INT:
		whole, err = strconv.ParseInt(value, 10, 32)
	case C.ESP_PARAMTYPE_LONGINT:
		whole, err = strconv.ParseInt(value, 10, 64)
	case C.ESP_PARAMTYPE_REAL:
		if number, err = strconv.ParseFloat(value, 64); math.IsNaN(number) {
			err = errors.New("it must be a number")
		}
	case C.ESP_PARAMTYPE_CHAR:
		if len(value) != 1 {
			err = errors.New("it must be one letter")
		}
	}
	if err != nil {
		return err
	}
	return failure(C.esp_set_param(in.c, cName, kind, C.longlong(whole), C.double(number), cValue))
}

func doubles(values []float64) *C.double { return (*C.double)(unsafe.SliceData(values)) }
func ints(values []int32) *C.int32_t     { return (*C.int32_t)(unsafe.SliceData(values)) }
