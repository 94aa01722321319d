//go:build cgo

package scip

/*
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/internal/binding"
)

// paramsOf returns what a request asks for beside its own parameters and its deadline.
func paramsOf(request driver.Request) driver.Params {
	params := driver.Params{
		"misc/catchctrlc":               "false", // signals belong to Go
		"display/verblevel":             "0",
		"timing/statistictiming":        "false", // spares two clock readings for each call of each plug-in
		"randomization/randomseedshift": strconv.FormatInt(request.Seed&math.MaxInt32, 10),
		"limits/gap":                    binding.FormatReal(request.Limits.Gap),
		"limits/absgap":                 binding.FormatReal(request.Limits.AbsoluteGap),
	}
	if request.Log != nil {
		params["display/verblevel"] = "4"
	}
	if nodes := request.Limits.Nodes; nodes > 0 {
		params["limits/totalnodes"] = strconv.FormatInt(nodes, 10)
	}
	if bytes := request.Limits.MemoryBytes; bytes > 0 {
		params["limits/memory"] = binding.FormatReal(float64(bytes>>10) / (1 << 10))
	}
	if request.Tolerance > 0 {
		params["numerics/feastol"] = binding.FormatReal(request.Tolerance)
	}
	return params
}

var emphases = map[string]C.int{
	"default":    C.ESP_PARAMSETTING_DEFAULT,
	"aggressive": C.ESP_PARAMSETTING_AGGRESSIVE,
	"fast":       C.ESP_PARAMSETTING_FAST,
	"off":        C.ESP_PARAMSETTING_OFF,
}

func (in *instance) setParams(params driver.Params) error {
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
		whole, err = binding.ParseSwitch(value)
	case C.ESP_PARAMTYPE_INT:
		whole, err = strconv.ParseInt(value, 10, 32)
	case C.ESP_PARAMTYPE_LONGINT:
		whole, err = strconv.ParseInt(value, 10, 64)
	case C.ESP_PARAMTYPE_REAL:
		number, err = binding.ParseReal(value)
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
