//go:build cgo

package highs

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
	"time"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/internal/binding"
)

// optionsOf returns what a request asks for beside its own parameters.
func optionsOf(request driver.Request) driver.Params {
	limits := request.Limits
	options := driver.Params{
		"threads":     "1",
		"random_seed": strconv.FormatInt(request.Seed&math.MaxInt32, 10),
		// HiGHS divides by the objective, and we by the smaller of the objective and the bound.
		"mip_rel_gap": binding.FormatReal(limits.Gap / (1 + limits.Gap)),
		"mip_abs_gap": binding.FormatReal(limits.AbsoluteGap),
	}
	if !request.Deadline.IsZero() {
		options["time_limit"] = binding.FormatReal(max(time.Until(request.Deadline).Seconds(), 0))
	}
	if limits.Nodes > 0 {
		options["mip_max_nodes"] = strconv.FormatInt(min(limits.Nodes, math.MaxInt32), 10)
	}
	if request.Tolerance > 0 {
		options["mip_feasibility_tolerance"] = binding.FormatReal(request.Tolerance)
		options["primal_feasibility_tolerance"] = binding.FormatReal(request.Tolerance)
	}
	return options
}

func setOptions(highs unsafe.Pointer, options driver.Params) error {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if err := setOption(highs, name, options[name]); err != nil {
			return input.Errorf("HiGHS parameter %s = %q: %w", name, options[name], err)
		}
	}
	return nil
}

func setOption(highs unsafe.Pointer, name, value string) (err error) {
	cName, cValue := C.CString(name), C.CString(value)
	defer C.free(unsafe.Pointer(cName))
	defer C.free(unsafe.Pointer(cValue))
	var (
		whole  int64
		number float64
	)
	kind := C.esp_highs_option_type(highs, cName)
	switch kind {
	case -1:
		err = errors.New("there is no such parameter")
	case C.ESP_OptionTypeBool:
		whole, err = binding.ParseSwitch(value)
	case C.ESP_OptionTypeInt:
		whole, err = strconv.ParseInt(value, 10, 32)
	case C.ESP_OptionTypeDouble:
		number, err = binding.ParseReal(value)
	}
	if err == nil && !C.esp_highs_set_option(highs, cName, kind, C.int(whole), C.double(number), cValue) {
		return errors.New("that is not one of its values")
	}
	return err
}
