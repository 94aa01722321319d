package bench

import (
	"fmt"
	"slices"
	"strings"
)

// Named is a solver with its name in the tables.
type Named struct {
	Name   string
	Solver Solver
}

// Baselines returns HiGHS and the settings of SCIP that an expert would try: all, none, or those named with commas between.
func Baselines(names string) (chosen []Named, err error) {
	const (
		cutsOff     = "set separating emphasis off"
		fiveRounds  = "set separating maxroundsroot 5 set separating maxrounds 0"
		pseudocosts = "set branching pscost priority 99999"
	)
	all := []Named{
		{"cuts off", SCIP(cutsOff)}, {"five rounds", SCIP(fiveRounds)}, {"HiGHS", HiGHS},
		{"cuts off with pseudocosts", SCIP(cutsOff, pseudocosts)}, {"five rounds with pseudocosts", SCIP(fiveRounds, pseudocosts)},
		{"default", SCIP()}, {"pseudocosts", SCIP(pseudocosts)},
	}
	switch names {
	case "all":
		return all, nil
	case "none":
		return nil, nil
	}
	for name := range strings.SplitSeq(names, ",") {
		at := slices.IndexFunc(all, func(baseline Named) bool { return baseline.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("there is no baseline %q", name)
		}
		chosen = append(chosen, all[at])
	}
	return chosen, nil
}
