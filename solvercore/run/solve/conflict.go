package solve

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/conflict"
)

const (
	// maxListed names of a conflict go into a status, and maxNoted into a note.
	maxListed, maxNoted = 100, 12
	// maxListedName keeps a status small whatever a model calls its rows.
	maxListedName = 200
	// conflictTime is the least that a solve with no time limit allows for a conflict.
	conflictTime = 10 * time.Second
)

// explainInfeasible returns the names of a conflict, and tells the user of them.
func explainInfeasible(ctx context.Context, r request, model *milp.Model, solveTime time.Duration) []string {
	limits := r.limits()
	if whole := r.spec.TimeLimit.Or(0); whole > 0 {
		limits.Time = min(limits.Time, whole/4)
	} else {
		limits.Time = max(solveTime, conflictTime)
	}
	found := conflict.Find(ctx, solverFor(r.spec), model, limits)
	if found.Names == nil {
		r.note("there was not time to find the rows that conflict")
		return nil
	}
	listConflict(r, found.Names)
	noted := strings.Join(shortened(found.Names, maxNoted), ", ")
	if more := len(found.Names) - maxNoted; more > 0 {
		noted += fmt.Sprintf(", and %d more", more)
	}
	r.note("these cannot hold together: %s", noted)
	if !found.Irreducible {
		r.note("the search for a smaller conflict was cut short")
	}
	return found.Names
}

// listConflict puts as much of a conflict into the status as that has room for.
func listConflict(r request, names []string) {
	r.update(func(figures *v1alpha1.SolveReport) { figures.Conflict = shortened(names, maxListed) })
}

func shortened(names []string, count int) (short []string) {
	for _, name := range names[:min(len(names), count)] {
		short = append(short, fmt.Sprintf("%.*s", maxListedName, name))
	}
	return short
}
