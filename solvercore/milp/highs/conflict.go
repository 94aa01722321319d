//go:build cgo

package highs

// #include "shim.h"
import "C"

import (
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// ConflictRows implements [driver.ConflictFinder] with HiGHS's elastic and deletion filters.
func (e Engine) ConflictRows(lp *milp.Model, deadline time.Time) []int32 {
	if _, err := e.Version(); err != nil {
		return nil
	}
	highs := C.esp_highs_create()
	defer C.esp_highs_destroy(highs)
	options := optionsOf(driver.Request{Deadline: deadline})
	options["iis_time_limit"] = options["time_limit"]
	options["iis_strategy"] = "6" // kHighsIisStrategyFromLpRowPriority
	if setOptions(highs, options) != nil || !newProblem(lp).load(highs) {
		return nil
	}
	rows := make([]int32, len(lp.Rows))
	return rows[:C.esp_highs_conflict(highs, ints(rows))]
}
